"""Reinforcement learning: agents that learn from their own play."""

from math import prod
from typing import Literal

from pydantic import Field

from explorer.core.errors import UserError
from explorer.core.lazy import Lazy
from explorer.core.settings import Probability
from explorer.data.dataset import Dataset, Schema
from explorer.data.games.rules import rules_of
from explorer.data.schemas import GameSchema
from explorer.graph.plan import FLOAT_BYTES, Plan
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec, require_one_output

_STEPS_PER_EPOCH = 100_000
"""A game has no end, so its epoch is only a unit."""
_RARE_FOR_Q_LEARNING = ("double", "exploration_fraction", "memory", "target_interval", "n_step")
_FOR_Q_LEARNING = ("exploration", "replay", "target_network", *_RARE_FOR_Q_LEARNING)


class AgentSettings(Hyperparameters):
    """The hyperparameters of reinforcement learning."""

    rare = (*Hyperparameters.rare, "method", "num_envs", *_RARE_FOR_Q_LEARNING)
    live = (*Hyperparameters.live, "discount", "exploration")

    task: str = "reinforcement"
    method: Literal["q-learning", "policy gradient"] = Field(
        default="q-learning", description="Whether the outputs are each action's worth, or how likely it is to be taken"
    )
    discount: float = Field(
        default=0.99, ge=0, le=1, description="What a reward is worth for each step that it is away"
    )
    exploration: float = Field(default=0.02, ge=0, le=1, description="The share of actions that are taken at random")
    replay: bool = Field(
        default=True, description="Learn from a random mix of remembered steps, not from each as it happens"
    )
    target_network: bool = Field(default=True, description="Aim at the values of an older copy, which hold still")
    double: bool = Field(default=True, description="The network picks the best next action, and the copy values it")
    exploration_fraction: Probability = Field(
        default=0.2, description="The share of the run in which exploration falls from 1"
    )
    memory: int = Field(default=100_000, ge=100, le=10_000_000, description="How many steps are remembered")
    target_interval: int = Field(default=100, ge=1, le=1_000_000, description="How many steps the copy is kept for")
    n_step: int = Field(default=3, ge=1, le=100, description="How many real rewards come before the estimate")
    num_envs: int = Field(default=8, ge=1, le=256, description="How many games are played at once")

    @property
    def is_q_learning(self) -> bool:
        return self.method == "q-learning"

    def names_for(self, plan: Plan) -> list[str]:
        return [name for name in super().names_for(plan) if self.is_q_learning or name not in _FOR_Q_LEARNING]


class Spec(TaskSpec):
    """The declaration of reinforcement learning as a task."""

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
