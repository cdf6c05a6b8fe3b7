"""A translation task that needs no file: dates as people write them, to ISO dates."""

import random
from datetime import date

_PAIRS = 40_000
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
_ORDINALS += [*(f"twenty-{each}" for each in _ORDINALS[:9]), "thirtieth", "thirty-first"]
_FORMS = (
    "{day} {month} {year}",
    "{month} {day}, {year}",
    "{month} {day} {year}",
    "{day} of {month} {year}",
    "the {day} of {month}, {year}",
    "{weekday} {day} {month} {year}",
    "{weekday}, {month} {day}, {year}",
)


def date_pairs() -> list[tuple[str, str]]:
    """Dates in words, each with its ISO form. None comes twice, so the held-out ones are new in every form."""
    rng = random.Random(0)
    days = rng.sample(range(date(1900, 1, 1).toordinal(), date(2100, 1, 1).toordinal()), _PAIRS)
    return [(_in_words(day, rng), day.isoformat()) for day in map(date.fromordinal, days)]


def _in_words(day: date, rng: random.Random) -> str:
    ordinal, letters = _ORDINALS[day.day - 1], rng.choice([3, 9, 9])
    text = rng.choice(_FORMS).format(
        day=rng.choice([day.day, day.day, f"{day.day}{ordinal[-2:]}", ordinal]),
        month=_MONTHS[day.month - 1][:letters],
        weekday=_WEEKDAYS[day.weekday()][:letters],
        year=day.year,
    )
    return text.lower() if rng.random() < 0.25 else text
