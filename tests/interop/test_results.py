import csv
import json
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageDraw

from explorer.core import paths
from explorer.core.errors import Cancelled, UserError
from explorer.data.reading import Reading
from explorer.graph import edits
from explorer.graph.grouping import group
from explorer.graph.sketch import chain
from explorer.interop.catalog import CATALOG
from explorer.interop.export_folder import ExportResults
from explorer.interop.figures import confusion_svg, curves_svg
from explorer.layers.activation import Sigmoid, Softmax
from explorer.layers.dense import Dense
from explorer.layers.ends import Input, Output
from explorer.layers.shaping import Flatten
from explorer.project import file
from explorer.project.project import Project
from tests.helpers import digits_project, node, run_to_end, with_hparams
from tests.interop.test_script import command, fitted, run_script, two_headed_table

PENGUINS, CO2 = (paths.ASSETS / "data" / name for name in ("penguins.csv", "co2.csv"))
AWKWARD = ["=1+1", '</text><b a="&', '"""\\ \'é猫']


def trained(project, steps=5, **settings):
    run = run_to_end(project := with_hparams(project, length=steps, unit="steps", **settings))
    return project.with_run(run).using(run)


def exported(project, folder):
    ExportResults(project, "my <net>", folder).work()
    return folder


def scores(folder):
    return json.loads((folder / "scores.json").read_text(encoding="utf-8"))


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.reader(text))


def unscored(project):
    return replace(project, runs=(replace(project.runs[0], test=None, state="stopped"),))


def both(project, tmp_path, ours, theirs):
    """What the exported script prints, and what the application does."""
    file.save(project, tmp_path / "net.nnx")
    folder = exported(project, tmp_path / "results")
    return run_script(folder / "predict.py", *ours), command(theirs[0], tmp_path / "net.nnx", *theirs[1:])


def assert_same_answers(project, tmp_path, *inputs):
    ours, theirs = map(json.loads, both(project, tmp_path, [*inputs, "--json"], ["predict", *inputs, "--json"]))
    assert len(ours) == len(theirs) > 0
    for our, their in zip(ours, theirs, strict=True):
        assert our.get("probabilities") == pytest.approx(their.get("probabilities"), abs=1e-5)
        assert our.get("value", 0) == pytest.approx(their.get("value", 0), rel=1e-6)
        assert all(our[name] == their[name] for name in their.keys() - {"probabilities", "value"})


@pytest.fixture
def drawing(tmp_path):
    picture = Image.new("RGB", (300, 200), "ivory")
    ImageDraw.Draw(picture).line([(120, 40), (190, 40), (140, 170)], "navy", 5)
    picture.save(tmp_path / "seven.png")
    return tmp_path / "seven.png"


@pytest.fixture
def awkward(tmp_path):
    with (tmp_path / "odd.csv").open("w", encoding="utf-8", newline="") as text:
        table = [[f"{at % 3 + at / 100}", AWKWARD[at % 3]] for at in range(90)]
        csv.writer(text).writerows([["@size", "label"], *table])
    return trained(fitted(CATALOG["table-net"].project, tmp_path / "odd.csv"))


@pytest.mark.parametrize("framing", ["symbol", "object", "photo"])
def test_pictures_get_the_applications_answers(trained, tmp_path, drawing, photo, framing):
    preprocessing = replace(trained.trained.preprocessing, framing=framing, crop=0.8, bicubic=True)
    project = replace(trained, trained=replace(trained.trained, preprocessing=preprocessing))
    assert_same_answers(project, tmp_path, drawing, photo)


def test_a_last_softmax_inside_a_block_is_not_applied_twice(tmp_path, drawing):
    project = digits_project(Flatten(), Dense(units=10), Softmax())
    inner = [each.id for each in project.graph.nodes if isinstance(each.layer, Dense | Softmax)]
    assert_same_answers(trained(project.with_graph(group(project.graph, inner))), tmp_path, drawing)


def test_a_table_gets_a_number_and_a_class_for_each_row(tmp_path):
    assert_same_answers(trained(two_headed_table()), tmp_path, PENGUINS)


def test_one_score_stands_for_two_classes(tmp_path):
    graph = chain(Input(shape=(2,)), Dense(units=1), Sigmoid(), Output(loss="binary cross-entropy"))
    project = fitted(Project(graph, CATALOG["perceptron"].project.data), "penguins", Reading(targets=("sex",)))
    assert_same_answers(trained(project), tmp_path, PENGUINS)


def test_a_series_gets_the_applications_forecast(tmp_path):
    assert_same_answers(trained(CATALOG["forecaster"].project), tmp_path, CO2)


def test_messages_get_the_applications_answers(tmp_path):
    (tmp_path / "lines.txt").write_text("To be,  or NOT→\n\n→\n" + "of man's first disobedience " * 9, encoding="utf-8")
    assert_same_answers(trained(CATALOG["text-classifier"].project), tmp_path, "Sweet love", tmp_path / "lines.txt")


def test_a_sheet_of_messages_gets_the_applications_answers(tmp_path):
    reviews = "".join(f"{'ab'[n % 2]},Café number {n}\n" for n in range(30))
    (tmp_path / "reviews.csv").write_text("label,review\n" + reviews, encoding="utf-8")
    (tmp_path / "new.csv").write_text("review,text\nCafé 1,2\nnumber 3,4\n", encoding="cp1252")
    project = trained(fitted(CATALOG["text-classifier"].project, tmp_path / "reviews.csv"))
    assert_same_answers(project, tmp_path, tmp_path / "new.csv")


@pytest.mark.parametrize("name", ["gpt", "char-lstm"])
def test_a_writer_writes_the_same_text_past_its_context(tmp_path, name):
    options = ["--length", "150", "--seed", "3", "--top-k", "9"]
    project = CATALOG[name].project
    project = replace(project, trained=replace(project.trained, data=replace(project.data, source="")))
    ours, theirs = both(project, tmp_path, ["ROMEO→:", *options], ["generate", "--prompt", "ROMEO→:", *options])
    assert ours == theirs and len(ours) == 6 + 150 + 1


def test_a_translator_gives_the_same_translation(tmp_path):
    words = ["".join(random.Random(seed).choices("abcd", k=4)) for seed in range(200)]
    (tmp_path / "pairs.tsv").write_text("".join(f"{word}\t{word[::-1]}\n" for word in words))
    project = trained(fitted(CATALOG["transformer"].project, tmp_path / "pairs.tsv"), steps=40, batch_size=16)
    ours, theirs = both(project, tmp_path, ["AbcD"], ["generate", "--prompt", "AbcD"])
    assert ours == theirs and ours.strip()


def test_the_script_runs_elsewhere_without_the_application(trained, tmp_path, drawing):
    folder = exported(trained, tmp_path / "results").rename(tmp_path / "moved")
    absent = "import runpy, sys; sys.modules.update(dict.fromkeys(['explorer', 'PySide6', 'chardet']))"
    start = f"{absent}; sys.path[0] = {str(folder)!r}; runpy.run_module('predict', run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", start, drawing], capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.startswith(f"{drawing}: 7 ("), done.stderr
    with pytest.raises(SystemExit, match="is not a picture"):
        run_script(folder / "predict.py", folder / "README.md")


def test_the_folder_holds_the_run_whose_weights_are_in_use(trained, tmp_path):
    run = trained.runs[0]
    folder = exported(trained.with_run(replace(run, number=2, test=None, curves={})), tmp_path / "results")
    assert scores(folder)["metrics"] == run.test.metrics and scores(folder)["split"] == "test"
    assert "Weights: Run 1" in (read_me := (folder / "README.md").read_text(encoding="utf-8")) and "2 runs" in read_me
    assert np.array_equal(np.array(rows(folder / "confusion.csv"))[1:, 1:].astype(int), run.test.confusion)
    assert [row[2] for row in rows(folder / "labels.csv")[1:]] == list(trained.data.labels)
    names, *table = rows(folder / "curves.csv")
    for name, curve in run.curves.items():
        at = names.index(name)
        assert [[float(row[0]), float(row[at])] for row in table if row[at]] == curve.tolist()
    for stem in ("diagram", "curves", "confusion"):
        ElementTree.parse(folder / f"{stem}.svg")
        assert np.asarray(Image.open(folder / f"{stem}.png")).std() > 0


def test_other_programs_find_the_preprocessing_under_its_stored_keys(trained, awkward, tmp_path):
    pictures, table = (
        json.loads((exported(project, tmp_path / name) / "preprocessing.json").read_bytes())
        for name, project in {"pictures": trained, "table": awkward}.items()
    )
    assert list(pictures) == ["kind", "input_shapes", "pictures"]
    assert pictures["pictures"]["deviation"] == list(trained.trained.preprocessing.std)
    assert list(table) == ["kind", "input_shapes", "columns", "targets"]
    assert table["columns"][0]["deviation"] == awkward.data.columns[0].std


def test_a_stopped_run_is_scored_at_export(trained, tmp_path):
    found = scores(exported(unscored(trained), tmp_path / "results"))
    assert found["metrics"] == pytest.approx(trained.runs[0].test.metrics)
    assert found["split"] == "test" and "It was scored at export." in found["remarks"]


def test_changed_weights_do_not_get_the_runs_score(trained, tmp_path):
    key = node(trained.graph, "dense1").id
    blank = {name: np.zeros_like(array) for name, array in trained.weights[key].items()}
    found = scores(exported(trained.with_weights(trained.weights | {key: blank}), tmp_path / "results"))
    assert found["metrics"]["accuracy"] < 0.2 and "no longer the best of Run 1" in found["remarks"][-1]


def test_a_saved_and_renamed_network_keeps_its_score_without_its_data(awkward, tmp_path):
    file.save(awkward.with_graph(edits.rename(awkward.graph, awkward.graph.nodes[1].id, "first")), tmp_path / "a.nnx")
    (tmp_path / "odd.csv").unlink()
    assert scores(exported(file.load(tmp_path / "a.nnx"), tmp_path / "results"))["split"] == "test"


def test_it_says_why_there_is_no_test_score(awkward, idx_folder, tmp_path):
    halves = trained(fitted(CATALOG["mlp"].project, idx_folder))
    (tmp_path / "odd.csv").unlink()
    for project, reason in [(halves, "has no test split"), (unscored(awkward), "data is missing")]:
        assert reason in ExportResults(project, "net", folder := tmp_path / reason).work()
        assert scores(folder)["split"] == "validation" and "flatters" in (folder / "README.md").read_text("utf-8")
        assert not any(tmp_path.name.encode() in each.read_bytes() for each in folder.rglob("*.*"))


def test_a_users_words_stay_words(awkward, tmp_path):
    assert_same_answers(awkward, tmp_path, tmp_path / "odd.csv")
    folder = tmp_path / "results"
    assert {row[2] for row in rows(folder / "labels.csv")[1:]} == {"'=1+1", *AWKWARD[1:]}
    assert "'=1+1" in rows(folder / "confusion.csv")[0]
    assert set(AWKWARD) <= set(ElementTree.parse(folder / "confusion.svg").getroot().itertext())
    assert (folder / "README.md").read_text(encoding="utf-8").startswith(r"# my \<net\>")


def test_an_agent_gets_a_folder_without_a_script(tmp_path):
    names = {each.name for each in exported(trained(CATALOG["q-table"].project), tmp_path / "results").iterdir()}
    assert "return" in scores(tmp_path / "results")["metrics"]
    assert {"model.safetensors", "curves.png"} <= names and "predict.py" not in names
    assert "no prediction script" in (tmp_path / "results" / "README.md").read_text(encoding="utf-8")


def test_nothing_is_overwritten_or_left_half_written(awkward, tmp_path, monkeypatch):
    before, write = set(tmp_path.iterdir()), Path.write_bytes
    for taken in (tmp_path, tmp_path / "odd.csv"):
        with pytest.raises(UserError, match="exists already"):
            exported(awkward, taken)
    with pytest.raises(UserError, match="could not be written"):
        exported(awkward, tmp_path / "nowhere" / "results")

    job = ExportResults(awkward, "net", tmp_path / "results")
    monkeypatch.setattr(Path, "write_bytes", lambda *given: (write(*given), job.stop()))
    with pytest.raises(Cancelled):
        job.work()

    def fill_the_disk(*given):
        write(*given)
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(UserError, match="No space left"):
        exported(awkward, tmp_path / "results")
    assert set(tmp_path.iterdir()) == before


def test_the_command_refuses_an_untrained_network(tmp_path):
    with pytest.raises(UserError, match="not been trained"):
        command("export", "mlp", tmp_path / "results", "--results")


def test_figures_take_any_curves_and_many_classes():
    curves = {"training return": np.array([[1, np.nan], [2, -5], [3, -5]]), "training loss": np.array([[1, np.inf]])}
    drawn = curves_svg(curves, "agent", None)
    assert "Return" in drawn and "Loss" not in drawn and "nan" not in drawn
    assert len(confusion_svg(np.eye(1000, dtype=int), list(map(str, range(1000))), "many")) < 200_000
