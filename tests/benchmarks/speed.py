"""Us against what people would use instead, taking turns. It needs a display and the benchmarks extra.

Usage: python -m tests.benchmarks.speed [PART...]
"""

import compileall
import io
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from time import perf_counter

import explorer
from explorer.graph.names import module_paths
from explorer.interop.catalog import CATALOG
from tests.benchmarks.command import output_of, run_parts, train

ROUNDS, SECONDS = 3, 5
TRAINED = ("mlp", "lenet5", "small-cnn", "small-resnet")


def sweep(title, unit, contenders, rounds=ROUNDS):
    """Prints each one's median and range, and gives the medians."""
    results = zip(*([each() for each in contenders.values()] for _ in range(rounds)), strict=True)
    found = dict(zip(contenders, results, strict=True))
    figures = (f"{name} {median(each):.5g} ({min(each):.5g} to {max(each):.5g})" for name, each in found.items())
    print(f"{title}, {unit}: {', '.join(figures)}", flush=True)
    return {name: median(each) for name, each in found.items()}


def ratios(medians, over, under):
    each = {name: found[over] / found[under] for name, found in medians.items()}
    listed = ", ".join(f"{name} {ratio:.2f}" for name, ratio in each.items())
    print(f"  {over} / {under}: {listed}; geometric mean {geometric_mean(each.values()):.2f}", flush=True)


def figure_from(module, *arguments):
    return lambda: float(output_of(f"tests.benchmarks.{module}", *arguments).split()[-1])


def headless(name, *options):
    return lambda: train(name, "--seconds", SECONDS, *options)["samples_per_second"]


def milliseconds(work, times=1):
    def timed():
        start = perf_counter()
        for _ in range(times):
            work()
        return 1000 * (perf_counter() - start) / times

    return timed


def training():
    medians = {}
    for name in TRAINED:
        ours = {"window": figure_from("window", "train", name, SECONDS), "headless": headless(name, "--device", "cpu")}
        peers = {peer: figure_from("peers", peer, name, SECONDS) for peer in ("tutorial", "eager", "keras")}
        medians[name] = sweep(name, "samples a second", ours | peers)
    for pair in (("window", "tutorial"), ("headless", "eager"), ("headless", "keras"), ("window", "headless")):
        ratios(medians, *pair)


def cuda():
    import torch

    if not torch.cuda.is_available():
        return print("CUDA: there is no GPU.")
    medians = {}
    for name in TRAINED:
        contenders = {
            "ours": headless(name, "--device", "cuda"),
            "eager": figure_from("peers", "eager-cuda", name, SECONDS),
        }
        medians[name] = sweep(name, "samples a second", contenders)
    return ratios(medians, "ours", "eager")


def summaries():
    """Ours is built from nothing each time, with its cache of layers emptied."""
    from dataclasses import replace

    import torch
    import torchinfo

    from explorer.graph import planner, summary
    from explorer.interop.pytorch.code import write_code

    def ours(entry):
        planner._analyse.cache_clear()
        plan = replace(entry).untrained.plan
        return [summary.row(step, plan.parameters) for step in plan.layers], summary.figures(plan)

    def theirs(network, signals):
        inputs = [torch.zeros(1, *each.shape, dtype=torch.long if each.vocabulary else None) for each in signals]
        return str(torchinfo.summary(network(), input_data=inputs, verbose=0, depth=9))

    medians = {}
    for name, entry in CATALOG.items():
        exec(write_code(entry.untrained.plan).text, scope := {})
        peer = partial(theirs, scope["Network"], [step.signal for step in entry.untrained.plan.inputs])
        medians[name] = sweep(name, "ms", {"ours": milliseconds(partial(ours, entry)), "torchinfo": milliseconds(peer)})
    ratios(medians, "torchinfo", "ours")


def frames():
    """From a prepared picture to the scores. The peer's model is torch's own ONNX export."""
    import onnxruntime
    import torch

    from explorer.graph.weights import completed
    from explorer.tasks.classification.streaming import Stream
    from tests.benchmarks.peers import torch_network

    medians = {}
    for name in ("squeezenet1.1", "mobilenet-v2", "resnet18", "rps"):
        project = CATALOG[name].project
        wanted, frame = [project.plan.outputs[0].key], torch.randn(1, *project.plan.input_shape)
        stream = Stream(project.plan, weights := completed(project.plan, project.weights, wanted), wanted)
        model, exported = torch_network(project).eval(), io.BytesIO()
        tensors = {
            f"{module_paths(project.plan)[key]}.{each}": torch.from_numpy(held)
            for key in weights
            for each, held in weights[key].items()
        }
        model.load_state_dict(tensors)
        torch.onnx.export(model, (frame,), exported, input_names=["frame"], dynamo=False)
        session = onnxruntime.InferenceSession(exported.getvalue())
        ways = {
            "ours": partial(stream, frame),
            "eager": partial(model, frame),
            "ONNX Runtime": partial(session.run, None, {"frame": frame.numpy()}),
        }

        def rested(work):
            time.sleep(0.3)  # for the threads of the one before to stop spinning
            return milliseconds(work, 40)()

        with torch.inference_mode():
            while not stream.runtime:
                stream(frame)
            medians[name] = sweep(name, "ms", {way: partial(rested, work) for way, work in ways.items()}, rounds=5)
    ratios(medians, "eager", "ours")
    ratios(medians, "ours", "ONNX Runtime")


BARE = "from PySide6.QtWidgets import *; a = QApplication(); w = QMainWindow(); w.show(); a.processEvents()"
OURS = """
from PySide6.QtCore import QTimer
from explorer.app import launch
def watch():
    from PySide6.QtWidgets import QApplication
    window = next(each for each in QApplication.topLevelWidgets() if hasattr(each, "gallery"))
    print("done", flush=True) if {} else QTimer.singleShot(5, watch)
from PySide6.QtWidgets import QApplication
run = QApplication.exec
QApplication.exec = lambda *_: (QTimer.singleShot(0, watch), run())[1]
launch.launch()
"""


def launch():
    compileall.compile_dir(Path(explorer.__file__).parent, quiet=1)  # as pip would have

    def until_done(code):
        start = perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", f"{code}\nprint('done', flush=True)"], stdout=subprocess.PIPE
        ) as child:
            assert child.stdout.readline().strip() == b"done"
            child.kill()
            return perf_counter() - start

    codes = {
        "bare window": BARE,
        "gallery": OURS.format(True),
        "import torch": "import torch",
        "ready": OURS.format("window.runner.idle"),
    }
    found = sweep("Launch", "s", {name: partial(until_done, code) for name, code in codes.items()}, rounds=5)
    print(f"  gallery − bare window: {found['gallery'] - found['bare window']:.2f} s")
    ratios({"launch": found}, "ready", "import torch")


PARTS = {
    "training": training,
    "window": lambda: print(output_of("tests.benchmarks.window")),
    "summaries": summaries,
    "frames": frames,
    "launch": launch,
    "cuda": cuda,
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
