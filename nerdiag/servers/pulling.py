"""Fetching a project into a file."""

import re
from dataclasses import dataclass
from pathlib import Path

from nerdiag.core.atomic import replace_all
from nerdiag.core.errors import InputError, ServerError, UnknownServer
from nerdiag.core.progress import Progress, silent
from nerdiag.core.shell import shell_line
from nerdiag.core.wording import count, listing
from nerdiag.formats.labelstudio.own_work import is_own_gold, is_rework
from nerdiag.servers.address import Address
from nerdiag.servers.connection import Connection, Refused, Unanswered, printable
from nerdiag.servers.doccano import LABELS_FILE, Doccano
from nerdiag.servers.labelstudio import LabelStudio
from nerdiag.servers.logins import DOCCANO, LABEL_STUDIO, Login, Tool, find_login, is_known
from nerdiag.servers.pulled import Pulled, check_replaceable, task_files, zip_file

# doccano's pages in other languages are under /fr, /de and so on. Its API is not.
_LANGUAGE = re.compile(r"(.+://.+)/[a-z]{2}")


@dataclass(frozen=True)
class Fetched:
    """What a pull wrote. The first of the `files` is the one to open."""

    files: tuple[Path, ...]
    summary: str
    warnings: tuple[str, ...] = ()

    def __fspath__(self) -> str:
        return str(self.files[0])

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.warnings])


def recognise(address: Address, progress: Progress = silent) -> tuple[Tool, Address]:
    """Both tools have the same addresses. Each one's API turns a stranger away in JSON. No token is sent."""
    probes = [
        (LABEL_STUDIO, address.server, "/api/projects/{}/"),
        (DOCCANO, address.server, "/v1/projects/{}"),
    ]
    if shorter := _LANGUAGE.fullmatch(address.server):
        probes.append((DOCCANO, shorter[1], "/v1/projects/{}"))
    failures: list[ServerError] = []
    for tool, server, path in probes:
        try:
            with Connection(server, progress) as connection:
                connection.ask(dict, "GET", path.format(address.project))
        except Unanswered:
            raise
        except ServerError as error:
            if not isinstance(error, Refused) or error.status not in (401, 403):
                failures.append(error)
                continue
        return tool, Address(server, address.project)
    raise failures[0]


def require_known(file: Pulled) -> None:
    if not is_known(file.address.server):
        command = shell_line(["nerdiag", "pull", str(file.address), "-o", str(file.path)])
        error = UnknownServer(
            f"{file.path.name} says that it came from {file.address.server}, which you have not given on "
            f"this computer, so nothing was sent there. If that is your server, pull once by its address: "
            f"{printable(command)}"
        )
        error.server = file.address.server
        raise error


def pull(tool: Tool, address: Address, path: Path, login: Login | None, progress: Progress) -> Fetched:
    """`address` is one that the user has given. Nothing is written unless everything has arrived."""
    if path.suffix.lower() != tool.suffix:
        message = f"This is {tool.title}, whose work goes into a file with a name that ends in {tool.suffix}."
        raise InputError(message, code="bad-option")
    check_replaceable(path, address, tool)
    with Connection(address.server, progress) as connection:
        login = login or find_login(tool, address.server)
        client = (Doccano if tool == DOCCANO else LabelStudio)(connection, address.project, login)
        if isinstance(client, Doccano):
            files, held = _from_doccano(client, address, path)
        else:
            files, held = _from_label_studio(client, address, path)
    check_replaceable(path, address, tool)
    replace_all(files)
    return Fetched(tuple(files), f"Pulled “{client.title}” into {path.name}: {held}.", client.warnings)


def _from_label_studio(client: LabelStudio, address: Address, path: Path) -> tuple[dict[Path, bytes], str]:
    if not (tasks := client.tasks()):
        raise ServerError(f"The project “{client.title}” has no tasks, so nothing was written.")
    works = [one for task in tasks for one in task["annotations"] if not is_own_gold(one)]
    skips = sum(bool(one.get("was_cancelled")) for one in works)
    numbers = {
        "task": len(tasks),
        "annotation": len(works) - skips,
        "skip": skips,
        "draft": sum(len(task.get("drafts", ())) for task in tasks),
        "prediction": sum(not is_rework(one) for task in tasks for one in task["predictions"]),
    }
    files = task_files(path, address, tasks, str(client.project.get("label_config") or "<View/>"))
    return files, listing([count(number, noun) for noun, number in numbers.items() if number])


def _from_doccano(client: Doccano, address: Address, path: Path) -> tuple[dict[Path, bytes], str]:
    members = client.files()
    sizes = {
        printable(Path(name).stem): data.count(b"\n") for name, data in members.items() if name != LABELS_FILE
    }
    if not sizes:
        raise ServerError(f"Nobody has annotated “{client.title}” yet, so nothing was written.")
    held = listing([f"{count(size, 'document')} of {name}" for name, size in sizes.items()], 8)
    return zip_file(path, address, members), held
