"""How much of the input one unit sees."""

from math import ceil

from explorer.layers.analysis import Analysis, Window
from explorer.wording import shape_text

Field = tuple[Window, ...] | None
"""Per spatial axis, in input pixels. None once positions are lost, as after Flatten."""


def after(analysis: Analysis, arriving: list[Field]) -> Field:
    field = _widest(arriving) if arriving else (Window(1, 1),) * (len(analysis.shape) - 1)
    if not field or analysis.windows is None:
        return None
    if not analysis.windows:
        return field
    return tuple(
        Window(seen.span + (window.span - 1) * seen.stride, seen.stride * window.stride)
        for seen, window in zip(field, analysis.windows, strict=True)
    )


def _widest(fields: list[Field]) -> Field:
    if len(fields) == 1:
        return fields[0]
    known = [field for field in fields if field]
    return tuple(map(max, zip(*known, strict=True))) if len(known) == len(fields) else None


def field_text(field: Field) -> str:
    return shape_text([ceil(window.span) for window in field]) if field else "all"
