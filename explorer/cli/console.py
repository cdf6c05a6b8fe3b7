"""Results go to stdout and progress to stderr."""

import json
import sys
from collections.abc import Sequence
from concurrent.futures import wait

from explorer.engine.jobs import Job, Worker

_TERMINAL_SECONDS, _LOG_SECONDS = 0.2, 5


def note(text: str) -> None:
    if text:
        print(text, file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(rows: Sequence[Sequence[str]], left_aligned: int) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if column < left_aligned else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(cells).rstrip())


def watch[T](job: Job[T], worker: Worker) -> T:
    """Runs the job and shows its progress. Ctrl-C stops it as the window's Stop button would."""
    live = sys.stderr.isatty()
    worker.submit(job)
    try:
        while not wait([job.future], _TERMINAL_SECONDS if live else _LOG_SECONDS).done:
            fraction, text = job.status
            line = f"{job.title}: {text}" if fraction is None else f"{job.title}: {fraction:.0%} · {text}"
            print(f"\r{line}\x1b[K" if live else f"{line}\n", end="", file=sys.stderr, flush=True)
    except KeyboardInterrupt:
        job.stop()
    finally:
        if live:
            print("\r\x1b[K", end="", file=sys.stderr)
    return job.result()
