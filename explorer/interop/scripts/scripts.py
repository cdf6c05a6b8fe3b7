"""A project as scripts that run without NN Explorer: the files that go beside each other, by name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from sys import maxsize
from typing import Any

import safetensors.numpy
import torch
from numpy.typing import NDArray

from explorer.data.dataset import Dataset, Kind
from explorer.graph.grouping import ungroup
from explorer.graph.model import Graph, Port
from explorer.graph.names import module_paths
from explorer.graph.plan import Plan, Step
from explorer.graph.planner import plan
from explorer.graph.weights import Weights
from explorer.interop.description import KEY, Description
from explorer.interop.pytorch.code import write_code
from explorer.interop.scripts.linking import link
from explorer.interop.scripts.script_kinds import PREDICTING, TRAINING
from explorer.interop.state_dict import state_dict_of
from explorer.layers.dense import RBM
from explorer.project.project import Project
from explorer.project.starting import new_run
from explorer.runtime.decoding import context_of
from explorer.runtime.device import Device
from explorer.runtime.module import score_keys
from explorer.tasks.text_classification.task import ClassifyMessages
from explorer.training.heads import heads_of
from explorer.training.searches import SEARCHES
from explorer.training.trainer import Trainer
from explorer.training.updates import torch_optimizer

Files = dict[str, bytes | NDArray[Any]]

_USAGE = """python train.py [--help]
torchrun --standalone --nproc-per-node 2 train.py

The processes share each batch, so raise --batch-size to keep many of them busy. A run starts from the weights in
start.safetensors, and saves its best ones and their scores in a new folder."""


class _Elsewhere(Device):
    """The script may be wanted just because the run does not fit on this machine."""

    def free_bytes(self) -> int:
        return maxsize


def model_files(project: Project, weights: Weights, weights_name: str, description: Description | None = None) -> Files:
    """The code and its weights, which are described as the project's unless a description is given."""
    planned = _giving_scores(project.graph)
    code, metadata = write_code(planned), {KEY: (description or Description.of(project)).to_json()}
    tensors = state_dict_of(planned, weights, code.layers)
    return {"model.py": code.text.encode(), weights_name: safetensors.numpy.save(tensors, metadata)}


def prediction_files(project: Project) -> Files:
    given = _given(project) | {"PREPROCESSING": project.require_usable().preprocessing}
    if not project.goal.each_step:
        heads = heads_of(project.plan, project.data)
        given["HEADS"] = [head for head in heads if not head.output.auxiliary] or heads[:1]
    return {**link(PREDICTING[project.data.kind], "predict.py", given)}


def training_files(project: Project, dataset: Dataset) -> Files:
    """What a new run would start with. It draws from torch's random generator, as a run does."""
    hparams = project.hparams.changed(device="auto", **{"optimizer": "adamw"} if _searches(project) else {})
    trainer = Trainer(new_run(replace(project, hparams=hparams), 0), dataset, _Elsewhere(torch.device("cpu"), ""))
    task, planned = trainer.task, _giving_scores(project.graph)
    given = _given(project) | {
        "Hyperparameters": hparams,
        "OPTIMIZER": torch_optimizer(hparams),
        "FROZEN": tuple(module_paths(planned)[step.key] for step in _frozen(planned.steps, planned)),
        "STEPS_PER_VALIDATION": trainer.interval,
        "EVALUATION_BATCH": task.evaluation_batch,
        "PREPROCESSING": trainer.report().preprocessing,
        "HEADS": heads_of(project.plan, project.data),
    }
    # The script hands this on to the weights that it trains, and keeps no record of what they see.
    description = replace(Description.of(project), preprocessing=trainer.report().preprocessing, seen=None)
    files = model_files(project, task.network.snapshot(), "start.safetensors", description)
    for name, split in {"train": dataset.train, "validation": dataset.validation, "test": dataset.test}.items():
        if split and isinstance(task, ClassifyMessages):
            split = split._replace(inputs=task.prepared(torch.tensor(split.inputs)).int().numpy())
        if split:
            files |= {f"data/{name}-inputs.npy": split.inputs, f"data/{name}-targets.npy": split.targets}
    return files | link(TRAINING[project.data.kind], "train.py", given, [_USAGE, *departures(project)])


def departures(project: Project) -> Iterator[str]:
    """What the training script cannot follow."""
    if _searches(project):
        yield f"The script has no {project.hparams.optimizer} optimiser. It uses AdamW at its usual settings instead."
    has_machines = any(isinstance(step.node.layer, RBM) and not step.frozen for step in project.plan.in_use)
    if has_machines and project.hparams.pretraining and not project.pretrained:
        yield "The script does not pre-train RBMs. They learn as ordinary layers, for the whole run."


def _searches(project: Project) -> bool:
    return project.hparams.optimizer in SEARCHES


def _given(project: Project) -> dict[str, object]:
    planned, data = project.plan, project.data
    given: dict[str, object] = {"INPUT_SHAPE": planned.input_shape, "COLUMNS": data.columns, "CLOCK": data.clock}
    given |= {"VOCABULARY": data.vocabulary, "CONTEXT": context_of(planned), "WHITE": data.white}
    if data.kind is Kind.PAIRS:
        inputs = sorted(planned.inputs, key=lambda step: step is planned.written)
        given["LENGTHS"] = tuple(step.signal.shape[0] for step in inputs if step.signal)
        given["ANSWER_COMES_FIRST"] = inputs != planned.inputs
    return given


def _giving_scores(graph: Graph) -> Plan:
    """Without a last Softmax or Sigmoid, which belongs to the loss."""
    graph = Graph(graph.ordered)  # so that rewiring leaves the outputs in their order
    planned = plan(graph)
    ports = {
        signal.source: Port(step.node.id, slot)
        for step in reversed(planned.steps)
        for slot, signal in enumerate(step.outputs)
        if signal
    }
    for output, key in zip(planned.outputs, score_keys(planned), strict=True):
        if key in ports:
            graph = graph.with_nodes(replace(output.node, inputs=(ports[key],)))
        elif key != output.key:
            return _giving_scores(ungroup(graph, planned.by_key[key].trail[0]))
    return plan(graph)


def _frozen(steps: Sequence[Step], planned: Plan) -> Iterator[Step]:
    """A frozen block stands for all that is in it."""
    for step in steps:
        if step.frozen and any(each.parameters and each in planned.in_use for each in step.walk()):
            yield step
        else:
            yield from _frozen([inner for repeat in step.repeats for inner in repeat], planned)
