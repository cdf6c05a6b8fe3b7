"""Every choice that shapes a run, apart from the network and the data."""

from typing import ClassVar, Literal, NamedTuple, Self

from pydantic import Field, field_validator

from explorer.core.settings import Probability, Settings
from explorer.graph.plan import Plan
from explorer.layers.dense import RBM
from explorer.training.schedules import rate_factor


class Optimizer(NamedTuple):
    """What is known of an optimizer before torch is loaded."""

    learning_rate: float
    """A rate that works for most networks."""
    copies: int
    """How many values it keeps per parameter."""
    settings: tuple[str, ...] = ("clip",)
    """Those that only some optimisers have."""
    passes: int = 1
    """Roughly how often a step goes through its batch."""
    least_batch: int = 1
    """One that searches needs a large batch to trust."""


OPTIMIZERS = {
    "adamw": Optimizer(0.003, 2, ("clip", "momentum", "beta2")),
    "adam": Optimizer(0.003, 2, ("clip", "momentum", "beta2")),
    "sgd": Optimizer(0.05, 1, ("clip", "momentum")),
    "nesterov": Optimizer(0.05, 1, ("clip", "momentum")),
    "rmsprop": Optimizer(0.001, 1),
    "adagrad": Optimizer(0.02, 1),
    "adadelta": Optimizer(1.0, 2),
    "none": Optimizer(0.2, 0),
    "line-search": Optimizer(1.0, 2, (), passes=2, least_batch=128),
    "conjugate-gradient": Optimizer(1.0, 3, (), passes=8, least_batch=512),
    "lbfgs": Optimizer(1.0, 10, (), passes=8, least_batch=512),
    "hessian-free": Optimizer(1.0, 4, (), passes=12, least_batch=512),
}

_USUAL_BATCH = 64
_RARE = ("schedule", "weight_decay", "clip", "momentum", "beta2", "patience", "seed", "device")


class Hyperparameters(Settings):
    """The settings that every task has. Each task adds its own in a subclass, whose `task` names it."""

    title = "Hyperparameters"
    rare: ClassVar[tuple[str, ...]] = _RARE
    live: ClassVar[tuple[str, ...]] = ("learning_rate",)
    """The settings that take effect in the middle of a run."""

    task: str = ""
    """Empty until a project's data decides it."""
    length: float = Field(default=8, gt=0, le=1e9, description="How long a run lasts")
    unit: Literal["epochs", "steps", "seconds"] = Field(
        default="epochs", title="stop by", description="An epoch is one pass over the data, and a step is one batch"
    )
    learning_rate: float = Field(default=0.003, gt=0, description="The size of each step. It can change during a run")
    batch_size: int = Field(default=64, ge=1, le=1_000_000, description="How many samples each step learns from")
    optimizer: str = Field(
        default="adamw",
        title="optimiser",
        description="The rule that turns gradients into steps",
        json_schema_extra={"enum": [*OPTIMIZERS]},
    )
    pretraining: Probability = Field(default=0.4, description="The share of the run in which the RBMs learn, in turn")
    schedule: Literal["linear", "cosine", "steps", "constant"] = Field(
        default="linear",
        description="Linear and cosine warm up, then lower the rate to zero. Steps cuts it to a tenth at half and at "
        "three quarters of the run",
    )
    weight_decay: float = Field(default=0.0, ge=0, description="Pulls weights towards zero, against overfitting")
    clip: float = Field(
        default=0.0,
        ge=0,
        title="gradient clipping",
        description="Scales down a gradient whose norm is above this. 0 leaves it",
    )
    momentum: Probability = Field(default=0.9, description="How much of its earlier direction each step keeps")
    beta2: Probability = Field(
        default=0.999, description="Adam's β₂: how slowly its idea of each gradient's usual size follows"
    )
    patience: int = Field(
        default=0,
        ge=0,
        le=10_000,
        description="Ends the run after this many validations without a new best. 0 never does",
    )
    device: Literal["auto", "cpu", "cuda", "mps"] = Field(default="auto", description="Auto takes a GPU if one works")
    seed: int = Field(default=0, ge=0, le=2**31 - 1, description="Fixes the first weights and the order of the samples")

    @field_validator("optimizer")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in OPTIMIZERS:
            raise ValueError(f"should be one of {', '.join(OPTIMIZERS)}")
        return name

    def names_for(self, plan: Plan) -> list[str]:
        """The settings that make a difference to this run."""
        applies = {name: name in OPTIMIZERS[self.optimizer].settings for name in OPTIMIZERS["adam"].settings}
        applies["pretraining"] = any(isinstance(step.node.layer, RBM) for step in plan.in_use)
        return [name for name in self.names() if applies.get(name, True)]

    def title_of(self, name: str) -> str:
        length = "time limit, s" if self.unit == "seconds" else self.unit
        return length if name == "length" else super().title_of(name)

    def changed(self, **settings: object) -> Self:
        """Another optimiser brings its own learning rate and, if it must, batch size, unless they are given."""
        old, new = OPTIMIZERS[self.optimizer], OPTIMIZERS.get(str(settings.get("optimizer")))
        if new and new is not old:
            was_forced = self.batch_size == old.least_batch > 1
            batch_size = max(_USUAL_BATCH if was_forced else self.batch_size, new.least_batch)
            settings = {"learning_rate": new.learning_rate, "weight_decay": 0, "batch_size": batch_size, **settings}
        return super().changed(**settings)

    def rate_at(self, progress: float) -> float:
        """The learning rate when this share of the run is done."""
        return self.learning_rate * rate_factor(self.schedule, progress)
