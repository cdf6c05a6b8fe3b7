"""Trains the text networks that ship with weights, on the bundled plays. Each takes a few minutes on a CPU.

Usage: python packaging/make_writers.py
"""

from dataclasses import replace

from explorer.core.jobs import prepare_for_training
from explorer.interop.catalog import CATALOG
from explorer.interop.export_file import export
from explorer.project.starting import new_run
from explorer.project.training import Train

EPOCHS = {"char-lstm": 8, "gpt": 10}


def train(entry, epochs):
    """By its own recipe, but for longer and in larger batches."""
    project = replace(entry.untrained, hparams=entry.hparams.changed(length=epochs, unit="epochs", batch_size=32))
    run = Train(new_run(project, 1), project).work()
    print(entry.name, run.held_out.metrics, flush=True)
    return project.using(run)


if __name__ == "__main__":
    prepare_for_training()
    for name, epochs in EPOCHS.items():
        print(export(train(CATALOG[name], epochs), name, CATALOG[name].weights_path))
