"""Changed content, packed as its file was: in zips and tar archives, and with gzip, bzip2 or xz."""

import bz2
import copy
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from nerdiag.core.errors import OutputError
from nerdiag.formats.common.archives import zip_of
from nerdiag.formats.common.compression import is_tar, member_name

Changes = Mapping[tuple[str, ...], bytes | None]
"""New contents, each under the members that lead to it. None leaves one out; `()` is the file itself."""

_UTF8_NAME = 0x800
_GZIP_HAS_EXTRA, _GZIP_HAS_NAME = 4, 8


def repacked(stored: bytes | None, changes: Changes, name: str) -> bytes | None:
    """What a file becomes. `stored` is None for a new one."""
    data, pack = _opened(stored or b"")
    if () in changes:
        return None if (content := changes[()]) is None else pack(content)
    inner: dict[str, dict[tuple[str, ...], bytes | None]] = defaultdict(dict)
    for (member, *rest), content in changes.items():
        inner[member][tuple(rest)] = content
    try:
        return pack((_tar if is_tar(data) else _zip)(data, inner, name))
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError) as error:
        raise OutputError(
            f"{name} has a member that is encrypted, damaged or packed in an unusual way, so it cannot be "
            "copied. Unpack it and give the folder."
        ) from error


def _opened(stored: bytes) -> tuple[bytes, Callable[[bytes], bytes]]:
    if stored.startswith(b"\x1f\x8b"):
        return gzip.decompress(stored), partial(_gzipped, stored)
    if stored.startswith(b"\xfd7zXZ"):
        return lzma.decompress(stored), lzma.compress
    if stored.startswith(b"BZh") and stored.startswith(b"1AY", 4):
        return bz2.decompress(stored), partial(bz2.compress, compresslevel=int(stored[3:4]))
    return stored, bytes


def _gzipped(old: bytes, content: bytes) -> bytes:
    """With the name and the time that the old header has."""
    start = 12 + int.from_bytes(old[10:12], "little") if old[3] & _GZIP_HAS_EXTRA else 10
    name = old[start : old.index(0, start)].decode("latin-1") if old[3] & _GZIP_HAS_NAME else ""
    with gzip.GzipFile(name, "wb", 6, made := io.BytesIO(), int.from_bytes(old[4:8], "little")) as stream:
        stream.write(content)
    return made.getvalue()


class _Member(zipfile.ZipInfo):
    """Keeps the bytes of a name that is not marked as UTF-8, which `zipfile` would spell anew."""

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        return self.raw_name, self.flag_bits | self.name_flag

    @classmethod
    def like(cls, old: zipfile.ZipInfo, encoding: str | None) -> "_Member":
        new = cls(old.filename, old.date_time)
        for name in ("compress_type", "comment", "extra", "create_system", "internal_attr", "external_attr"):
            setattr(new, name, getattr(old, name))
        new.name_flag = old.flag_bits & _UTF8_NAME
        new.raw_name = old.orig_filename.encode("utf-8" if new.name_flag else encoding or "cp437")
        return new

    raw_name: bytes
    name_flag: int


def _zip(data: bytes, changes: Mapping[str, Changes], name: str) -> bytes:
    with (
        zip_of(data or _EMPTY_ZIP) as old,
        zipfile.ZipFile(made := io.BytesIO(), "w") as new,
    ):
        new.comment, members = old.comment, old.infolist()
        for member in members:
            content: bytes | None = old.read(member)
            if member.filename in changes:
                content = repacked(content, changes[member.filename], f"{name}/{member.filename}")
            if content is not None:
                new.writestr(_Member.like(member, old.metadata_encoding), content)  # type: ignore[attr-defined]
        newest = max((member.date_time for member in members), default=(1980, 1, 1, 0, 0, 0))
        for added in sorted(changes.keys() - set(old.namelist())):
            if (content := repacked(None, changes[added], f"{name}/{added}")) is not None:
                new.writestr(zipfile.ZipInfo(added, newest), content, zipfile.ZIP_DEFLATED)
    return made.getvalue()


_EMPTY_ZIP = b"PK\x05\x06" + bytes(18)


def _tar(data: bytes, changes: Mapping[str, Changes], name: str) -> bytes:
    kind = tarfile.GNU_FORMAT if data.startswith(b"ustar  \0", 257) else tarfile.PAX_FORMAT
    made, seen = io.BytesIO(), set()
    with (
        tarfile.open(fileobj=io.BytesIO(data)) as old,
        tarfile.open(fileobj=made, mode="w", format=kind) as new,
    ):

        def add(member: tarfile.TarInfo, stored: bytes | None) -> None:
            own = member_name(member.name)
            content = repacked(stored, changes[own], f"{name}/{own}") if own in changes else stored
            if content is not None:
                member = copy.copy(member)
                member.size, member.type = len(content), tarfile.REGTYPE
                new.addfile(member, io.BytesIO(content))

        for member in old:
            seen.add(member_name(member.name))
            if member.issparse():
                raise tarfile.TarError(member.name)
            if member.isfile():
                add(member, data[member.offset_data : member.offset_data + member.size])
            else:
                new.addfile(member)
        for added in sorted(changes.keys() - seen):
            add(tarfile.TarInfo(added), None)
    return made.getvalue()
