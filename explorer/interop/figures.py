"""A run's curves and confusion matrix as SVG."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from math import ceil, floor, log10

import numpy as np

from explorer.core.arrays import Array
from explorer.interop.diagram import INK, MUTED, shortened, svg_of, text_at
from explorer.training.evaluation import is_share, metric_title

_BLUE, _GRID = "#2b6cb0", "#e2e6ed"
_STYLES = ((_BLUE, "none"), ("#c2570c", "5 3"), ("#2f855a", "2 2"))
_WIDTH, _HEIGHT, _LEFT, _TOP, _PLOT_WIDTH, _PLOT_HEIGHT = 460, 300, 64, 52, 368, 200
_HEADING, _LETTER = 40, 6.6
_MOST_NUMBERED, _MOST_NAMED = 25, 100


def curves_svg(curves: Mapping[str, Array], title: str, best_step: int | None) -> str:
    """A chart for each metric, with a line for each part of the data."""
    charts: dict[str, dict[str, Array]] = defaultdict(dict)
    for name, rows in sorted(curves.items(), key=lambda pair: (not pair[0].endswith(" loss"), pair[0])):
        part, _, metric = name.partition(" ")
        if len(finite := rows[np.isfinite(rows).all(axis=1)]):
            charts[metric or part][part] = finite
    last_step = max((rows[-1, 0] for lines in charts.values() for rows in lines.values()), default=1)
    panels = (
        f'<g transform="translate({at % 2 * _WIDTH} {_HEADING + at // 2 * _HEIGHT})">'
        + "\n".join(_chart(metric, lines, last_step, best_step))
        + "</g>"
        for at, (metric, lines) in enumerate(charts.items())
    )
    return _figure(title, min(2, len(charts)) * _WIDTH, _HEADING + ceil(len(charts) / 2) * _HEIGHT, panels)


def _chart(metric: str, lines: Mapping[str, Array], last_step: float, best_step: int | None) -> Iterator[str]:
    scale, name = 100 if is_share(metric) else 1, metric_title(metric)
    values = scale * np.concatenate([rows[:, 1] for rows in lines.values()])
    across = [tick for tick in _ticks(0, last_step) if tick <= last_step and tick.is_integer()]
    up = _ticks(values.min(), values.max())
    bottom, right = _TOP + _PLOT_HEIGHT, _LEFT + _PLOT_WIDTH

    def x(step: float) -> float:
        return _LEFT + _PLOT_WIDTH * step / max(1, last_step)

    def y(value: float) -> float:
        return bottom - _PLOT_HEIGHT * (value - up[0]) / (up[-1] - up[0])

    yield text_at(_LEFT, 20, shortened(name[:1].upper() + name[1:], 46) + ", %" * is_share(metric), 13, bold=True)
    for tick in up:
        yield _line([(_LEFT, y(tick)), (right, y(tick))], _GRID)
        yield text_at(_LEFT - 7, y(tick) + 4, f"{tick:,.6g}", 11, MUTED, anchor="end")
    for tick in across:
        yield _line([(x(tick), bottom), (x(tick), bottom + 4)], MUTED)
        yield text_at(x(tick), bottom + 17, f"{tick:,.0f}", 11, MUTED, anchor="middle")
    yield _line([(_LEFT, bottom), (right, bottom)], MUTED)
    yield text_at((_LEFT + right) / 2, bottom + 34, "step", 11, MUTED, anchor="middle")
    legend = []
    for (part, rows), (colour, dashes) in zip(lines.items(), cycle(_STYLES[next(iter(lines)) == "validation" :])):
        points = [(x(step), y(scale * value)) for step, value in rows]
        yield _line(points, colour, dashes, 1.6)
        for centre in points if len(points) <= 30 else ():
            yield f'<circle cx="{centre[0]:.1f}" cy="{centre[1]:.1f}" r="2.2" fill="{colour}"/>'
        legend.append((part, colour, dashes))
    if best_step:
        yield _line([(x(best_step), _TOP), (x(best_step), bottom)], MUTED, "1 3", 1.2)
        legend.append(("best weights", MUTED, "1 3"))
    left = float(_LEFT)
    for part, colour, dashes in legend:
        yield _line([(left, 35), (left + 21, 35)], colour, dashes, 1.6) + text_at(left + 26, 39, part, 11, MUTED)
        left += 36 + _LETTER * len(part)


def _ticks(least: float, most: float) -> list[float]:
    """Round numbers that enclose the range."""
    if most - least <= 1e-5 * abs(most):
        least, most = least - (margin := abs(most) / 100 or 1), most + margin
    unit = 10.0 ** floor(log10((most - least) / 6))
    gap = next(unit * each for each in (1, 2, 5, 10) if (most - least) / (unit * each) <= 6)
    return [gap * each for each in range(floor(least / gap + 1e-6), ceil(most / gap - 1e-6) + 1)]


def confusion_svg(counts: Array, labels: Sequence[str], title: str) -> str:
    """A confusion matrix as SVG. Each cell is shaded by its share of its row."""
    count = len(labels)
    cell = max(36, 240 / count) if count <= _MOST_NUMBERED else 13 if count <= _MOST_NAMED else 1000 / count
    names = [shortened(label, 24) for label in labels] if count <= _MOST_NAMED else []
    # Chinese characters and emoji are about twice as wide as Latin letters.
    room = _LETTER * max((sum(1.15 + (ord(each) > 0x2E80) for each in name) for name in names), default=0)
    is_upright = room <= cell - 4
    left, top, side = 52 + room, _HEADING + 34 + (12 if is_upright else room), cell * count
    parts = [
        text_at(left + side / 2, _HEADING + 16, "Answer", 12, MUTED, anchor="middle"),
        _turned(34, top + side / 2, text_at(0, 0, "True class", 12, MUTED, anchor="middle")),
    ]
    for at, name in enumerate(names):
        middle = cell * (at + 0.5)
        heading = text_at(left + middle, top - 7, name, 11, anchor="middle")
        parts.append(heading if is_upright else _turned(left + middle + 4, top - 7, text_at(0, 0, name, 11)))
        parts.append(text_at(left - 7, top + middle + 4, name, 11, anchor="end"))
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    for row, column in np.argwhere(counts).tolist():
        x, y, share = left + cell * column, top + cell * row, shares[row, column]
        parts.append(_square(x, y, cell, f'fill="{_BLUE}" fill-opacity="{0.08 + 0.92 * share:.2f}"'))
        if count <= _MOST_NUMBERED:
            colour = "white" if share > 0.6 else INK
            parts.append(text_at(x + cell / 2, y + cell / 2 + 4, f"{counts[row, column]}", 11, colour, anchor="middle"))
    parts.append(_square(left, top, side, f'fill="none" stroke="{MUTED}"'))
    return _figure(title, left + side + 24, top + side + 24, parts)


def _square(x: float, y: float, side: float, style: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{side:g}" height="{side:g}" {style}/>'


def _turned(x: float, y: float, markup: str) -> str:
    return f'<g transform="translate({x:g} {y:g}) rotate(-90)">{markup}</g>'


def _line(points: Iterable[tuple[float, float]], colour: str, dashes: str = "none", width: float = 1) -> str:
    style = f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}" stroke-linejoin="round"'
    return f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}" {style}/>'


def _figure(title: str, width: float, height: float, parts: Iterable[str]) -> str:
    return svg_of(max(width, 48 + 8 * len(title)), height, [text_at(24, 28, title, 14, bold=True), *parts])
