"""Layers in which each step picks what to read from other steps."""

from pydantic import Field

from explorer.core.settings import Count
from explorer.core.wording import plural
from explorer.layers.analysis import Analysis, Constructor, Formula, SequenceAxis, Shape
from explorer.layers.embedding import require_sequence
from explorer.layers.layer import Family, Layer, ShapeError


class Attention(Layer):
    """The base of the multi-head attention layers."""

    family, stem = Family.SEQUENCE, "attention"

    heads: Count = Field(default=4, description="How many look around at once, each with its share of the features")

    @property
    def caption(self) -> str:
        return plural(self.heads, "head")

    def attend(self, asking: Shape, read: Shape, causal: bool = False) -> Analysis:
        require_sequence(self.title, asking)
        require_sequence(self.title, read)
        (queries, width), (keys, read_width) = asking, read
        if width % self.heads:
            raise ShapeError(f"{width} features do not split among {self.heads} heads.")
        inputs = {"query": width, "key": read_width, "value": read_width, "out": width}
        parameters: dict[str, Shape] = {}
        for name, features in inputs.items():
            parameters |= {f"{name}.weight": (width, features), f"{name}.bias": (width,)}
        count = 2 * (width + 1) * width + 2 * (read_width + 1) * width
        macs = 2 * width * (queries * width + keys * read_width + queries * keys)
        code = Constructor("Attention", width, heads=self.heads)
        code.unless_default(causal=(causal, False), read_width=(None if read_width == width else read_width, None))
        weights = f"2·({width} + 1)·{width} + 2·({read_width} + 1)·{width} = {count:,}"
        work = f"2·{queries}·{width}·{width} + 2·{keys}·{read_width}·{width} + 2·{queries}·{keys}·{width} = {macs:,}"
        formulas = (
            Formula("Parameters", "query and out + key and value, each a dense layer", weights),
            Formula("Multiply-adds", "query and out + key and value + scores and their weighted sum", work),
        )
        return Analysis(asking, code, parameters, macs=macs, formulas=formulas, windows=None)


class SelfAttention(Attention):
    """Each step compares its query with every step's key, and takes a mix of the values of those that match.
    Distance makes no difference to it."""

    id, title = "self_attention", "Self-attention"

    causal: bool = Field(default=True, description="Hide later steps, as predicting the next character requires")

    @property
    def caption(self) -> str:
        return super().caption + ", causal" * self.causal

    def analyse(self, *shapes: Shape) -> Analysis:
        return self.attend(shapes[0], shapes[0], self.causal)

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return None if axis else SequenceAxis(axis, "" if self.causal else "It attends to later steps. Turn Causal on.")


class CrossAttention(Attention):
    """Each step of the first input looks through the second for what it needs. This is how a decoder reads
    the sentence that it translates."""

    id, title = "cross_attention", "Cross-attention"

    @property
    def input_count(self) -> int:
        return 2

    def analyse(self, *shapes: Shape) -> Analysis:
        return self.attend(shapes[0], shapes[1])

    def along(self, axis: int, shape: Shape) -> SequenceAxis | None:
        return None if axis else SequenceAxis(axis)
