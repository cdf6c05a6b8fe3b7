"""What each fast path gains: the CPU time without it over the time with it, on one thread, taking turns.

Usage: python -m tests.benchmarks.fast_paths [PART...]
"""

import sys
from contextlib import nullcontext
from functools import partial
from statistics import median
from time import process_time
from unittest.mock import patch

import torch

from explorer.interop.catalog import CATALOG
from explorer.runtime import cpu_kernels, module, program
from explorer.tasks.classification import streaming
from explorer.training import rules, updates
from tests.benchmarks.command import run_parts
from tests.helpers import steps, trainer_for

ROUNDS, SECONDS = 15, 0.1


def seconds_of(work, times):
    start = process_time()
    for _ in range(times):
        work()
    return (process_time() - start) / times


def gain(title, plain, fast):
    for work in (plain, fast):
        seconds_of(work, 3)
    times = max(1, round(SECONDS / seconds_of(fast, 3)))
    ratios = [seconds_of(plain, times) / seconds_of(fast, times) for _ in range(ROUNDS)]
    print(f"{title}: {median(ratios):.2f} times as fast", flush=True)


def training(title, turned_off, *names):
    def stepper(name, context):
        with context:
            trainer = trainer_for(steps(CATALOG[name].untrained, 1e9))
        trainer.interval, trainer._early = 10**9, set()  # no validation
        return trainer.step

    for name in names:
        gain(f"{title}, {name}", stepper(name, turned_off), stepper(name, nullcontext()))


def kernel(name, plain, *presets):
    return partial(training, name.lstrip("_"), patch.object(cpu_kernels, name, plain), *presets)


def onnx_runtime():
    for name in ("rps", "lenet5"):
        project = CATALOG[name].untrained
        wanted, frame = [project.plan.outputs[0].key], torch.randn(1, *project.plan.input_shape)
        stream = streaming.Stream(project.plan, module.Network(project.plan).snapshot(), wanted)
        with torch.inference_mode():
            while not stream.runtime:
                stream(frame)
            gain(f"ONNX Runtime, {name}", partial(stream.network, frame), partial(stream, frame))


PARTS = {
    "linear": kernel("_WideLinear", torch.nn.Linear, "mlp", "gpt"),
    "tanh": kernel("_TanhBySigmoid", torch.nn.Tanh, "lenet5"),
    "convolution": kernel("_WholeConvolution", torch.nn.Conv2d, "lenet5"),
    "pooling": partial(
        training, "Pooling first", patch.object(program, "pooling_first", lambda _, modules, __: modules), "small-cnn"
    ),
    "adam": partial(training, "Lean Adam", patch.object(rules, "LeanAdam", updates.TorchUpdate), "mlp", "dqn"),
    "frames": onnx_runtime,
}

if __name__ == "__main__":
    torch.set_num_threads(1)
    run_parts(PARTS, sys.argv[1:])
