"""The reasons to refuse a run, all found before anything is allocated."""

from math import prod

import psutil

from explorer.core.errors import UserError
from explorer.core.wording import bytes_text
from explorer.data.dataset import NO_DATA, Dataset, Schema, Split
from explorer.data.sources import NO_DATA_CHOSEN
from explorer.graph.plan import FLOAT_BYTES, Plan
from explorer.layers.normalisation import BatchNorm
from explorer.training.hyperparameters import OPTIMIZERS, Hyperparameters
from explorer.training.registry import task_spec

_LARGEST_UPLOAD = 2_000_000_000


def require_trainable(plan: Plan, data: Schema, hparams: Hyperparameters) -> None:
    """Raises unless the network can be trained on this data with these hyperparameters."""
    if data.source == NO_DATA:
        raise UserError(NO_DATA_CHOSEN)
    plan.require_runnable()
    require_fed(plan, data, hparams)
    task_spec(hparams.task).check_outputs(plan, data)
    if not plan.trainable:
        raise UserError("There is nothing to learn: no weights are free to change and within a gradient's reach.")
    for step in plan.in_use:
        is_norm = isinstance(step.node.layer, BatchNorm) and not step.frozen
        if is_norm and step.signal and hparams.batch_size * prod(step.signal.shape[1:]) == 1:
            raise UserError(f"{step.path} normalises over the batch, so the batch size must be at least 2.")


def require_fed(plan: Plan, data: Schema, hparams: Hyperparameters) -> None:
    """Raises unless the network's inputs are those that this data fills."""
    if any(step.signal and step.signal.vocabulary != len(data.vocabulary) for step in plan.inputs):
        raise UserError(f"For this data, the Input's vocabulary must be {len(data.vocabulary)}. It is under More.")
    task_spec(hparams.task).check_inputs(plan, data)


def require_room_for_weights(plan: Plan) -> None:
    """Raises unless there is memory to hold the weights, with a copy or two in passing."""
    needed, free = 3 * FLOAT_BYTES * plan.parameters + plan.activation_bytes, psutil.virtual_memory().available
    if needed > free:
        raise UserError(f"That would need about {bytes_text(needed)} of memory, and {bytes_text(free)} is free.")


def require_memory(
    plan: Plan, hparams: Hyperparameters, dataset: Dataset, free_bytes: int, device: str = "cpu"
) -> None:
    """Refuses a run that would not fit. `free_bytes` are those of the device, whose kind is `device`."""
    parameters = sum(step.parameters for step in plan.in_use)
    learning = sum(step.parameters for step in plan.in_use if not step.frozen)
    slots = OPTIMIZERS[hparams.optimizer].copies
    live = FLOAT_BYTES * (parameters + (1 + slots) * learning)  # weights, gradients and the optimiser's state
    snapshots = FLOAT_BYTES * (2 * parameters + slots * learning)  # the best weights and the checkpoint, in RAM
    spec = task_spec(hparams.task)
    batch_size = min(hparams.batch_size, spec.epoch_size(plan, dataset))
    for_batch = batch_size * sum(step.activation_bytes for step in plan.in_use)
    remembered = spec.buffer_bytes(hparams, dataset.schema)
    if remembered > (free := psutil.virtual_memory().available):
        raise UserError(
            f"Remembering that many steps needs {bytes_text(remembered)}, and {bytes_text(free)} is free. "
            "Lower Memory, under More."
        )
    # An Apple GPU shares the RAM, though its data is still a copy.
    for_weights = live if device == "cuda" else live + snapshots
    for_data = 0 if device == "cpu" else uploaded_bytes(dataset)
    if (needed := for_weights + for_batch + for_data) > free_bytes:
        remedy = "a smaller network" if for_weights >= free_bytes else "a smaller batch"
        if for_weights < free_bytes <= for_weights + for_data:
            remedy = f"less data or the CPU, since the data takes {bytes_text(for_data)}"
        raise UserError(
            f"Training {parameters:,} parameters would need about {bytes_text(needed)} of "
            f"{'memory' if device == 'cpu' else 'GPU memory'}, and {bytes_text(free_bytes)} is free. Use {remedy}."
        )
    if device == "cuda" and snapshots + remembered > free:
        raise UserError(
            f"Keeping the best weights and a checkpoint needs {bytes_text(snapshots + remembered)} of RAM, "
            f"and {bytes_text(free)} is free. Use a smaller network."
        )


def is_uploaded(split: Split) -> bool:
    """Whether the split is copied to the device whole, and not a batch at a time."""
    return split.inputs.nbytes < _LARGEST_UPLOAD


def uploaded_bytes(dataset: Dataset) -> int:
    """What the data takes on a GPU at most, which is while the test split is scored."""
    splits = (dataset.train, dataset.validation, dataset.test)
    return sum(split.inputs.nbytes + split.targets.nbytes for split in splits if split and is_uploaded(split))
