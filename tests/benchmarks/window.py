"""How quickly the window answers: edits, panning, and events and Stop during training. It needs a display.

Usage: python -m tests.benchmarks.window [train NETWORK SECONDS]
"""

import os
import sys
from dataclasses import replace
from itertools import pairwise
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication

from explorer.app import launch
from explorer.app.safety import recovery
from explorer.graph import edits, grouping
from explorer.graph.model import Block
from explorer.graph.sketch import chain
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import ReLU
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.project.document import Document
from tests.helpers import with_hparams


def in_the_application(work):
    """Through the real launch, once torch is ready."""

    def begin(window):
        sys.excepthook = sys.__excepthook__
        spin_until(lambda: window.runner.idle)
        try:
            work(window)
        finally:
            for workspace in window.workspaces:
                workspace.may_close = lambda: True
            window.close()

    recovery.offer_recovery = begin
    with TemporaryDirectory() as os.environ["NN_EXPLORER_STATE"]:
        launch.launch()


def spin_until(done):
    """Gives how many milliseconds late each tick of a 16 ms timer was."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer), [perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(perf_counter()), done() and loop.quit()))
    timer.start()
    loop.exec()
    timer.stop()
    return [max(0, 1000 * (b - a) - 16) for a, b in pairwise(ticks)]


def time_edits(window, name, project, trail, node_id, setting):
    """Every edit gives a width that was not seen before, so nothing that depends on it comes from a cache."""
    window.add(Document(project, name))
    editor = window.workspace.build.editor
    editor.go_to(trail, [node_id])
    spin_until(lambda: window.runner.idle)
    analysed, updated, painted = [], [], []
    for width in range(300, 340):
        start = perf_counter()
        edited = project.graph.edited_inside(
            trail, lambda g, w=width: edits.configure(g, node_id, **{setting: 100 + w})
        )
        assert project.with_graph(edited).plan.parameters
        analysed.append(perf_counter() - start)
        start = perf_counter()
        editor.edit("Widen", lambda graph, width=width: edits.configure(graph, node_id, **{setting: width}))
        updated.append(perf_counter() - start)
        QApplication.processEvents()
        painted.append(perf_counter() - start)
    medians = (f"{1000 * median(times):.1f} ms" for times in (analysed, updated, painted))
    print("{}: analysed in {}, every view updated in {}, painted in {}".format(name, *medians))


def start_run(window, name, seconds):
    workspace = window.add(Document(with_hparams(CATALOG[name].project, length=seconds, unit="seconds"), name))
    window.show_page("Train")
    spin_until(lambda: window.runner.idle)
    window.commands["new_run"].trigger()
    return workspace


def watched_speed(window, name, seconds):
    workspace = start_run(window, name, seconds)
    spin_until(lambda: not workspace.training.job)
    print(workspace.document.project.runs[-1].samples_per_second)


def while_training(window, name):
    workspace = start_run(window, name, 1000)
    spin_until(lambda: workspace.training.job.latest.clock.steps)
    late = spin_until(lambda: workspace.training.job.latest.clock.seconds > 8)
    start = perf_counter()
    window.commands["stop"].trigger()
    spin_until(lambda: not workspace.training.job)
    stop = 1000 * (perf_counter() - start)
    print(f"{name}: events {quantiles(late, n=100)[98]:.0f} ms late at the 99th percentile; Stop takes {stop:.0f} ms")


def panning(window):
    """ResNet-152 with every block opened out, while another project trains."""
    project = CATALOG["resnet152"].project
    graph = project.graph
    while blocks := graph.of_kind(Block):
        graph = grouping.ungroup(graph, blocks[0].id)
    running = start_run(window, "small-cnn", 1000)
    canvas = window.add(Document(project.with_graph(graph), "opened out")).build.canvas
    spin_until(lambda: running.training.job.latest.clock.steps)
    for view, zoom in (("all in view", None), ("at half size", 0.5), ("life size", 1)):
        canvas.zoom_by(zoom / canvas.zoom) if zoom else canvas.fit()
        frames = []

        def pan(frames=frames):
            start = perf_counter()
            canvas.pan_by(QPointF(0, 4 / canvas.zoom * (1 if len(frames) // 20 % 2 else -1)))
            canvas.viewport().repaint()
            frames.append(1000 * (perf_counter() - start))
            return len(frames) == 200

        late = quantiles(spin_until(pan), n=100)[98]
        print(f"{len(graph.nodes)} layers, {view}: median frame {median(frames):.1f} ms; events {late:.0f} ms late")
    running.training.stop_and_wait()


def everything(window):
    resnet = CATALOG["resnet152"].project
    inner = next(step for step in resnet.plan.layers if step.path == "stage3.0.conv1")
    time_edits(window, "resnet152", replace(resnet), inner.trail, inner.node.id, "filters")
    long = chain(Input(shape=(8,)), *(Dense(units=10), ReLU()) * 1000, Output())
    time_edits(window, "2,000 layers", CATALOG["mlp"].project.with_graph(long), (), long.nodes[1].id, "units")
    panning(window)
    for name in ("mlp", "small-cnn", "gpt", "q-table", "dqn", "dqn-pixels", "dqn-atari", "policy-gradient"):
        while_training(window, name)


if __name__ == "__main__":
    if sys.argv[1:]:
        in_the_application(lambda window: watched_speed(window, sys.argv[2], float(sys.argv[3])))
    else:
        in_the_application(everything)
