"""Sequence-to-sequence translation."""

from explorer.core.errors import UserError
from explorer.core.lazy import Lazy
from explorer.data.dataset import Schema
from explorer.data.schemas import PairSchema
from explorer.graph.plan import Plan
from explorer.layers.analysis import Shape
from explorer.layers.ends import Input
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import NextTokenSpec


class TranslationSettings(Hyperparameters):
    """The hyperparameters of translation."""

    task: str = "translation"


class Spec(NextTokenSpec):
    """The declaration of translation as a task."""

    title = "Translation"
    learns_from = PairSchema
    settings = TranslationSettings
    presets = Lazy(__name__, "presets:PRESETS")
    task = Lazy(__name__, "task:Translate")
    generation = Lazy(__name__, "generation:Translation")
    page = Lazy(__name__, "ui.page:TranslationPage")
    predict_script = f"{__name__}.predict_script"

    def input_shape(self, layer: Input, schema: Schema) -> Shape:
        return (schema.shape[layer.decoder],)

    def metric(self, schema: Schema) -> str:
        return "exact_match"

    def check_inputs(self, plan: Plan, schema: Schema) -> None:
        inputs = [layer for step in plan.inputs if isinstance(layer := step.node.layer, Input)]
        if sorted(each.decoder for each in inputs) != [False, True]:
            raise UserError(
                "Translation needs two Inputs: one for the sentence, and one with Decoder on for the answer so far. "
                "The gallery's Transformer has them."
            )
        if any(each.shape[0] < schema.shape[each.decoder] for each in inputs):
            raise UserError(f"The Inputs need lengths of {schema.shape[0]} and, for the decoder, {schema.shape[1]}.")


SPEC = Spec()
