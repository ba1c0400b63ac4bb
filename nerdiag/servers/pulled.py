"""A pulled file. It says where it came from, and has a checksum that tells whether anyone has changed it."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nerdiag.core.errors import InputError, OutputError
from nerdiag.servers.address import Address, parse_address
from nerdiag.servers.logins import DOCCANO, LABEL_STUDIO, Tool

_KEY = "nerdiag_pull"
# It opens a JSON file, and is the comment that ends a zip.
_STAMP = re.compile(rb'"%b": \{"address": "([!#-~]+)", "sha256": "([0-9a-f]{64})"\}' % _KEY.encode())
_BLANK, _STAMP_BYTES = b"0" * 64, 2048


@dataclass(frozen=True)
class Pulled:
    path: Path
    address: Address

    @property
    def tool(self) -> Tool:
        return DOCCANO if self.path.suffix.lower() == DOCCANO.suffix else LABEL_STUDIO


def pulled(path: Path) -> Pulled | None:
    """None for any other file. It is quick."""
    suffix = path.suffix.lower()
    if suffix in (LABEL_STUDIO.suffix, DOCCANO.suffix):
        with suppress(OSError, InputError):
            if not path.is_file():
                return None
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - _STAMP_BYTES) if suffix == DOCCANO.suffix else 0)
                if stamp := _STAMP.search(file.read(_STAMP_BYTES)):
                    return Pulled(path, parse_address(stamp[1].decode()))
    return None


def task_files(path: Path, address: Address, tasks: Sequence[Any], config: str) -> dict[Path, bytes]:
    """Label Studio's tasks in the shape of its API's reply, and the config beside them."""
    reply = json.dumps({"total": len(tasks), "tasks": tasks}, ensure_ascii=False, indent=1)
    content = f"{{\n {_stamp(address)},{reply[1:]}\n"
    markup = f"{config.strip()}\n<!-- {_stamp(address).replace('--', '-%2D')} -->\n"
    texts = {path: content, config_path(path): markup}
    # A lone surrogate comes out as its JSON escape.
    return {where: _signed(text.encode(errors="backslashreplace")) for where, text in texts.items()}


def zip_file(path: Path, address: Address, members: Mapping[str, bytes]) -> dict[Path, bytes]:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
        archive.comment = _stamp(address).encode()
    return {path: _signed(content.getvalue())}


def config_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.config.xml")


def check_replaceable(path: Path, address: Address, tool: Tool) -> None:
    """A pull replaces only what an earlier pull of the same project wrote, and only as it was written."""
    if (earlier := pulled(path)) and earlier.address != address:
        raise OutputError(f"{path} was pulled from another project, {earlier.address}. Choose another name.")
    for one in (path, config_path(path)) if tool == LABEL_STUDIO else (path,):
        try:
            if one.exists() and not (one.is_file() and _is_as_signed(one.read_bytes())):
                raise OutputError(
                    f"{one} is not as a pull left it, and nerdiag never overwrites your own work. "
                    "Move it away, or pull to another name."
                )
        except OSError as error:
            raise OutputError(f"Cannot read {one}: {error.strerror}. Choose another name.") from None


def _stamp(address: Address) -> str:
    return f'"{_KEY}": ' + json.dumps({"address": str(address), "sha256": _BLANK.decode()})


def _checksum_place(content: bytes) -> slice | None:
    """The stamp opens a JSON file and ends any other. Between, a text may quote one."""
    stamps = [_STAMP.search(content, 0, _STAMP_BYTES)] if content.startswith(b"{") else []
    stamps += reversed(list(_STAMP.finditer(content, max(0, len(content) - _STAMP_BYTES))))
    return next((slice(*stamp.span(2)) for stamp in stamps if stamp), None)


def _signed(content: bytes) -> bytes:
    """With the checksum of the content, taken while the checksum is blank."""
    signed, place = bytearray(content), _checksum_place(content)
    assert place is not None
    signed[place] = _BLANK
    signed[place] = hashlib.sha256(signed).hexdigest().encode()
    return bytes(signed)


def _is_as_signed(content: bytes) -> bool:
    return _checksum_place(content) is not None and _signed(content) == content
