"""The tasks that there are. Each is a folder of explorer/tasks, whose `SPEC` declares it."""

from importlib import import_module
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from explorer.data.dataset import Schema
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec

TASKS = (
    "classification",
    "tabular",
    "forecasting",
    "language",
    "translation",
    "text_classification",
    "reinforcement",
    "autoencoder",
)
"""Of those that accept some data, the first is its usual task."""


def task_spec(task: str) -> TaskSpec:
    """The declaration of the task with this id."""
    if task not in TASKS:
        raise ValueError(f"names the task '{task}', which this version does not have")
    spec: TaskSpec = import_module(f"explorer.tasks.{task}").SPEC
    return spec


def tasks_for(schema: Schema) -> list[TaskSpec]:
    """The tasks that can learn from such data, the usual one first."""
    return [spec for spec in map(task_spec, TASKS) if spec.accepts(schema)]


def for_task(hparams: Hyperparameters, spec: TaskSpec) -> Hyperparameters:
    """The same hyperparameters for another task, whose own settings start at their defaults."""
    if hparams.task == spec.id:
        return hparams
    return spec.settings(**{name: getattr(hparams, name) for name in Hyperparameters.names()})


def for_data(hparams: Hyperparameters, schema: Schema) -> Hyperparameters:
    """Keeps the task if it accepts the data, and takes the data's usual one if not."""
    if hparams.task and task_spec(hparams.task).accepts(schema):
        return hparams
    return for_task(hparams, tasks_for(schema)[0])


def _of_its_task(stored: Any) -> Any:
    return task_spec(stored.get("task", "")).settings.model_validate(stored) if isinstance(stored, dict) else stored


StoredHyperparameters = Annotated[SerializeAsAny[Hyperparameters], BeforeValidator(_of_its_task)]
