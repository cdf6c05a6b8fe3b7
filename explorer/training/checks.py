"""The reasons to refuse a run, all found before anything is allocated."""

from math import prod

import psutil

from explorer.core.errors import UserError
from explorer.core.wording import bytes_text, shape_text
from explorer.data.dataset import NO_DATA, Dataset, Kind, Schema
from explorer.data.images.preprocessing import require_feedable
from explorer.data.sources import NO_DATA_CHOSEN
from explorer.graph.plan import FLOAT_BYTES, Plan, Step
from explorer.layers.activation import ReLU, Sigmoid, Softmax
from explorer.layers.ends import Input
from explorer.layers.normalisation import BatchNorm
from explorer.training.hyperparameters import OPTIMIZERS, Hyperparameters
from explorer.training.memory import uploaded_bytes


def require_trainable(plan: Plan, data: Schema, hparams: Hyperparameters) -> None:
    if data.source == NO_DATA:
        raise UserError(NO_DATA_CHOSEN)
    plan.require_runnable()
    require_fed(plan, data)
    for output in plan.outputs:
        if not plan.wanted_shape(output) and data.targets:
            raise UserError(f"{output.path} has no column to learn. Choose a target for each output.")
        if not plan.wanted_shape(output):
            raise UserError(f"{output.path} has the target '{output.output.target}', which this data does not have.")
        _require_fitting_loss(plan, output, data)
    if len(data.targets) > len(plan.outputs):
        raise UserError(f"There are {len(data.targets)} targets, so the network needs as many outputs.")
    if (plan.goal.each_step or data.kind is Kind.GAME) and len(plan.outputs) > 1:
        raise UserError("A network that writes or plays has one Output, for the next character or action.")
    if not plan.trainable:
        raise UserError("There is nothing to learn: no weights are free to change and within a gradient's reach.")
    for step in plan.in_use:
        is_norm = isinstance(step.node.layer, BatchNorm) and not step.frozen
        if is_norm and step.signal and hparams.batch_size * prod(step.signal.shape[1:]) == 1:
            raise UserError(f"{step.path} normalises over the batch, so the batch size must be at least 2.")


def _require_fitting_loss(plan: Plan, output: Step, data: Schema) -> None:
    loss, last = output.output.loss, plan.by_key[output.sources[0]]
    is_number = bool(data.targets) and not data.answers(plan.target_of(output))
    if is_number and isinstance(last.node.layer, Softmax | Sigmoid | ReLU):
        raise UserError(f"{output.path} predicts a number, and {last.path} cannot give one below the mean. Delete it.")
    if data.kind.is_text and loss not in ("auto", "cross-entropy"):
        raise UserError(f"Text is learnt with cross-entropy. Set the loss of {output.path} to auto.")
    if data.kind is Kind.GAME and loss.endswith("cross-entropy"):
        raise UserError(
            f"An action's worth is a number, and {loss} is for classes. Set the loss of {output.path} to auto."
        )
    if is_number and loss.endswith("cross-entropy"):
        raise UserError(f"{output.path} predicts a number, and {loss} is for classes. Set its loss to auto or huber.")


def require_fed(plan: Plan, data: Schema) -> None:
    """That the network's inputs are those that this data fills."""
    entries = [layer for step in plan.inputs if isinstance(layer := step.node.layer, Input)]
    if data.kind is Kind.PAIRS:
        if sorted(each.decoder for each in entries) != [False, True]:
            raise UserError(
                "Translation needs two Inputs: one for the sentence, and one with Decoder on for the answer so far. "
                "The gallery's Transformer has them."
            )
        if any(each.shape[0] < data.shape[each.decoder] for each in entries):
            raise UserError(f"The Inputs need lengths of {data.shape[0]} and, for the decoder, {data.shape[1]}.")
    elif len(entries) > 1:
        raise UserError(f"The data fills one input, but the network has {len(entries)}.")
    if any(each.vocabulary != len(data.vocabulary) for each in entries):
        raise UserError(f"For this data, the Input's vocabulary must be {len(data.vocabulary)}. It is under More.")
    if data.kind is Kind.PICTURES:
        require_feedable(data.shape, plan.input_shape)
    elif not data.kind.is_text and plan.input_shape != data.shape:
        raise UserError(f"For this data, the Input's shape must be {shape_text(data.shape)}.")


def require_room_for_weights(plan: Plan) -> None:
    """For holding them, with a copy or two in passing."""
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
    for_batch = min(hparams.batch_size, dataset.epoch_size(plan.input_shape)) * sum(
        step.activation_bytes for step in plan.in_use
    )
    shape, remembers = dataset.schema.shape, "memory" in hparams.names_for(plan, dataset.schema)
    remembered = remembers * hparams.memory * (prod(shape[1:]) if len(shape) == 3 else FLOAT_BYTES * prod(shape))
    if remembered > (free := psutil.virtual_memory().available):
        raise UserError(
            f"Remembering {hparams.memory:,} steps needs {bytes_text(remembered)}, and {bytes_text(free)} is free. "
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
