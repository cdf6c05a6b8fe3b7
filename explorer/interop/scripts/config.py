"""What a script knows of its project, which the export has written to config.json."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from torch import Tensor, nn

from explorer.training.heads import Head

HERE = Path(__file__).resolve().parents[3]
"""The exported folder."""

CONFIG: dict[str, Any] = json.loads((HERE / "config.json").read_bytes())
SCHEMA: dict[str, Any] = CONFIG["schema"]
HEADS = TypeAdapter(list[Head]).validate_python(CONFIG["heads"])
INPUT_SHAPE = tuple(CONFIG["input_shapes"][0])


def outputs_of(network: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
    """The logits of each of the network's outputs, even if it has only one."""
    outputs = network(*inputs)
    return outputs if isinstance(outputs, tuple) else (outputs,)
