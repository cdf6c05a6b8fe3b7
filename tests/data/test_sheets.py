import random
import tracemalloc
import zipfile

import openpyxl
import pytest

from explorer.core.errors import UserError
from explorer.data.tables.headings import body_of
from explorer.data.tables.sheets import parse_sheet, read_sheet, read_text

RNG = random.Random(0)
NAMES = ["town", "area", "rooms", "price"]
TOWNS = ["Nîmes", "Sète", "Köln"]
ROWS = [[TOWNS[n % 3], f"{RNG.uniform(20, 200):.1f}", str(1 + n % 5), str(RNG.randint(1000, 9000))] for n in range(40)]
NUMBERS = [row[1:] for row in ROWS]
EXPECTED = {"town": TOWNS, "area": (), "rooms": ()}


def joined(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def read(text, expected=None):
    return body_of(parse_sheet("mine.csv", text), expected)


def rows_of(body):
    return [list(row) for row in zip(*body.columns, strict=True)]


def total(rows, label):
    return [label, *(round(sum(float(row[at]) for row in rows), 1) for at in (1, 2, 3))]


CLEAN = joined([NAMES, *ROWS])
AS_SAVED = {
    "one space": joined([NAMES, *ROWS], " "),
    "aligned": joined([[cell.rjust(9) for cell in row] for row in [NAMES, *ROWS]], ""),
    "aligned under a title": "Houses sold in the spring\n\n" + joined([NAMES, *ROWS], "   ") + "\nSource: the notary\n",
    "a declared separator": "sep=;\n" + joined([NAMES, *ROWS], ";"),
    "a title": "Houses\n" + CLEAN,
    "a padded title": "Houses of 2024,,,\n,,,\n" + CLEAN,
    "a title with commas": "Houses, by town, in spring\n" + CLEAN,
    "a title as wide as the table": "Houses, by town, in spring, as sold\n\n" + CLEAN,
    "comments": "# made on 2024-01-31\n# by Ann, Bob, Cy, Di\n" + CLEAN + "# end\n",
    "an instrument's settings": "Model,X200\nRate,100\nDate,2024-01-31\n\n" + CLEAN,
    "units": joined([NAMES, ["", "m²", "-", "EUR"], *ROWS]),
    "units in brackets": joined([NAMES, ["(name)", "[a]", "[1]", "[1000 kr]"], *ROWS]),
    "units of no list": joined([NAMES, ["text", "perches", "count", "guineas"], *ROWS]),
    "underlined headings": joined([NAMES, ["-----"] * 4, *ROWS], "|"),
    "headings twice": joined([NAMES, *ROWS[:9], NAMES, *ROWS[9:]]),
    "empty rows": joined([NAMES, *ROWS[:9], [], [""] * 4, *ROWS[9:], [""] * 4]),
    "an empty last column": CLEAN.replace("\n", ",\n"),
    "summaries": CLEAN + "Total,4000,120,200000\nAverage,100,3,5000\nStd. dev.,50,1.4,2000\n",
    "a total without a label": CLEAN + joined([total(ROWS, "")]),
    "a stale total without a label": CLEAN + ",4000,100,200000\n",
    "a total in another language": CLEAN + joined([total(ROWS, "Yhteensä")]),
    "a total on top": joined([NAMES, total(ROWS, "Total"), *ROWS]),
    "subtotals": joined(
        [NAMES, *ROWS[:20], total(ROWS[:20], "North Total"), *ROWS[20:], total(ROWS[20:], "South Total")]
    )
    + joined([total(ROWS, "Grand Total")]),
    "a sentence with commas": CLEAN + "\nThe prices were gathered by Ann, Bob and Cy in 2020.\n",
    "footnotes": CLEAN + "Total,1,2,3\n\n* provisional,,,\nSource: the notary, Paris\nAll prices are before tax,,,\n",
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_sheet_as_people_save_it_gives_the_clean_ones_rows(way):
    body = read(AS_SAVED[way])
    assert body.names == NAMES
    assert rows_of(body) == ROWS


@pytest.mark.parametrize("way", [way for way in AS_SAVED if not way.endswith(("label", "language"))])
def test_prediction_reads_the_same_rows(way):
    assert rows_of(read(AS_SAVED[way], EXPECTED)) == ROWS


def test_what_is_left_out_is_named_with_its_lines():
    text = "Houses\n" + joined([NAMES, ["", "m²", "", "€"], *ROWS]) + "Total,1,2,3\nMean,1,2,3\nSource: me\n"
    assert read(text).notes == (
        "Left out what is above the headings (line 1).",
        "Left out units or a second heading (line 3).",
        "Left out remarks (line 46).",
        "Left out totals or other summaries (lines 44 and 45).",
    )


def test_a_category_called_average_is_no_summary():
    rows = [[("Good", "Average")[n % 2], *row] for n, row in enumerate(NUMBERS)]
    text = joined([NAMES, *rows])
    assert rows_of(read(text)) == rows
    assert rows_of(read(text, EXPECTED | {"town": ["Good", "Average"]})) == rows


def test_someone_called_max_is_no_summary():
    assert read(CLEAN + "Max,80,2,5000\n").columns[0][-1] == "Max"


def test_a_word_among_the_numbers_of_the_first_row_leaves_it_a_sample():
    rows = [["Sète", "large", "2", "5000"], *ROWS]
    assert rows_of(read(joined([NAMES, *rows]))) == rows


@pytest.mark.parametrize("separator", [",", " ", "   ", "\t"])
def test_a_sheet_without_headings_keeps_its_first_row(separator):
    assert rows_of(read(joined(NUMBERS, separator))) == NUMBERS


def test_spaces_separate_numbers_with_decimal_commas():
    assert read(joined(NUMBERS, " ").replace(".", ",")).columns[0][0] == NUMBERS[0][0].replace(".", ",")


def test_one_column_of_decimal_commas_stays_one():
    assert read("level\n1,5\n2,25\n3,75\n").columns == [["1,5", "2,25", "3,75"]]


def test_a_quoted_name_among_spaced_numbers_is_one_cell():
    text = "".join(f'{"   ".join(row)}\t"ford torino {n}"\n' for n, row in enumerate(NUMBERS))
    assert rows_of(read(text))[1] == [*NUMBERS[1], "ford torino 1"]


def test_numpys_heading_in_a_comment_is_read():
    assert read("# area rooms price\n" + joined(NUMBERS, " ")).names == NAMES[1:]


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_rs_row_names_do_not_shift_the_headings(separator):
    text = joined([[f'"{name}"' for name in NAMES], *([f'"{n}"', *row] for n, row in enumerate(ROWS, 1))], separator)
    assert read(text).names == ["column 1", *NAMES]


@pytest.mark.parametrize("index", [False, True])
def test_the_numbers_that_pandas_heads_an_array_with_are_headings(index):
    rows = [[str(n)] * index + row for n, row in enumerate(NUMBERS)]
    body = read(joined([[""] * index + [0, 1, 2], *rows]))
    assert body.names[index:] == ["0", "1", "2"]
    assert rows_of(body) == rows


@pytest.mark.parametrize("name", ["0", "area"])
def test_a_series_that_pandas_saved_keeps_its_heading(name):
    assert read(joined([["", name], *enumerate(row[0] for row in NUMBERS)])).names == ["column 1", name]


def test_years_are_headings():
    assert read(joined([["town", 2022, 2023, 2024], *ROWS])).names == ["town", "2022", "2023", "2024"]


def test_a_first_sample_that_counts_up_is_kept():
    assert len(read(joined([n + 1, n + 2, 2 * n + 3] for n in range(30))).lines) == 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (joined([n % 2, 1 - n % 3 % 2] for n in range(30)), "line 1: 0, 1 could be headings or a sample"),
        (joined([*NUMBERS[:5], [1, 2], *NUMBERS[5:]], "  "), "line 6 has 2 cells between spaces"),
        (CLEAN + "Sète,1,5,2,3000\n", "line 42 has 5 cells"),
        (CLEAN + 'Sète,"1,2,3000\nSète,1,2\n', "a quotation mark is out of place"),
        (",,\n\n", "is empty"),
    ],
)
def test_an_unclear_sheet_is_refused_with_the_cause(text, message):
    with pytest.raises(UserError, match=message):
        read(text)


SPARSE = [["Sète", "", "", ""], ["Ulm", "", "", ""], ["", "", "3", ""], ["", "80.5", "", ""], ["Köln", "", "2", ""]]


@pytest.mark.parametrize("has_headings", [True, False])
@pytest.mark.parametrize("seed", range(30))
def test_at_prediction_any_subset_of_rows_is_read_as_it_stands(seed, has_headings):
    rng = random.Random(seed)
    rows = rng.sample([*ROWS[:5], *SPARSE], rng.randint(1, 6))
    expected = EXPECTED if has_headings else {"column 1": TOWNS, "column 2": (), "column 3": ()}
    body = read(joined([NAMES] * has_headings + rows, rng.choice(",;\t")), expected)
    assert [row[:3] for row in rows_of(body)] == [row[:3] for row in rows]


@pytest.mark.parametrize("cells", [["1,5", "2"], ["New York", "Le Mans", "Los Angeles"], ["a, b", "c, d"], ["7"]])
def test_at_prediction_one_column_is_not_cut(cells):
    assert read("\n".join(["x", *cells]), {"x": cells}).columns == [cells]


@pytest.mark.parametrize(
    ("encoding", "notes"),
    [
        ("utf-8", ()),
        ("utf-8-sig", ()),
        ("cp1252", ("mine.csv is read as Windows-1252.",)),
        ("utf-16", ("mine.csv is read as UTF-16.",)),
        ("utf-16-le", ("mine.csv is read as UTF-16-le.",)),
    ],
)
@pytest.mark.parametrize("text", [CLEAN, "a;É\n0.69;É\n", "t;°C\n1;½\n", "1,2\n" * 60_000 + "3,€\n"], ids=len)
def test_each_usual_encoding_gives_the_same_text(text, encoding, notes, tmp_path):
    (tmp_path / "mine.csv").write_text(text, encoding, newline="\r\n")
    assert read_text(tmp_path / "mine.csv") == (text, notes)


def test_a_file_that_is_no_text_is_refused(tmp_path):
    (tmp_path / "mine.csv").write_bytes(RNG.randbytes(2000))
    with pytest.raises(UserError, match="is not text in UTF-8, UTF-16 or Windows-1252"):
        read_sheet(tmp_path / "mine.csv")


@pytest.mark.parametrize("at", [0, 1500])
def test_a_long_cell_is_read_in_memory_proportional_to_the_file(at):
    rows = ROWS * 50
    rows[at] = ['"' + "some words, " * 20_000 + 'end"', *rows[at][1:]]
    text = joined([NAMES, *rows])
    tracemalloc.start()
    body = read(text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(body.columns[0][at]) == 240_003
    assert peak < 50 * len(text)


def test_a_workbook_is_read_from_its_first_filled_sheet_and_cell(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    page = book.create_sheet("Sales")
    for row in [[], ["Houses"], NAMES, ["", "m²", "", "€"], *ROWS, total(ROWS, "Total")]:
        page.append([None, *row])
    book.save(tmp_path / "mine.xlsx")
    body = body_of(read_sheet(tmp_path / "mine.xlsx"))
    assert rows_of(body) == ROWS
    assert body.lines[0] == 5
    assert body.notes[0] == "Of 2 sheets, only “Sales” is read."


def test_a_fence_pasted_with_a_table_is_no_row():
    assert read("```csv\na,b\n1,2\n3,4\n```\n").columns == [["1", "3"], ["2", "4"]]


def test_a_merged_cell_belongs_to_all_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], ["", "Yields"], ["", "farm", "a", "b"], *(["", "AB"[at // 3], at, at] for at in range(6))]:
        book.active.append([cell if cell != "" else None for cell in row])
    for cells in ("B2:D2", "B4:B6", "B7:B9", "C9:D9"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "farms.xlsx")
    body = body_of(read_sheet(tmp_path / "farms.xlsx"))
    assert body.names == ["farm", "a", "b"]
    assert body.columns[0] == list("AAABBB")
    assert "A cell that is merged across columns counts only for the first of them (line 9)." in body.notes


def test_an_opendocument_sheets_merged_cell_belongs_to_all_its_rows(tmp_path):
    def cell(text, attributes=""):
        return f'<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>'

    rows = [cell("x") + cell("A", 'table:number-rows-spanned="2"'), cell("y") + "<table:covered-table-cell/>"]
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "farms.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {" ".join(spaces)}><office:body><office:spreadsheet><table:table table:name="S">'
            '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert read_sheet(tmp_path / "farms.ods").rows == [["x", "A"], ["y", "A"]]
