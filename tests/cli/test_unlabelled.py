"""Data without labels, for a task that needs none."""

import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from explorer.cli import train
from explorer.core.errors import UserError
from explorer.core.lazy import Lazy
from explorer.data import describing, sources
from explorer.data.reading import Reading
from explorer.data.schemas import ImageSchema, TableSchema
from explorer.graph.plan import Goal
from explorer.project import file
from explorer.training import registry
from explorer.training.evaluation import Evaluation, Preview
from explorer.training.hyperparameters import Hyperparameters
from explorer.training.spec import TaskSpec
from explorer.training.task import EpochTask
from tests.data.test_layouts import COUNT, write

WITHOUT_LABELS = Reading(needs_labels=False)


class Settings(Hyperparameters):
    task: str = "silence"


class Silence(EpochTask):
    """Learns to give zeros."""

    def prepared(self, samples, training=False):
        return self.preprocessing.inputs(samples, self.input_shape) if self.preprocessing else samples

    def loss(self, outputs, batch):
        loss = outputs[0].square().mean()
        return loss, {"loss": loss.detach()}

    def evaluate(self, split, check):
        with self.network.inferring():
            loss = self.network(self.prepared(self.validation[0]))[0].square().mean().item()
        return Evaluation({"loss": loss}, -loss, split=split)

    def preview(self):
        return Preview()


class Spec(TaskSpec):
    title, settings, task = "Silence", Settings, Lazy("tests.cli", "test_unlabelled:Silence")
    learns_from, needs_labels = (ImageSchema, TableSchema), False

    def goal(self, schema):
        return Goal((2,))

    def metric(self, schema):
        return "loss"

    def check_outputs(self, plan, schema):
        pass


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(sys.modules, "explorer.tasks.silence", SimpleNamespace(SPEC=Spec()))
    for module in (registry, train):
        monkeypatch.setattr(module, "TASKS", (*module.TASKS, "silence"))


@pytest.fixture
def table(tmp_path):
    numbers = np.random.default_rng(0).random((80, 2))
    rows = [f"{at},{x:.4f},{y:.4f},{'red' if x > y else 'blue'}" for at, (x, y) in enumerate(numbers)]
    (path := tmp_path / "rows.csv").write_text("\n".join(["id,width,height,label", *rows]))
    return path


def size_of(dataset):
    return dataset.train.size + dataset.held_out_size


@pytest.mark.parametrize("patterns", [["{}.png"], ["cats/{}.png"], ["train/{}.png", "test/{}.png", "unlabeled/{}.png"]])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_images_without_classes_are_read_whole(patterns, is_zipped, tmp_path):
    folder = write(tmp_path / "mine", *patterns)
    dataset = sources.load(shutil.make_archive(folder, "zip", folder) if is_zipped else str(folder), WITHOUT_LABELS)
    assert dataset.schema.labels == ()
    assert size_of(dataset) == COUNT * len(patterns)
    assert describing.summary(dataset).startswith("No labels")


def test_classes_are_kept_where_there_are_some(tmp_path):
    write(tmp_path, "cat/{}.png", "dog/{}.png")
    assert sources.load(str(tmp_path), WITHOUT_LABELS).schema.labels == ("cat", "dog")


def test_a_task_that_needs_labels_is_refused_a_flat_folder_that_has_been_read_before(tmp_path):
    sources.load(str(write(tmp_path, "{}.png")), WITHOUT_LABELS)
    with pytest.raises(UserError, match="a sub-folder of pictures for each class"):
        sources.load(str(tmp_path))


def test_a_folder_without_images_is_refused(tmp_path):
    with pytest.raises(UserError, match="too few pictures"):
        sources.load(str(tmp_path), WITHOUT_LABELS)


def test_only_tasks_that_need_no_labels_accept_data_without_them(table, tmp_path):
    for path in (table, write(tmp_path / "mine", "{}.png")):
        accepting = registry.tasks_for(sources.load(str(path), WITHOUT_LABELS).schema)
        assert {spec.needs_labels for spec in accepting} == {False}


def test_rows_without_a_target_are_shown_by_their_cells(table):
    dataset = sources.load(str(table), WITHOUT_LABELS)
    assert dataset.schema.excerpt(dataset.train, 1).split(", ")[-1] in ("red", "blue")


@pytest.mark.parametrize(
    ("option", "summary"),
    [("", "Learns from width, height and label."), ("--target label", "width and height, with label set aside.")],
)
def test_a_table_trains_on_every_usable_column_but_a_named_label(command, table, option, summary):
    code, _, remarks = command(f"train mlp --data {table} --task silence --steps 2 --out a.nnx {option}")
    assert not code
    assert summary in remarks
    assert "Predicts" not in remarks
    assert not command("train a.nnx --continue --steps 1")[0]


def test_a_flat_folder_trains_and_goes_on_training(command, tmp_path):
    write(tmp_path / "mine", "{}.png")
    assert not command("train mlp --data mine --task silence --steps 2 --out a.nnx")[0]
    assert file.load(tmp_path / "a.nnx").task.id == "silence"
    assert not command("train a.nnx --continue --steps 1")[0]
