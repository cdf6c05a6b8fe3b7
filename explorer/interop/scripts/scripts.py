"""A project as scripts that run without NN Explorer: the files that go beside each other, by name."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from sys import maxsize
from typing import Any

import safetensors.numpy
import torch
from numpy.typing import NDArray
from pydantic import TypeAdapter

from explorer.data.dataset import Dataset
from explorer.graph.grouping import ungroup
from explorer.graph.model import Graph, Port
from explorer.graph.names import module_paths
from explorer.graph.plan import Plan, Step
from explorer.graph.planner import plan
from explorer.graph.weights import Weights
from explorer.interop.description import KEY, Description
from explorer.interop.pytorch.code import write_code
from explorer.interop.scripts.bundle import bundle
from explorer.interop.state_dict import state_dict_of
from explorer.layers.dense import RBM
from explorer.project.project import Project
from explorer.project.starting import new_run
from explorer.runtime.decoding import context_of
from explorer.runtime.device import Device
from explorer.runtime.module import logit_keys
from explorer.training.heads import Head
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.outputs import heads_of
from explorer.training.searches import SEARCHES
from explorer.training.trainer import Trainer
from explorer.training.updates import torch_optimizer

Files = dict[str, bytes | NDArray[Any]]

_USAGE = """python train.py [--help]
torchrun --standalone --nproc-per-node 2 train.py

The processes share each batch, so raise --batch-size to keep many of them busy. A run starts from the weights in
start.safetensors, and saves its best ones and their scores in a new folder."""
_FIXED = ("optimizer", "momentum", "beta2", "weight_decay", "pretraining")
"""The hyperparameters that train.py does not take as options."""


class _Elsewhere(Device):
    """A device with endless memory, since the script may be wanted because the run does not fit on this machine."""

    def free_bytes(self) -> int:
        return maxsize


def model_files(project: Project, weights: Weights, weights_name: str, description: Description | None = None) -> Files:
    """The code and its weights, which are described as the project's unless a description is given."""
    planned = _giving_logits(project.graph)
    code, metadata = write_code(planned), {KEY: (description or Description.of(project)).to_json()}
    tensors = state_dict_of(planned, weights, code.layers)
    return {"model.py": code.text.encode(), weights_name: safetensors.numpy.save(tensors, metadata)}


def prediction_files(project: Project, script: str) -> Files:
    """The module `script` as predict.py, with all that it needs besides the model."""
    answering = max(1, sum(not step.output.auxiliary for step in project.plan.outputs))
    config = _config(project, Description.of(project), answering)
    return {**bundle(script, "predict.py"), "config.json": json_file(config)}


def training_files(project: Project, script: str, dataset: Dataset) -> Files:
    """The module `script` as train.py, with what a new run would start with. It draws from torch's generator."""
    hparams = project.hparams.changed(device="auto", **{"optimizer": "adamw"} if _searches(project) else {})
    trainer = Trainer(new_run(replace(project, hparams=hparams), 0), dataset, _Elsewhere(torch.device("cpu"), ""))
    planned, optimizer = _giving_logits(project.graph), torch_optimizer(hparams)
    # The script hands this on to the weights that it trains, and keeps no record of what they see.
    description = replace(
        Description.of(project), preprocessing=trainer.report().preprocessing, seen=None, untrained=(), assumed=""
    )
    config = {
        "hparams": {name: _option(hparams, name) for name in hparams.names_for(project.plan) if name not in _FIXED},
        "optimizer": optimizer.func.__name__,
        "optimizer_arguments": optimizer.keywords,
        "frozen": [module_paths(planned)[step.key] for step in _frozen(planned.steps, planned)],
        "steps_per_validation": trainer.interval,
        "evaluation_batch": trainer.task.evaluation_batch,
    }
    files = model_files(project, trainer.task.network.snapshot(), "start.safetensors", description)
    files["config.json"] = json_file(config | _config(project, description, len(planned.outputs)))
    for name, split in {"train": dataset.train, "validation": dataset.validation, "test": dataset.test}.items():
        if split:
            files |= {f"data/{name}-inputs.npy": split.inputs, f"data/{name}-targets.npy": split.targets}
    return files | bundle(script, "train.py", [_USAGE, *departures(project)])


def json_file(value: object) -> bytes:
    """Plain values as the contents of a JSON file that people can read."""
    return json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"


def departures(project: Project) -> Iterator[str]:
    """What the training script cannot follow."""
    if _searches(project):
        yield f"The script has no {project.hparams.optimizer} optimiser. It uses AdamW at its usual settings instead."
    has_machines = any(isinstance(step.node.layer, RBM) and not step.frozen for step in project.plan.in_use)
    if has_machines and project.hparams.pretraining and not project.pretrained:
        yield "The script does not pre-train RBMs. They learn as ordinary layers, for the whole run."


def _searches(project: Project) -> bool:
    return project.hparams.optimizer in SEARCHES


def _config(project: Project, description: Description, outputs: int) -> dict[str, object]:
    planned, described = project.plan, json.loads(description.to_json())
    return {
        "input_shapes": described["inputs"],
        "decoder_input": planned.inputs.index(planned.written) if planned.written else None,
        "context": context_of(planned),
        "preprocessing": described["preprocessing"],
        "heads": TypeAdapter(list[Head]).dump_python(heads_of(planned, project.data)[:outputs], mode="json"),
        "schema": described["data"],
    }


def _option(hparams: Hyperparameters, name: str) -> dict[str, object]:
    """A hyperparameter as argparse's arguments. The type of its default is the type that it takes."""
    field, value = type(hparams).model_fields[name], getattr(hparams, name)
    return {
        "default": float(value) if field.annotation is float else value,
        "choices": hparams.choices(name) or None,
        "help": f"{field.description} (%(default)s)",
    }


def _giving_logits(graph: Graph) -> Plan:
    """The graph's plan without a last Softmax or Sigmoid, which belongs to the loss."""
    graph = Graph(graph.ordered)  # so that rewiring leaves the outputs in their order
    planned = plan(graph)
    ports = {
        signal.key: Port(step.node.id, slot)
        for step in reversed(planned.steps)
        for slot, signal in enumerate(step.outputs)
        if signal
    }
    for output, key in zip(planned.outputs, logit_keys(planned), strict=True):
        if key in ports:
            graph = graph.with_nodes(replace(output.node, inputs=(ports[key],)))
        elif key != output.key:
            return _giving_logits(ungroup(graph, planned.by_key[key.partition("#")[0]].trail[0]))
    return plan(graph)


def _frozen(steps: Sequence[Step], planned: Plan) -> Iterator[Step]:
    """A frozen block stands for all that is in it."""
    for step in steps:
        if step.frozen and any(each.parameters and each in planned.in_use for each in step.walk()):
            yield step
        else:
            yield from _frozen([inner for repeat in step.repeats for inner in repeat], planned)
