"""Accuracy on real webcam takes, untaught and taught, and the pace of the live window. It needs a display.

Usage: python -m tests.benchmarks.hands TAKE...

A take is a folder with one sub-folder of frames per class, named in the order in which they were filmed.
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from time import perf_counter

from explorer.data.folders import files_in
from explorer.data.images.pictures import open_picture
from explorer.data.images.recordings import Recordings, encode
from explorer.interop.catalog import CATALOG
from explorer.project.document import Document
from explorer.tasks.classification.predictor import PicturePredictor
from explorer.tools.teaching.teaching import Features, FetchBase, Teach
from tests.app.stand_in import StandInCamera
from tests.benchmarks.window import in_the_application, spin_until
from tests.scenes import scene

TAUGHT_FRAMES = 30


def score(project, frames):
    predictor = PicturePredictor(project)
    right = {name: [predictor(open_picture(path)).label == name for path in paths] for name, paths in frames.items()}
    recalls = ", ".join(f"{name} {fmean(each):.1%}" for name, each in right.items())
    return f"{fmean(one for each in right.values() for one in each):.1%} ({recalls})"


def measure_accuracy(take, bases):
    frames = {folder.name: files_in(folder) for folder in sorted(take.iterdir())}
    print(f"{take.name}, untaught: {score(CATALOG['rps'].project, frames)}")
    recordings = Recordings()
    for name, paths in frames.items():
        recordings = recordings.with_take(name, [encode(open_picture(path)) for path in paths[:TAUGHT_FRAMES]])
    for name, base in bases.items():
        project = replace(base, recordings=recordings)
        taught = Teach(project, Features()).work().into(project)
        print(f"{take.name}, taught on {name}: {score(taught, {k: v[len(v) // 2 :] for k, v in frames.items()})}")


def wait(seconds):
    end = perf_counter() + seconds
    spin_until(lambda: perf_counter() > end)


def measure_pace(window, name, project):
    camera = StandInCamera(scene("paper"), milliseconds=33)
    camera.plug_in(setattr)
    play = window.add(Document(project, name)).play
    window.show_page("Play")
    play.input.toggle_camera()
    play.inside.layers.setCurrentRow(2)
    wait(1.5)
    delays = []
    play.asker.changed.connect(lambda: delays.append(perf_counter() - play.asker.taken_at))
    wait(5)
    print(f"{name}: {len(delays) / 5:.1f} answers a second, {1000 * median(delays):.0f} ms from frame to answer")

    play.modes.setCurrentWidget(play.teach_view)
    for label in play.teacher.recordings.names:
        spin_until(lambda: not play.teacher.teaching.job)
        play.teacher.start_recording(label)
        spin_until(lambda: len(play.teacher.take) >= TAUGHT_FRAMES)
        released = perf_counter()
        play.teacher.stop_recording()
    spin_until(lambda: not play.teacher.teaching.job)
    print(f"{name}: the head was ready {perf_counter() - released:.2f} s after the last frame")
    play.feed.stop()


if __name__ == "__main__":
    bases = {"mobilenet-v2": FetchBase().work()[0], "rps": CATALOG["rps"].project}
    for each in sys.argv[1:]:
        measure_accuracy(Path(each), bases)
    in_the_application(lambda window: [measure_pace(window, *each) for each in bases.items()])
