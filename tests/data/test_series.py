"""A series is put in time order by the rule that training stored."""

import random
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from explorer.core.errors import UserError
from explorer.data.reading import Reading, read_file
from explorer.data.schemas import SeriesSchema
from explorer.data.tables.fields import table_of
from explorer.data.tables.levels import history_of
from explorer.data.tables.sheets import parse_sheet

COUNT = 100
DAYS = [date(2023, 11, 20) + timedelta(at) for at in range(COUNT)]
WEEKS = [date(2023, 9, 4) + timedelta(7 * at) for at in range(COUNT)]
MONTHS = [date(1995 + (at + 6) // 12, (at + 6) % 12 + 1, 1) for at in range(COUNT)]
HOURS = [datetime(2024, 1, 11, 9) + timedelta(hours=at) for at in range(COUNT)]
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()  # noqa: SIM905
FRENCH = "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.".split()  # noqa: SIM905
TIMES = {
    "year,month": [f"{day.year},{day.month}" for day in MONTHS],
    "Month,Year": [f"{day:%B,%Y}" for day in MONTHS],
    "yr,mo": [f"{day:%Y,%m}" for day in MONTHS],
    "year,week": [f"{day:%G,%V}" for day in WEEKS],
    "year,quarter": [f"{1990 + at // 4},Q{at % 4 + 1}" for at in range(COUNT)],
    "quarter": [f"Q{at % 4 + 1} {1990 + at // 4}" for at in range(COUNT)],
    "week": [f"{day:%G-W%V}" for day in WEEKS],
    "month": [f"{day:%b-%y}" for day in MONTHS],
    "period": [f"{day:%Y-%m}" for day in MONTHS],
    "day,month,year": [f"{day.day},{day.month},{day.year}" for day in DAYS],
    "date,time": [f"{hour:%Y-%m-%d,%I:%M %p}" for hour in HOURS],
    "date,hour": [f"{hour:%Y-%m-%d},{hour.hour}" for hour in HOURS],
    "stamp": [f"{hour:%Y-%m-%dT%H:%M}+01:00" for hour in HOURS],
    "date": [(day - date(1899, 12, 30)).days for day in DAYS],
    "when": [(day - date(1899, 12, 30)).days for day in WEEKS],
    "Datum": [f"{day:%d.%m.%Y}" for day in DAYS],
    "first": [f"{day:%d/%m/%Y}" for day in MONTHS],
    "order_date": [f"{day:%Y%m%d}" for day in DAYS],
    "t": range(COUNT),
    "start": [f"{day.replace(year=day.year - 22):%d-%b-%y}" for day in MONTHS],
    "TIME_PERIOD": range(1900, 1900 + COUNT),
    "Periodo": [f"{day:%Y%m}" for day in MONTHS],
    "Trimestre": [f"{1990 + at // 4}-T{at % 4 + 1}" for at in range(COUNT)],
    "날짜": [f"{day.year}. {day.month}. 1." for day in MONTHS],
    "日付": [f"{day.year}年{day.month}月{day.day}日" for day in DAYS],
    "Jahr,Monat": [f"{day.year},{GERMAN[day.month - 1]}" for day in MONTHS],
    "mois": [f"{FRENCH[day.month - 1]}-{day:%y}" for day in MONTHS],
    "Year,Period": [f"{day:%Y,M%m}" for day in MONTHS],
    "Year": [f"{year}/{(year + 1) % 100:02}" for year in range(1930, 1930 + COUNT)],
    "Date": [f"{at % 12 + 1}/1/{58 + at // 12}" for at in range(COUNT)],
}


def rows_of(times):
    return [f"{time},{at * at}.5" for at, time in enumerate(times)]


@pytest.fixture
def read(tmp_path):
    def loaded(heading, rows, reading=None):
        (path := tmp_path / "series.csv").write_text("\n".join([f"{heading},sales", *rows]))
        return read_file(str(path), path, reading or Reading(SeriesSchema))

    return loaded


def history(heading, rows, schema, window=1):
    table = table_of(parse_sheet("new.csv", "\n".join([f"{heading},sales", *rows])), (*schema.clock, *schema.columns))
    return history_of(table, schema.columns, schema.clock, window)


def levels(heading, rows, schema):
    return history(heading, rows, schema).levels[:, 0].tolist()


@pytest.mark.parametrize("heading", TIMES)
def test_rows_are_put_in_time_order(read, heading):
    rows, clean = rows_of(TIMES[heading]), read("t", rows_of(range(COUNT)))
    for saved in (rows, rows[::-1], random.Random(0).sample(rows, COUNT)):
        np.testing.assert_array_equal(read(heading, saved).test.inputs, clean.test.inputs)


@pytest.mark.parametrize("heading", TIMES)
def test_the_last_rows_alone_are_ordered_as_in_the_whole_file(read, heading):
    schema = read(heading, rows := rows_of(TIMES[heading])).schema
    for count in (3, 12, 13):
        assert levels(heading, rows[-count:][::-1], schema) == levels(heading, rows, schema)[-count:]


def test_weeks_that_start_over_without_a_year_keep_their_order(read):
    rows = rows_of([(at + 35) % 52 + 1 for at in range(47)])
    assert levels("week", rows, read("week", rows).schema) == [at * at + 0.5 for at in range(47)]


@pytest.mark.parametrize(
    ("heading", "times", "message"),
    [
        ("date", [*DAYS[:50], "", *DAYS[51:]][::-1], "line 51: date is empty"),
        ("date", [*DAYS[:50], "soon", *DAYS[51:]], "line 52: “soon” in date is not a date"),
        ("date", [*DAYS[:50], *DAYS[49:]], "comes twice"),
        ("year,month", TIMES["year,month"] * 2, "comes twice in year and month"),
        ("month", [day.month for day in MONTHS[::-1]], "newest row first"),
        (
            "land,year",
            [f"{land},{1950 + at}" for land in "AB" for at in range(50)],
            "year, for A and B in land",
        ),
        ("geo,TIME_PERIOD", [f"{geo},{1950 + at}" for at in range(50) for geo in "AB"], "for A and B in geo"),
        ("shop,day", [f"{shop},{at}" for shop in "AB" for at in range(1, 51)], "for A and B in shop"),
        ("kausi", [f"kevät {2020 - at}" for at in range(COUNT)], "newest row first, but kausi"),
        ("a,left", [f"{at % 7},{500 - at}" for at in range(COUNT)], "newest row first, but left"),
        ("stock", [2100 - at * at // 20 - at for at in range(COUNT)], "newest row first, but stock"),
        ("date", [f"1/15/{year}" for year in range(10, 70)], "“1/15/41” in date could be in either century"),
    ],
)
def test_rows_that_cannot_be_ordered_are_refused(read, heading, times, message):
    with pytest.raises(UserError, match=message):
        read(heading, rows_of(times))


def test_windows_keep_their_keys_when_the_series_is_cut_short(read):
    whole = read("t", rows := rows_of(range(COUNT)))
    cut = read("t", rows[5:60], Reading.like(whole.schema))
    assert cut.schema == whole.schema
    assert np.isin(cut.keys.test, whole.keys.train).all()


def test_a_series_that_repeats_itself_still_has_new_windows_to_test(read):
    keys = read("t", [f"{at},{at % 7}" for at in range(COUNT)]).keys
    assert not np.isin(keys.test, keys.train).any()


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("Jaar,Maand", TIMES["year,month"]),
        ("Aika [s]", [at / 2 for at in range(COUNT)]),
        ("Fiscal Year,Month", [f"{2000 + at // 12},{(at + 3) % 12 + 1}" for at in range(COUNT)]),
    ],
)
def test_a_time_is_known_by_its_values(read, heading, times):
    rows = rows_of(times)
    for saved in (rows, rows[::-1]):
        assert levels(heading, saved, read(heading, saved).schema) == [at * at + 0.5 for at in range(COUNT)]


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("time", [f"{(at + 12) % 24:02}:00" for at in range(COUNT)]),
        ("month", [day.month for day in MONTHS]),
        ("kausi", [f"kevät {1900 + at}" for at in range(COUNT)]),
    ],
)
def test_a_network_that_took_rows_in_their_order_refuses_them_backwards(read, heading, times):
    schema = read(heading, rows := rows_of(times)).schema
    with pytest.raises(UserError, match="newest row first"):
        levels(heading, rows[::-1], schema)


def test_the_forecast_follows_the_last_value(read):
    schema = read("date", rows := rows_of(DAYS)).schema
    found = history("date", [*rows[:58], f"{DAYS[58]},", rows[59], *(f"{day}," for day in DAYS[60:])], schema, 5)
    assert found.levels[-1, 0] == 59 * 59 + 0.5
    assert found.next_of(schema.targets[0]) == f"next sales after {DAYS[59]}"
    assert found.notes == [
        "Filled 1 gap in sales with the value before.",
        f"Left out the last 40 rows, without sales. The forecast is for {DAYS[60]}.",
    ]


def test_a_daily_network_refuses_monthly_rows(read):
    schema = read("date", rows_of(DAYS)).schema
    with pytest.raises(UserError, match="date steps by 31 days, but the network learnt from steps of 1 day"):
        levels("date", rows_of(MONTHS), schema)
    with pytest.raises(UserError, match="steps by 7 days"):
        read("date", rows_of(WEEKS), Reading.like(schema))
