"""An agent's hyperparameters."""

from typing import Literal

from pydantic import Field

from explorer.core.settings import Probability
from explorer.graph.plan import Plan
from explorer.training.hyperparameters import Hyperparameters

_RARE_FOR_Q_LEARNING = ("double", "exploration_fraction", "memory", "target_interval", "n_step")
_FOR_Q_LEARNING = ("exploration", "replay", "target_network", *_RARE_FOR_Q_LEARNING)


class AgentSettings(Hyperparameters):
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
