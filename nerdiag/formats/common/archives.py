"""Zips, read in memory and within limits. Nothing is ever unpacked to disk."""

import io
import zipfile
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from nerdiag.core.errors import InputError
from nerdiag.formats.common import limits


@dataclass
class UnzipBudget:
    """What a zip and all zips inside it may still unpack to."""

    byte_count: int
    members: int


_opened: WeakKeyDictionary[zipfile.ZipFile, tuple[int, UnzipBudget]] = WeakKeyDictionary()


def zip_of(data: bytes) -> zipfile.ZipFile:
    """A Mac spells the names in UTF-8 without saying so. Those of a DOS code page are no valid UTF-8."""
    try:
        return zipfile.ZipFile(io.BytesIO(data), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(io.BytesIO(data))


def open_zip(data: bytes, name: str, inside: zipfile.ZipFile | None = None) -> zipfile.Path:
    """The root of a zip. `inside` is the archive that holds it, if any."""
    try:
        archive = zip_of(data)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError, OverflowError) as error:
        message = "This zip is damaged or incomplete. Download or export it again."
        raise InputError(message, file=name, code="bad-zip") from error
    archive.filename = name
    depth = _opened[inside][0] if inside and inside in _opened else 0
    allowance = allowance_of(data, inside)
    _opened[archive] = depth + 1, allowance
    _check(archive, name, depth + 1, allowance)
    return zipfile.Path(archive)


def allowance_of(data: bytes, inside: zipfile.ZipFile | None) -> UnzipBudget:
    """What packed data may unpack to. Inside a zip, it shares that zip's budget."""
    if inside and inside in _opened:
        return _opened[inside][1]
    plausible = limits.FREELY_COMPRESSED_BYTES + limits.MAX_COMPRESSION * len(data)
    return UnzipBudget(min(plausible, limits.MAX_UNZIPPED_BYTES), limits.MAX_ZIP_MEMBERS)


def _check(archive: zipfile.ZipFile, name: str, depth: int, allowance: UnzipBudget) -> None:
    """Declared sizes can be trusted, because `Source` never unpacks more than was declared."""
    members = archive.infolist()
    allowance.members -= len(members)
    allowance.byte_count -= (unpacked := sum(member.file_size for member in members))
    if depth > limits.MAX_ZIP_DEPTH:
        cause = f"It lies inside {limits.MAX_ZIP_DEPTH} other zips."
    elif allowance.members < 0:
        cause = f"It holds more than {limits.MAX_ZIP_MEMBERS:,} files."
    elif allowance.byte_count < 0:
        cause = (
            f"It unpacks to {limits.size(unpacked)}. The limit is {limits.size(limits.MAX_UNZIPPED_BYTES)}, "
            f"and {limits.MAX_COMPRESSION} times the size of the zip."
        )
    else:
        return
    raise InputError(f"{cause} If you trust it, unpack it and open the folder.", file=name, code="too-large")
