import json

import pytest

from explorer.cli import commands
from explorer.core.paths import ASSETS
from explorer.project import file

PENGUINS, CO2 = ASSETS / "data" / "penguins.csv", ASSETS / "data" / "co2.csv"


def test_a_target_is_learnt_and_every_row_is_answered(command):
    line = f"train table-net --data '{PENGUINS}' --target body_mass_g --steps 300 --set weight-decay=0.1 --out m.nnx"
    assert json.loads(command(f"{line} --json")[1])["metrics"]["rmse"] < 450
    answers = json.loads(command(f"predict m.nnx '{PENGUINS}' --json")[1])
    assert len(answers) == 344 and answers[0]["input"].endswith(":2")
    assert answers[0]["value"] == pytest.approx(3750, abs=600)


def test_continuing_on_a_moved_and_edited_file_keeps_the_schema_and_the_weights(command, tmp_path):
    command(f"train table-net --data '{PENGUINS}' --target body_mass_g --type year=category --steps 300 --out m.nnx")
    (tmp_path / "moved.csv").write_text(PENGUINS.read_text() + "Adelie,Dream,40.1,18.2,190,3900,male,2009\n")
    printed = command("train m.nnx --data moved.csv --continue --steps 1 --out n.nnx --json")[1]
    before, after = (file.load(tmp_path / name).data for name in ("m.nnx", "n.nnx"))
    assert (after.columns, after.targets) == (before.columns, before.targets)
    assert json.loads(printed)["metrics"]["rmse"] < 450


def test_a_series_is_forecast(command, tmp_path):
    assert not command(f"train forecaster --data '{CO2}' --forecast --steps 30 --set patience=3 --out f.nnx")[0]
    assert file.load(tmp_path / "f.nnx").hparams.patience == 3
    last = float(CO2.read_text().split(",")[-1])
    assert json.loads(command(f"predict f.nnx '{CO2}' --json")[1])[0]["value"] == pytest.approx(last, abs=2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train table-net --target wingspan", "wingspan"),
        ("train mlp --target digit", "--target is for tables"),
        ("train mlp --set colour=red", "NAME is a hyperparameter"),
        ("train table-net --data /dev/null", "neither an ordinary file nor a folder"),
    ],
)
def test_a_failure_names_its_cause(command, line, message):
    assert message in command(line)[0]


def test_an_unexpected_error_is_one_line_and_a_log(command, monkeypatch, tmp_path):
    monkeypatch.setattr(commands, "open_network", lambda _: 1 / 0)
    message = command("summary mlp")[0]
    assert "ZeroDivisionError" in message and "errors.log" in message and "\n" not in message
    assert "Traceback" in (tmp_path / "state" / "errors.log").read_text()
