"""Running the command line as a user would."""

import json
import subprocess
import sys
from pathlib import Path

from explorer.training.evaluation import metric_text, metric_title

SEEDS = (0, 1, 2)


def output_of(module, *arguments):
    return subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)], capture_output=True, check=True, text=True
    ).stdout


def train(*arguments):
    return json.loads(output_of("explorer", "train", *arguments, "--json"))


def learn(*arguments, seeds=SEEDS):
    """Prints each seed's scores, and gives the reports."""
    reports = []
    for seed in seeds:
        reports.append(report := train(*arguments, "--seed", seed))
        scores = (f"{metric_title(each)} {metric_text(each, value, 2)}" for each, value in report["metrics"].items())
        print(
            f"{' '.join(Path(str(each)).name for each in arguments)}, seed {seed}: {report['steps']:,} steps in "
            f"{report['seconds']:.1f} s, {report['split']} {', '.join(scores)}",
            flush=True,
        )
    return reports


def run_parts(parts, names, *given):
    if set(names) - parts.keys():
        sys.exit(f"The parts are {', '.join(parts)}.")
    for name in names or parts:
        parts[name](*given)
