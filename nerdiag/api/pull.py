"""Pulling a project from Label Studio or doccano, for the first time or again."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.corpus.document import Origin
from nerdiag.loading.paths import parse_input
from nerdiag.servers import pulling
from nerdiag.servers.address import EXAMPLE, Address, parse_address
from nerdiag.servers.logins import Login, Tool, make_known
from nerdiag.servers.pulled import Pulled, pulled
from nerdiag.servers.pulling import Fetched

__all__ = ["EXAMPLE", "Address", "Fetched", "Login", "Pulled", "Tool", "make_known", "parse_address"]

Logins = Mapping[str, Login]
"""What the user has typed, for each server."""
_ANY_SERVER = ""


def logins_of(token: str | None) -> Logins:
    """A token that a script passes, for the one server that it means."""
    return {_ANY_SERVER: Login(token)} if token else {}


def login_for(server: str, logins: Logins) -> Login | None:
    return logins.get(server) or logins.get(_ANY_SERVER)


def recognise(address: str, progress: Progress = silent) -> tuple[Tool, Address]:
    """Which tool answers at an address that the user has given."""
    return pulling.recognise(parse_address(address), progress)


def pull(address: str, output: str | os.PathLike[str], logins: Logins, progress: Progress) -> Fetched:
    """From an address that the user has given. From then on, files that name its server are believed."""
    tool, found = recognise(address, progress)
    make_known(found.server)
    return pulling.pull(tool, found, Path(output), login_for(found.server, logins), progress)


def pulled_among(paths: Iterable[str], origins: Iterable[Origin] = ()) -> list[Pulled]:
    """The pulled files among some inputs, and among the `origins` that lie in their folders. It is quick."""
    given = [parse_input(path).path.resolve() for path in paths]
    read = [Path(origin.path).resolve() for origin in origins]
    # The origin of a member of a zip lies in that zip.
    inside = [one for path in read for one in (path, path.parent) if any(map(one.is_relative_to, given))]
    return list(filter(None, map(pulled, dict.fromkeys([*given, *inside]))))


def pull_again(files: Sequence[Pulled], logins: Logins, progress: Progress = silent) -> list[Fetched]:
    """No server is contacted unless the user has given them all."""
    for file in files:
        pulling.require_known(file)
    return [
        pulling.pull(
            file.tool,
            file.address,
            file.path,
            login_for(file.address.server, logins),
            portion(progress, number / len(files), (number + 1) / len(files)),
        )
        for number, file in enumerate(files)
    ]


def required_pulled(name: str, files: list[Pulled]) -> list[Pulled]:
    if not files:
        raise InputError(
            "No pulled file is there, so nerdiag knows of no server. Give the project's address, as your "
            f"browser shows it, and a file: nerdiag pull {EXAMPLE} -o tasks.json",
            file=name,
            code="not-pulled",
        )
    return files
