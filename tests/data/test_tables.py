import csv
import io
import random
import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from explorer.core.errors import UserError
from explorer.core.paths import ASSETS
from explorer.data import sources
from explorer.data.reading import Reading
from explorer.data.schemas import SeriesSchema, TableSchema
from explorer.data.tables.sheets import parse_sheet, read_sheet
from explorer.interop.catalog import CATALOG
from explorer.project import file
from explorer.tasks.forecasting.predictor import SeriesPredictor
from explorer.tasks.tabular.predictor import RowPredictor
from tests.helpers import trained_on

PENGUINS = (ASSETS / "data" / "penguins.csv").read_text()
HEADINGS, *ROWS = PENGUINS.splitlines()


@pytest.fixture
def read(tmp_path):
    def loaded(text, *targets, kind=TableSchema):
        path = tmp_path / f"{abs(hash(text))}.csv"
        path.write_text(text, newline="")
        return sources.load(str(path), Reading(kind, targets=targets))

    return loaded


def quoted(text):
    csv.writer(result := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(text)))
    return result.getvalue()


def european(text):
    return text.replace(",", ";").replace(".", ",")


AS_SAVED = {
    "tabs": PENGUINS.replace(",", "\t"),
    "semicolons and decimal commas": european(PENGUINS),
    "points between thousands": re.sub(r";([3-6])(\d{3});", r";\1.\2;", european(PENGUINS)),
    "commas between thousands": re.sub(r",([3-6])(\d{3}),", r',"\1,\2",', PENGUINS),
    "windows": "\ufeff" + PENGUINS.replace("\n", "\r\n"),
    "quoted": quoted(PENGUINS),
    "spaces": PENGUINS.replace(",", ", "),
    "a title, empty rows and a note": "Penguins of 2009\n\n"
    + PENGUINS.replace("2008\n", "2008\n,,,,,,,\n\n")
    + "\nSource: Palmer\n",
    "other gaps": PENGUINS.replace("NA", "", 9).replace("NA", "n/a"),
    "letter case": PENGUINS.replace("Gentoo", "GENTOO", 20).replace("female", "Female", 20),
    "row numbers": "\n".join([f",{HEADINGS}", *(f"{number},{row}" for number, row in enumerate(ROWS))]),
    "headings twice and a total": "\n".join([HEADINGS, *ROWS[:99], HEADINGS, *ROWS[99:], "Total,,1,2,3,4,,5"]),
    "another order": "\n".join([HEADINGS, *random.Random(0).sample(ROWS, len(ROWS))]),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_table_as_people_save_it_gives_the_clean_ones_samples(read, way):
    clean, saved = read(PENGUINS, "body_mass_g"), read(AS_SAVED[way], "Body mass G")
    assert [each.name for each in saved.schema.columns] == [each.name for each in clean.schema.columns]
    for part in ("train", "validation", "test"):
        np.testing.assert_allclose(np.hstack(getattr(saved, part)), np.hstack(getattr(clean, part)), atol=1e-5)


def test_a_workbook_gives_the_same_as_its_csv(read, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [["Penguins"], [], *csv.reader(io.StringIO(PENGUINS))]:
        book.active.append([None if cell == "NA" else float(cell) if cell[0].isdigit() else cell for cell in row])
    book.save(tmp_path / "penguins.xlsx")
    assert np.array_equal(sources.load(str(tmp_path / "penguins.xlsx")).train.inputs, read(PENGUINS).train.inputs)


def test_scaling_comes_from_the_training_rows_alone(read):
    dataset = read(PENGUINS, "body_mass_g")
    assert dataset.notes == ("Left out 2 rows without body_mass_g, taking “NA” as missing.",)
    assert (dataset.train.targets.mean(), dataset.train.targets.std()) == pytest.approx((0, 1), abs=1e-5)
    assert abs(dataset.test.targets.mean()) > 1e-3
    np.testing.assert_allclose(dataset.train.inputs[:, 6].std(), 1, atol=1e-5)


def test_repeated_rows_never_straddle_the_splits(read):
    dataset = read("\n".join([HEADINGS, *ROWS, *ROWS[:200]]))
    train, validation, test = (
        {row.tobytes() for row in part.inputs} for part in (dataset.train, dataset.validation, dataset.test)
    )
    assert not (train & validation or train & test or validation & test)


def test_whole_numbers_are_classes_unless_told_otherwise(read):
    assert read(PENGUINS, "year").schema.labels == ("2007", "2008", "2009")
    assert read(PENGUINS, "year:number").schema.targets[0].categories == ()


def test_a_table_without_headings_keeps_its_first_row(read):
    dataset = read("\n".join(ROWS), "column 1")
    assert dataset.train.size + dataset.validation.size + dataset.test.size == len(ROWS)


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (PENGUINS, "weight", "no column called weight. It has species, island"),
        (PENGUINS.replace("39.5", "39.5 mm?", 1), "species", "line 3: “39.5 mm.” in bill_length_mm is not a number"),
        ("a;b\n" + "1.234;x\n2.345;y\n" * 9, "b", "“1.234” in a could be a decimal or thousands"),
        ("a,b\n" + "1,x\n2,x\n" * 9, "b", "b has 1 different value"),
        (HEADINGS, "species", "no column called species|no rows"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, target, message):
    with pytest.raises(UserError, match=message):
        read(text, target)


def test_each_output_learns_its_own_column_and_predicts_in_its_units(tmp_path):
    two = replace(CATALOG["table-net"].project, graph=two_outputs())
    project = trained_on(two, "penguins", "species", "body_mass_g")
    metrics = project.runs[0].test.metrics
    assert metrics["accuracy"] > 0.95 and metrics["rmse of body_mass_g"] < 400
    file.save(project, tmp_path / "two.nnx")
    predictor = RowPredictor(file.load(tmp_path / "two.nnx"))
    shuffled = (
        "Sex;year;flipper length mm;bill_depth_mm;bill_length_mm;island\nMALE;2008;221;16,1;49,5;Biscoe\n;;;;;=Mars\n"
    )
    answered = predictor.predicted_table(parse_sheet("new.csv", shuffled))
    assert answered.columns["predicted species"][0] == "Gentoo"
    assert 5000 < float(answered.columns["predicted body_mass_g"][0]) < 6000
    assert answered.remarks[0] == "In island, it has never seen =Mars."
    answered.save(tmp_path / "out.csv")
    assert [row[-1] for row in read_sheet(tmp_path / "out.csv").rows] == ["island", "Biscoe", "'=Mars"]


def two_outputs():
    from explorer.graph.sketch import Sketch
    from explorer.layers.activation import ReLU
    from explorer.layers.dense import Dense
    from explorer.layers.ends import Input, Output

    sketch = Sketch()
    trunk = sketch.chain(sketch.add(Input()), Dense(units=32), ReLU())
    for _ in range(2):
        sketch.chain(trunk, Dense(), Output())
    return sketch.graph()


def series(form="%Y-%m-%d", count=400):
    days = (date(2020, 1, 1) + timedelta(day) for day in range(count))
    return [f"{day:{form}},{100 + at + 20 * (day.weekday() > 4)}" for at, day in enumerate(days)]


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d.%m.%y"])
def test_a_series_is_put_in_order_and_split_by_time(read, form):
    clean = read("\n".join(["day,sales", *series()]), kind=SeriesSchema)
    mixed = read("\n".join(["day,sales", *random.Random(0).sample(series(form), 400)]), kind=SeriesSchema)
    assert np.array_equal(mixed.test.inputs, clean.test.inputs)
    assert np.array_equal(clean.validation.inputs[0, -1], clean.train.targets[-1])
    assert np.array_equal(clean.test.inputs[0, -1], clean.validation.targets[-1])


def test_dates_that_could_be_either_way_round_are_refused(read):
    rows = [f"{day:02}/{month:02}/2020,{day * month}" for day in range(1, 8) for month in range(1, 8)]
    with pytest.raises(UserError, match="could be day first or month first"):
        read("\n".join(["day,sales", *random.Random(0).sample(rows, len(rows))]), kind=SeriesSchema)


def test_a_forecast_follows_the_trend_and_the_week(tmp_path):
    (path := tmp_path / "sales.csv").write_text("\n".join(["day,sales", *series()]))
    project = trained_on(CATALOG["forecaster"].project, path, length=150, unit="steps")
    metrics, predictor = project.runs[0].test.metrics, SeriesPredictor(project)
    assert 10 * metrics["rmse"] < metrics["rmse of repeating the last value"]
    _, future = predictor.forecast(predictor.read(str(path)), 7)
    assert future == pytest.approx([float(row.split(",")[1]) for row in series(count=407)[400:]], abs=2)
