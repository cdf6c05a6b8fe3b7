"""The plan as rows and totals, for the window and the command line alike."""

from collections.abc import Iterable

from explorer.core.wording import bytes_text, count_text, listing, plural, shape_text, share_text
from explorer.graph.plan import FLOAT_BYTES, Plan, Step
from explorer.graph.receptive_field import field_text
from explorer.layers.ends import BlockInput, BlockOutput
from explorer.layers.foreign import Opaque, Quantity

COLUMNS = ("Layer", "Type", "Output shape", "Parameters", "Share", "Multiply-adds", "Memory", "Receptive field")
COLUMN_HELP = {
    "Output shape": "For one sample, without the batch",
    "Share": "Of all the parameters",
    "Multiply-adds": "In convolutions and matrix products, for one sample",
    "Memory": "Of the activations of one sample, in float32",
    "Receptive field": "How many input pixels one unit depends on",
}
_QUANTITIES: dict[Quantity, str] = {"parameters": "parameters", "macs": "multiply-adds"}
_BYTES_PER_WEIGHT = {"float32": 4, "float16": 2, "int8": 1}


def is_listed(step: Step) -> bool:
    """Whether the summary has a row for the step. A block's own inputs and outputs have none."""
    return not isinstance(step.node.layer, BlockInput | BlockOutput)


def uncounted(steps: Iterable[Step], quantity: Quantity) -> list[str]:
    """The imported operations among `steps` for which that count is not known."""
    layers = (step.node.layer for step in steps)
    return list(
        dict.fromkeys(each.heading for each in layers if isinstance(each, Opaque) and quantity in each.uncounted)
    )


def row(step: Step, total_parameters: int) -> tuple[str, ...]:
    """The cells of a step's row in the summary table."""
    layer, signal = step.node.layer, step.signal
    return (
        step.node.name,
        f"{layer.heading} {layer.caption}".strip() if step.repeats else layer.heading,
        shape_text(signal.shape) if signal else "?",
        _cell(step.parameters, bool(uncounted(step.walk(), "parameters"))),
        share_text(step.parameters / total_parameters) if step.parameters else "",
        _cell(step.macs, bool(uncounted(step.walk(), "macs"))),
        bytes_text(step.activation_bytes) if step.activation_bytes else "",
        field_text(signal.field) if signal and not (signal.vocabulary or signal.embedding) else "",
    )


def record(step: Step) -> dict[str, object]:
    """A step's name, type, shape and counts, for the summary as JSON."""
    return {
        "name": step.path,
        "type": type(step.node.layer).__name__,
        "shape": step.signal and step.signal.shape,
        "parameters": step.parameters,
        "macs": step.macs,
    }


def figures(plan: Plan) -> dict[str, str]:
    """The network's depth, counts and sizes as text, by title."""
    weights, work = _bound(plan, "parameters"), _bound(plan, "macs")
    memory = "at least " if any(step.signal and not step.signal.shape for step in plan.layers) else ""
    sizes = {
        f"Size in {name}": weights + bytes_text(plan.parameters * size) for name, size in _BYTES_PER_WEIGHT.items()
    }
    return {
        "Depth": work + plural(plan.depth, "layer"),
        "Parameters": f"{weights}{plan.parameters:,}",
        "Multiply-adds": f"{work}{plan.macs:,}",
        **sizes,
        "Peak activations": memory + bytes_text(plan.peak_activation_bytes),
    }


def totals(plan: Plan) -> str:
    """One line with the network's parameters, multiply-adds and size."""
    weights, work = _bound(plan, "parameters"), _bound(plan, "macs")
    return (
        f"{weights}{plan.parameters:,} parameters · {work}{count_text(plan.macs)} multiply-adds · "
        f"{weights}{bytes_text(plan.parameters * FLOAT_BYTES)}"
    )


def gaps(plan: Plan) -> dict[Quantity, str]:
    """A sentence for each total that is incomplete."""
    return {
        quantity: f"The count of {words} is incomplete: it leaves out {listing(names)}."
        for quantity, words in _QUANTITIES.items()
        if (names := uncounted(plan.layers, quantity))
    }


def _bound(plan: Plan, quantity: Quantity) -> str:
    return "at least " if uncounted(plan.layers, quantity) else ""


def _cell(count: int, is_incomplete: bool) -> str:
    if is_incomplete:
        return f"≥{count:,}" if count else "?"
    return f"{count:,}" if count else ""
