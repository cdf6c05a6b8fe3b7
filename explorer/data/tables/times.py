"""Dates and times as people write them in tables, read as days since 1970."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from math import nan

from dateutil import parser

from explorer.data.columns import DateOrder

ORDERS: tuple[DateOrder, ...] = ("month first", "day first", "year first")
EPOCH = datetime(1970, 1, 1)

_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_MONTH_WORDS = (
    "jan january januar jän jänner janv janvier",
    "feb february februar févr fév février fevr fevrier",
    "mar march mär märz mrz maerz mars",
    "apr april avr avril",
    "may mai",
    "jun june juni juin",
    "jul july juli juil juill juillet",
    "aug august août aoû aout",
    "sep sept september septembre",
    "oct october okt oktober octobre",
    "nov november novembre",
    "dec december dez dezember déc décembre decembre",
)
"""In English, German and French."""
MONTHS = tuple(words[:3] for words in _MONTH_WORDS)
_MONTH_OF_WORD = {word: words[:3] for words in _MONTH_WORDS for word in words.split()}
_MONTH_NAME = f"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}"
_WORD = re.compile(r"[^\W\d_]{3,}\.?")
_EAST_ASIAN = re.compile(r"(\d{4})(?:\. | ?[年년] ?)(\d\d?)(?:\.| ?[月월])(?: ?(\d\d?)(?:\.| ?[日일])?)?( .*)?")
_TWO_YEARS = re.compile(r"(\d{4})[-/–](\d\d|\d{4})")
_MONTHS_IN = {"M": 1, "Q": 3, "T": 3, "S": 6, "H": 6}
"""A month, a quarter or trimestre, and a semester or half."""
_LAST_SHORT_YEAR = 40
"""Years of two digits run from 1941 to 2040."""
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?|[12]\d{7}(T.*)?")
_THREE_PARTS = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(,?[ T].*)?")
_MONTH_AND_TWO_DIGITS = re.compile(rf"({_MONTH_NAME}|\d\d?)[-/ ']+(\d\d)", re.IGNORECASE)
_PERIOD = re.compile(r"(?=.*?(\d{4}))(?:\d{4}[-/ ]?([QTSHWM]) ?(\d\d?)|([QTSHW]) ?(\d\d?)[-/ ]\d{4})", re.IGNORECASE)
_OTHER_DATE = re.compile(
    rf"\d{{4}}([-/.])\d\d?(\1\d\d?)?([ T].*)?|\d\d?[-/](\d{{4}}|\d\d?)|(?=.*\d)(.*[^a-z])?{_MONTH_NAME}([^a-z].*)?",
    re.IGNORECASE,
)
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?", re.IGNORECASE)
_LONGEST_DATE = 60


def month_named(word: str) -> str | None:
    """Which of MONTHS it names, if any."""
    return _MONTH_OF_WORD.get(word.lower().removesuffix("."))


def is_time_of_day(cell: str) -> bool:
    """Whether the cell is a time without a date, such as 14:30."""
    return bool(_TIME_OF_DAY.fullmatch(cell))


def days_of(cell: str, order: DateOrder) -> float:
    """A date or time in days, or NaN. `order` matters only for a date that does not show it, such as 01/02/03."""
    if len(cell) > _LONGEST_DATE:
        return nan
    if clock := _TIME_OF_DAY.fullmatch(cell):
        hour = int(clock[1]) % 12 + 12 * (clock[4].lower() == "pm") if clock[4] else int(clock[1])
        return timedelta(hours=hour, minutes=int(clock[2]), seconds=float(clock[3] or 0)) / timedelta(1)
    try:
        moment = _moment(cell, order)
        return (moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta()) - EPOCH) / timedelta(1)
    except (ValueError, OverflowError):
        return nan


def date_text(days: float) -> str:
    """Days since the epoch as a date such as 2024-01-31 12:00, to the minute."""
    return (EPOCH + timedelta(minutes=round(days * 1440))).isoformat(" ", "minutes").removesuffix(" 00:00")


def _moment(cell: str, order: DateOrder) -> datetime:
    if _ISO.fullmatch(cell):
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
    if parts := _EAST_ASIAN.fullmatch(cell):
        return _at_time(f"{parts[1]}-{int(parts[2]):02}-{int(parts[3] or 1):02}", parts[4] or "")
    if (parts := _TWO_YEARS.fullmatch(cell)) and str(int(parts[1]) + 1).endswith(parts[2]):
        is_month_too = 1 <= int(parts[2]) <= 12  # as 2011/12 is; either reading keeps the rows in order
        return datetime(int(parts[1]), int(parts[2]) if is_month_too else 1, 1)
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(86400 * float(cell.replace(",", "."))))
    if re.fullmatch(r"[12]\d{3}(\d\d)?", cell):
        return datetime(int(cell[:4]), int(cell[4:] or 1), 1)
    if re.fullmatch(r"\d{9,10}|\d{13}", cell):
        return EPOCH + timedelta(milliseconds=int(cell) * (1 if len(cell) == 13 else 1000))
    if period := _PERIOD.fullmatch(cell):
        year, unit, number = int(period[1]), (period[2] or period[4]).upper(), int(period[3] or period[5])
        if unit == "W":
            return datetime.fromisocalendar(year, number, 1)
        return datetime(year, 1 + _MONTHS_IN[unit] * (number - 1), 1)
    if parts := _THREE_PARTS.fullmatch(cell):
        first, second, last = parts[1], parts[3], parts[4]
        if order == "year first" and len(last) > 2:
            raise ValueError("the year is last")
        years, month, day = {
            "month first": (last, first, second),
            "day first": (last, second, first),
            "year first": (first, second, last),
        }[order]
        return _at_time(f"{_full_year(years)}-{int(month):02}-{int(day):02}", parts[5] or "")
    cell = _WORD.sub(lambda word: month_named(word[0]) or word[0], cell)
    if order == "year first" and (parts := _MONTH_AND_TWO_DIGITS.fullmatch(cell)):
        return _in_words(f"{parts[1]}/{_full_year(parts[2])}", False)
    if _OTHER_DATE.fullmatch(cell):
        return _in_words(cell, order == "day first" and not cell[:4].isdigit())
    raise ValueError("it is no date")


def _at_time(day: str, time: str) -> datetime:
    checked = datetime.fromisoformat(day)  # dateutil would swap day and month to make them fit
    return _in_words(day + time, False) if time else checked


def _full_year(year: str) -> int:
    return int(year) if len(year) > 2 else int(year) + (1900 if int(year) > _LAST_SHORT_YEAR else 2000)


def _in_words(cell: str, day_first: bool) -> datetime:
    """Of a time zone, only an offset in hours counts, so that the reading is the same on every computer."""
    moment = parser.parse(cell, dayfirst=day_first, default=datetime(2000, 1, 1), tzinfos=lambda _, offset: offset)
    # dateutil's century for a year of two digits depends on today's date.
    return moment if str(moment.year) in cell else moment.replace(year=_full_year(str(moment.year % 100)))
