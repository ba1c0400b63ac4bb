"""An input file, on disk or inside a zip."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import FileIO
from pathlib import Path, PurePath
from typing import cast
from weakref import WeakKeyDictionary

from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import composed, spellings, windows_cause
from nerdiag.core.notices import Notice
from nerdiag.corpus.document import Origin
from nerdiag.formats.common.archives import open_zip
from nerdiag.formats.common.compression import unpacked, unpacked_name
from nerdiag.formats.common.encodings import Encoding, detect_encoding
from nerdiag.formats.common.limits import check_file_size

Place = Path | zipfile.Path
"""A file or folder, on disk or inside a zip."""
Address = tuple[Path, tuple[str, ...]]
"""A file on disk by its absolute path, and the members that lead from it through any zips."""

_holders: WeakKeyDictionary[zipfile.ZipFile, Place] = WeakKeyDictionary()

# Enough for any format's header and first records, and little enough to show to every sniffer.
_HEAD_BYTES = 65_536
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, KeyError, OverflowError)


@dataclass(eq=False)
class Source:
    """One input's bytes and text, each read when first needed. `x.jsonl.gz` is read as `x.jsonl`.

    `companions` are the files that a reader reached through this one; `notices` come from decoding.
    """

    path: Place
    encoding: str | None = None
    companions: list["Source"] = field(default_factory=list, repr=False)
    notices: list[Notice] = field(default_factory=list, repr=False)
    listed: Mapping[str, Path] | None = field(default=None, repr=False)
    """Files that are known to lie beside it, by name. It saves asking the disk for each."""
    name: str = field(init=False, repr=False)
    """The path as messages show it."""
    stem: str = field(init=False, repr=False)
    """With composed accents, since it may become a document's id or an annotator's name."""
    suffix: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        name = unpacked_name(packed := self.path.name)
        plain = self.path if name == packed else PurePath(name)
        self.name, self.stem, self.suffix = str(self.path), composed(plain.stem), plain.suffix.lower()

    @property
    def _outer_zip(self) -> zipfile.ZipFile | None:
        return self.path.root if isinstance(self.path, zipfile.Path) else None

    @cached_property
    def data(self) -> bytes:
        return unpacked(self._stored, self.name, self._outer_zip)

    @cached_property
    def _stored(self) -> bytes:
        try:
            if isinstance(self.path, zipfile.Path):
                return self._unzipped(self.path)
            with FileIO(self.path) as file:
                check_file_size(size := os.fstat(file.fileno()).st_size, self.name)
                # Asking for a byte more shows the end of the file in one call, where `readall` takes four.
                data = file.read(size + 1)
                return data if len(data) == size else data + file.readall()
        except OSError as error:
            cause = windows_cause(error, self.name) or error.strerror or "it is damaged"
            message = f"Cannot read it: {cause}."
            raise InputError(message, file=self.name, code="unreadable") from error

    def _unzipped(self, path: zipfile.Path) -> bytes:
        try:
            member = path.root.getinfo(path.at)
            check_file_size(member.file_size, self.name)
            # Only these two methods stop unpacking at the size asked for.
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                message = "It is encrypted or packed in an unusual way. Unpack the zip and open the folder."
                raise InputError(message, file=self.name, code="bad-zip")
            with path.root.open(member) as stream:
                return stream.read(member.file_size + 1)
        except _ZIP_FAULTS as error:
            message = "This part of the zip is damaged. Download or export the zip again."
            raise InputError(message, file=self.name, code="bad-zip") from error

    @property
    def is_zip(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"PK\x05\x06"))

    @cached_property
    def archive(self) -> zipfile.Path:
        """The root folder of this zip. Its size and depth are within the limits."""
        root = open_zip(self.data, self.name, self._outer_zip)
        _holders[root.root] = self.path
        return root

    @property
    def address(self) -> Address:
        return address_of(self.path)

    @cached_property
    def decoding(self) -> Encoding:
        """The encoding that was named, or else the one that the bytes suggest."""
        return Encoding(self.encoding) if self.encoding else detect_encoding(self.data)

    @cached_property
    def text(self) -> str:
        """The decoded file, without a byte order mark, with its line ends as they are."""
        name = self.decoding.name
        if self.decoding.guessed:
            message = f"It is not UTF-8, and was read as {name}. If letters look wrong, give --encoding."
            self.notices.append(Notice("warning", "encoding-guessed", message, self.name))
        try:
            text = self.data.decode(name)
        except UnicodeDecodeError as error:
            line = self.data[: error.start].decode(name, "replace").count("\n") + 1
            message = f"Bytes here are not valid {name}, and were read as U+FFFD. Check --encoding."
            self.notices.append(Notice("error", "bad-bytes", message, self.name, line))
            text = self.data.decode(name, "replace")
        return text.removeprefix("\ufeff")

    @cached_property
    def head(self) -> str:
        """The start of the text, for sniffing. Decoding it never fails."""
        return self.data[:_HEAD_BYTES].decode(self.decoding.name, "replace").removeprefix("\ufeff")

    def origin(self, format_name: str) -> Origin:
        """This file as a report cites it."""
        return Origin(self.name, format_name, hashlib.sha256(self._stored).hexdigest())

    def relative(self, name: str) -> "Source | None":
        """The file at `name` from this one's folder, if there is one."""
        if self.listed and name in self.listed:
            self.companions.append(Source(self.listed[name], self.encoding))
            return self.companions[-1]
        folder = folder_of(self.path)
        if found := self.companion(folder / name):
            return found
        packing = self.path.name.removeprefix(unpacked_name(self.path.name))
        return self.companion(folder / (name + packing)) if packing else None

    def above(self, name: str) -> "Source | None":
        """The nearest file of this name in this one's folder or the three above it."""
        folder = folder_of(self.path.absolute() if isinstance(self.path, Path) else self.path)
        for _ in range(4):
            if found := self.companion(folder / name):
                return found
            if isinstance(folder, zipfile.Path) and not folder.at:
                break
            folder = folder_of(folder)
        return None

    def companion(self, path: Place) -> "Source | None":
        """The file at this path, if there is one. Its extension may be in capitals, its accents apart."""
        try:
            found = next(filter(_is_file, _spellings_of(path)), None)
        except (OSError, ValueError):
            return None
        if found is None:
            return None
        self.companions.append(Source(found, self.encoding))
        return self.companions[-1]


class MemorySource(Source):
    """Data that a caller holds. Its maker sets `name` and `data`, and no file lies beside it."""

    @cached_property
    def _stored(self) -> bytes:
        return self.data

    def companion(self, path: Place) -> None:
        return None


def _is_file(path: Place) -> bool:
    # Some versions of zipfile take any name for a file's.
    return path.is_file() and (isinstance(path, Path) or path.exists())


def _spellings_of(path: Place) -> Iterator[Place]:
    yield path if path.name.isascii() else child_of(folder_of(path), path.name)
    yield child_of(folder_of(path), path.stem + path.suffix.upper())


def folder_of(path: Place) -> Place:
    return cast(Place, path.parent)


def child_of(folder: Place, name: str) -> Place:
    """The file or folder of this name, in whichever form its accents are stored."""
    if name.isascii():
        return folder / name
    return next((one for form in spellings(name) if (one := folder / form).exists()), folder / name)


def address_of(path: Place) -> Address:
    if isinstance(path, Path):
        return Path(os.path.abspath(path)), ()  # noqa: PTH100 (links keep the names the user sees)
    file, members = address_of(_holders[path.root])
    return file, (*members, path.at)
