"""Where a report came from: enough to check its inputs and make it again."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from nerdiag import __version__
from nerdiag.core.plain import plain
from nerdiag.core.shell import shell_line


@dataclass(frozen=True, slots=True)
class CitedFile:
    """An input of a report, with its checksum."""

    path: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Provenance:
    """A report's inputs, settings and command. It has no date, so that reruns are identical.

    `command` is the argument list, starting with `nerdiag`.
    """

    inputs: Sequence[CitedFile] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    command: Sequence[str] = ()
    version: str = __version__

    @property
    def command_line(self) -> str:
        return shell_line(self.command)

    def to_json(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "inputs": [asdict(source) for source in self.inputs],
            "settings": plain(self.settings),
            "command": self.command_line,
        }
