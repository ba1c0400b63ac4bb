"""Where a token comes from, and which servers may be sent one."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import click

from nerdiag.core.errors import LoginNeeded, NerdiagError, import_extra

_SERVICE = "nerdiag"


@dataclass(frozen=True)
class Tool:
    """`variable` holds a token. With `account`, the variables of a user name and a password may stand in."""

    title: str
    suffix: str
    variable: str
    hint: str
    account: tuple[str, str] | None = None


LABEL_STUDIO = Tool(
    "Label Studio", ".json", "LABEL_STUDIO_API_KEY", "Label Studio shows your token under Account & Settings."
)
DOCCANO = Tool(
    "doccano",
    ".zip",
    "DOCCANO_TOKEN",
    "Only an administrator of the project can export it.",
    ("DOCCANO_USERNAME", "DOCCANO_PASSWORD"),
)


@dataclass(frozen=True)
class Login:
    """A token or, with a `user`, their password. With `keep`, the token goes into the keyring if it works."""

    secret: str = field(repr=False)
    user: str = ""
    keep: bool = False
    origin: str = "that you gave"


def find_login(tool: Tool, server: str) -> Login:
    """From the environment, or else from the keyring."""
    if token := os.environ.get(tool.variable):
        return Login(token, origin=f"in {tool.variable}")
    if tool.account:
        user, password = (os.environ.get(name) for name in tool.account)
        if user and password:
            return Login(password, user, origin=f"in {' and '.join(tool.account)}")
    # Each system's keyring fails in its own way, and many computers have none.
    with suppress(Exception):
        if token := import_extra("keyring", extra="servers", purpose="").get_password(_SERVICE, server):
            return Login(token, origin="in the keyring")
    raise login_needed(tool, server, f"{tool.title} at {server} needs you to sign in.")


def token_of(login: Login, tool: Tool, server: str) -> str:
    """As it goes into a header. It may have been copied with the word that stands before it there."""
    token = login.secret.strip().removeprefix("Token ").removeprefix("Bearer ")
    if not (token and token.isascii() and token.isprintable() and " " not in token):
        raise login_needed(tool, server, f"The token {login.origin} has characters that no token has.")
    return token


def login_needed(tool: Tool, server: str, fact: str) -> LoginNeeded:
    either = f"{' and '.join(tool.account)}, or " if tool.account else ""
    error = LoginNeeded(
        f"{fact} Set {either}{tool.variable} in the environment, or keep a token in the keyring with "
        f"`keyring set {_SERVICE} {server}`. {tool.hint}"
    )
    error.fact, error.server, error.hint, error.by_password = fact, server, tool.hint, bool(tool.account)
    return error


def keep_token(server: str, token: str) -> tuple[str, ...]:
    """Returns a warning if that fails."""
    try:
        keyring = import_extra("keyring", extra="servers", purpose="The keyring")
    except NerdiagError as error:
        return (f"The token was not kept. {error}",)
    with suppress(Exception):
        keyring.set_password(_SERVICE, server, token)
        if keyring.get_password(_SERVICE, server) == token:
            return ()
    return ("The token was not kept, since this computer has no keyring, or it is locked.",)


def is_known(server: str) -> bool:
    """Whether the user has given this server's address on this computer. Anyone can write one into a file."""
    try:
        return server in _known_file().read_text(encoding="utf-8").split()
    except (OSError, ValueError):
        return False


def make_known(server: str) -> None:
    if not is_known(server):
        with suppress(OSError):
            _known_file().parent.mkdir(parents=True, exist_ok=True)
            with _known_file().open("a", encoding="utf-8") as lines:
                lines.write(f"{server}\n")


def _known_file() -> Path:
    return Path(click.get_app_dir("nerdiag")) / "servers.txt"
