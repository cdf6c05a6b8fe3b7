"""Gives the answer for each row of a table, whose columns are found by their headings.

python predict.py TABLE... [--json]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from pydantic import TypeAdapter
from torch import nn

from explorer.data.columns import Column
from explorer.data.tables.encoding import encoded, unseen
from explorer.data.tables.fields import table_of
from explorer.data.tables.sheets import read_sheet
from explorer.interop.scripts.config import SCHEMA, outputs_of
from explorer.interop.scripts.predicting import Answer, answer, main

COLUMNS = TypeAdapter(list[Column]).validate_python(SCHEMA["columns"])


def predict(network: nn.Module, name: str) -> Iterator[Answer]:
    """The prediction for each row of the table in the file `name`."""
    table = table_of(read_sheet(Path(name)), COLUMNS)
    samples = torch.from_numpy(encoded(table, COLUMNS))
    for remark in (*table.notes, *unseen(table, COLUMNS)):
        print(remark, file=sys.stderr)
    rows = (row for batch in torch.split(samples, 4096) for row in zip(*outputs_of(network, batch), strict=True))
    for line, logits in zip(table.lines, rows, strict=True):
        yield answer(f"{name}:{line}", logits)


if __name__ == "__main__":
    main(predict, __doc__)
