"""How well the small networks learn.

Usage: python -m tests.benchmarks.learning [PART...]
"""

import sys
from statistics import fmean

from explorer.training.hyperparameters import OPTIMIZERS
from tests.benchmarks.command import learn, run_parts


def first():
    for name in ("mlp", "lenet5", "small-cnn", "forecaster"):
        learn(name, seeds=[0])


def skips():
    for name in ("small-resnet", "small-plain"):
        learn(name)


def optimisers():
    for name in OPTIMIZERS:
        learn("mlp", "--optimizer", name, seeds=[0])


def penguins():
    for network in ("table-net", "mlp"):
        for target, metric in (("species", "accuracy"), ("body_mass_g", "rmse")):
            reports = learn(network, "--data", "penguins", "--target", target, seeds=range(5))
            print(f"mean {metric}: {fmean(each['metrics'][metric] for each in reports):.4f}")


PARTS = {
    "first": first,
    "fashion": lambda: learn("small-cnn", "--data", "fashion-mnist-full", "--seconds", 60),
    "skips": skips,
    "optimisers": optimisers,
    "penguins": penguins,
    "dbn": lambda: learn("dbn"),
}

if __name__ == "__main__":
    run_parts(PARTS, sys.argv[1:])
