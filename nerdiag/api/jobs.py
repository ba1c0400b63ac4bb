"""The table of jobs, and the command that makes a job's result again."""

import importlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from nerdiag.api.inputs import NO_CHOICES, Opened
from nerdiag.api.options import InputOptions, Options, Source, as_sources, is_path
from nerdiag.reports.provenance import CitedFile, Provenance
from nerdiag.reports.subjects import Subjects

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.corpus.document import Origin

Read: TypeAlias = "Opened | Corpus | Origin"
"""Something that a job read."""

JOBS = (
    *("inspect", "agree", "disagreements", "compare", "diff", "merge"),
    *("agenda", "feedback", "guideline", "log", "rework"),
    *("audit", "fix", "suspects", "split", "subwords", "convert"),
    *("evaluate", "forecast", "curve"),
)
"""Each is a command, a function, and a module of this package."""

PROJECT_JOBS = ("ask", "answers")
"""In Python these are methods of `Project`, and the window does their work on its own open project."""


@dataclass(frozen=True)
class Job:
    """A job's options record, and its `run(inputs, options, progress)`."""

    options: type[Options]
    run: Callable[..., Any]


def job(name: str) -> Job:
    """The job of one of `JOBS` or `PROJECT_JOBS`, imported now."""
    module = importlib.import_module(f"nerdiag.api.{name}")
    return Job(getattr(module, f"{name.capitalize()}Options"), module.run)


def command_line(name: str, inputs: Source, options: Options) -> list[str]:
    """The arguments, from `nerdiag` on, that run a job. Empty if an input or an option is only in memory.

    An `Opened` gives its paths and the load flags that it was opened with.
    """
    sources, flags, chosen = as_sources(inputs), options.flags(), options.chosen()
    if chosen.keys() - flags.keys():
        return []
    beside = {key: value for key, value in chosen.items() if flags[key].holds(object)}
    given = [*sources, *(item for value in beside.values() for item in _items(value))]
    if not all(each.paths if isinstance(each, Opened) else is_path(each) for each in given):
        return []
    opened = next((each for each in given if isinstance(each, Opened)), None)
    if opened and opened.options != NO_CHOICES and isinstance(options, InputOptions):
        if options.loading not in (NO_CHOICES, opened.options):
            return []
        options = options.with_loading(opened.options)
    options = replace(options, **{key: _paths(v) for key, v in beside.items() if isinstance(v, tuple)})
    return ["nerdiag", name, *map(_argument, _paths(sources)), *options.to_flags()]


@dataclass(frozen=True)
class Citation:
    """What a result's report cites: the files that were read, the settings that matter, and the command.

    `subjects` are the people and documents in what was read, which a private report must hide.
    """

    origins: tuple["Origin", ...]
    settings: Mapping[str, Any]
    command: Sequence[str]
    subjects: Subjects

    @property
    def provenance(self) -> Provenance:
        return Provenance(
            [CitedFile(each.path, each.sha256) for each in self.origins], self.settings, self.command
        )


def cite(name: str, inputs: Source, options: Options, read: Iterable[Read], **settings: Any) -> Citation:
    """The citation of one run of a job."""
    from nerdiag.corpus.document import Origin

    origins, subjects = list[Origin](), Subjects()
    for each in read:
        if isinstance(each, Origin):
            origins.append(each)
        else:
            origins += each.origins
            subjects += Subjects.of(each.corpus if isinstance(each, Opened) else each)
    return Citation(tuple(dict.fromkeys(origins)), settings, command_line(name, inputs, options), subjects)


def file_origin(path: str, format: str) -> "Origin":
    """A file that holds no annotations, for a report to cite and never to replace."""
    from nerdiag.formats.common.source import Source as File

    return File(Path(path)).origin(format)


def _items(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, Mapping) else as_sources(value)


def _paths(sources: Iterable[Any]) -> tuple[str, ...]:
    return tuple(
        p for each in sources for p in (each.paths if isinstance(each, Opened) else [os.fspath(each)])
    )


def _argument(path: str) -> str:
    """A leading dash would make it a flag. The name in `NAME=PATH` is stripped, so a space can guard that."""
    if not path.startswith("-"):
        return path
    return f" {path}" if "=" in path and not os.path.lexists(path) else f"./{path}"
