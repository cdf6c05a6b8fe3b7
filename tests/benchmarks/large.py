"""Large inputs, at a quarter of their size and whole, by command and through the window. It needs a display.

Usage: python -m tests.benchmarks.large [PART...]
"""

import os
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PIL import Image

from explorer.core.paths import ASSETS
from explorer.graph.sketch import chain
from explorer.graph.weights import completed
from explorer.interop.catalog import CATALOG
from explorer.layers.activation import ReLU
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.shaping import Flatten
from explorer.project import file
from explorer.project.project import TrainedWeights
from tests.benchmarks.command import run_parts
from tests.helpers import run_to_end, steps

CHANCE = np.random.default_rng(0)
MEASURED = """
import atexit, re, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
from {} import main
main()
"""


def saved(project, folder):
    file.save(project, folder / "large.nnx")
    return folder / "large.nnx", None


def layers(folder, share):
    graph = chain(Input(), Flatten(), *(Dense(units=10), ReLU()) * int(1000 * share), Output())
    return saved(CATALOG["mlp"].project.with_graph(graph), folder)


def photos(folder, share):
    for number in range(int(50_000 * share)):
        (place := folder / "photos" / str(number % 10)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(CHANCE.integers(0, 255, (6, 8, 3), np.uint8)).resize((320, 240), Image.Resampling.NEAREST).save(
            place / f"{number}.jpg"
        )
    return "small-cnn", folder / "photos"


def text(folder, share):
    play = (ASSETS / "data" / "shakespeare.txt").read_text()
    (folder / "long.txt").write_text(play * round(50e6 * share / len(play)))
    return "char-lstm", folder / "long.txt"


def table(folder, share):
    numbers = CHANCE.normal(size=(int(1e6 * share), 8))
    np.savetxt(
        path := folder / "long.csv", numbers, "%.4f," * 8 + "north", header="a,b,c,d,e,f,g,target,side", comments=""
    )
    return "table-net", path


def curve(folder, share):
    run, count = run_to_end(project := steps(CATALOG["mlp"].project, 50)), int(1e6 * share)
    rows = np.column_stack([np.arange(count, dtype=float), CHANCE.random(count)])
    run = replace(run, curves={name: rows.copy() for name in run.curves})
    return saved(project.with_run(run).using(run), folder)


def runs(folder, share):
    run = run_to_end(project := steps(CATALOG["mlp"].project, 50))
    for number in range(1, int(200 * share) + 1):
        weights = {
            key: {name: each + number / 1e6 for name, each in held.items()} for key, held in run.best.weights.items()
        }
        project = project.with_run(replace(run, number=number, best=replace(run.best, weights=weights)))
    return saved(project.using(project.runs[-1]), folder)


def weights(folder, share):
    project = CATALOG["vgg16" if share == 1 else "resnet101"].project
    fresh = completed(project.plan, {}, [project.plan.outputs[0].key])
    return saved(replace(project, trained=TrainedWeights(fresh, None, project.data, "Random")), folder)


def measured(module, *arguments):
    start = perf_counter()
    command = [sys.executable, "-c", MEASURED.format(module), *map(str, arguments)]
    *said, peak = subprocess.run(command, capture_output=True, check=True, text=True).stdout.splitlines()
    return f"{perf_counter() - start:.1f} s", said, f"{int(peak) // 1000:,} MB"


def both_ways(make):
    """By command, data is read and trained on for a step, and a project is opened and saved again."""
    for share in (0.25, 1):
        with TemporaryDirectory() as name:
            network, data = make(folder := Path(name), share)
            os.environ["NN_EXPLORER_CACHE"] = str(folder / "cache")
            line = (
                ["train", network, "--data", data, "--steps", 1]
                if data
                else ["import", network, "--out", folder / "again.nnx"]
            )
            seconds, _, peak = measured("explorer.cli.main", *line)
            _, said, window_peak = measured("tests.benchmarks.large", network, *filter(None, [data]))
            print(f"{make.__name__} × {share}: command {seconds}, {peak}; window {said[-1]}, {window_peak}", flush=True)


def main():
    """In the window, data is read and shown, and a project is opened, shown on each page and saved."""
    from PySide6.QtCore import QTimer

    from tests.benchmarks.window import in_the_application, spin_until

    def work(window):
        network, *data = sys.argv[1:]
        jobs = [partial(window.open, network), *(partial(window.show_page, page) for page in ("Play", "Train"))]
        jobs.append((lambda: window.workspace.train.data.choose(*data)) if data else lambda: window.workspace.save())
        late, start = [], perf_counter()
        for job in jobs:
            ended = []
            QTimer.singleShot(0, lambda job=job, ended=ended: ended.append(job()))
            late += spin_until(lambda ended=ended: ended and window.runner.idle)
        print(f"{perf_counter() - start:.1f} s, longest pause {max(late):.0f} ms")

    in_the_application(work)


if __name__ == "__main__":
    parts = {each.__name__: partial(both_ways, each) for each in (layers, photos, text, table, curve, runs, weights)}
    run_parts(parts, sys.argv[1:])
