import json
from dataclasses import replace

import numpy as np

from explorer.data.images import idx
from explorer.data.sources import SOURCES
from explorer.graph.sketch import chain
from explorer.layers.activation import ReLU
from explorer.layers.convolution import Conv2d
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.normalisation import BatchNorm, Dropout
from explorer.layers.pooling import MaxPool
from explorer.layers.shaping import Flatten
from explorer.project import file, starting
from explorer.project.fitting import with_dataset
from explorer.project.loading import load_data, usual_reading
from explorer.project.project import Project
from explorer.project.training import Train
from explorer.runtime.device import choose_device
from explorer.training.trainer import Trainer


def digits_project(*layers):
    return Project(chain(Input(), *layers, Output()), SOURCES["mnist"].schema)


def tiny_cnn():
    return digits_project(
        *(Conv2d(filters=8, kernel=5, stride=2), BatchNorm(), ReLU(), MaxPool(), Conv2d(filters=16), ReLU()),
        *(Flatten(), Dropout(), Dense(units=10)),
    )


def with_hparams(project, **settings):
    return replace(project, hparams=project.hparams.changed(**{"device": "cpu", **settings}))


def run_to_end(project, start=starting.new_run):
    return Train(start(project, starting.next_number(project)), project).work()


def node(graph, name):
    return next(each for _, each in graph.walk() if each.name == name)


def names(graph):
    return [each.name for each in graph.ordered]


def feeders(graph, name):
    return [source and graph[source.node].name for source in node(graph, name).inputs]


def same_weights(first, second):
    return first.keys() == second.keys() and all(
        np.array_equal(first[key][name], second[key][name]) for key in first for name in first[key]
    )


def contents(project):
    """All that a project holds, as something that == compares."""
    arrays = {}
    description = file._adapter().dump_python(project, mode="json", context=arrays)
    return json.dumps(description), [(array.dtype, array.shape, array.tobytes()) for _, array in arrays.values()]


def write_idx(folder, images, labels, part="train"):
    folder.mkdir(exist_ok=True)
    (folder / f"{part}-images-idx3-ubyte").write_bytes(idx.encode(images))
    (folder / f"{part}-labels-idx1-ubyte").write_bytes(idx.encode(labels))


def steps(project, count, **settings):
    return with_hparams(project, length=count, unit="steps", **settings)


def trainer_for(project, start=starting.new_run):
    return Trainer(start(project, 1), load_data(project.data.source, project), choose_device(project.hparams.device))


def trained_on(project, source, *targets, **settings):
    """With the run's weights on the canvas."""
    reading = usual_reading(project)._replace(targets=targets)
    project = with_hparams(with_dataset(project, load_data(str(source), project, reading=reading)), **settings)
    run = run_to_end(project)
    return project.with_run(run).using(run)


def interrupted(project, after, path):
    """The run, stopped after that many steps, saved, opened and continued."""
    trainer = trainer_for(project)
    for _ in range(after):
        trainer.step()
    stopped = trainer.finish()
    file.save(project.with_run(stopped).using(stopped), path)
    return run_to_end(file.load(path), starting.continued_run)
