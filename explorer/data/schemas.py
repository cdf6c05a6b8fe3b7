"""The forms that data can take, each as a subclass of Schema."""

from dataclasses import dataclass
from math import prod
from typing import Annotated, Literal

from pydantic import Field, FiniteFloat, GetPydanticSchema

from explorer.core.settings import Sizes
from explorer.core.wording import listing, shape_text
from explorer.data.columns import Column
from explorer.data.dataset import NO_DATA, RECORDED, Schema, Split
from explorer.data.describing import answer_of, cells_of
from explorer.data.images.pictures import Levels
from explorer.data.text.characters import decode


@dataclass(frozen=True)
class ImageSchema(Schema):
    """Images, which are resized to suit the network."""

    kind: Literal["pictures"] = "pictures"
    white: FiniteFloat | None = None
    black: FiniteFloat = 0.0

    @property
    def levels(self) -> Levels:
        return Levels(self.white, self.black)

    @property
    def is_unlabelled(self) -> bool:
        return not self.labels and self.source not in (NO_DATA, RECORDED)  # those have no samples yet

    def fills(self, shape: Sizes) -> bool:
        return (shape[0] in (1, 3) or shape[2] in (1, 3)) if len(shape) == 3 else prod(shape) == prod(self.shape)

    def describe(self) -> str:
        return f"{super().describe()}, {shape_text(self.shape)}"


@dataclass(frozen=True)
class RowSchema(Schema):
    """Any data that is read from columns of numbers and categories."""

    clock: tuple[Column, ...] | None = None
    """The columns that put its rows in order. None if time does not split a table, or in a series of format 1."""

    @property
    def used_columns(self) -> tuple[Column, ...]:
        return *(self.clock or ()), *super().used_columns


@dataclass(frozen=True)
class TableSchema(RowSchema):
    """A table, each of whose rows is a sample."""

    kind: Literal["table"] = "table"
    repeats_are_cases: bool = False
    """Whether rows with equal inputs are separate cases, which may fall in different splits."""

    def excerpt(self, split: Split, count: int) -> str:
        return "\n".join(
            " ← ".join([*map(answer_of, self.targets[:1], truths), ", ".join(cells_of(self, values))])
            for values, truths in split.first(count)
        )


@dataclass(frozen=True)
class SeriesSchema(RowSchema):
    """A table whose rows follow each other in time. A sample is a window of them."""

    kind: Literal["series"] = "series"

    def describe(self) -> str:
        return f"Forecasts {listing([each.name for each in self.targets])} from the {self.shape[0]} rows before"

    def excerpt(self, split: Split, count: int) -> str:
        return f"Changes: {', '.join(answer_of(self.targets[0], truths[0]) for truths in split.targets[:count])}…"


class CharacterSchema(Schema):
    """Any data that is read character by character, and cut to the network's length."""

    def fills(self, shape: Sizes) -> bool:
        return True


@dataclass(frozen=True)
class TextSchema(CharacterSchema):
    """A running text, each of whose characters is a sample."""

    kind: Literal["text"] = "text"
    has_classes = False

    def describe(self) -> str:
        return f"{len(self.labels)} different characters"

    def excerpt(self, split: Split, count: int) -> str:
        return "\n".join([*filter(None, decode(split.inputs[:400], self.vocabulary).splitlines())][:count])


@dataclass(frozen=True)
class PairSchema(CharacterSchema):
    """Sentences with their translations. Its shape holds the longest length of each."""

    kind: Literal["sentence pairs"] = "sentence pairs"
    has_classes = False

    def describe(self) -> str:
        return f"Up to {self.shape[0] - 1} characters"

    def excerpt(self, split: Split, count: int) -> str:
        return "\n".join(" → ".join(decode(side, self.vocabulary) for side in pair) for pair in split.first(count))


@dataclass(frozen=True)
class MessageSchema(CharacterSchema):
    """Short texts, each with a label."""

    kind: Literal["labelled messages"] = "labelled messages"

    def excerpt(self, split: Split, count: int) -> str:
        return "\n".join(f"{self.labels[label]}: {decode(text, self.vocabulary)}" for text, label in split.first(count))


@dataclass(frozen=True)
class GameSchema(Schema):
    """A game. Its labels are the actions, and its shape is that of an observation."""

    kind: Literal["game"] = "game"
    has_classes = False

    def describe(self) -> str:
        return "It learns from its own play, and is scored on other episodes"

    def excerpt(self, split: Split, count: int) -> str:
        return f"It sees {shape_text(self.shape)} values\nActions: {', '.join(self.labels)}"


FORMS = ImageSchema | TableSchema | SeriesSchema | TextSchema | PairSchema | MessageSchema | GameSchema
StoredSchema = Annotated[Schema, GetPydanticSchema(lambda _, of: of(Annotated[FORMS, Field(discriminator="kind")]))]
"""A schema in a file, whose `kind` says which subclass it is."""
