"""How well the small networks learn, and how long the whole command takes.

Usage: python -m tests.benchmarks.learning [FULL_FASHION_MNIST_FOLDER]
"""

import json
import subprocess
import sys
from time import perf_counter

SEEDS = (0, 1, 2)


def measure(*arguments):
    start = perf_counter()
    command = [sys.executable, "-m", "explorer", "train", *arguments, "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    print(
        f"train {' '.join(arguments)}: {report['split']} accuracy {report['metrics']['accuracy']:.2%}, "
        f"{report['samples_per_second']:,.0f} samples/s, {perf_counter() - start:.1f} s in all",
        flush=True,
    )


if __name__ == "__main__":
    for name in ("mlp", "lenet5", "small-cnn"):
        measure(name)
    for seed in SEEDS:
        measure("small-cnn", "--data", *sys.argv[1:] or ["fashion-mnist-full"], "--seconds", "60", "--seed", str(seed))
    for seed in SEEDS:
        for name in ("small-resnet", "small-plain"):
            measure(name, "--seed", str(seed))
