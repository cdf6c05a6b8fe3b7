import csv
import random
from dataclasses import replace

import numpy as np
import pytest

from explorer.core.errors import UserError
from explorer.core.paths import ASSETS
from explorer.data import sources
from explorer.data.reading import Reading
from explorer.data.schemas import MessageSchema, PairSchema, TextSchema
from explorer.data.tables.sheets import parse_sheet
from explorer.data.text.characters import decode, known_part
from explorer.data.text.text_columns import read_messages
from explorer.data.text.texts import labelled_messages, running_text, sentence_pairs, without_passages

PAIRS = [(f'I see {n} cats, "Tom".', f"Je vois {n} chats ; déjà.") for n in range(12)]
MESSAGES = [("spam" if n % 3 else "ham", f'Call {n}, "now"; café') for n in range(12)]


def load(path, kind):
    return sources.load(str(path), Reading(kind))


def rows_by_split(dataset):
    schema = dataset.schema

    def row(given, target):
        if isinstance(schema, PairSchema):
            return decode(given, schema.vocabulary), decode(target, schema.vocabulary)
        return schema.labels[target], decode(given, schema.vocabulary)

    return [list(map(row, *split)) for split in (dataset.train, dataset.validation, dataset.test) if split]


def rows_of(dataset):
    return sorted(row for rows in rows_by_split(dataset) for row in rows)


def whole_text(dataset):
    parts = ([*split.inputs, split.targets[-1]] for split in (dataset.train, dataset.validation))
    return "".join(decode(part, dataset.schema.vocabulary) for part in parts)


def save(path, rows, above=(), encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([*above, *rows])
    return path


@pytest.mark.parametrize("name", ["shakespeare", "dates", "poets"])
def test_what_is_spelt_out_of_a_bundled_text_is_what_loading_gives(name):
    assert sources.load(name).schema == sources.SOURCES[name].schema


@pytest.mark.parametrize("line", ["To be.\n", "Быть или не быть\n", "生きるべきか 🎭\n", "déjà vu\n"])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_a_text_in_any_script_reads_the_same_from_any_system(line, encoding, newline, tmp_path):
    (tmp_path / "mine.txt").write_text(line.replace("é", "e\u0301") * 20, encoding, newline=newline)
    dataset = load(tmp_path / "mine.txt", TextSchema)
    assert whole_text(dataset) == line * 20
    assert dataset.validation.size + 1 == len(line) * 2
    assert np.array_equal(dataset.train.inputs[1:], dataset.train.targets[:-1])


def test_a_folder_gives_its_texts_in_order(tmp_path):
    for name, text in {"10.txt": "c", "2.md": "b", "1.TXT": "a", ".hidden.txt": "x", "notes.bin": "y"}.items():
        (tmp_path / name).write_text(text * 40)
    assert whole_text(load(tmp_path, TextSchema)) == "\n\n".join(each * 40 for each in "abc")


@pytest.mark.parametrize("kind", [TextSchema, PairSchema, MessageSchema])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_gives_the_same_samples_and_a_note(kind, encoding, tmp_path):
    rows = PAIRS if kind is PairSchema else MESSAGES
    clean = load(save(tmp_path / "clean.csv", rows), kind)
    saved = load(save(tmp_path / "mine.csv", rows, encoding=encoding), kind)
    assert np.array_equal(saved.train.inputs, clean.train.inputs)
    assert saved.notes[0].startswith("mine.csv is read as ")


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        (TextSchema, "Too short.", "has 10 characters"),
        (PairSchema, "\n\n", "is empty"),
        (PairSchema, "one\ntwo\nthree\n", "has one column"),
        (PairSchema, "source\ttarget\n", "no row with both"),
        (PairSchema, "a,b\nc,d\nwell, then,eh bien\ne,f\n", "line 3 has 3 cells"),
        (MessageSchema, "ham\thello\nham\tgood day\nham\tbye now\n", "1 different label"),
    ],
)
def test_a_file_that_will_not_do_is_refused_with_the_cause(kind, content, message, tmp_path):
    (tmp_path / "mine.txt").write_text(content)
    with pytest.raises(UserError, match=message):
        load(tmp_path / "mine.txt", kind)


@pytest.mark.parametrize(
    ("kind", "rows", "heading"),
    [(PairSchema, PAIRS, ("English", "French")), (MessageSchema, MESSAGES, ("label", "text"))],
)
@pytest.mark.parametrize("above", ["nothing", "heading", "title", "padded"])
@pytest.mark.parametrize(
    "dialect",
    [
        {},
        {"delimiter": ";", "encoding": "utf-8-sig"},
        {"delimiter": "|", "quoting": csv.QUOTE_ALL},
        {"delimiter": "\t"},
        {"delimiter": "\t", "quoting": csv.QUOTE_NONE, "quotechar": None, "lineterminator": "\n"},
    ],
)
def test_two_columns_read_the_same_however_they_were_saved(kind, rows, heading, above, dialect, tmp_path):
    titles = {"title": [("My data",), ()], "padded": [("Mine", "")]}
    top = [] if above == "nothing" else [*titles.get(above, []), heading]
    read = rows_of(load(save(tmp_path / "mine.csv", rows, top, **dialect), kind))
    assert read == sorted(rows)


def test_a_bare_quotation_mark_swallows_no_rows(tmp_path):
    rows = [("ham", '"Keep safe'), ("spam", 'A 5" screen'), ("ham", 'Said "hi" to'), ("spam", "Win, now")] * 2
    (tmp_path / "sms.tsv").write_text("".join(f"{label}\t{text}\n" for label, text in rows))
    assert rows_of(load(tmp_path / "sms.tsv", MessageSchema)) == sorted(rows)


def test_the_label_may_come_second(tmp_path):
    rows = [(n, "inbox", text, label) for n, (label, text) in enumerate(MESSAGES)]
    assert rows_of(load(save(tmp_path / "mine.csv", rows), MessageSchema)) == sorted(MESSAGES)


def sheet_of(rows):
    return parse_sheet("mine.tsv", "".join("\t".join(map(str, row)) + "\n" for row in rows), spaces=False)


def reviews(label="label", count=60):
    moods = ["bad", "fine", "good"]
    rows = [(("yes", "no")[n % 2], moods[n % 3], f"A {moods[n % 3]} product, number {n}") for n in range(count)]
    return [("verified", label, "text"), *rows]


def test_labels_are_exact_text():
    dataset = labelled_messages("", sheet_of((("A", "a", "NA")[n % 3], f"Message {n}") for n in range(30)))
    assert dataset.schema.labels == ("A", "a", "NA")
    assert len(rows_of(dataset)) == 30


@pytest.mark.parametrize("heading", ["label", "Sentiment", "airline_sentiment"])
def test_the_column_with_a_telling_heading_is_learnt_and_stored(heading):
    schema = labelled_messages("", sheet_of(reviews(heading))).schema
    assert schema.labels == ("bad", "fine", "good")
    assert [each.name for each in (*schema.targets, *schema.columns)] == [heading, "text"]


def test_two_possible_labels_are_refused_until_one_is_named():
    with pytest.raises(UserError, match="verified and mood could each be the label"):
        labelled_messages("", sheet_of(reviews("mood")))
    assert labelled_messages("", sheet_of(reviews("mood")), ["verified"]).schema.labels == ("no", "yes")


def test_going_on_applies_the_stored_columns_classes_and_vocabulary():
    stored = labelled_messages("", sheet_of(reviews()), ["verified"]).schema
    edited = [row[::-1] for row in [*reviews(count=30), ("yes", "bad", "A product €"), ("maybe", "bad", "A product")]]
    dataset = labelled_messages("", sheet_of(edited), stored=stored)
    assert dataset.schema == stored
    assert ("yes", "A product ") in rows_of(dataset)
    assert "Left out 1 row labelled “maybe”, for which the network has no class." in dataset.notes


def test_a_schema_without_columns_finds_its_labels_by_their_classes():
    stored = replace(labelled_messages("", sheet_of(reviews()), ["verified"]).schema, columns=(), targets=())
    assert len(rows_of(labelled_messages("", sheet_of(reviews()), stored=stored))) == 60


def test_a_message_of_any_length_is_cut(tmp_path):
    dataset = load(save(tmp_path / "mine.csv", [("ham", "word, " * 30_000), *MESSAGES]), MessageSchema)
    assert len(rows_of(dataset)) == 13


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("new.csv", 'id,Text,label\n1,"Hi, you",ham\n2,"Note: it is\nall a bit late",\n', "text"),
        ("new.csv", 'text,label\n"Hi, you",ham\nNote: it is all a bit late,\n', "text"),
        ("new.csv", "text\nHi, you\nNote: it is all a bit late\n", "text"),
        ("new.csv", '"Hi, you"\nNote: it is all a bit late\n', "text"),
        ("new.tsv", "ham\tHi, you\nham\tNote: it is all a bit late\n", "column 2"),
        ("new.tsv", "message\tid\nHi, you\t1\nNote: it is all a bit late\t2\n", "column 2"),
        ("new.tsv", "id\ttext\n1\tHi, you\n2\tNote: it is all a bit late\n", ""),
        ("new.txt", "Hi, you\n\nNote: it is all a bit late\n", "text"),
    ],
)
def test_prediction_reads_only_the_messages(name, content, column, tmp_path):
    (tmp_path / name).write_text(content)
    assert read_messages(tmp_path / name, column)[0] == ["Hi, you", "Note: it is all a bit late"]


def test_prediction_takes_no_other_column_for_the_stored_one(tmp_path):
    (tmp_path / "new.csv").write_text("id,text\n1,Hello\n")
    with pytest.raises(UserError, match="no column called review"):
        read_messages(tmp_path / "new.csv", "review")


@pytest.mark.parametrize(
    "spelt",
    [
        lambda n, source, target: (n + 100, source, n + 900, target),
        lambda n, source, target: (f"s{n:03}", source, target),
        lambda n, source, target: (source, target, "checked"),
    ],
)
@pytest.mark.parametrize("pairs", [PAIRS, [(f"{n}+{n}", f"={2 * n}") for n in range(12)]])
def test_pairs_pass_over_numbering_and_constant_columns(spelt, pairs):
    dataset = sentence_pairs("", sheet_of(spelt(n, *pair) for n, pair in enumerate(pairs)))
    assert rows_of(dataset) == sorted(pairs)


def test_pairs_going_on_keep_the_stored_vocabulary_and_lengths():
    stored = sentence_pairs("", sheet_of(PAIRS)).schema
    dataset = sentence_pairs("", sheet_of([*PAIRS[:9], ("Zebra", "Zèbre")]), stored)
    assert dataset.schema == stored
    assert rows_of(dataset) == sorted(PAIRS[:9])


def test_a_label_that_looks_like_a_slip_is_pointed_out(tmp_path):
    dataset = load(save(tmp_path / "mine.csv", [*MESSAGES, ("hamm", "Two\nlines\xa0!")]), MessageSchema)
    assert dataset.notes == ("Only one message is labelled “hamm”. Check the spelling.",)
    assert ("hamm", "Two lines !") in rows_of(dataset)


def test_rows_that_are_left_out_are_counted(tmp_path):
    dataset = load(save(tmp_path / "mine.csv", [*PAIRS, ("Alone.", ""), ("Long" * 99, "Long")]), PairSchema)
    assert rows_of(dataset) == sorted(PAIRS)
    assert dataset.notes == ("Left out 1 row with an empty cell.", "Left out 1 row of over 255 characters.")


@pytest.mark.parametrize(("kind", "side"), [(PairSchema, 0), (MessageSchema, 1)])
def test_repeated_rows_never_straddle_the_splits(kind, side, tmp_path):
    texts = [(n, spelt) for n in range(100) for spelt in (f"Text {n}", f"Text {n}", f"text  {n}")]
    rows = [(text, f"Texte {at}") if kind is PairSchema else ("ab"[n % 2], text) for at, (n, text) in enumerate(texts)]
    splits = rows_by_split(load(save(tmp_path / "mine.csv", rows), kind))
    numbers = [{row[side].split()[1] for row in split} for split in splits]
    assert len(numbers) == 3
    assert sum(map(len, numbers)) == 100
    assert sum(map(len, splits)) == 300


def sentences(rng, count):
    return [" ".join("".join(rng.choices("abcdef", k=5)) for _ in range(rng.randint(5, 9))) for _ in range(count)]


def edited(rng, items, new):
    """Some are removed, added and copied, and all are shuffled."""
    items = rng.sample(items, rng.randint(len(items) // 2, len(items))) + new + rng.choices(items, k=9)
    return rng.sample(items, len(items))


@pytest.mark.parametrize("read", [sentence_pairs, labelled_messages])
@pytest.mark.parametrize("seed", range(10))
def test_no_edit_moves_a_training_sample_into_the_test_split(read, seed):
    rng = random.Random(seed)
    rows = [(text, rng.choice(["yes.", "no."])) for text in sentences(rng, 100)]
    new = [(text * rng.randint(1, 3), "no.") for text in sentences(rng, rng.randint(0, 50))]
    train = rows_by_split(read("", sheet_of(rows)))[0]
    test = rows_by_split(read("", sheet_of(edited(rng, rows, new))))[2]
    side = read is labelled_messages
    assert not {row[side][:20] for row in train} & {row[side][:20] for row in test}


def parts_of(dataset):
    splits = (dataset.train, dataset.validation)
    return [decode([*split.inputs, split.targets[-1]], dataset.schema.vocabulary) for split in splits]


@pytest.mark.parametrize("copies", [2, 3, 12])
def test_a_text_that_comes_several_times_holds_out_what_no_copy_trains_on(copies):
    lines = sentences(random.Random(0), 100)
    train, validation = parts_of(running_text("", "".join(f"{line}\n" for line in lines * copies)))
    assert 8 <= len(validation.splitlines()) <= 11
    assert not set(train.splitlines()) & set(validation.splitlines())


def test_the_bundled_weights_never_trained_on_shakespeares_held_out_part():
    text = (ASSETS / "data" / "shakespeare.txt").read_text()
    _, validation = parts_of(sources.load("shakespeare"))
    assert text.index(validation[:200]) >= len(text) * 9 // 10


def test_copies_are_found_in_a_text_without_lines_or_sentences():
    text = "".join(random.Random(0).choices("acgt", k=20_000))
    train, validation = parts_of(running_text("", text * 2))
    assert sum(validation[at : at + 30] in train for at in range(0, len(validation), 30)) < len(validation) / 300


def test_a_text_that_only_repeats_itself_says_so():
    assert "shows only how well it is memorised" in running_text("", "To be.\n" * 50).notes[0]


@pytest.mark.parametrize("seed", range(10))
def test_no_edit_of_a_text_has_a_trained_passage_scored(seed):
    rng = random.Random(seed)
    lines = sentences(rng, 200)
    before = running_text("", "\n".join(lines))
    after = running_text("", "\n".join(edited(rng, lines, sentences(rng, 80))))
    _, validation = parts_of(without_passages(after, before.keys.train))
    assert not set(validation.splitlines()) & set(parts_of(before)[0].splitlines())


def test_a_shuffled_list_of_short_lines_has_no_trained_one_scored():
    rng = random.Random(0)
    names = ["".join(rng.choices("abcdefgh", k=6)) for _ in range(900)]
    before, after = (running_text("", "\n".join(each)) for each in (names[:400], rng.sample(names, 900)))
    _, validation = parts_of(without_passages(after, before.keys.train))
    assert not set(validation.split()) & set(parts_of(before)[0].split())


def test_a_text_that_was_all_trained_on_has_nothing_to_score():
    lines = sentences(random.Random(0), 200)
    seen = running_text("", "\n".join(lines)).keys.train
    assert without_passages(running_text("", "\n".join(lines[:100])), seen) is None


def test_unknown_characters_are_dropped_by_name():
    assert known_part("ab\r\ne\u0301\t🎭", "\nabé") == (
        "ab\né",
        "Dropped “⇥” and “🎭”, which the network has never seen.",
    )


def test_a_label_with_a_zero_decimal_is_the_whole_number():
    rows = [f"message {at},{['1', '0', '1.0', '0.0'][at % 4]}" for at in range(40)]
    sheet = parse_sheet("mine.csv", "\n".join(["text,label", *rows]), spaces=False)
    schema = labelled_messages("mine", sheet).schema
    assert schema.labels == ("0", "1")
    assert len(rows_of(labelled_messages("mine", sheet, stored=replace(schema, labels=("0.0", "1.0"))))) == 40
