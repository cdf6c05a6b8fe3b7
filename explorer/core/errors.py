"""The failures that a user is meant to read."""

from collections.abc import Callable
from contextlib import ContextDecorator

from pydantic import ValidationError

OUT_OF_MEMORY = "The memory ran out. Use a smaller batch, network or dataset, or close other programs."
_TORCH_OUT_OF_MEMORY = (
    *("can't allocate memory", "not enough memory", "bad_alloc"),  # the CPU
    *("out of memory", "ALLOC_FAILED", "ALLOCATION_FAILED"),  # CUDA, cuBLAS and cuDNN
    "Invalid buffer size",  # MPS
)


class UserError(Exception):
    """Something cannot be done. The message names the cause in plain words and is shown as it is."""


class Cancelled(Exception):
    """The user stopped a job."""


def refusal_of(check: Callable[[], object]) -> str | None:
    """What the check would tell the user, if it fails."""
    try:
        check()
    except UserError as error:
        return str(error)
    return None


def first_complaint(error: ValidationError) -> str:
    """What a validation found wrong, as one short phrase that starts with the field."""
    complaint = error.errors()[0]
    if complaint["type"] == "extra_forbidden":
        return f"{complaint['loc'][-1]!s:.60} is not one of its settings"
    field = next((part for part in reversed(complaint["loc"]) if str(part).isidentifier()), None)
    message = complaint["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"{str(field).replace('_', ' ')} {message}" if field else message


class explaining(ContextDecorator):
    """Turns what the machine lacks or refuses into a UserError. That of a file starts with `failure`."""

    def __init__(self, failure: str = "") -> None:
        self._failure = failure

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OSError):
            subject = self._failure or error.filename or "The system refused"
            raise UserError(f"{subject}: {error.strerror or error}.") from None
        if error and _is_out_of_memory(error):
            # The UserError keeps the error and this frame, and through them all that the failed work held.
            error.__traceback__ = error.__context__ = error.__cause__ = None
            del traceback
            raise UserError(OUT_OF_MEMORY) from None


def _is_out_of_memory(error: BaseException) -> bool:
    is_torchs = isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in _TORCH_OUT_OF_MEMORY)
    return is_torchs or isinstance(error, MemoryError)
