"""A stranger's file is refused, or opens harmlessly, within a memory cap."""

import json
import os
import struct
import subprocess
import sys
import zipfile

import pytest

from explorer.core.errors import UserError
from explorer.data.images import recordings
from explorer.interop.catalog import CATALOG
from explorer.project import archive, file
from tests.project.test_file import rewrite
from tests.scenes import scene

CAP = 1_500_000_000
OPEN_ALL = f"""
import json, resource, sys
from pathlib import Path
from explorer.core.errors import UserError
from explorer.project import file
resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))
said = {{}}
for path in Path(sys.argv[1]).glob("*.nnx"):
    try:
        said[path.stem] = file.load(path).plan.obstacle or "opens"
    except UserError as error:
        said[path.stem] = str(error)
print(json.dumps(said | {{"imported": " ".join({{"torch", "gymnasium", "antigravity"}} & sys.modules.keys())}}))
"""


def members(path, method=zipfile.ZIP_DEFLATED, **contents):
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as written:
        for name, content in contents.items():
            written.writestr({"text": "project.json", "tensors": "tensors.safetensors"}[name], content)


def nested(depth, repeat):
    def wrap(description):
        inner = [{"layer": {"type": "relu"}, "name": "r", "id": "core", "inputs": [None]}]
        for level in range(depth):
            entry = {"layer": {"type": "block_input"}, "name": "in", "id": f"in{level}"}
            body = inner[0] | {"inputs": [[entry["id"], 0]]}
            exit_ = {"layer": {"type": "block_output"}, "name": "out", "id": f"out{level}", "inputs": [[body["id"], 0]]}
            block = {"type": "block", "repeat": repeat, "graph": {"nodes": [entry, body, exit_]}}
            inner = [{"layer": block, "name": "b", "id": f"block{level}"}]
        nodes = description["graph"]["nodes"]
        nodes.append(inner[0] | {"inputs": nodes[-1]["inputs"]})
        nodes[-2]["inputs"] = [[nodes[-1]["id"], 0]]

    return wrap


def climbing(path):
    with zipfile.ZipFile(path, "a") as written:
        written.writestr("../escaped", "x")


def vast_tensor(path):
    header = json.dumps({"0": {"dtype": "F32", "shape": [10**6, 10**6], "data_offsets": [0, 4 * 10**12]}}).encode()
    members(path, text='{"version": 1}', tensors=struct.pack("<Q", len(header)) + header)


def zeros(part, name):
    return lambda path: rewrite(path, lambda stored: stored[part].update({name: [0] * 4_000_000}))


CASES = {
    "long description": (lambda path: members(path, text=b" " * (archive.LARGEST_DESCRIPTION + 1)), "over the limit"),
    "tensor bomb": (lambda path: members(path, text='{"version": 1}', tensors=bytes(200_000_000)), "over the limit"),
    "bzip": (lambda path: members(path, zipfile.ZIP_BZIP2, text='{"version": 1}'), "damaged"),
    "vast tensor": (vast_tensor, "damaged"),
    "many values": (lambda path: members(path, text=b"[" + b"[]," * 3_000_000 + b"0]"), "values, the limit"),
    "wrong layers": (zeros("graph", "nodes"), "damaged"),
    "wrong labels": (zeros("data", "labels"), "damaged"),
    "deep JSON": (lambda path: members(path, text=b"[" * 1_000_000), "damaged"),
    "deep blocks": (lambda path: rewrite(path, nested(30, 1)), "more than 24 deep"),
    "repeats within repeats": (lambda path: rewrite(path, nested(20, 1000)), "layers, the limit"),
    "climbing": (climbing, "opens"),
    "module": (
        lambda path: rewrite(path, lambda stored: stored["data"].update(source="gym:antigravity:X-v0")),
        "opens",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="The cap is Linux's.")
def test_hostile_files_under_a_memory_cap(tmp_path):
    (folder := tmp_path / "files").mkdir()
    for name, (spoil, _) in CASES.items():
        file.save(CATALOG["mlp"].project, folder / f"{name}.nnx")
        spoil(folder / f"{name}.nnx")
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    said = json.loads(subprocess.check_output([sys.executable, "-c", OPEN_ALL, folder], env=environment))
    assert {name: said[name] for name, (_, message) in CASES.items() if message not in said[name]} == {}
    assert not said["imported"] and not (tmp_path / "escaped").exists()


def test_what_could_not_be_opened_again_is_not_saved(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_VALUES", 100)
    with pytest.raises(UserError, match="could not be opened again: it has over 100 values"):
        file.save(trained, tmp_path / "long.nnx")
    assert not list(tmp_path.iterdir())


def test_a_class_name_cannot_climb_out_of_the_exported_folder(tmp_path):
    taught = recordings.Recordings().with_take("../../up", [recordings.encode(scene("rock", 0))])
    recordings.write_folders(taught, tmp_path / "samples")
    assert [path.parent.parent.name for path in tmp_path.rglob("*.jpg")] == ["samples"]
