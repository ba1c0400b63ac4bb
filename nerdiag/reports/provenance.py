"""Where a report came from: enough to check its inputs and make it again."""

import hashlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from nerdiag import __version__
from nerdiag.base.plain import plain


@dataclass(frozen=True, slots=True)
class Input:
    path: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Provenance:
    """`command` is the argument list, starting with `nerdiag`. It has no date, so reruns are identical."""

    inputs: Sequence[Input] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    command: Sequence[str] = ()
    version: str = __version__

    @property
    def command_line(self) -> str:
        return shlex.join(self.command)

    def to_json(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "inputs": [asdict(source) for source in self.inputs],
            "settings": plain(self.settings),
            "command": self.command_line,
        }


def checksummed(paths: Iterable[str | Path]) -> tuple[Input, ...]:
    """Each path with its SHA-256. A folder's is that of the `sha256sum` listing of its visible files."""
    return tuple(Input(str(path), _checksum(Path(path))) for path in paths)


def _checksum(path: Path) -> str:
    if not path.is_dir():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    names = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
    listing = "".join(f"{_checksum(path / name)}  {name}\n" for name in names if "/." not in f"/{name}")
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
