"""A table's schema is inferred once, and from then on applied."""

import csv
import random
import tracemalloc
from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest

from explorer.core.errors import UserError
from explorer.data import describing, sources
from explorer.data.reading import Reading, read_file
from explorer.data.schemas import TableSchema
from explorer.data.tables.encoding import encoded
from explorer.data.tables.fields import table_of
from explorer.data.tables.sheets import read_sheet


@pytest.fixture
def save(tmp_path):
    def saved(rows, name="table.csv", separator=","):
        path = tmp_path / name
        if path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path)
        else:
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file, delimiter=separator).writerows(rows)
        return path

    return saved


def read(path, reading=None, **choices):
    return read_file(str(path), path, reading or Reading(TableSchema, **choices))


def samples(path, schema):
    return encoded(table_of(read_sheet(path), schema.columns), schema.columns)


def values(path, schema):
    """Those of the first column, unscaled."""
    return (samples(path, schema)[:, 0] * schema.columns[0].std + schema.columns[0].mean).tolist()


def labelled(cells, heading="x"):
    rng = random.Random(0)
    return [[heading, "noise", "label"], *([cell, f"{rng.random():.4f}", rng.choice("ab")] for cell in cells)]


def asked(*cells):
    return [["x", "noise"], *([cell, "0.5"] for cell in cells)]


def european(number):
    return f"{number:,.1f}".translate(str.maketrans(",.", ".,"))


def awkward_rows(rng, count=150):
    return [
        [
            rng.choice(["01", "02", "1", "2A", ""]),
            rng.choice([european(rng.uniform(500, 3000)), "2.500", "?"]),
            f"{rng.randint(50, 99)}{rng.choice(['', ' kg'])}",
            f"{rng.randint(2, 99)}%",
            f"{rng.randint(1, 28):02}/{rng.randint(1, 2):02}/2024",
            rng.choice(["NA", "EU", "AS"]),
            rng.choice(["AA", "Aa", "aa"]),
            rng.choice(["yes", "no"]),
        ]
        for _ in range(count)
    ]


AWKWARD = ["code", "area", "mass", "share", "day", "region", "genes", "label"]


@pytest.mark.parametrize("seed", range(4))
def test_any_subset_of_rows_is_read_as_in_the_whole_file(save, seed):
    rng = random.Random(seed)
    rows = awkward_rows(rng)
    schema = read(path := save([AWKWARD, *rows], separator=";")).schema
    whole = samples(path, schema)
    assert [each.name for each in schema.columns] == AWKWARD[:-1]
    for size in (1, 1, 1, 1, 2, 2, 3, 5, 40):
        picked = rng.sample(range(len(rows)), size)
        subset = save([AWKWARD, *(rows[at] for at in picked)], "subset.csv", rng.choice(";,\t"))
        np.testing.assert_array_equal(samples(subset, schema), whole[picked])


@pytest.mark.parametrize("by_schema", [False, True])
@pytest.mark.parametrize("has_few_combinations", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_no_edit_moves_a_training_row_into_the_test_split(save, seed, has_few_combinations, by_schema):
    rng = random.Random(seed)

    def new_rows(count):
        return [row[-3:] if has_few_combinations else row for row in awkward_rows(rng, count)]

    headings, rows = AWKWARD[-3:] if has_few_combinations else AWKWARD, new_rows(200)
    first = read(save([headings, *rows], separator=";"))
    for _ in range(4):
        rows = rng.sample(rows, len(rows) - rng.randint(0, 40)) + new_rows(rng.randint(0, 40)) + rows[:9]
        later = read(save([headings, *rows], separator=";"), Reading.like(first.schema) if by_schema else None)
        assert np.isin(later.keys.train, first.keys.train).mean() > 0.3
        assert not np.isin(later.keys.test, first.keys.train).any()
        if by_schema and not has_few_combinations:
            assert not {row.tobytes() for row in later.test.inputs} & {row.tobytes() for row in first.train.inputs}


@pytest.mark.parametrize(("distinct", "copies"), [(200, 2), (200, 4), (40, 30)])
def test_repeated_rows_stay_together_whatever_their_count(save, distinct, copies):
    headings, *rows = labelled(range(distinct))
    dataset = read(save([headings, *rows * copies]))
    assert not {row.tobytes() for row in dataset.test.inputs} & {row.tobytes() for row in dataset.train.inputs}
    assert "away" not in describing.summary(dataset)


def test_rows_with_few_combinations_are_separate_cases(save):
    rng = random.Random(0)
    rows = [rng.choices(["yes", "no"], k=3) for _ in range(400)]
    dataset = read(save([["a", "b", "c", "label"], *([*row, row[0] + row[1]] for row in rows)]))
    assert dataset.schema.repeats_are_cases
    assert len(np.unique(dataset.train.inputs, axis=0)) == 8


def test_an_edited_file_is_read_by_the_stored_schema(save):
    rows = labelled(range(100))
    schema = read(save(rows), targets=("x",)).schema
    assert read(save([*rows, [5000, "", "c"]]), Reading.like(schema)).schema == schema
    assert read(save([*rows, [5000, "", "c"]]), Reading.afresh(schema)).schema.targets != schema.targets


@pytest.mark.parametrize("label", ["c", "A"])
def test_a_class_that_the_weights_lack_is_refused(save, label):
    schema = read(save(rows := labelled(range(100)))).schema
    with pytest.raises(UserError, match=f"line 102: “{label}” in label is not a class"):
        read(save([*rows, [1, 1, label]]), Reading.like(schema))


@pytest.mark.parametrize(
    ("form", "cell", "name", "value"),
    [
        ("{}%", 0.95, "new.xlsx", 95),
        ("{}%", "95%", "new.csv", 95),
        ("0.{}", "95%", "new.csv", 0.95),
        ("{} kg", "75kg", "new.csv", 75),
        ("${}", "(1,200)", "new.csv", -1200),
        ("1.2{},5", "2.500", "new.csv", 2500),
        ("1.2{},5", 2.125, "new.xlsx", 2.125),
        ("{}.5", "16,1", "new.csv", 16.1),
        ("{}", "1 250", "new.csv", 1250),
        ("${}", " $-   ", "new.csv", 0),
        ("{},5 €", " -   € ", "new.csv", 0),
        ("{}", "4.5-", "new.csv", -4.5),
    ],
)
def test_a_number_means_what_it_did_in_training(save, form, cell, name, value):
    schema = read(save(labelled(map(form.format, range(10, 99))))).schema
    assert values(save(asked(cell), name), schema) == pytest.approx([value], abs=1e-3)


@pytest.mark.parametrize(
    ("form", "cells", "message"),
    [
        ("{} kg", ["165 lb"], "line 2: “165 lb” in x is not a number like the others: the column is in kg"),
        ("{}", ["7", "tall"], "line 3: “tall” in x is not a number"),
        ("{}", ["1e200"], "“1e200” in x is too large"),
        ("{}%", ["0.95"], "could be a fraction or a percentage"),
        ("{}k", ["900"], "lacks the k"),
        ("{},5", ["2.500"], "could be a decimal or thousands"),
        ("{}.5", ["2,125", "16,1"], "could be a decimal or thousands"),
    ],
)
def test_a_cell_that_the_schema_cannot_read_is_named(save, form, cells, message):
    schema = read(save(labelled(map(form.format, range(10, 99))))).schema
    with pytest.raises(UserError, match=message):
        samples(save(asked(*cells), "new.csv"), schema)


def test_a_column_of_whole_numbers_does_not_settle_what_a_point_means(save):
    schema = read(save(labelled(range(1000, 1099)))).schema
    with pytest.raises(UserError, match="could be a decimal or thousands"):
        samples(save(asked("2.500"), "new.csv", ";"), schema)


def test_feet_and_inches_are_a_height(save):
    schema = read(save(labelled(f"{5 + at % 2}'{at % 11}" for at in range(99)))).schema
    assert values(save(asked("5'10", "6'0\"")), schema) == pytest.approx([70 / 12, 6], abs=1e-4)


@pytest.mark.parametrize("marker", ["None", "?", "unknown", "NA", ":", "#NV", "#WERT!", "#¡DIV/0!", "#NAME?"])
def test_markers_among_numbers_are_gaps(save, marker):
    assert read(save(labelled(at if at % 3 else marker for at in range(99)))).schema.columns[0].has_gaps


@pytest.mark.parametrize(
    "classes", [("A", "a"), ("AA", "Aa", "aa"), ("AS", "EU", "NA"), ("+", "-"), ("01", "02", "1"), ("Mild", "None")]
)
def test_labels_and_categories_are_exact_text(save, classes):
    schema = read(save([["x", "y", "label"], *([name, at, name] for at in range(30) for name in classes)])).schema
    assert set(schema.labels) == set(classes)
    assert set(schema.columns[0].categories) == set(classes)


def test_a_code_whose_zero_a_workbook_dropped_is_still_that_code(save):
    schema = read(save(labelled(["01", "02", "2A"] * 30))).schema
    assert samples(save(asked(1), "new.xlsx"), schema)[0, :3].tolist() == [1, 0, 0]


def test_the_user_can_choose_a_type(save):
    path = save([["zone", "size", "day", "other", "label"]] + [
        [at % 15, "tbc" if at == 7 else at, date(2020, 1, 1) + timedelta(at), at, at % 2] for at in range(150)
    ])  # fmt: skip
    types = (("Zone", "category"), ("size", "number"), ("day", "date"), ("other", "ignore"), ("label", "number"))
    schema = read(path, types=types).schema
    assert [each.type for each in (*schema.columns, *schema.targets)] == ["category", "number", "date", "number"]
    assert schema.columns[1].format.gaps == ("tbc",)
    assert read(path, Reading.afresh(schema)).schema == schema


def test_the_summary_names_the_target_its_classes_and_what_was_left_out(save):
    rng = random.Random(0)
    rows = [[at, at % 2, rng.random(), ["no", "yes"][at % 2], rng.choice("CQS")] for at in range(100)]
    summary = describing.summary(read(save([["Id", "Survived", "Fare", "Alive", "Embarked"], *rows])))
    assert summary.startswith("Predicts Survived from Fare, Alive and Embarked.")
    assert "Classes: 0 (50) and 1 (50)." in summary
    assert "Left out Id" in summary
    assert " Alive alone gives Survived away." in summary


def test_a_column_that_only_helps_is_not_said_to_give_the_target_away():
    assert "away" not in describing.summary(sources.load("penguins"))


def test_a_label_with_many_whole_values_is_classes(save):
    assert len(read(save([["label", "x"], *([at % 24, at] for at in range(480))])).schema.labels) == 24


def random_walk(count):
    walk = np.random.default_rng(0).normal(size=count).cumsum().round(2).tolist()
    return [["date", "x", "price"], *([date(2020, 1, 1) + timedelta(at), at, each] for at, each in enumerate(walk))]


def test_a_target_that_drifts_with_a_date_is_split_by_time(save):
    first = read(save(random_walk(300)))
    later = read(save(random_walk(400)), Reading.like(first.schema))
    for dataset in (first, later):
        assert dataset.train.inputs.max() < dataset.validation.inputs.min()
        assert dataset.validation.inputs.max() < dataset.test.inputs.min()
    assert (first.train.size, first.validation.size, first.test.size) == (210, 45, 45)
    assert "price drifts with date, so the rows are split by time." in first.notes


def test_classes_that_were_collected_one_after_another_all_train(save):
    rows = [[day, x, "abcd"[x // 75]] for day, x, _ in random_walk(300)[1:]]
    dataset = read(save([["date", "x", "label"], *rows]))
    assert len(np.unique(dataset.train.targets)) == 4
    assert "does not hold for later ones" in describing.summary(dataset)


@pytest.mark.parametrize(
    "stamps",
    [
        lambda copy, at: [f"2024-0{copy + 1}-01", "x"],
        lambda copy, at: [date(2024, 1, 1) + timedelta(15 * copy + at % 15), "x"],
        lambda copy, at: [1_700_000_000 + 1000 * (150 * copy + at), "x"],
        lambda copy, at: [copy, f"export {'abcd'[copy]}"],
    ],
)
def test_copies_of_a_record_under_other_stamps_stay_together(save, stamps):
    headings, *rows = labelled(range(150))
    path = save([[*headings, "s", "t"], *([*r, *stamps(copy, at)] for copy in range(4) for at, r in enumerate(rows))])
    first = read(path)
    for dataset in (first, read(path, Reading.like(first.schema))):
        assert not np.isin(dataset.test.inputs[:, 0], dataset.train.inputs[:, 0]).any()
    assert "stay in one split" in describing.summary(first)


def test_a_date_that_tells_cases_apart_is_no_stamp(save):
    rng = random.Random(0)
    rows = [[shop, shop * 1.5, f"2024-0{month}-01", rng.random()] for month in range(1, 9) for shop in range(50)]
    assert not any(each.is_stamp for each in read(save([["shop", "area", "month", "sales"], *rows])).schema.columns)


def amounts(decimal, thousands=""):
    rng, marks = random.Random(0), str.maketrans({".": decimal, ",": thousands})
    rows = [[f"{rng.randint(500, 9000):,}", f"{rng.uniform(1, 9):.2f}"] for _ in range(99)]
    return [["x", "noise", "label"], *([*(cell.translate(marks) for cell in row), rng.choice("ab")] for row in rows)]


@pytest.mark.parametrize(
    ("marks", "row", "separator", "message"),
    [
        (",", ["2,500", "3.25"], ",", "“2,500” in x .* training had decimal commas, but noise has “3.25”"),
        (",", ["2,500", "3", "0.5"], "\t", "but other has “0.5”"),
        (".,", ["2.500", "3,25"], ";", "“2.500” in x .* training had decimal points, but noise has “3,25”"),
        (".", ["2.500", "1.250.000"], "\t", "but noise has “1.250.000”"),
        (".,", ["2.500", "3"], ";", "could be a decimal or thousands"),
        (",.", ["2,500", "3"], ",", "could be a decimal or thousands"),
    ],
)
def test_another_countrys_thousands_are_not_read_as_decimals(save, marks, row, separator, message):
    schema = read(save(amounts(*marks), separator=";" if marks[0] == "," else ",")).schema
    with pytest.raises(UserError, match=message):
        samples(save([["x", "noise", "other"][: len(row)], row], "new.csv", separator), schema)


def test_another_countrys_file_is_read_if_no_number_is_in_doubt(save):
    schema = read(save(amounts(","), separator=";")).schema
    assert values(save([["x", "noise"], ["2500", "3.25"]], "new.csv"), schema) == pytest.approx([2500])


def test_training_does_not_continue_on_another_countrys_thousands(save):
    schema = read(save(amounts(","), separator=";")).schema
    with pytest.raises(UserError, match="training had decimal commas"):
        read(save(amounts(".", ","), separator="\t"), Reading.like(schema))


@pytest.mark.parametrize("every", [4, 9])
def test_a_limit_is_read_as_its_number_however_common(save, every):
    dataset = read(save(labelled(f"{at}.5" if at % every else "<0.5" for at in range(99))))
    assert values(save(asked("<0.5", "> 90"), "new.csv"), dataset.schema) == pytest.approx([0.5, 90], abs=1e-3)
    assert "In x, a cell such as “<0.5” is read as the limit itself." in dataset.notes


def test_a_few_limits_are_categories(save):
    assert read(save(labelled(["<=50K", ">50K"] * 10))).schema.columns[0].categories == ("<=50K", ">50K")


@pytest.mark.parametrize("types", [(), (("x", "number"),)])
def test_flags_after_numbers_are_no_units(save, types):
    cells = [f"{at}.5{['', ' e', '', ' p', ' bd', ''][at % 6]}" for at in range(99)]
    schema = read(save(labelled([*cells, ":", ": c"])), types=types).schema
    assert values(save(asked("8.9 e", "7 u"), "new.csv"), schema) == pytest.approx([8.9, 7], abs=1e-3)


def test_a_column_with_many_gaps_is_named(save):
    dataset = read(save(labelled(["u", "v", "", ""] * 25)))
    assert "Many cells are gaps in x (50%)." in dataset.notes


@pytest.mark.parametrize(
    ("trained", "cell"),
    [
        (["06:00:00", "14:00:00"], "06:00"),
        (["06:00", "14:00"], "6:00 AM"),
        (["2024-01-31", "2024-02-29"], "31.01.2024"),
    ],
)
def test_a_time_that_is_a_category_may_be_written_another_way(save, trained, cell):
    schema = read(save(labelled(trained * 40))).schema
    assert samples(save(asked(cell), "new.csv"), schema)[0, :2].tolist() == [1, 0]


def test_one_long_cell_takes_no_more_memory_than_its_length(save):
    path = save(labelled(["z" * 20_000, *"uvw" * 1000]))
    tracemalloc.start()
    read(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200 * path.stat().st_size
