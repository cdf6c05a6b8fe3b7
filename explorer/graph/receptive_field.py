"""Receptive fields: how much of the input one unit depends on."""

from math import ceil

from explorer.core.wording import shape_text
from explorer.layers.analysis import Analysis, Window

Field = tuple[Window, ...] | None
"""Per spatial axis, in input pixels. None once positions are lost, as after Flatten."""


def after(analysis: Analysis, arriving: list[Field]) -> Field:
    """The receptive field of a layer's output, given those of its inputs."""
    field = _widest(arriving) if arriving else (Window(1, 1),) * (len(analysis.shape) - 1)
    if not field or analysis.windows is None:
        return None
    if not analysis.windows:
        return field
    return tuple(_composed(seen, window) for seen, window in zip(field, analysis.windows, strict=True))


def _composed(seen: Window, window: Window) -> Window:
    span = seen.span + (window.span - 1) * seen.stride
    return Window(span, seen.stride * window.stride, seen.start + window.start * seen.stride)


def _widest(fields: list[Field]) -> Field:
    if len(fields) == 1:
        return fields[0]
    known = [field for field in fields if field]
    if len(known) < len(fields) or len(set(map(len, known))) > 1:
        return None
    return tuple(map(max, zip(*known, strict=True)))


def region(field: tuple[Window, ...], position: tuple[int, ...]) -> list[tuple[float, float]]:
    """Per axis, where the view of the unit at `position` begins and ends. It may overhang the input."""
    starts = [window.start + index * window.stride for window, index in zip(field, position, strict=True)]
    return [(start, start + window.span) for start, window in zip(starts, field, strict=True)]


def field_text(field: Field) -> str:
    """A receptive field's size as text, such as 5×5, or 'all'."""
    return shape_text([ceil(window.span) for window in field]) if field else "all"
