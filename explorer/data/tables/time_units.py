"""Which unit of time a column counts, going by its heading or by its values."""

import re
from collections.abc import Sequence

import numpy as np

from explorer.data.tables.cells import is_gap, to_numbers
from explorer.data.tables.fields import Field, Numbers, label_of
from explorer.data.tables.headings import heading_key
from explorer.data.tables.times import MONTHS, days_of, is_time_of_day, month_named

_HEADINGS = (
    ("year", "yr", "yyyy", "jahr", "année", "año"),
    ("quarter", "qtr", "quartal", "trimestre"),
    ("month", "mon", "mo", "monat", "mois", "mes"),
    ("week", "wk", "woche", "kw", "semaine", "semana"),
    ("day", "tag", "jour", "día", "doy"),
    ("hour", "hr", "stunde", "heure", "hora"),
    ("minute",),
    ("second",),
    ("time", "timestamp", "t", "step", "period", "date", "zeit", "temps", "tiempo"),
)
"""Of the parts of a time, from the longest to the shortest."""
YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, COUNTER = range(len(_HEADINGS))
CYCLES = {QUARTER: 4, MONTH: 12, WEEK: 53, DAY: 366, HOUR: 24, MINUTE: 60, SECOND: 60}
NAMES = {MONTH: MONTHS, QUARTER: ("q1", "q2", "q3", "q4")}

_RANGES = {(1, 12): MONTH, (1, 52): WEEK, (1, 53): WEEK, (1, 31): DAY, (1, 365): DAY, (1, 366): DAY, (0, 23): HOUR}
_YEAR = re.compile(r"(1[0-9]|2[01])\d\d")
_DATE_NUMBER = re.compile(r"(1[89]|20)\d\d\.?(0[1-9]|1[0-2])([0-3]\d(\d\d){0,3})?|1\d{9}(\d{3})?")
"""Such as 202112, 20211231 or Unix time, which sort as plain numbers."""
_NEARLY_ALL, _FEWEST_COUNTED = 0.9, 30


def unit_by_heading(field: Field) -> int | None:
    """The unit of time that a column's heading names, if any."""
    heading = re.sub(r" (no|nr|num|number|of (the )?(year|month|day))$| ?[(\[].*[)\]]$", "", heading_key(field.name))
    return next((unit for unit, names in enumerate(_HEADINGS) if heading in names), None)


def unit_by_names(field: Field) -> int | None:
    """The unit of time of a column of months such as Mai or M05, or of quarters such as Q2."""
    cells = {cell for cell in set(field.cells) if not is_gap(cell)}
    if len(cells) < 4 or any(cell[0].isdigit() for cell in cells):
        return None
    return next((unit for unit, names in NAMES.items() if all(name_of(cell, names) for cell in cells)), None)


def unit_by_numbers(field: Field) -> int | None:
    """The unit of time of a column that runs through years, dates written as numbers, months, days or hours."""
    if not all(re.fullmatch(r"\d+(\.\d\d?)?", cell) or is_gap(cell) for cell in field.cells[:20]):
        return None
    cells = [label_of(cell) for cell in set(field.cells) if not is_gap(cell)]
    if len(cells) < 2:
        return None
    if all(map(_DATE_NUMBER.fullmatch, cells)):  # ten digits that are out of order are more likely a sum of money
        return YEAR if max(map(len, cells)) < 10 or direction(numbers_in(field)) else None
    if all(map(_YEAR.fullmatch, cells)):
        steps = np.diff(np.unique(numbers := numbers_in(field)))
        is_yearly = (steps == np.median(steps)).mean() > 0.75  # unlike a stock that dwindles
        return YEAR if is_yearly and (direction(numbers) or _is_grid(numbers)) else None
    if not all(cell.isdecimal() and len(cell) <= 3 for cell in cells):
        return None
    steps = np.diff(numbers := numbers_in(field))
    unit = _RANGES.get((int(numbers.min()), int(numbers.max())))
    return unit if unit and 4 * max((steps == 1).sum(), (steps == -1).sum()) > 3 * np.count_nonzero(steps) else None


def name_of(cell: str, names: tuple[str, ...]) -> str | None:
    """Which of these months or quarters a cell stands for. It may give the number alone."""
    usual, letters = (MONTHS, "m") if len(names) == len(MONTHS) else (NAMES[QUARTER], "qt")
    if found := re.fullmatch(rf"[{letters}]?(\d\d?)", label_of(cell).lower()):
        return usual[int(found[1]) - 1] if 1 <= int(found[1]) <= len(usual) else None
    return month_named(cell) if usual is MONTHS else None


def counts_evenly(numbers: Numbers) -> bool:
    """Whether they step evenly up or down, as a stopwatch does."""
    return bool(direction(numbers)) and _is_grid(numbers) and len(np.unique(numbers)) >= _FEWEST_COUNTED


def direction(numbers: Numbers) -> int:
    """1 if nearly all their changes are rises, −1 if falls, and otherwise 0."""
    signs = np.sign(np.diff(numbers))
    return next((way for way in (1, -1) if (signs == way).sum() > _NEARLY_ALL * np.count_nonzero(signs)), 0)


def numbers_in(field: Field) -> Numbers:
    """A column's numbers without the gaps. They are only good for comparing, since its format is not known yet."""
    cells = list(set(field.cells))
    readings = (to_numbers(cells, decimal) for decimal in ".,")
    values = dict(zip(cells, min(readings, key=lambda each: np.isnan(each).sum()).tolist(), strict=True))
    numbers = np.fromiter(map(values.__getitem__, field.cells), np.float64, len(field.cells))
    return numbers[~np.isnan(numbers)]


def runs_backwards(field: Field) -> bool:
    """Whether its times of day, months or the like mostly fall. Of other words, the years or first numbers count."""
    cells, unit = [cell for cell in field.cells if not is_gap(cell)], unit_by_heading(field)
    if all(map(is_time_of_day, cells)):
        return _mostly_falls([days_of(cell, "day first") for cell in cells])
    if all(map(month_named, cells)):
        return _mostly_falls([MONTHS.index(month_named(cell) or "") for cell in cells])
    if unit in CYCLES and all(map(str.isdecimal, cells)):
        return _mostly_falls(list(map(float, cells)))
    for pattern in (r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)", r"\d{1,15}"):
        if all(re.search(pattern, cell) for cell in cells[:20]):
            numbers = np.array([float(found[0]) for cell in cells if (found := re.search(pattern, cell))])
            return len(np.unique(numbers)) > 2 and direction(numbers) < 0
    return False


def _mostly_falls(times: Sequence[float]) -> bool:
    steps = np.diff(times)
    return int((steps < 0).sum()) > max(1, 2 * int((steps > 0).sum()))


def _is_grid(numbers: Numbers) -> bool:
    """Whether they are evenly spaced, and each comes equally often."""
    distinct, counts = np.unique(numbers, return_counts=True)
    steps = np.diff(distinct)
    return len(set(counts)) == 1 and bool(np.isclose(steps, np.median(steps), rtol=0.2, atol=0).mean() > _NEARLY_ALL)
