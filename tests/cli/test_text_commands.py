import json

import pytest

WORDS = [f"{a}{b}{c}" for a in "abcde" for b in "abcde" for c in "abcde"]


def test_generate_writes_on_from_the_prompt_and_says_what_it_dropped(command):
    code, text, remarks = command("generate char-lstm --prompt 'MACBETH→' --length 50 --seed 1")
    assert not code and text.startswith("MACBETH") and len(text) == 7 + 50 + 1
    assert "Dropped “→”" in remarks and "Weights: Bundled" in remarks
    assert command("generate char-lstm --prompt MACBETH --length 50 --seed 1")[1] == text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate char-rnn", "train"),
        ("generate mlp", "cannot write"),
        ("generate gpt --temperature -1", "temperature should"),
        ("generate gpt --top-p 2", "less than or equal to 1"),
        ("predict gpt hello", "nn-explorer generate"),
        ("predict transformer hello", "nn-explorer generate"),
        ("predict text-classifier hello", "train"),
        ("predict q-table hello", "plays a game"),
        ("generate q-table", "cannot write"),
    ],
)
def test_a_refusal_names_the_cause(command, line, message):
    code, output, _ = command(line)
    assert message in code and not output


def test_a_writer_learns_a_file_in_another_script_and_needs_it_no_more(command, tmp_path):
    (tmp_path / "verse.txt").write_text("古池や蛙飛び込む水の音🐸\n" * 60, encoding="utf-8")
    assert not command("train char-gru --data verse.txt --steps 20 --batch-size 4 --out verse.nnx")[0]
    (tmp_path / "verse.txt").unlink()
    assert not command("export verse.nnx verse.onnx")[0]
    for name in ("verse.nnx", "verse.onnx"):
        assert (
            command(f"generate {name} --prompt 古池 --length 14 --temperature 0")[1]
            == "古池や蛙飛び込む水の音🐸\n古池や\n"
        )


def test_a_translator_learns_pairs_and_translates(command, tmp_path):
    (tmp_path / "pairs.csv").write_text("".join(f"{word},{word[::-1].upper()}\n" for word in WORDS))
    metrics = json.loads(command("train transformer --data pairs.csv --steps 120 --out back.nnx --json")[1])["metrics"]
    assert metrics["exact_match"] > 0.9 and metrics["chrf"] > 90
    assert command("generate back.nnx --prompt abd")[1] == "DBA\n"
    assert "Give it a sentence" in command("generate back.nnx")[0]
    assert "up to 3" in command("generate back.nnx --prompt abcde")[0]


def test_a_classifier_learns_messages_and_answers_for_typed_ones_and_files(command, tmp_path):
    rows = [f"spam\twin £{word} now\nham\tsee you at {word}\n" for word in WORDS]
    (tmp_path / "sms.tsv").write_text("".join(rows), encoding="utf-8")
    metrics = json.loads(command("train text-classifier --data sms.tsv --steps 20 --out sms.nnx --json")[1])["metrics"]
    assert metrics["accuracy"] == 1 and any(name.startswith("recall of") for name in metrics)
    (tmp_path / "inbox.txt").write_text("see you at bed\n\nwin £dab now\n", encoding="utf-8")
    answers = json.loads(command("predict sms.nnx 'win £ace now' inbox.txt --json")[1])
    assert [each["label"] for each in answers] == ["spam", "ham", "spam"]
    assert command("predict sms.nnx lost.txt")[0].endswith("There is no file lost.txt.")
    (tmp_path / "post").mkdir()
    assert command("predict sms.nnx post")[0].endswith("post is a folder. Name the files in it.")


@pytest.fixture
def reviews(tmp_path):
    moods = {"good": "great", "bad": "awful", "so-so": "fair"}
    rows = [f"{at % 2},{mood},{moods[mood]} {word}\n" for at, word in enumerate(WORDS) for mood in moods]
    (tmp_path / "reviews.csv").write_text("verified,label,review\n" + "".join(rows))
    (tmp_path / "new.csv").write_text('id;note;review\n1;awful;"great\nabc"\n2;great;awful abc\n', "utf-16")


def test_a_classifier_names_its_columns_and_reads_only_that_of_its_messages(command, reviews):
    remarks = command("train text-classifier --data reviews.csv --steps 40 --out reviews.nnx")[2]
    assert "Predicts label from review" in remarks
    answers = json.loads(command("predict reviews.nnx new.csv --json")[1])
    assert [(each["input"], each["label"]) for each in answers] == [("great abc", "good"), ("awful abc", "bad")]


def test_a_chosen_label_column_is_kept_when_training_goes_on(command, reviews):
    command("train text-classifier --data reviews.csv --target verified --steps 2 --out reviews.nnx")
    assert "Predicts verified from review" in command("train reviews.nnx --continue --steps 2")[2]
