"""Layers on the system clipboard, so that they can go from one project to another."""

from pydantic import ValidationError
from PySide6.QtCore import QByteArray, QMimeData
from PySide6.QtGui import QGuiApplication

from explorer.graph import storage
from explorer.graph.model import Graph

_MIME = "application/x-nn-explorer-graph"


def put(piece: Graph) -> None:
    mime = QMimeData()
    mime.setData(_MIME, QByteArray(storage.to_json(piece)))
    QGuiApplication.clipboard().setMimeData(mime)


def take() -> Graph | None:
    mime = QGuiApplication.clipboard().mimeData()
    try:
        return storage.from_json(bytes(mime.data(_MIME).data())) if mime else None
    except ValidationError:
        return None
