"""Gives the answer for each row of a table, whose columns are found by their headings.

python predict.py TABLE... [--json]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import nn

from explorer.data.tables.encoding import encoded, unseen
from explorer.data.tables.fields import table_of
from explorer.data.tables.sheets import read_sheet
from explorer.interop.scripts.templates.answering import Answer, answer, main
from explorer.interop.scripts.templates.given import COLUMNS, HEADS
from explorer.interop.scripts.templates.running import outputs_of


def predict(network: nn.Module, name: str) -> Iterator[Answer]:
    table = table_of(read_sheet(Path(name)), COLUMNS)
    samples = torch.from_numpy(encoded(table, COLUMNS))
    for remark in (*table.notes, *unseen(table, COLUMNS)):
        print(remark, file=sys.stderr)
    rows = (row for batch in torch.split(samples, 4096) for row in zip(*outputs_of(network, batch), strict=True))
    for line, scores in zip(table.lines, rows, strict=True):
        yield answer(f"{name}:{line}", HEADS, scores)


if __name__ == "__main__":
    main(predict)
