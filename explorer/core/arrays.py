"""NumPy arrays as fields of stored values."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo


def _store(array: NDArray[Any], info: SerializationInfo[dict[int, tuple[str, NDArray[Any]]]]) -> str:
    return info.context.setdefault(id(array), (str(len(info.context)), array))[0]


def _load(name: Any, info: ValidationInfo[Mapping[str, NDArray[Any]]]) -> NDArray[Any]:
    if not isinstance(name, str) or name not in info.context:
        raise ValueError("refers to a tensor that is missing")
    return info.context[name]


Array = Annotated[np.ndarray[Any, Any], PlainValidator(_load), PlainSerializer(_store)]
"""In JSON it is a name in the tensor file beside it, which pydantic's context stands for."""
