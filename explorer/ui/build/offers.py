"""What can be added to a network, and finding it by what the user types."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QMimeData

from explorer.errors import UserError
from explorer.layers import PALETTE
from explorer.layers.layer import Family, Layer
from explorer.ui.build.picker import Row

_MIME = "application/x-nn-explorer-layer"


@dataclass(frozen=True)
class Offer:
    title: str
    family: Family
    explanation: str
    make: Callable[[], Layer]

    @cached_property
    def sample(self) -> Layer:
        return self.make()


OFFERS = {kind.title: Offer(kind.title, kind.family, kind.explanation(), kind) for kind in PALETTE}
_ORDER = [*(family for family in Family if family is not Family.ENDS), Family.ENDS]


def search(text: str) -> list[Offer]:
    """The best matches first. Without a text, all of them by family."""
    wanted = re.sub(r"\W", "", text.lower())

    def rank(offer: Offer) -> int:
        title = offer.title.lower()
        joined, words = re.sub(r"\W", "", title), title.split()
        typed = text.lower().split()
        tests = (
            joined.startswith(wanted),
            all(any(word.startswith(part) for word in words) for part in typed),
            wanted in joined or wanted in getattr(offer.make, "__name__", "").lower(),
            all(part in f"{offer.family} {offer.explanation}".lower() for part in typed),
        )
        return tests.index(True) if any(tests) else -1

    found = [offer for offer in OFFERS.values() if rank(offer) >= 0]
    return sorted(found, key=lambda offer: (rank(offer), _ORDER.index(offer.family)))


class Match(NamedTuple):
    offer: Offer
    values: list[str]
    """Typed after the name. They fill the settings in order."""

    @property
    def settings(self) -> dict[str, str]:
        return dict(zip(self.offer.sample.names(), self.values, strict=False))

    def layer_or_complaint(self, complain: Callable[[str], None]) -> Layer | None:
        try:
            return self.offer.make().changed(**self.settings)
        except UserError as error:
            complain(str(error))
            return None


def rows(text: str) -> list[Row[Match]]:
    words = text.split()
    first_value = next((at for at, word in enumerate(words) if at and re.fullmatch(r"[-\d.x×,]*\d", word)), len(words))
    matches = (Match(offer, words[first_value:]) for offer in search(" ".join(words[:first_value])))
    return [
        Row(match.offer.title, ", ".join(map(" ".join, match.settings.items())), match.offer.family, match)
        for match in matches
    ]


def to_mime(offer: Offer) -> QMimeData:
    mime = QMimeData()
    mime.setData(_MIME, QByteArray(offer.title.encode()))
    return mime


def dragged(mime: QMimeData) -> Offer | None:
    return OFFERS.get(mime.data(_MIME).toStdString())
