"""Reading a checkpoint: the state dicts in a safetensors or torch file. No code in the file runs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from explorer.core.arrays import Array
from explorer.core.errors import UserError
from explorer.graph.weights import BFLOAT16
from explorer.interop.state_dict import Tensors

USUAL_KEYS = (
    *("state_dict", "model_state_dict", "model_state", "model", "net", "network", "module", "weights", "params"),
    *("state_dict_ema", "ema_state_dict", "model_ema", "ema_model", "params_ema", "ema"),
)
"""Where training scripts keep a state dict, in order of preference."""
_LABEL_KEYS = ("class_to_idx", "idx_to_class", "classes", "class_names", "labels")
_SETTINGS_KEYS = ("hyper_parameters", "hparams", "config", "args", "meta")
_FOR_TRAINING = re.compile(r"criterion|loss|teacher|discriminator|averaged|(?<![a-z])(ema|swa|avg)(?![a-z])", re.I)
"""How scripts name the modules beside a model that have no part in its answers."""
_BOOKKEEPING = ("n_averaged", "total_ops", "total_params")
_DEEPEST = 3


class Checkpoint(NamedTuple):
    """The state dicts and labels in a file of weights."""

    state_dicts: dict[str, Tensors]
    """By the key that each is kept under, the preferred one first. A bare one has an empty key."""
    metadata: dict[str, str]
    labels: tuple[str, ...]
    """The names of the classes, if the training script saved them."""
    tensors: Tensors
    """Those of every state dict, each under its keys and its name."""

    def left_over(self, key: str, taken: Iterable[str]) -> tuple[list[str], list[str]]:
        """The layers that are in none of the `taken` state dicts, and what else is in none, as seen from `key`."""
        used = {id(array) for each in taken for array in self.state_dicts[each].values()}
        layers: dict[str, None] = {}
        extras: dict[str, None] = {}
        for name, array in self.tensors.items():
            if id(array) in used:
                continue
            parts = name.split(".")
            for outer in key.split("."):
                parts = parts[1:] if parts[1:] and parts[0] == outer else parts
            if _FOR_TRAINING.search(".".join(parts[:-1])):
                extras[parts[0]] = None
            elif parts[-1] in ("weight", "bias") or array.squeeze().ndim > 1:
                layers[".".join(parts[:-1]) or parts[0]] = None
            else:
                extras[".".join(parts)] = None
        return list(layers), list(extras)


def read_checkpoint(path: Path) -> Checkpoint:
    """Raises UserError unless the file holds at least one state dict."""
    import safetensors.torch

    from explorer.interop.pickles import unpickled

    metadata: dict[str, str] = {}
    try:
        if path.suffix.lower() == ".safetensors":
            stored = safetensors.torch.load(path.read_bytes())
            with safetensors.safe_open(path, "numpy") as opened:
                metadata = opened.metadata() or {}
        else:
            stored = unpickled(path)
        state_dicts = dict(_state_dicts(stored, ()))
        labels = _labels(stored) if state_dicts else ()
    except OSError as error:
        raise UserError(f"{path} could not be opened: {error.strerror or error}.") from None
    except MemoryError:
        raise
    except Exception:  # a damaged pickle can raise anything
        raise UserError(
            f"{path.name} is damaged, or holds more than weights. Save model.state_dict(), not the model itself."
        ) from None
    if not state_dicts:
        raise UserError(
            f"{path.name} holds no state dict, which maps names to tensors. "
            "Save model.state_dict(), not the model itself."
        )
    ranked = {key: state_dicts[key] for key in sorted(state_dicts, key=_rank)}
    return Checkpoint(ranked, metadata, labels, _each_once(state_dicts))


def _each_once(state_dicts: dict[str, Tensors]) -> Tensors:
    """A state dict comes before its parts, which hold the same arrays."""
    names: dict[int, str] = {}
    return {
        names.setdefault(id(array), f"{key}.{name}" if key else name): array
        for key, tensors in state_dicts.items()
        for name, array in tensors.items()
    }


def is_usual(key: str) -> bool:
    """Whether the key ends in a name under which checkpoints usually keep their state dict."""
    return key.rpartition(".")[2] in USUAL_KEYS


def _rank(key: str) -> int:
    return ("", *USUAL_KEYS).index(key.rpartition(".")[2]) if is_usual(key) or not key else len(USUAL_KEYS) + 1


def _state_dicts(stored: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, Tensors]]:
    import torch

    if not isinstance(stored, dict) or len(keys) > _DEEPEST:
        return
    named = {name: each for name, each in stored.items() if isinstance(name, str)}
    tensors = {
        name: each for name, each in named.items() if isinstance(each, torch.Tensor) and not name.endswith(_BOOKKEEPING)
    }
    if any(name.rpartition(".")[2].startswith("weight") for name in tensors):
        arrays = {name: _array(each.detach().contiguous()) for name, each in tensors.items()}
        yield ".".join(keys), arrays
        # Lightning keeps the model beside its average and its loss's tensors, each under a prefix.
        for key in USUAL_KEYS:
            part = {name: array for name, array in arrays.items() if name.startswith(f"{key}.")}
            if 0 < len(part) < len(arrays):
                yield ".".join((*keys, key)), part
    for key, inner in named.items():
        if "optim" not in key.lower():
            yield from _state_dicts(inner, (*keys, key))


def _array(tensor: Any) -> Array:
    """It has the tensor's dtype, unless that is an 8-bit float."""
    import torch

    if tensor.dtype == torch.bfloat16:
        return np.asarray(np.asarray(tensor.view(torch.int16)).view(BFLOAT16))
    return np.asarray(tensor.float() if tensor.is_floating_point() and tensor.itemsize == 1 else tensor)


def _labels(stored: dict[Any, Any]) -> tuple[str, ...]:
    from explorer.interop.pickles import plain

    settings = (stored.get(key) for key in _SETTINGS_KEYS)
    # An unpickled namespace keeps its values as attributes.
    places = [stored, *(each | getattr(each, "__dict__", {}) for each in settings if isinstance(each, dict))]
    for labels in (plain(place.get(key)) for place in places for key in _LABEL_KEYS):
        if isinstance(labels, dict):
            is_by_label = all(isinstance(number, int) for number in labels.values())
            by_number = {number: label for label, number in labels.items()} if is_by_label else labels
            labels = [by_number.get(number) for number in range(len(labels))]
        if isinstance(labels, list | tuple) and labels:
            names = tuple(map(plain, labels))
            if all(isinstance(name, str) for name in names):
                return names if len(set(names)) == len(names) else ()
    return ()
