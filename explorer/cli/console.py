"""Results go to stdout and progress to stderr."""

import io
import json
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import contextmanager, suppress

from explorer.core.jobs import Job, Worker

_TERMINAL_SECONDS, _LOG_SECONDS = 0.2, 5
_MOST_SKIPPED = 30
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


def use_utf8() -> None:
    """Makes stdout and stderr exist and write UTF-8.

    Windows gives redirected output a code page that lacks most characters, and a windowed program has no output.
    """
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def note(text: str, end: str = "\n") -> None:
    """Prints the text to stderr, unless it is empty."""
    if text:
        with suppress(OSError):  # a terminal that has been closed must not keep a run from being saved
            print(text, end=end, file=sys.stderr, flush=True)


def note_skipped(reasons: Sequence[str]) -> None:
    """Notes the first few reasons for skipping inputs, and how many more there are."""
    for reason in reasons[:_MOST_SKIPPED]:
        note(f"Skipped: {reason}")
    if len(reasons) > _MOST_SKIPPED:
        note(f"Skipped {len(reasons) - _MOST_SKIPPED:,} more.")


def print_json(value: object) -> None:
    """Prints the value as indented JSON."""
    print(json.dumps(value, indent=2))


def print_table(rows: Sequence[Sequence[str]], left_aligned: int) -> None:
    """Prints the rows in columns. The first `left_aligned` columns align left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if column < left_aligned else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(cells).rstrip())


@contextmanager
def on_stop_signal(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, SIGTERM and SIGHUP call `stop`, and interrupt nothing. One that is ignored, as by nohup, stays so."""
    heeded = [each for each in _STOP_SIGNALS if signal.getsignal(each) is not signal.SIG_IGN]
    earlier = {each: signal.signal(each, lambda *_: stop()) for each in heeded}
    try:
        yield
    finally:
        for each, handler in earlier.items():
            signal.signal(each, handler)


def watch[T](job: Job[T], worker: Worker, meanwhile: Callable[[], None] = lambda: None) -> T:
    """Runs the job and shows its progress. A signal stops it as the window's Stop button would."""
    live = sys.stderr.isatty()
    worker.submit(job)
    with on_stop_signal(job.stop):
        while not wait([job.future], _TERMINAL_SECONDS if live else _LOG_SECONDS).done and not job.future.cancelled():
            fraction, text = job.status
            line = f"{job.title}: {text}" if fraction is None else f"{job.title}: {fraction:.0%} · {text}"
            note(f"\r{line}\x1b[K" if live else f"{line}\n", end="")
            meanwhile()
    if live:
        note("\r\x1b[K", end="")
    return job.result()
