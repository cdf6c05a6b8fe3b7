import gzip
import io
import tarfile

import numpy as np
import pytest

from explorer.core.errors import UserError
from explorer.core.paths import ASSETS
from explorer.data import sources
from explorer.data.images import cifar
from tests.helpers import write_idx


@pytest.mark.parametrize(("name", "framing"), [("mnist", "symbol"), ("fashion-mnist", "object")])
def test_the_bundled_subsets_load(name, framing):
    dataset = sources.load(name)
    assert (dataset.train.size, dataset.validation.size, dataset.test.size) == (10_800, 1_200, 2_000)
    assert dataset.framing == framing
    assert np.bincount(dataset.test.targets).tolist() == [200] * 10
    trained = {image.tobytes() for image in dataset.train.inputs}
    assert not any(image.tobytes() in trained for split in (dataset.validation, dataset.test) for image in split.inputs)


def test_assets_stay_under_30_mb():
    assert sum(path.stat().st_size for path in ASSETS.rglob("*")) < 30_000_000


def zipped(path):
    path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))


def in_own_folder(path):
    content = path.read_bytes()
    path.unlink()
    path.mkdir()
    (path / path.name.replace("-idx", ".idx")).write_bytes(content)


@pytest.mark.parametrize(
    "resave",
    [
        zipped,
        in_own_folder,
        lambda path: (zipped(path), path.unlink()),
        lambda path: path.rename(path.with_name(path.name.upper())),
        lambda path: path.rename(path.with_name(f"emnist-letters-{path.name}")),
        lambda path: path.with_name(f"._{path.name}").write_bytes(b"resource fork"),
    ],
)
def test_idx_files_as_people_have_them_give_the_same_data(idx_folder, resave):
    clean = sources.load(str(idx_folder))
    for path in list(idx_folder.iterdir()):
        resave(path)
    assert np.array_equal(sources.load(str(idx_folder)).train.inputs, clean.train.inputs)


def test_classes_need_not_start_at_zero(tmp_path):
    write_idx(tmp_path, np.arange(16, dtype=np.uint8).reshape(4, 2, 2), np.array([1, 26, 26, 1], np.uint8))
    dataset = sources.load(str(tmp_path))
    assert (dataset.schema.labels, set(dataset.train.targets)) == (("1", "26"), {0, 1})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-5], "is damaged"),
        (lambda content: b"label,pixel1\n", "not an IDX file"),
        (lambda content: b"", "not an IDX file"),
        (lambda content: content[:4] + b"\x7f\xff\xff\xff" + content[8:], "the limit is 4 GB"),
        (lambda content: content[:7] + b"\x27" + content[8:-64], "has 39 pictures, but .* has 40 labels"),
    ],
)
def test_a_bad_idx_file_is_refused_with_the_cause(idx_folder, damage, message):
    path = idx_folder / "train-images-idx3-ubyte"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=message):
        sources.load(str(idx_folder))


def test_an_empty_folder_says_what_is_expected(tmp_path):
    with pytest.raises(UserError, match="a sub-folder of pictures for each class"):
        sources.load(str(tmp_path))


def test_cifar_records_are_a_label_then_three_planes(tmp_path):
    record = bytes([7]) + bytes([10] * 1024 + [20] * 1024 + [30] * 1024)
    with tarfile.open(tmp_path / cifar.ARCHIVE, "w:gz") as archive:
        for name in ("data_batch_2", "test_batch", "data_batch_1"):
            member = tarfile.TarInfo(f"cifar-10-batches-bin/{name}.bin")
            member.size = 2 * len(record)
            archive.addfile(member, io.BytesIO(2 * record))
    train, test = cifar.read_folder(tmp_path)
    assert (train.targets.tolist(), test.size) == ([7] * 4, 2)
    assert train.inputs[0, :, 5, 5].tolist() == [10, 20, 30]
