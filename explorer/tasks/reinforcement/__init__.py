"""Reinforcement learning: agents that learn from their own play."""

from math import prod

from explorer.core.errors import UserError
from explorer.core.lazy import Lazy
from explorer.data.dataset import Dataset, Schema
from explorer.data.games.rules import rules_of
from explorer.data.schemas import GameSchema
from explorer.graph.plan import FLOAT_BYTES, Plan
from explorer.tasks.reinforcement.settings import AgentSettings
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec, require_one_output

_STEPS_PER_EPOCH = 100_000
"""A game has no end, so its epoch is only a unit."""


class Spec(TaskSpec):
    title = "Reinforcement learning"
    learns_from = GameSchema
    settings = AgentSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:agent_for")
    why_no_predictor = "This network plays a game. Open it in the window to watch it."
    page = Lazy(__name__, "ui.page:AgentPage")
    monitor = Lazy(__name__, "ui.stage:Stage")
    preview_title = "How it plays now"
    has_epochs = False

    def metric(self, schema: Schema) -> str:
        return "return"

    def plotted(self, hparams: Hyperparameters, schema: Schema) -> tuple[str, ...]:
        assert isinstance(hparams, AgentSettings)
        return ("return", "loss", "mean_q", "exploration") if hparams.is_q_learning else ("return", "loss", "entropy")

    def epoch_size(self, plan: Plan, dataset: Dataset) -> int:
        return _STEPS_PER_EPOCH

    def step_seconds(self, network_seconds: float, hparams: Hyperparameters, schema: Schema) -> float:
        """An agent also plays, and runs forwards to act and to work out its targets."""
        assert isinstance(hparams, AgentSettings)
        actions = hparams.num_envs if hparams.is_q_learning else hparams.batch_size
        return 1.5 * network_seconds + actions * rules_of(schema.source).seconds

    def buffer_bytes(self, hparams: Hyperparameters, schema: Schema) -> int:
        """The replay buffer holds each frame once, as bytes."""
        assert isinstance(hparams, AgentSettings)
        each = prod(schema.shape[1:]) if len(schema.shape) == 3 else FLOAT_BYTES * prod(schema.shape)
        return hparams.memory * each if hparams.is_q_learning else 0

    def check_outputs(self, plan: Plan, schema: Schema) -> None:
        require_one_output(plan, "the actions")
        super().check_outputs(plan, schema)
        if (loss := (output := plan.outputs[0]).output.loss).endswith("cross-entropy"):
            raise UserError(f"A Q-value is a number, and {loss} is for classes. Set the loss of {output.path} to auto.")


SPEC = Spec()
