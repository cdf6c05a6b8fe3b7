import json
import os
import zipfile
from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest

from explorer.core.errors import UserError
from explorer.data import sources
from explorer.graph.grouping import group
from explorer.project import archive, file, tensor_stream
from explorer.project.fitting import with_data
from explorer.training.diagnostics import Histogram, LayerStatistics
from tests.helpers import contents, node


@pytest.fixture
def saved(trained, tmp_path):
    file.save(trained, tmp_path / "digits.nnx")
    return tmp_path / "digits.nnx"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    description = json.loads(members["project.json"])
    change(description)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(description)}).items():
            archive.writestr(name, content)


def test_a_trained_project_opens_whole(trained, saved):
    assert contents(file.load(saved)) == contents(trained)


def test_data_moves_with_the_project(trained, idx_folder, tmp_path):
    (tmp_path / "old").mkdir()
    folder = idx_folder.rename(tmp_path / "old" / "mnist")
    file.save(with_data(trained, sources.load(str(folder)).schema), tmp_path / "old" / "halves.nnx")
    (tmp_path / "old").rename(tmp_path / "new")
    assert file.load(tmp_path / "new" / "halves.nnx").data.source == str(tmp_path / "new" / "mnist")


def test_a_full_disk_leaves_the_old_file_as_it_was(trained, saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        file.save(trained, saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored: stored.update(version=99), "saved by a newer NN Explorer"),
        (lambda stored: stored.pop("graph"), "graph Field required"),
        (lambda stored: stored["graph"]["nodes"][1]["layer"].update(type="os.system"), "unknown type 'os.system'"),
        (lambda stored: stored["graph"]["nodes"][1]["layer"].update(kernel="__import__('os')"), "kernel should"),
        (lambda stored: stored["graph"]["nodes"][1].update(inputs=[["nobody", 0]]), "comes from nowhere"),
        (lambda stored: stored["trained"]["weights"].update(extra={"bias": "gone"}), "tensor that is missing"),
    ],
)
def test_a_file_that_is_not_right_is_refused_with_the_cause(saved, change, message):
    rewrite(saved, change)
    with pytest.raises(UserError, match=message):
        file.load(saved)


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.999])
def test_a_truncated_file_is_refused(saved, kept):
    content = saved.read_bytes()
    saved.write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(UserError, match="damaged"):
        file.load(saved)


def nested(project, depth):
    graph, inside = project.graph, node(project.graph, "relu1").id
    for _ in range(depth):
        graph = group(graph, [inside])
        inside = graph.nodes[-1].id
    return project.with_graph(graph)


def with_run(project, **changes):
    return project.with_run(replace(project.runs[0], **changes))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda project: nested(project, 25), "more than 24 deep"),
        (lambda project: replace(project, pasted="," * archive.MOST_VALUES), "values, the limit"),
        (lambda project: replace(project, pasted="\u96f2" * (archive.LARGEST_DESCRIPTION // 6)), "over the limit"),
        (lambda project: replace(project, hparams=project.hparams.model_copy(update={"clip": inf})), "clip should"),
        (lambda project: with_run(project, curves={"odd": np.zeros(2, complex)}), "complex"),
    ],
)
def test_what_open_would_refuse_is_not_saved_and_the_good_file_stays(trained, saved, spoil, cause):
    before = saved.read_bytes()
    with pytest.raises(file.Unopenable, match=cause):
        file.save(spoil(trained), saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_too_long_a_list_of_tensors_is_not_saved(trained, saved, monkeypatch):
    monkeypatch.setattr(tensor_stream, "_LONGEST_HEADER", 100)
    with pytest.raises(file.Unopenable):
        file.save(trained, saved)


def test_the_deepest_nesting_opens(trained, saved):
    file.save(deep := nested(trained, 24), saved)
    assert contents(file.load(saved)) == contents(deep)


def test_a_run_whose_numbers_blew_up_opens(trained, saved):
    run = trained.runs[0]
    statistics = {"layer": LayerStatistics(Histogram((1,), -inf, nan), gradient_norm=inf)}
    wild = with_run(trained, statistics=statistics, test=replace(run.test, metrics={"loss": nan, "perplexity": inf}))
    file.save(wild, saved)
    opened = file.load(saved).runs[0]
    assert opened.test.metrics == pytest.approx({"loss": nan, "perplexity": inf}, nan_ok=True)
    assert opened.statistics["layer"].gradient_norm == inf


def test_zeros_beside_packed_weights_are_not_taken_for_a_zip_bomb(trained, saved, monkeypatch):
    monkeypatch.setattr(archive, "LARGEST_DESCRIPTION", 100_000)
    signs = {key: {name: np.sign(each) for name, each in held.items()} for key, held in trained.weights.items()}
    file.save(with_run(trained.with_weights(signs), curves={"flat": np.zeros((1_000_000, 2))}), saved)
    assert len(file.load(saved).runs[0].curves["flat"]) == 1_000_000
