"""Opening a network by name."""

from pathlib import Path

from explorer.core.errors import UserError
from explorer.interop.catalog import CATALOG
from explorer.interop.pretrained import imagenet
from explorer.project import file
from explorer.project.document import Document

LIBRARIES = ("torchvision:", "timm:")
_ADVICE = {
    **dict.fromkeys(
        (".py", ".ipynb"),
        "is Python code, which cannot be imported. Export the model with torch.onnx.export, and open that file.",
    ),
    **dict.fromkeys(
        (".pt", ".pth", ".safetensors", ".ckpt", ".bin"),
        "is a checkpoint. Name the network that it is for, and load the weights into that with --weights or from the "
        "File menu.",
    ),
    **dict.fromkeys(
        (".h5", ".keras", ".pb", ".tflite"), "is a TensorFlow model. Convert it to ONNX, and open that file."
    ),
}
"""For files that people take for a network."""


def open_network(name: str, pretrained: bool = False) -> Document:
    """The document for a catalog name, a file or a library's model. Anything but a .nnx file gives an untitled copy."""
    if name.lower() in CATALOG:
        return Document(CATALOG[name.lower()].project, name.lower())
    if name.lower().startswith(LIBRARIES):
        from explorer.interop.pytorch.zoo import import_model

        return Document(import_model(name, pretrained, imagenet().labels), name.partition(":")[2].strip())
    path = Path(name).expanduser()
    if path.suffix.lower() == ".onnx":
        from explorer.interop.onnx.reader import read_onnx

        return Document(read_onnx(path, imagenet().labels), f"{path.stem} from ONNX")
    if not path.exists() and path.suffix.lower() != file.SUFFIX:
        raise UserError(f"There is no network or file called {name}. 'nn-explorer list' names the networks.")
    if path.is_dir():
        raise UserError(f"{name} is a folder. Name a {file.SUFFIX} or .onnx file.")
    try:
        return Document(file.load(path), path.stem, path.resolve())
    except UserError:
        if advice := _ADVICE.get(path.suffix.lower()):
            raise UserError(f"{path.name} {advice}") from None
        raise
