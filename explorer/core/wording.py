"""Numbers, shapes and lists as people write them."""

from collections.abc import Sequence
from math import floor, log10

_SPELLINGS = {
    name.lower().replace(" ", "-"): name
    for name in ("AdamW", "Adam", "SGD", "Nesterov", "RMSProp", "AdaGrad", "AdaDelta", "line search",
                 "conjugate gradient", "Hessian-free", "CPU", "CUDA", "MPS", "Q-learning", "Huber")
} | {"lbfgs": "L-BFGS"}  # fmt: skip


def choice_text(choice: str) -> str:
    """A setting's choice as the literature spells it, such as AdamW for adamw."""
    return _SPELLINGS.get(choice, choice)


def shape_text(shape: Sequence[int]) -> str:
    """A shape as text, such as 3×28×28, or ? for an empty one."""
    return "×".join(map(str, shape)) or "?"


def count_text(count: float) -> str:
    """A count as text: 1,234 stays exact, and from 100,000 on it has three digits and a unit."""
    if count < 100_000:
        return f"{count:,.0f}"
    return _scaled(count, 1000, ("", "k", "M", "G", "T"))


def bytes_text(size: float) -> str:
    """A size in bytes as text, in units of 1,000 such as kB and MB."""
    return _scaled(size, 1000, (" B", " kB", " MB", " GB", " TB"))


def share_text(share: float) -> str:
    """A share as a percentage, which never rounds to all or nothing."""
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def number_text(value: float, spread: float) -> str:
    """A number as text, to a thousandth of how much such numbers vary."""
    decimals = min(12, max(0, 3 - floor(log10(spread))))
    text = f"{round(value, decimals) + 0:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def duration_text(seconds: float) -> str:
    """A duration as text, in seconds, minutes or hours."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def plural(count: int, noun: str) -> str:
    """A count with its noun, such as '1 row' or '3 classes'."""
    ending = "" if count == 1 else "es" if noun.endswith(("s", "x")) else "s"
    return f"{count:,} {noun}{ending}"


def listing(names: Sequence[str], most: int = 4) -> str:
    """The names as a phrase, such as 'a, b and c', cut short with 'and 7 more'."""
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _scaled(value: float, step: int, units: Sequence[str]) -> str:
    power = 0
    while value >= step - 0.5 and power < len(units) - 1:
        value, power = value / step, power + 1
    return f"{value:.3g}{units[power]}"
