"""The real application, doing one thing over and over until it is killed, and the killing of it.

It prints what the last launch left it, and then how far it has got at each moment.
"""

import json
import os
import subprocess
import sys
import time
from threading import Thread

from explorer.graph import edits
from explorer.interop.catalog import CATALOG
from explorer.project import file
from tests.helpers import steps

ACTIVITIES = ("editing", "recording", "training", "saving")


def progress_of(project, activity):
    if activity == "training":
        return project.runs[-1].clock.steps if project.runs else 0
    return project.recordings.count if activity == "recording" else int(project.graph.nodes[0].position[0])


def kill_during(activity, folder, seconds):
    """Gives how many seconds of work were lost. It raises if the saved file is damaged."""
    path = folder / "work.nnx"
    folder.mkdir()
    file.save(steps(CATALOG["mlp" if activity == "training" else "rps"].project, 10**8), path)
    environment = {**os.environ, "NN_EXPLORER_STATE": str(folder), "XDG_CONFIG_HOME": str(folder)}

    def start(doing):
        command = [sys.executable, "-m", "tests.app.victim", doing, activity, path]
        return subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True)

    with start("work") as victim:
        lines = [victim.stdout.readline()]
        (reader := Thread(target=lambda: lines.extend(victim.stdout))).start()
        time.sleep(seconds)
        victim.kill()
        killed_at = time.time()
        reader.join()
    reports = [json.loads(line) for line in lines if line.endswith("\n")]
    with start("recover") as heir:
        offered = json.loads(heir.stdout.readline())
        heir.kill()
    kept = max([progress_of(file.load(path), activity), *offered])
    assert not (folder / "errors.log").exists(), (folder / "errors.log").read_text()
    return killed_at - next((moment for moment, progress in reports if progress > kept), killed_at), kept


def main(doing, activity, path):
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from explorer.app import launch
    from explorer.app.safety import autosave, recovery
    from tests.app.stand_in import StandInCamera
    from tests.scenes import scene

    offer = recovery.offer_recovery
    autosave.INTERVAL_MS = int(os.environ.get("VICTIM_AUTOSAVE_MS", autosave.INTERVAL_MS))

    def recover(window):
        QTimer.singleShot(0, lambda: (box := QApplication.activeModalWidget()) and box.defaultButton().click())
        offer(window)
        print(json.dumps([progress_of(each.document.project, activity) for each in window.workspaces]), flush=True)

    def work(window):
        workspace = window.workspace
        teacher = workspace.play.teacher

        def moved(project):
            return project.with_graph(edits.move(project.graph, {project.graph.nodes[0].id: (so_far() + 1, 0)}))

        def so_far():
            job, project = workspace.training.job, workspace.document.project
            return job.latest.clock.steps if job else progress_of(project, activity) + len(teacher.take)

        def tick():
            if activity in ("editing", "saving"):
                workspace.opened.edit("Move", moved)
            elif (
                activity == "recording"
                and workspace.play.feed.picture
                and (not teacher.recording or teacher.take[150:])
            ):
                teacher.start_recording("rock")
            if so_far():
                print(json.dumps([time.time(), so_far()]), flush=True)
            if activity == "saving":
                workspace.save()
            QTimer.singleShot(0 if activity == "saving" else 50, tick)

        if activity == "training":
            window.commands["new_run"].trigger()
        elif activity == "recording":
            StandInCamera(scene("rock", 0)).plug_in(setattr)
            window.commands["camera"].trigger()
        tick()

    recovery.offer_recovery = recover if doing == "recover" else work
    launch.launch(None if doing == "recover" else path)


if __name__ == "__main__":
    main(*sys.argv[1:])
