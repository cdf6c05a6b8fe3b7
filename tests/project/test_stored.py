"""What users stored opens whole. The samples are never written again."""

import json
import zipfile
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import safetensors.numpy
import torch

from explorer.data.schemas import FORMS
from explorer.interop.description import Description
from explorer.project import file, starting
from explorer.project.migrations import migrate
from explorer.runtime.module import Network
from tests.helpers import run_to_end, steps

SAMPLES = sorted(Path(__file__).parent.glob("format-*/*.nnx"))
each_sample = pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")


def answer_of(project):
    """The last few outputs for a fixed input."""
    counting = (
        (torch.arange(np.prod(step.signal.shape)).view(1, *step.signal.shape), step.signal.vocabulary)
        for step in project.plan.inputs
    )
    inputs = [values % vocabulary if vocabulary else values.sin() for values, vocabulary in counting]
    return Network.trained(project.plan, project.require_usable().weights)(*inputs)[0].flatten()[-3:].tolist()


def stored(path):
    with zipfile.ZipFile(path) as archive:
        tensors = safetensors.numpy.load(archive.read("tensors.safetensors"))
        return json.loads(archive.read("project.json")), {(each.dtype, each.tobytes()) for each in tensors.values()}


def holds(new, old):
    """Later releases may add fields, but not drop or change any except by a migration."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_there_is_a_sample_of_each_kind_of_data():
    assert {type(file.load(path).data) for path in SAMPLES} == set(get_args(FORMS))


@each_sample
def test_it_opens_whole_and_answers_as_it_did(path, tmp_path):
    (copy := tmp_path / path.name).write_bytes(path.read_bytes())
    file.save(project := file.load(copy), copy)
    (old, old_tensors), (new, new_tensors) = stored(path), stored(copy)
    migrate(old, old.pop("version"))
    assert holds(new, old)
    assert old_tensors <= new_tensors
    assert answer_of(project) == pytest.approx(
        json.loads((path.parent / "answers.json").read_text())[path.stem], abs=1e-4
    )


@each_sample
def test_it_goes_on_training(path):
    project = file.load(path)
    run = run_to_end(steps(project, 2), starting.continued_run)
    assert (run.state, run.clock.steps) == ("finished", 2 + (project.runs[-1].clock.steps if project.runs else 0))


@pytest.mark.parametrize("kind", [{"kind": "smells"}, {}])
def test_data_of_an_unknown_kind_is_an_error(kind):
    fields = {"version": file.VERSION, "labels": [], "preprocessing": None}
    with pytest.raises(ValueError, match="kind"):
        Description.from_json(json.dumps(fields | {"data": {"source": "", "labels": [], "shape": [1], **kind}}))
