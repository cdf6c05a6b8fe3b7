"""The training loop of the exported scripts."""

import json
import os
import sys
import time
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from model import Network  # type: ignore[import-not-found]
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from explorer.interop.scripts.config import CONFIG, HERE
from explorer.training.schedules import rate_factor

RANK, PROCESSES = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
"""Set by torchrun. Process 0 also validates, prints and saves."""
FROZEN, STEPS_PER_VALIDATION = CONFIG["frozen"], CONFIG["steps_per_validation"]

Rows = NDArray[np.int64]
Metrics = dict[str, float]


class Task(Protocol):
    """What the loop asks of a task's script."""

    epoch_size: int

    def batches(self) -> Iterator[Rows]:
        """Which samples each step learns from. They follow from the seed, so all processes agree."""

    def loss(self, network: nn.Module, rows: Rows) -> Tensor:
        """The mean over those samples."""

    def evaluate(self, network: nn.Module, split: str, is_final: bool) -> tuple[Metrics, float]:
        """The metrics of a split, and the monitored value, whose highest picks the best weights."""


def load_split(split: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Inputs and targets. They stay on disk until they are read."""
    inputs, targets = (np.load(HERE / "data" / f"{split}-{part}.npy", mmap_mode="r") for part in ("inputs", "targets"))
    return inputs, targets


def build_network(weights: Path, device: torch.device) -> nn.Module:
    """The network in model.py, with those of the weights that fit it."""
    network: nn.Module = Network()
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    fitting = {name: tensor for name, tensor in load_file(weights).items() if tensor.shape == shapes.get(name)}
    if (fresh := network.load_state_dict(fitting, strict=False).missing_keys) and RANK == 0:
        print(f"{weights.name} has nothing that fits {', '.join(fresh)}. They start as torch makes them.")
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(not name.startswith(tuple(f"{layer}." for layer in FROZEN)))
    return network.to(device)


def save_weights(network: nn.Module, path: Path) -> None:
    """Saves the weights with the labels and preprocessing of the data, which start.safetensors holds."""
    with safe_open(HERE / "start.safetensors", "pt") as start:
        metadata = start.metadata()
    save_file({name: each.cpu().clone() for name, each in network.state_dict().items()}, path, metadata)


def start_training(network: nn.Module) -> None:
    """Puts the network in training mode, but for frozen layers' running statistics."""
    network.train()
    for layer in FROZEN:
        for module in network.get_submodule(layer).modules():
            module.train(not hasattr(module, "running_mean"))


def train(network: nn.Module, task: Task, hparams: Namespace, device: torch.device, best_file: Path) -> None:
    """Runs the steps, and saves the weights whenever they validate best."""
    parameters = [each for each in network.parameters() if each.requires_grad]
    optimizer = getattr(torch.optim, CONFIG["optimizer"])(parameters, **CONFIG["optimizer_arguments"])
    shared = DistributedDataParallel(network, static_graph=True) if PROCESSES > 1 else network
    samples, progress, best, best_step, started = 0, 0.0, -np.inf, 0, time.perf_counter()
    start_training(network)

    for step, batch in enumerate(task.batches(), 1):
        # Each process takes its share of the batch, unless that is too small to normalise. Gradients are averaged.
        shares = PROCESSES if len(batch) >= 2 * PROCESSES else 1
        rows = batch[RANK % shares :: shares]
        loss = task.loss(shared, rows)
        optimizer.zero_grad()
        torch.autograd.backward(loss * (shares * len(rows) / len(batch)))
        if hparams.clip:
            nn.utils.clip_grad_norm_(parameters, hparams.clip)
        optimizer.param_groups[0]["lr"] = hparams.learning_rate * rate_factor(hparams.schedule, progress)
        optimizer.step()

        samples += len(batch)
        done = {"steps": step, "epochs": samples / task.epoch_size, "seconds": time.perf_counter() - started}
        progress = done[hparams.unit] / hparams.length
        if RANK == 0 and (step % STEPS_PER_VALIDATION == 0 or progress >= 1):
            metrics, monitored = task.evaluate(network.eval(), "validation", is_final=False)
            start_training(network)
            print(f"step {step}: training loss {loss.item():.4g}; validation {described(metrics)}", flush=True)
            if monitored >= best:
                best, best_step = monitored, step
                save_weights(network, best_file)
            if not loss.isfinite() or 0 < hparams.patience * STEPS_PER_VALIDATION <= step - best_step:
                progress = 1
        if PROCESSES > 1:  # clocks differ, and only process 0 knows when to stop early
            distributed.broadcast(agreed := torch.tensor(progress, dtype=torch.float64, device=device), src=0)
            progress = agreed.item()
        if progress >= 1:
            return


def report(network: nn.Module, task: Task, best_file: Path) -> None:
    """Scores the best weights. The test split has chosen nothing, and is scored only here."""
    if not best_file.exists():
        sys.exit("Training diverged. Try a lower --learning-rate.")
    network.load_state_dict(load_file(best_file))
    splits = [split for split in ("validation", "test") if (HERE / "data" / f"{split}-inputs.npy").exists()]
    scores = {split: task.evaluate(network.eval(), split, is_final=True)[0] for split in splits}
    best_file.with_name("scores.json").write_text(json.dumps(scores, indent=2))
    for split, metrics in scores.items():
        print(f"best weights: {split} {described(metrics)}")
    print(f"Saved {best_file}.")


def described(metrics: Metrics) -> str:
    """The metrics as one line of text."""
    return ", ".join(f"{name} {value:.4g}" for name, value in metrics.items())


def main(make_task: Callable[[Namespace, torch.device], Task], description: str | None) -> None:
    """Trains as config.json and the command line say."""
    parser = ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--weights", type=Path, default=HERE / "start.safetensors", help="what to start from")
    parser.add_argument("--out", type=Path, default=HERE / time.strftime("run-%Y%m%d-%H%M%S"), help="a new folder")
    for name, option in CONFIG["hparams"].items():
        parser.add_argument("--" + name.replace("_", "-"), type=type(option["default"]), **option)
    hparams = parser.parse_args()
    best_file = hparams.out / "best.safetensors"
    if RANK == 0:
        if best_file.parent.exists():
            parser.error(f"{best_file.parent} exists already")
        best_file.parent.mkdir(parents=True)

    device = torch.device(hparams.device.replace("auto", "cuda" if torch.cuda.is_available() else "cpu"))
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))))
    if PROCESSES > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    torch.manual_seed(hparams.seed + RANK)  # each process has its own dropout and augmentation
    network, task = build_network(hparams.weights, device), make_task(hparams, device)
    if RANK == 0:
        print(f"Training on {PROCESSES} x {device.type}, {hparams.batch_size} samples a step in all.")
    train(network, task, hparams, device, best_file)
    if PROCESSES > 1:
        distributed.destroy_process_group()
    if RANK == 0:
        report(network, task, best_file)
