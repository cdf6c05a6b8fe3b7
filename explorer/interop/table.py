"""The summary as CSV."""

import csv
import io
from collections.abc import Iterable

from explorer.core.wording import shape_text
from explorer.graph.plan import Plan
from explorer.graph.receptive_field import field_text

_HEADER = ("layer", "type", "output shape", "parameters", "multiply-adds", "activation bytes", "receptive field")


def write_csv(plan: Plan) -> bytes:
    """The summary of a network, with a row for each layer."""
    rows: list[Iterable[object]] = [_HEADER]
    for step in plan.layers:
        assert step.signal
        shape, field = shape_text(step.signal.shape), field_text(step.signal.field)
        names = map(inert, (step.path, step.node.layer.heading))
        rows.append([*names, shape, step.parameters, step.macs, step.activation_bytes, field])
    return csv_bytes(rows)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """The rows as a CSV file. It has a byte order mark, without which Excel misreads anything but ASCII."""
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def inert(cell: str) -> str:
    """The cell with an apostrophe in front if it looks like a formula. A spreadsheet would run a name such as =1+1."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
