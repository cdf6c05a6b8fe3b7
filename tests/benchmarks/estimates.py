"""The predicted time of a training step against the measured one.

Usage: python -m tests.benchmarks.estimates
"""

from dataclasses import replace
from statistics import median
from time import perf_counter

from explorer.core.jobs import prepare_for_training
from explorer.data import sources
from explorer.interop.catalog import CATALOG
from explorer.project import fitting, starting
from explorer.project.starting import Start, starting_from
from explorer.runtime.device import choose_device
from explorer.training.pace import measure_pace
from explorer.training.trainer import Trainer

AT_NATIVE_SIZE = ("mlp", "lenet5", "small-cnn", "small-resnet", "alexnet", "vgg16", "googlenet", "resnet18", "resnet50")
AT_224_PIXELS = ("resnet18", "mobilenet-v2", "squeezenet1.1")


def cases(data):
    for name in (*AT_NATIVE_SIZE, "mobilenet-v2"):
        yield name, fitting.with_data(CATALOG[name].project, data)
    for name in AT_224_PIXELS:
        project = fitting.with_data(CATALOG[name].project, data)
        project = project.with_graph(fitting.with_input(project.graph, (3, 224, 224)))
        yield f"{name} at 224", project
        yield f"{name} at 224, head only", starting_from(project, Start.NEW_HEAD)


if __name__ == "__main__":
    prepare_for_training()
    device, dataset = choose_device("auto"), sources.load("fashion-mnist")
    pace = measure_pace(device)
    for name, project in cases(dataset.schema):
        project = replace(project, hparams=project.hparams.changed(batch_size=32))
        trainer, times = Trainer(starting.new_run(project, 1), dataset, device), []
        while len(times) < 3 or (sum(times) < 1 and len(times) < 15):
            start = perf_counter()
            trainer.step()
            times.append(perf_counter() - start)
        predicted, measured = pace.step_seconds(project.plan, 32), median(times[1:])
        print(f"{name:32} {1000 * measured:8.1f} ms a step; the prediction is {predicted / measured:.2f} times that")
