"""Which task each kind of data sets."""

import torch

from explorer.data.dataset import Dataset, Kind
from explorer.data.images.preprocessing import Preprocessing
from explorer.graph.plan import Plan
from explorer.tasks.classification.task import ClassifyPictures
from explorer.tasks.language.task import Language
from explorer.tasks.reinforcement.policy import PolicyGradient
from explorer.tasks.reinforcement.q_learning import QLearning
from explorer.tasks.tabular.task import Forecast, PredictRows
from explorer.tasks.text_classification.task import ClassifyMessages
from explorer.tasks.translation.task import Translate
from explorer.training.practice import Practice
from explorer.training.task import Task

_TASKS: dict[Kind, type[Task]] = {
    Kind.TEXT: Language,
    Kind.PAIRS: Translate,
    Kind.MESSAGES: ClassifyMessages,
    Kind.TABLE: PredictRows,
    Kind.SERIES: Forecast,
}


def task_for(
    plan: Plan, dataset: Dataset, preprocessing: Preprocessing | None, device: torch.device, practice: Practice
) -> Task:
    if preprocessing:
        return ClassifyPictures(plan, dataset, device, practice, preprocessing)
    if dataset.schema.kind is Kind.GAME:
        return (QLearning if practice.method == "q-learning" else PolicyGradient)(plan, dataset, device, practice)
    return _TASKS[dataset.schema.kind](plan, dataset, device, practice)
