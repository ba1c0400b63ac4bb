"""An input file, on disk or inside a zip."""

import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nerdiag.base.errors import InputError

_HEAD_BYTES = 65_536


@dataclass(eq=False)
class Source:
    path: Path | zipfile.Path
    encoding: str | None = None

    @property
    def name(self) -> str:
        """The path as messages show it."""
        return str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def stem(self) -> str:
        return self.path.stem

    @cached_property
    def data(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise InputError(
                f"Cannot read it: {error.strerror}.", file=self.name, code="unreadable"
            ) from error

    @cached_property
    def text(self) -> str:
        """The decoded file, without a byte order mark, with its line ends as they are."""
        return self.data.decode(self.encoding or "utf-8-sig")

    @cached_property
    def head(self) -> str:
        """The start of the text, for sniffing. Decoding it never fails."""
        return self.data[:_HEAD_BYTES].decode(self.encoding or "utf-8-sig", "replace")

    def relative(self, name: str) -> "Source | None":
        """The file at `name` from this one's folder, if there is one."""
        path = self.path.parent / name
        return Source(path, self.encoding) if path.is_file() else None

    def above(self, name: str) -> "Source | None":
        """The nearest file of this name in this one's folder or the three above it."""
        folder = self.path.parent
        for _ in range(4):
            if (folder / name).is_file():
                return Source(folder / name, self.encoding)
            folder = folder.parent
        return None
