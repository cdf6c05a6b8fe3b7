"""A record of the failures that nobody foresaw."""

import logging
import platform
import traceback
from contextlib import closing
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from typing import NamedTuple

from explorer.core import paths

_LARGEST = 1_000_000


class ErrorReport(NamedTuple):
    """An unforeseen failure, in one sentence and in full."""

    summary: str
    details: str


def record(error: BaseException) -> ErrorReport:
    """Writes an unforeseen error to the log, if it can, and gives its report."""
    versions = f"NN Explorer {version('nn-explorer')}, Python {platform.python_version()}, {platform.platform()}"
    details, path = "".join([f"{versions}\n", *traceback.format_exception(error)]), paths.state() / "errors.log"
    summary = f"Something unexpected went wrong: {error!r:.300}."
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(RotatingFileHandler(path, maxBytes=_LARGEST, backupCount=1, encoding="utf-8")) as handler:
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            handler.emit(logging.makeLogRecord({"msg": details}))
    except OSError:
        return ErrorReport(summary, details)
    return ErrorReport(f"{summary} The details are in {path}.", details)
