"""What other systems and GPUs do differently, with stand-ins for them."""

import gc
import os
import weakref
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import torch

from explorer.core import files
from explorer.core.errors import OUT_OF_MEMORY, UserError, explaining, refusal_of
from explorer.core.jobs import Worker
from explorer.layers.activation import ReLU, RReLU
from explorer.layers.dense import Dense
from explorer.layers.shaping import Flatten
from explorer.project.loading import load_data
from explorer.project.starting import new_run
from explorer.project.training import Train
from explorer.runtime import device
from explorer.runtime.device import Device, choose_device
from explorer.training.checks import require_memory, uploaded_bytes
from explorer.training.trainer import Trainer
from tests.helpers import digits_project, run_to_end, steps, tiny_cnn


def test_gradients_are_clipped_on_a_device_without_foreach_kernels(monkeypatch):
    for name in ("_device_has_foreach_support", "_has_foreach_support"):
        monkeypatch.setattr(torch.nn.utils.clip_grad, name, lambda *_, **__: False)
    assert run_to_end(steps(tiny_cnn(), 2, clip=1)).state == "finished"


def test_layer_statistics_do_not_convert_to_float64_while_moving(monkeypatch):
    def as_on_mps(tensor, *given, **options):
        assert not ("cpu" in given and torch.float64 in given)
        return really(tensor, *given, **options)

    really = torch.Tensor.to
    monkeypatch.setattr(torch.Tensor, "to", as_on_mps)
    assert run_to_end(steps(tiny_cnn(), 10)).statistics


@pytest.mark.parametrize("wanted", ["auto", "mps"])
def test_a_network_with_rrelu_leaves_an_apple_gpu_for_the_cpu(monkeypatch, wanted):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(device, "_tried", lambda kind: Device(torch.device(kind), "Apple GPU"))
    usual, odd = (digits_project(Flatten(), Dense(), each, Dense(units=10)).plan for each in (ReLU(), RReLU()))
    assert choose_device(wanted, usual).name == "Apple GPU"
    assert choose_device(wanted, odd).name == "CPU"
    assert "RReLU" in choose_device(wanted, odd).note


@pytest.fixture
def no_gpu_for_torch(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(device, "_nvidia_card", device._nvidia_card.__wrapped__)


@pytest.mark.skipif(os.name == "nt", reason="The stand-in is a shell script.")
@pytest.mark.parametrize(("cuda", "cause"), [(None, "built without CUDA"), ("13.2", "a driver for CUDA 13")])
def test_a_card_that_goes_unused_is_named_with_the_cause(no_gpu_for_torch, monkeypatch, tmp_path, cuda, cause):
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GeForce RTX 3060\n")
    tool.chmod(0o755)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert cause in choose_device("auto").note
    assert "GeForce RTX 3060" in refusal_of(lambda: choose_device("cuda"))


def test_without_a_card_there_is_nothing_to_say(no_gpu_for_torch):
    assert choose_device("auto") == Device(torch.device("cpu"), "CPU", "")


def test_a_gpu_is_charged_for_the_data_and_the_ram_for_the_snapshots(monkeypatch):
    project = digits_project(Flatten(), Dense(units=20_000), Dense(units=10))
    dataset, hparams = load_data("mnist", project), project.hparams.changed(optimizer="adam", batch_size=1)
    weights, data = 4 * project.plan.parameters, uploaded_bytes(dataset)

    def refusal(free, kind):
        return refusal_of(lambda: require_memory(project.plan, hparams, dataset, free, kind))

    enough = 4 * weights + data + 1_000_000
    assert refusal(enough, "cuda") is None
    assert "the data takes" in refusal(enough - data, "cuda")
    assert "a smaller network" in refusal(enough, "mps")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=3 * weights))
    assert "of RAM" in refusal(enough, "cuda")


@pytest.mark.parametrize(
    "message",
    [
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
        "Invalid buffer size: 19.45 GB",
        "MPS backend out of memory",
    ],
)
def test_each_way_of_running_out_of_memory_is_explained(message):
    with pytest.raises(UserError, match=OUT_OF_MEMORY), explaining():
        raise RuntimeError(message)


def test_a_run_that_ran_out_of_memory_is_freed_at_once(monkeypatch):
    def too_large(trainer):
        held.extend(map(weakref.ref, (trainer, trainer.task.network)))
        torch.empty(2**60, dtype=torch.uint8)

    held, project, worker = [], steps(tiny_cnn(), 3), Worker("test")
    monkeypatch.setattr(Trainer, "step", too_large)
    gc.disable()  # as in the window
    try:
        worker.submit(job := Train(new_run(project, 1), project))
        assert str(job.future.exception()) == OUT_OF_MEMORY
        assert [each() for each in held] == [None, None]
    finally:
        gc.enable()
        worker.close()


def hold_new_files(monkeypatch, winerror, times):
    def replace(source, target):
        if next(refusals, None) is None:
            return really(source, target)
        error = PermissionError(13, "Access is denied")
        error.winerror = winerror
        raise error

    really, refusals = Path.replace, iter(range(times))
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(files, "_RENAME_WAITS", (0, 0, 0))


@pytest.mark.parametrize("winerror", [5, 32])
def test_saving_waits_for_a_virus_scanner(tmp_path, monkeypatch, winerror):
    hold_new_files(monkeypatch, winerror, times=3)
    with files.replacing(tmp_path / "saved") as file:
        file.write(b"new")
    assert (tmp_path / "saved").read_bytes() == b"new"


def test_a_file_that_stays_held_is_left_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "saved").write_bytes(b"old")
    hold_new_files(monkeypatch, 32, times=4)
    with pytest.raises(PermissionError), files.replacing(tmp_path / "saved") as file:
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
