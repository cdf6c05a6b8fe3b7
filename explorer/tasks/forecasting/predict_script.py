"""Forecasts the value that follows the last row of a series.

python predict.py TABLE... [--json]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from pydantic import TypeAdapter
from torch import nn

from explorer.core.wording import number_text
from explorer.data.columns import Column
from explorer.data.tables.fields import table_of
from explorer.data.tables.levels import history_of, scaled_changes
from explorer.data.tables.sheets import read_sheet
from explorer.interop.scripts.config import HEADS, INPUT_SHAPE, SCHEMA, outputs_of
from explorer.interop.scripts.predicting import Answer, main

COLUMNS = TypeAdapter(list[Column]).validate_python(SCHEMA["columns"])
CLOCK: list[Column] | None = TypeAdapter(list[Column] | None).validate_python(SCHEMA["clock"])


def forecast(network: nn.Module, name: str) -> Iterator[Answer]:
    """The next value of a series: its last one plus the change that the network predicts from the latest changes."""
    table, window = table_of(read_sheet(Path(name)), (*(CLOCK or ()), *COLUMNS)), INPUT_SHAPE[0]
    history = history_of(table, COLUMNS, CLOCK, window)
    for remark in history.notes:
        print(remark, file=sys.stderr)
    changes = torch.from_numpy(scaled_changes(history.levels[-window - 1 :], COLUMNS))
    value = float(history.levels[-1, 0]) + HEADS[0].predictions(outputs_of(network, changes[None])[0].flatten(1)).item()
    target = HEADS[0].column
    text = f"{name}: the {history.next_of(target)} is {number_text(value, target.std)}"
    yield {"input": name, "value": value}, text


if __name__ == "__main__":
    main(forecast, __doc__)
