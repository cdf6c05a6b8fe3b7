import json
import zipfile
from io import BytesIO

import numpy as np
import pytest

from explorer.core.errors import UserError
from explorer.project import file, packing
from explorer.project.project import project_of
from explorer.tools.compression import pruning
from tests.helpers import same_weights


def matrix(kept, values, shape=(60, 5, 100)):
    rng = np.random.default_rng(0)
    array = rng.normal(size=shape).astype(np.float32)
    if values:
        array = rng.normal(size=values).astype(np.float32)[rng.binomial(values - 1, 0.5, shape)]
    return array * (rng.random(shape) < kept)


@pytest.fixture
def thinned(trained):
    project = project_of(trained.runs[0])
    return project.with_weights(pruning.shared(project.plan, pruning.pruned(project.plan, project.weights, 0.3), 4))


@pytest.fixture
def saved(thinned, tmp_path):
    file.save(thinned, tmp_path / "small.nnx")
    return tmp_path / "small.nnx"


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, change_layout=lambda layout: layout, change_bytes=lambda content: content):
    members = members_of(path)
    description = json.loads(members["project.json"])
    name = max(description["packed"], key=lambda name: np.prod(description["packed"][name][0]))
    description["packed"][name] = change_layout(description["packed"][name])
    members |= {"project.json": json.dumps(description), "packed.bin": change_bytes(members["packed.bin"])}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("huffman", [False, True])
@pytest.mark.parametrize(("kept", "values"), [(0.5, 0), (0.003, 0), (1, 2), (1, 256), (0.1, 1), (0.1, 16), (0.8, 50)])
def test_packing_loses_nothing(kept, values, huffman):
    array = matrix(kept, values)
    layout, content = packing.pack(array, huffman)
    assert np.array_equal(packing.unpack(layout, source := BytesIO(content)), array)
    assert not source.read()


def test_huffman_coding_comes_close_to_the_entropy():
    array = matrix(0.1, 16, (500, 500))
    counts = np.unique(array, return_counts=True)[1]
    entropy = -(counts * np.log2(counts / array.size)).sum() / 8
    fixed, coded = (len(packing.pack(array, huffman)[1]) for huffman in (False, True))
    assert entropy < coded < 1.03 * entropy < fixed


def test_what_would_be_refused_on_opening_is_not_packed():
    assert packing.pack(matrix(0.00001, 2, (1000, 1000)), huffman=True) is None


def test_pruning_keeps_the_largest_of_each_layer_whatever_its_scale(trained):
    plan, weights = trained.plan, trained.weights
    before, (first, *_) = pruning.matrices(plan, weights), pruning.matrices(plan, weights)
    scaled = weights | {first[0]: weights[first[0]] | {"weight": before[first] / 1024}}
    cut, cut_scaled = (pruning.matrices(plan, pruning.pruned(plan, each, 0.1)) for each in (weights, scaled))
    assert pruning.share_kept(plan, pruning.pruned(plan, weights, 0.1)) == pytest.approx(0.1, abs=0.001)
    for place, array in before.items():
        assert abs(array[cut[place] != 0]).min() > abs(array[cut[place] == 0]).max()
        assert np.array_equal(cut[place] != 0, cut_scaled[place] != 0)


def test_saving_a_compressed_project_again_keeps_it_small(thinned, saved, tmp_path):
    file.save(opened := file.load(saved), tmp_path / "again.nnx")
    assert same_weights(opened.weights, thinned.weights)
    assert (tmp_path / "again.nnx").stat().st_size == saved.stat().st_size < thinned.plan.parameters


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda layout: [[10**6, 10**6], *layout[1:]], "unpack to 4 TB, over the limit"),
        (lambda layout: [[-5, 3], *layout[1:]], "damaged"),
        (lambda layout: [[2, 3], *layout[1:]], "damaged"),
        (lambda layout: [layout[0], 10**30, *layout[2:]], "damaged"),
        (lambda layout: [layout[0], 1, *layout[2:]], "damaged"),
        (lambda layout: [*layout[:2], None, layout[3]], "damaged"),
        (lambda layout: [*layout[:3], [10**12, *layout[3][1:]]], "damaged"),
        (lambda layout: "nonsense", "damaged"),
    ],
)
def test_a_wrong_layout_is_refused(saved, change, message):
    rewrite(saved, change_layout=change)
    with pytest.raises(UserError, match=message):
        file.load(saved)


def test_missing_packed_bytes_are_refused(saved):
    rewrite(saved, change_bytes=lambda content: content[:-20])
    with pytest.raises(UserError, match="damaged"):
        file.load(saved)


def test_a_changed_bit_in_the_weights_is_refused(saved):
    content = bytearray(saved.read_bytes())
    content[content.index(members_of(saved)["packed.bin"]) + 3] ^= 1
    saved.write_bytes(content)
    with pytest.raises(UserError, match="damaged"):
        file.load(saved)
