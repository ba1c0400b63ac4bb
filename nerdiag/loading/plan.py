"""The import plan: which files are read, how, and as whose work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nerdiag.corpus.document import Role
from nerdiag.loading.options import LoadOptions


@dataclass(frozen=True)
class PlannedFile:
    """A file to read. `path` leads to it from its input, through any zips, and is empty if it is the input.

    `options` are the read options that the survey settled. `layers` maps each name inside the file, or None,
    to its layer; a name that it lacks stays as it is. `document` is the id of a file that is one document.
    `whole_file` is set where a file without document markers is one. Work in a file with a higher `newer`
    replaces the same person's on the same document.
    """

    path: str
    format: str
    options: Mapping[str, Any] = field(default_factory=dict)
    layers: Mapping[str | None, str] = field(default_factory=dict)
    split: str | None = None
    document: str | None = None
    whole_file: bool = False
    newer: int = 0


@dataclass(frozen=True)
class PlannedInput:
    """One path that the user gave, with the `name` of `NAME=PATH`, and the files to read under it."""

    path: str
    name: str | None
    files: Sequence[PlannedFile]


@dataclass(frozen=True)
class LeftOut:
    """A file that is not read. `lost` is set if it seems to hold annotations that nothing else has."""

    file: str
    reason: str
    code: str
    lost: bool = False


@dataclass(frozen=True)
class Plan:
    """All that loading needs to know.

    `roles` are the layers' own, before `options` rename layers and change roles and labels. A plan with
    `open_questions` is not carried out. `rework` has the answers about copies that a tool imported: for each,
    whose work it is, or "" for nobody's yet.
    """

    inputs: Sequence[PlannedInput]
    roles: Mapping[str, Role]
    options: LoadOptions
    left_out: Sequence[LeftOut] = ()
    open_questions: Sequence[str] = ()
    rework: Mapping[str, str] = field(default_factory=dict)

    @property
    def paths(self) -> tuple[str, ...]:
        """The inputs as a user would give them."""
        return tuple(f"{one.name}={one.path}" if one.name else one.path for one in self.inputs)

    def with_file_options(self, options_of: Callable[[PlannedFile, Path], Mapping[str, Any]]) -> "Plan":
        """With other read options, which follow from each file and its whole path."""
        inputs = []
        for one in self.inputs:
            top = Path(one.path).resolve()
            files = [replace(file, options=options_of(file, top / file.path)) for file in one.files]
            inputs.append(replace(one, files=files))
        return replace(self, inputs=inputs)
