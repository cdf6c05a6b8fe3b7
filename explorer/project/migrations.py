"""Bringing the description in an older project file up to the current format."""

import re
from collections.abc import Iterator
from typing import Any

from explorer.data.sources import is_path
from explorer.training.registry import task_spec

Description = dict[str, Any]
_TASKS_OF_FORMAT_1 = {
    "pictures": "classification",
    "table": "tabular",
    "series": "forecasting",
    "text": "language",
    "sentence pairs": "translation",
    "labelled messages": "text_classification",
    "game": "reinforcement",
}


def migrate(description: Description, version: int) -> None:
    """Brings a description of that format version up to the present one, in place."""
    if version < 2:
        _rename_fields(description)
        for holder in (description, *description.get("runs", ())):
            _store_layer_ids(holder.get("graph", {}))
        for data in _schemas(description):
            data.setdefault("kind", "pictures")
        _name_tasks(description)
        for run in description.get("runs", ()):
            _name_optimizers(run.get("checkpoint") or {})
        _stretch_deep_pictures(description)


def _rename_fields(description: Description) -> None:
    for holder in (description, *description.get("runs", ())):
        _rename(holder, recipe="hparams", learnt="trained", vitals="statistics")
        for evaluation in (holder.get("test"), (holder.get("best") or {}).get("validation")):
            _rename(evaluation or {}, merit="score")
        settings = holder.get("hparams", {})
        _rename(settings, averaging="beta2", lookahead="n_step", players="num_envs", settling="exploration_fraction")


def _name_optimizers(checkpoint: Description) -> None:
    """Format 1 had one optimizer, for all the parameters."""
    _rename(checkpoint, random="rng")
    if state := checkpoint.pop("optimizer", None):
        checkpoint["optimizers"] = {"all": state}


def _name_tasks(description: Description) -> None:
    """In format 1 the kind of data decided the task, and every task stored the settings of all."""
    for holder in (description, *description.get("runs", ())):
        task = _TASKS_OF_FORMAT_1[holder["data"]["kind"]]
        own = task_spec(task).settings.model_fields
        settings = holder.get("hparams", {}).items()
        holder["hparams"] = {name: value for name, value in settings if name in own} | {"task": task}


def _rename(fields: Description, **names: str) -> None:
    for old, new in names.items():
        if old in fields:
            fields[new] = fields.pop(old)


def _store_layer_ids(graph: Description) -> None:
    """Format 1 stored the name of a layer's class, such as LeakyReLU, whose id is leaky_relu."""
    for layer in (node["layer"] for node in graph.get("nodes", ())):
        layer["type"] = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", layer["type"].replace("ReLU", "Relu")).lower()
        _store_layer_ids(layer.get("graph", {}))


def _stretch_deep_pictures(description: Description) -> None:
    """Weights of format 1 learnt each 16-bit picture stretched to its own maximum, which a white of 0 stands for."""
    for data in _schemas(description):
        if data["kind"] == "pictures" and is_path(data["source"]):
            data["white"] = 0


def _schemas(description: Description) -> Iterator[Description]:
    holders = (description, description.get("trained"), description.get("pretrained"), *description.get("runs", ()))
    return (each["data"] for each in holders if each)
