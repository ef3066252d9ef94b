"""The C library's failures as exceptions, and its notes as warnings."""

import inspect
import re
import warnings


class FormatError(ValueError):
    """A file is cut short, corrupt or of an unknown kind."""


class UnsupportedError(RuntimeError):
    """What was asked is valid, but not possible with this build, device or data."""


class Note(UserWarning):
    """Something worked, but by a guess or not quite as asked."""


EXCEPTIONS: dict[str, type[Exception]] = {
    "OPR_ERR_ARGUMENT": ValueError,
    "OPR_ERR_IO": OSError,
    "OPR_ERR_FORMAT": FormatError,
    "OPR_ERR_MEMORY": MemoryError,
    "OPR_ERR_UNSUPPORTED": UnsupportedError,
}


def respell(message: str) -> str:
    """Gives the options that a message names in backquotes their underscores."""
    return re.sub(r"`[a-z-]+(?=[` ])", lambda name: name[0].replace("-", "_"), message)


def exception_for(status: str, message: str) -> Exception:
    is_missing = status == "OPR_ERR_IO" and "No such file" in message
    kind = FileNotFoundError if is_missing else EXCEPTIONS.get(status, RuntimeError)
    return kind(respell(message))


def warn(message: str) -> None:
    """At the caller's own line."""
    frame, level = inspect.currentframe(), 1
    while frame and str(frame.f_globals.get("__name__")).startswith(("opalray.", "contextlib")):
        frame, level = frame.f_back, level + 1
    warnings.warn(respell(message), Note, stacklevel=level)
