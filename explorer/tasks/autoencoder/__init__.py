"""Autoencoders: networks that learn to reconstruct their input through a narrow latent space."""

from pydantic import Field

from explorer.core.errors import UserError
from explorer.core.lazy import Lazy
from explorer.data.dataset import Schema
from explorer.data.schemas import ImageSchema, TableSchema
from explorer.graph.plan import Goal, Plan
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec, require_one_output


class AutoencoderSettings(Hyperparameters):
    task: str = "autoencoder"
    noise: float = Field(
        default=0,
        ge=0,
        le=10,
        description="The std of the noise that is added to each input, and has to be removed",
    )


class Spec(TaskSpec):
    """The declaration of reconstruction as a task."""

    title = "Reconstruction (autoencoder)"
    learns_from, needs_labels = (ImageSchema, TableSchema), False
    settings = AutoencoderSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:Reconstruct")
    predictor = Lazy(__name__, "predictor:Autoencoder")
    page = Lazy(__name__, "ui.page:LatentPage")
    preview_title, preview_hint = "Reconstructions", "While it trains, inputs appear here beside their reconstructions."

    def goal(self, schema: Schema) -> Goal:
        return Goal(like_input=True)

    def metric(self, schema: Schema) -> str:
        return "mse"

    def plotted(self, hparams: Hyperparameters, schema: Schema) -> tuple[str, ...]:
        return ("mse",)

    def check_outputs(self, plan: Plan, schema: Schema) -> None:
        require_one_output(plan, "the reconstruction")
        if (output := plan.outputs[0]).output.loss not in ("auto", "mean squared error"):
            raise UserError(f"An autoencoder learns by the mean squared error. Set the loss of {output.path} to auto.")


SPEC = Spec()
