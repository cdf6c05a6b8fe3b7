"""Language modelling, a character at a time."""

from explorer.core.lazy import Lazy
from explorer.data.dataset import Dataset, Schema
from explorer.data.schemas import TextSchema
from explorer.graph.plan import Plan
from explorer.layers.analysis import Shape
from explorer.layers.ends import Input
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import NextTokenSpec

_USUAL_CONTEXT = (64,)


class LanguageSettings(Hyperparameters):
    """The hyperparameters of language modelling."""

    task: str = "language"


class Spec(NextTokenSpec):
    """The declaration of language modelling as a task."""

    title = "Language modelling"
    learns_from = TextSchema
    settings = LanguageSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:Language")
    generation = Lazy(__name__, "generation:Continuation")
    page = Lazy(__name__, "ui.page:LanguagePage")
    preview_title, preview_hint = "What it writes", "While it trains, watch noise become words here."
    predict_script = f"{__name__}.predict_script"
    train_script = f"{__name__}.train_script"

    def input_shape(self, layer: Input, schema: Schema) -> Shape:
        return layer.shape if layer.vocabulary else _USUAL_CONTEXT

    def metric(self, schema: Schema) -> str:
        return "perplexity"

    def epoch_size(self, plan: Plan, dataset: Dataset) -> int:
        """The text is read in windows of the input's length."""
        return max(1, dataset.train.size // max([1, *plan.input_shape]))


SPEC = Spec()
