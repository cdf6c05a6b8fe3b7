"""The real application, ended by a signal."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from explorer.app.safety import drafts

# It edits, trains, opens a question that nobody answers, and then sends itself the signal.
SCRIPT = """
import os, sys
from dataclasses import replace
from PySide6.QtCore import QTimer
from explorer.project import starting
from explorer.app import launch
from explorer.widgets import dialogs
from explorer.app.safety import autosave, recovery
from tests.helpers import steps, tiny_cnn
from explorer.project.document import Document

def work(window):
    window.add(Document(tiny_cnn(), "untouched"))
    workspace = window.add(Document(steps(tiny_cnn(), 10**7), "mine"))
    workspace.opened.edit("Paste", lambda project: replace(project, pasted="typed"))
    job = workspace.training.start(starting.new_run)
    timer = QTimer(window, interval=20)
    timer.timeout.connect(lambda: job.latest.clock.steps and os.kill(os.getpid(), int(sys.argv[1])))
    timer.start()
    dialogs.ask_to_save(window, "Is anyone there?")

autosave.INTERVAL_MS, recovery.offer_recovery = 10**6, work
sys.exit(launch.launch())
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals.")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_the_edits_and_the_run_to_the_next_launch(qapp, tmp_path, name):
    number = signal.Signals[name]
    ended = subprocess.run(
        [sys.executable, "-c", SCRIPT, str(number.value)],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        timeout=120,
    )
    assert ended.returncode == 128 + number
    (draft,) = drafts.claim_abandoned()
    project = draft.read().project
    draft.discard()
    assert project.pasted == "typed"
    assert project.runs[0].state == "stopped"
    assert project.runs[0].checkpoint
