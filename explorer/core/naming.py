"""Names that differ from those in use."""

from collections.abc import Collection
from itertools import count


def free_name(wanted: str, taken: Collection[str]) -> str:
    """The wanted name or, if it is taken, the first with another number at its end that is not."""
    if wanted not in taken:
        return wanted
    stem = wanted.rstrip("0123456789")
    return next(name for number in count(1) if (name := f"{stem}{number}") not in taken)
