"""Failures that a user can act on. The app and the command line show these as messages."""

import importlib
from collections.abc import Sequence
from types import ModuleType

from nerdiag.core.notices import Notice, located
from nerdiag.core.questions import Question


class NerdiagError(Exception):
    """A failure whose message gives the cause and what to do about it."""


class InputError(NerdiagError):
    """Bad input, with the place where it was found; or an input that raises `questions`."""

    questions: Sequence[Question] = ()
    notices: Sequence[Notice] = ()
    """Those of the likeliest reading, where there are questions."""

    def __init__(
        self, message: str, *, file: str | None = None, line: int | None = None, code: str = "bad-input"
    ) -> None:
        super().__init__(located(message, file, line))
        self.message = message
        self.file = file
        self.line = line
        self.code = code


class OutputError(NerdiagError):
    """A file could not be written. Whatever stood at its path is unchanged."""


class FileLost(OutputError):
    """An open project's file was replaced, moved or deleted by another program."""


class ServerError(NerdiagError):
    """An annotation tool could not be reached, or did not do what was asked."""


class LoginNeeded(ServerError):
    """There is no token for a server, or it was not accepted. A form shows the `fact` and the `hint`."""

    fact = server = hint = ""
    by_password = False


class UnknownServer(ServerError):
    """A file names a server that the user has never given, so nothing was sent there."""

    server = ""


class Cancelled(NerdiagError):
    """Raised by a progress callback to stop the work that called it."""


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise NerdiagError(
            f"{purpose} needs the '{extra}' extra. In nerdiag's folder, run: pip install \".[{extra}]\""
        ) from error
