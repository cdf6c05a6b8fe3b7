"""How quickly the window answers an edit, and what watching costs training. It needs a display.

Usage: python -m tests.benchmarks.window
"""

import gc
from dataclasses import replace
from itertools import pairwise
from statistics import median, quantiles
from time import perf_counter

from PySide6.QtCore import QEventLoop, Qt, QTimer

from explorer.catalog import CATALOG
from explorer.engine.training import Train
from explorer.graph import edits
from explorer.graph.sketch import chain
from explorer.layers.activation import ReLU
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.project import starting
from explorer.project.document import Document
from explorer.ui.application import make_application, show_window


def spin_until(done, each_tick=lambda: None):
    loop, timer = QEventLoop(), QTimer(interval=16, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if done() else each_tick())
    timer.start()
    loop.exec()
    timer.stop()


def time_edits(name, project, trail, node_id, setting):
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
        app.processEvents()
        painted.append(perf_counter() - start)
    medians = (f"{1000 * median(times):.1f} ms" for times in (analysed, updated, painted))
    print("{}: analysed in {}, every view updated in {}, painted in {}".format(name, *medians))


def time_training(name):
    project = CATALOG[name].project
    project = replace(project, recipe=project.recipe.changed(length=6, unit="seconds"))
    window.add(Document(project, name))
    ratios, ticks = [], []
    for _ in range(3):
        unseen = Train(starting.new_run(project, 1), project)
        window.runner._workers["training"].submit(unseen)
        alone = unseen.result().samples_per_second
        window.commands["new_run"].trigger()
        ticks.append([])
        spin_until(lambda: not window.workspace.training.job, lambda: ticks[-1].append(perf_counter()))
        ratios.append(window.workspace.document.project.runs[-1].samples_per_second / alone)
    late = quantiles([1000 * (b - a) - 16 for run in ticks for a, b in pairwise(run)], n=100)[98]
    print(f"{name}: {median(ratios):.0%} of the speed unwatched; events {late:.0f} ms late at the 99th percentile")


if __name__ == "__main__":
    app, window = make_application(), show_window()
    window.start_torch()
    spin_until(lambda: window.runner.idle)
    gc.disable()
    resnet = CATALOG["resnet152"].project
    inner = next(step for step in resnet.plan.layers if step.path == "stage3.0.conv1")
    time_edits("resnet152", replace(resnet), inner.trail, inner.node.id, "filters")
    long = chain(Input(shape=(8,)), *(Dense(units=10), ReLU()) * 1000, Output())
    time_edits("2,000 layers", CATALOG["mlp"].project.with_graph(long), (), long.nodes[1].id, "units")
    for each in ("mlp", "small-cnn"):
        time_training(each)
    window.runner.close()
