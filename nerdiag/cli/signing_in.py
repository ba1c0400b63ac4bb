"""Asking for a token at a terminal. No flag takes one, since flags show in the history and in `ps`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

import click

from nerdiag.cli.console import with_progress
from nerdiag.core.errors import LoginNeeded
from nerdiag.core.progress import Progress

if TYPE_CHECKING:
    from nerdiag.api.pull import Login, Logins

T = TypeVar("T")


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def agrees(question: str) -> bool:
    with _interruptible():
        return click.confirm(question, err=True)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Click would end with the status 1, which is that of a failed gate."""
    try:
        yield
    except click.Abort:
        raise KeyboardInterrupt from None


def signed_in(run: Callable[["Logins", Progress], T], logins: dict[str, "Login"]) -> T:
    """Run a job, and again with what the user types if a server wants it. That is added to `logins`."""
    from nerdiag.api.pull import Login

    while True:
        try:
            return with_progress(lambda given, _, progress: run(given, progress), logins, None)
        except LoginNeeded as error:
            if not at_terminal() or error.server in logins:
                raise
            click.echo(f"{error.fact} {error.hint}", err=True)
            with _interruptible():
                user = click.prompt("User name", err=True) if error.by_password else ""
                secret = click.prompt("Password" if user else "Token", hide_input=True, err=True)
            logins[error.server] = Login(secret, user, agrees("Keep the token in this computer's keyring?"))
