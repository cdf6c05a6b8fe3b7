"""Opening a network by name."""

from pathlib import Path

from explorer.catalog import CATALOG
from explorer.catalog.pretrained import imagenet
from explorer.errors import UserError
from explorer.project import file
from explorer.project.document import Document

LIBRARIES = ("torchvision:", "timm:")


def open_network(name: str, pretrained: bool = False) -> Document:
    """A catalog name, a file, or a library's model. Anything but a .nnx file gives an untitled copy."""
    if name.lower() in CATALOG:
        return Document(CATALOG[name.lower()].project, name.lower())
    if name.lower().startswith(LIBRARIES):
        from explorer.exchange.zoo import import_model

        return Document(import_model(name, pretrained, imagenet().labels), name.partition(":")[2].strip())
    path = Path(name).expanduser()
    if path.suffix.lower() == ".onnx":
        from explorer.exchange.onnx_reader import read_onnx

        return Document(read_onnx(path, imagenet().labels), f"{path.stem} from ONNX")
    if not path.exists() and path.suffix.lower() != file.SUFFIX:
        raise UserError(f"There is no network or file called {name}. 'nn-explorer list' names the networks.")
    return Document(file.load(path), path.stem, path.resolve())
