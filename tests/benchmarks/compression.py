"""Sizes and scores after compression with the default settings.

Usage: python -m tests.benchmarks.compression FOLDER CASE...

A case is a catalog name; 300-100:DATA:SEED, for a 784-300-100-10 network; or sizes:NAME[:STATE_DICT], for a catalog
network cut to a third of its weights without data. Trained networks are kept in FOLDER, and used again.
"""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from explorer.graph.weights import completed
from explorer.interop.catalog import CATALOG
from explorer.interop.checkpoints import load_weights
from explorer.layers.activation import ReLU
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project import file
from explorer.project.project import TrainedWeights
from tests.helpers import digits_project


def command(*arguments):
    line = [sys.executable, "-m", "explorer", *map(str, arguments), "--json"]
    ended = subprocess.run(line, capture_output=True, text=True)
    return sys.exit(ended.stderr) if ended.returncode else json.loads(ended.stdout)


def trained(folder, name, data="", seed="0"):
    if name in CATALOG and CATALOG[name].bundled:
        return name
    path = folder / f"{'-'.join(filter(None, [name, Path(data).name, seed]))}.nnx"
    if name == "300-100":
        project = digits_project(Flatten(), Dense(units=300), ReLU(), Dense(units=100), ReLU(), Dense(units=10))
        file.save(replace(project, hparams=CATALOG["mlp"].hparams), name := folder / "300-100.nnx")
    if not path.exists():
        command("train", name, *(("--data", data) if data else ()), "--seed", seed, "--out", path)
    return path


def without_data(folder, name, state_dict=""):
    """With random weights, unless a state dict is named."""
    project = CATALOG[name].project
    random = completed(project.plan, {}, [step.key for step in project.plan.outputs])
    project = replace(project, trained=TrainedWeights(random, None, project.data, "Random"))
    file.save(
        load_weights(CATALOG[name].project, Path(state_dict)) if state_dict else project, path := folder / f"{name}.nnx"
    )
    return path


def measure(case, network, out, *options):
    report = command("compress", network, "--out", out, *options)
    print(f"{case}: {report['float32_bytes']:,} bytes of float32", *report["notes"], sep="\n  ")
    for stage in report["stages"]:
        scores = ", ".join(f"{name} {value:.4f}" for name, value in stage["metrics"].items())
        print(
            f"  {stage['name']:21} {stage['kept']:6.1%} {stage['bits']:2} bits {stage['bytes']:10,} bytes "
            f"{stage['ratio']:5.1f}×  {stage['split'] or ''} {scores}",
            flush=True,
        )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for case in sys.argv[2:]:
        name, *details = case.split(":", 2)
        if name == "sizes":
            network = without_data(folder, *details)
            for bits in (8, 6):
                measure(case, network, folder / f"{network.stem}-{bits}-bits.nnx", "--keep", 0.33, "--bits", bits)
        else:
            network = trained(folder, name, *details)
            measure(case, network, folder / f"{Path(network).stem}-small.nnx")
