"""Files packed with gzip, bzip2, xz or tar, unpacked in memory and within the limits on zips."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.formats.common import limits
from nerdiag.formats.common.archives import allowance_of

_OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_MARKS = tuple(_OPENERS)
_SUFFIX = re.compile(r"(?<=.)\.(gz|bz2|xz)$", re.IGNORECASE)


def unpacked_name(name: str) -> str:
    """`x.jsonl` for `x.jsonl.gz`."""
    return _SUFFIX.sub("", name) if name.endswith(("z", "Z", "2")) else name


def unpacked(data: bytes, name: str, inside: zipfile.ZipFile | None = None) -> bytes:
    """What a file holds, with a tar archive turned into a zip. `inside` is the zip that it lies in."""
    is_compressed = data.startswith(_MARKS)
    if not is_compressed and not is_tar(data):
        return data
    import tarfile

    allowance = allowance_of(data, inside)
    limit = min(limits.MAX_FILE_BYTES, allowance.byte_count)
    try:
        if is_compressed:
            opener = next(opener for mark, opener in _OPENERS.items() if data.startswith(mark))
            with opener(io.BytesIO(data)) as stream:
                data = stream.read(limit + 1)
        if len(data) > limit:
            message = f"Unpacked, it exceeds {limits.size(limit)}. If you trust it, unpack it first."
            raise InputError(message, file=name, code="too-large")
        allowance.byte_count -= len(data)
        return _as_zip(data) if is_tar(data) else data
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, tarfile.TarError) as error:
        message = "This packed file is damaged or incomplete. Download or pack it again."
        raise InputError(message, file=name, code="bad-zip") from error


def is_tar(data: bytes) -> bool:
    return data.startswith((b"ustar\0", b"ustar  \0"), 257)


def member_name(name: str) -> str:
    """What a tar archive's member is called in the zip that is made of it."""
    return name.removeprefix("./").encode(errors="replace").decode()


def _as_zip(data: bytes) -> bytes:
    """Links are passed over, and so are sparse files, which could unpack to any size."""
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(data)) as tar, zipfile.ZipFile(made := io.BytesIO(), "w") as archive:
        for member in tar:
            if member.isfile() and not member.issparse():
                name = member_name(member.name)
                archive.writestr(
                    zipfile.ZipInfo(name), data[member.offset_data : member.offset_data + member.size]
                )
    return made.getvalue()
