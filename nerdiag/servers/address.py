"""A project's address, as a browser shows it."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from nerdiag.core.errors import InputError

EXAMPLE = "http://localhost:8080/projects/3/data"

_PAGE = re.compile(r"((?:/[\w~%-][\w.~%-]*)*?)(?:/api|/v1)?/projects/([0-9]{1,18})(?:/.*)?", re.ASCII)
_LONGEST = 1000
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:]+")
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    """`server` is the scheme, the host and any prefix under which the tool runs. It has no final slash."""

    server: str
    project: int

    def __str__(self) -> str:
        return f"{self.server}/projects/{self.project}"


def parse_address(given: str) -> Address:
    """No error repeats what was given, since a token may have been pasted in its place."""
    try:
        parts = urlsplit(given.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise _bad("The address has a host or a port that cannot be.") from None
    if parts.scheme not in _USUAL_PORTS or not _HOST.fullmatch(host):
        raise _bad("The address must start with http:// or https://, and a host.")
    if "@" in parts.netloc:
        raise _bad("The address must not hold a user name or a password.")
    if len(host + parts.path) > _LONGEST or not (page := _PAGE.fullmatch(re.sub("/+", "/", parts.path))):
        raise _bad("The address names no project.")
    place = f"[{host}]" if ":" in host else host
    place += "" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}"
    return Address(f"{parts.scheme}://{place}{page[1]}", int(page[2]))


def _bad(fault: str) -> InputError:
    advice = f"Open the project in your browser, and copy the address from there: {EXAMPLE}"
    return InputError(f"{fault} {advice}", code="bad-address")
