"""What can be added to a network, and finding it by what the user types."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QMimeData

from explorer.app.editor.picker import Row
from explorer.core.errors import refusal_of
from explorer.graph.blocks import EXPLANATIONS, PALETTE_BLOCKS
from explorer.graph.edits import with_ids
from explorer.graph.model import Block
from explorer.layers import PALETTE
from explorer.layers.layer import Family, Layer

USUAL_CHANNELS = 32
_MIME = "application/x-nn-explorer-layer"


@dataclass(frozen=True)
class Offer:
    """A layer or block that can be added."""

    title: str
    family: Family
    explanation: str
    make: Callable[[int], Layer]
    """Given the number of channels that will reach it."""

    @cached_property
    def sample(self) -> Layer:
        return self.make(USUAL_CHANNELS)


def _layer_offer(kind: type[Layer]) -> Offer:
    return Offer(kind.title, kind.family, kind.explanation(), lambda _: kind())


def _block_offer(make: Callable[[int], Block]) -> Offer:
    def fresh(channels: int) -> Block:
        block = make(channels)
        return block.changed(graph=with_ids(block.graph))

    kind = make(USUAL_CHANNELS).kind
    return Offer(kind, Family.BLOCK, EXPLANATIONS[kind], fresh)


OFFERS = {offer.title: offer for offer in (*map(_layer_offer, PALETTE), *map(_block_offer, PALETTE_BLOCKS))}
_ORDER = [*(family for family in Family if family is not Family.ENDS), Family.ENDS]


def search(text: str) -> list[Offer]:
    """The offers that match the text, the best first. Without a text, all of them by family."""
    wanted = re.sub(r"\W", "", text.lower())

    def rank(offer: Offer) -> int:
        title = offer.title.lower()
        joined, words = re.sub(r"\W", "", title), title.split()
        typed = text.lower().split()
        tests = (
            joined.startswith(wanted),
            all(any(word.startswith(part) for word in words) for part in typed),
            wanted in joined or wanted in type(offer.sample).__name__.lower(),
            all(part in f"{offer.family} {offer.explanation}".lower() for part in typed),
        )
        return tests.index(True) if any(tests) else -1

    found = [offer for offer in OFFERS.values() if rank(offer) >= 0]
    return sorted(found, key=lambda offer: (rank(offer), _ORDER.index(offer.family)))


class Match(NamedTuple):
    """An offer that fits what was typed, with any settings that followed its name."""

    offer: Offer
    values: list[str]
    """Typed after the name. They fill the settings in order."""

    @property
    def settings(self) -> dict[str, str]:
        return dict(zip(self.offer.sample.names(), self.values, strict=False))

    def make(self, channels: int) -> Layer:
        return self.offer.make(channels).changed(**self.settings)


def rows(text: str) -> list[Row[Match]]:
    """The picker's rows for a typed name, with any values after it as the layer's settings."""
    words = text.split()
    first_value = next((at for at, word in enumerate(words) if at and re.fullmatch(r"[-\d.x×,]*\d", word)), len(words))
    matches = [Match(offer, words[first_value:]) for offer in search(" ".join(words[:first_value]))]
    if words[first_value:]:
        layers = [match for match in matches if match.offer.family is not Family.BLOCK]
        # If no layer takes the values, the best match stays, so that choosing it says what is wrong with them.
        matches = [match for match in layers if not refusal_of(partial(match.make, USUAL_CHANNELS))] or layers[:1]
    return [
        Row(match.offer.title, ", ".join(map(" ".join, match.settings.items())), match.offer.family, match)
        for match in matches
    ]


def to_mime(offer: Offer) -> QMimeData:
    """The data that a drag of the offer carries."""
    mime = QMimeData()
    mime.setData(_MIME, QByteArray(offer.title.encode()))
    return mime


def dragged(mime: QMimeData) -> Offer | None:
    """The offer that a drag carries, if any."""
    return OFFERS.get(mime.data(_MIME).toStdString())
