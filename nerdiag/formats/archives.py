"""Zips, read in memory and within limits. Nothing is ever unpacked to disk."""

import io
import zipfile
from dataclasses import dataclass

from nerdiag.base.errors import InputError
from nerdiag.formats import limits


@dataclass
class Allowance:
    """What a zip and all zips inside it may still unpack to."""

    byte_count: int
    members: int


class Archive(zipfile.ZipFile):
    depth: int
    allowance: Allowance


def open_zip(data: bytes, name: str, inside: object = None) -> zipfile.Path:
    """The root of a zip. `inside` is the archive that holds it, if any."""
    try:
        archive = Archive(io.BytesIO(data))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError, OverflowError) as error:
        message = "This zip is damaged or incomplete. Download or export it again."
        raise InputError(message, file=name, code="bad-zip") from error
    archive.filename = name
    if isinstance(inside, Archive):
        archive.depth, archive.allowance = inside.depth + 1, inside.allowance
    else:
        plausible = limits.FREELY_COMPRESSED_BYTES + limits.MAX_COMPRESSION * len(data)
        archive.depth = 1
        archive.allowance = Allowance(min(plausible, limits.MAX_UNZIPPED_BYTES), limits.MAX_ZIP_MEMBERS)
    _check(archive, name)
    return zipfile.Path(archive)


def _check(archive: Archive, name: str) -> None:
    """Declared sizes can be trusted, because `Source` never unpacks more than was declared."""
    members = archive.infolist()
    archive.allowance.members -= len(members)
    archive.allowance.byte_count -= (unpacked := sum(member.file_size for member in members))
    if archive.depth > limits.MAX_ZIP_DEPTH:
        cause = f"It lies inside {limits.MAX_ZIP_DEPTH} other zips."
    elif archive.allowance.members < 0:
        cause = f"It holds more than {limits.MAX_ZIP_MEMBERS:,} files."
    elif archive.allowance.byte_count < 0:
        cause = (
            f"It unpacks to {limits.size(unpacked)}. The limit is {limits.size(limits.MAX_UNZIPPED_BYTES)}, "
            f"and {limits.MAX_COMPRESSION} times the size of the zip."
        )
    else:
        return
    raise InputError(f"{cause} If you trust it, unpack it and open the folder.", file=name, code="too-large")
