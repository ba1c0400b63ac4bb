"""Where a report from the window came from: its inputs, its settings, and the command that makes it again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from nerdiag.reports.provenance import CitedFile, Provenance
from nerdiag_ui.shell.session import Session

if TYPE_CHECKING:
    from nerdiag.corpus.document import Origin
    from nerdiag.reports.model import Report


def inputs_of(origins: Iterable["Origin"]) -> list[CitedFile]:
    return [CitedFile(origin.path, origin.sha256) for origin in dict.fromkeys(origins)]


def open_arguments(session: Session) -> tuple[list[str], list[str]]:
    """The paths and the load flags that give a command what is open. A project has its choices inside."""
    if session.project:
        return [str(session.project.path)], []
    return [*session.paths], session.options.to_flags() if session.options else []


def cite(session: Session, command: Sequence[str]) -> Provenance:
    """The open files, and `command` on them. It reads the project file, so call it inside a task."""
    corpus, project, options = session.corpus, session.project, session.options
    paths, flags = open_arguments(session)
    return Provenance(
        inputs_of([*([project.origin()] if project else []), *(corpus.origins if corpus else ())]),
        options.to_json() if options else {},
        ["nerdiag", command[0], *paths, *flags, *command[1:]] if command and paths else (),
    )


def with_settings(report: "Report", **settings: Any) -> "Report":
    provenance = report.provenance
    return replace(report, provenance=replace(provenance, settings={**provenance.settings, **settings}))
