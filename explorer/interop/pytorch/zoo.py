"""Models from torchvision and timm, by name."""

import difflib
import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout

from torch import nn

from explorer.core.errors import UserError
from explorer.core.wording import listing
from explorer.data.images.preprocessing import Preprocessing
from explorer.interop.assembly import project_from
from explorer.interop.pytorch.tracing import trace
from explorer.project.project import Project

_Model = tuple[nn.Module, Preprocessing]


def import_model(name: str, pretrained: bool, labels: Sequence[str]) -> Project:
    """The project for torchvision:NAME or timm:NAME. The library itself downloads and caches the weights."""
    library, _, model_name = name.partition(":")
    load = {"torchvision": _torchvision, "timm": _timm}[library.lower()]
    if pretrained:
        import truststore

        truststore.inject_into_ssl()  # torchvision downloads with urlopen, which may have no root certificates
    try:
        # The libraries print as they download. A windowed program has no streams, and stdout may not take the path.
        with redirect_stdout(io.StringIO()), redirect_stderr(sys.stderr or io.StringIO()):
            module, preprocessing = load(model_name.strip(), pretrained)
    except UserError:
        raise
    except Exception as error:  # both libraries pass on whatever their HTTP clients raise
        if not pretrained:
            raise
        raise UserError(f"The weights of {name} could not be loaded: {str(error).strip().splitlines()[0]}") from None
    try:
        assembly = trace(module, preprocessing.shape)
    except UserError as error:
        raise UserError(f"{name} cannot be imported: {error}.") from None
    return project_from(assembly, labels, preprocessing, f"Pretrained, from {name}" if pretrained else None)


def _torchvision(name: str, pretrained: bool) -> _Model:
    from torchvision import models

    _require_listed(name.lower(), models.list_models(models), "torchvision")
    weights = models.get_model_weights(name).DEFAULT
    is_inception = name.lower() in ("googlenet", "inception_v3")
    options = {"init_weights": False} if is_inception and not pretrained else {}
    module = models.get_model(name, weights=weights if pretrained else None, progress=False, **options)
    # The two Inceptions rescale their input themselves, which belongs in the preprocessing.
    module.transform_input = False
    preset = weights.transforms()
    scale = ((0.5,) * 3, (0.5,) * 3) if is_inception else (tuple(preset.mean), tuple(preset.std))
    side, bicubic = preset.crop_size[0], preset.interpolation.value == "bicubic"
    return module, Preprocessing("photo", (3, side, side), *scale, min(1, side / preset.resize_size[0]), bicubic)


def _timm(name: str, pretrained: bool) -> _Model:
    try:
        import timm
    except ImportError:
        raise UserError("Importing from timm needs that package: pip install timm") from None

    _require_listed(name, [*timm.list_models(), *timm.list_pretrained()], "timm")
    module = timm.create_model(name, pretrained=pretrained)
    config = timm.data.resolve_data_config(model=module)  # type: ignore[attr-defined, no-untyped-call]
    crop, bicubic = min(1, config["crop_pct"]), config["interpolation"] == "bicubic"
    return module, Preprocessing("photo", tuple(config["input_size"]), config["mean"], config["std"], crop, bicubic)


def _require_listed(name: str, names: Sequence[str], library: str) -> None:
    if name not in names:
        close = difflib.get_close_matches(name, names)
        hint = f" Close: {listing(close)}." if close else ""
        raise UserError(f"{library} has no image classifier called {name}.{hint}")
