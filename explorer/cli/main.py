"""The entry point: a command, or the window."""

import gc
import sys

from explorer.cli.console import use_utf8
from explorer.core.errors import Cancelled, UserError, explaining

COMMANDS = ("list", "summary", "train", "teach", "predict", "generate", "compress", "export", "import")


def main() -> None:
    """Runs the command line, and turns any error into a message and an exit status."""
    use_utf8()
    try:
        with explaining():
            _run(sys.argv[1:])
    except UserError as error:
        sys.exit(str(error))
    except (Cancelled, KeyboardInterrupt):
        print("Stopped.", file=sys.stderr)
        sys.exit(130)
    except Exception as error:
        from explorer.core import log

        sys.exit(log.record(error).summary)


def _run(arguments: list[str]) -> None:
    if len(arguments) > 1 or (arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-"))):
        from explorer.cli.commands import app

        gc.set_threshold(200_000)  # or it would walk through a long table's rows over and over
        app(prog_name="nn-explorer")
    else:
        from explorer.app.launch import launch

        sys.exit(launch(*arguments))
