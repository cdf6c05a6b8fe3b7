"""Where the application's own files are."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_state_path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the assets and the manual inside the package; a checkout has them beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"
MANUAL = ASSETS.parent / "docs"


def downloads() -> Path:
    """The folder for downloads and caches."""
    return Path(os.environ.get("NN_EXPLORER_CACHE") or user_cache_path("nn-explorer", appauthor=False))


def state() -> Path:
    """The folder for the log, and for drafts of unsaved work."""
    return Path(os.environ.get("NN_EXPLORER_STATE") or user_state_path("nn-explorer", appauthor=False))
