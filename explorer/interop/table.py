"""The summary as CSV."""

import csv
import io

from explorer.core.wording import shape_text
from explorer.graph.plan import Plan
from explorer.graph.receptive_field import field_text

_HEADER = ("layer", "type", "output shape", "parameters", "multiply-adds", "activation bytes", "receptive field")


def write_csv(plan: Plan) -> bytes:
    """With a byte order mark, without which Excel misreads anything but ASCII."""
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(_HEADER)
    for step in plan.layers:
        assert step.signal
        shape, field = shape_text(step.signal.shape), field_text(step.signal.field)
        names = map(inert, (step.path, step.node.layer.heading))
        rows.writerow([*names, shape, step.parameters, step.macs, step.activation_bytes, field])
    return text.getvalue().encode("utf-8-sig")


def inert(cell: str) -> str:
    """A spreadsheet would run a name such as =1+1."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
