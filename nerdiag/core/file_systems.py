"""Where the file systems of Windows and macOS differ from Linux's."""

import errno
import os
import re
import sys
from pathlib import Path
from unicodedata import is_normalized, normalize

NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]\Z')
"""What Windows refuses or drops in the name of a file."""
DEVICE = re.compile(r"(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|\Z)", re.IGNORECASE)
"""Matches the names that Windows keeps for devices, whatever their suffix."""
OFFICE_LOCK = "~$"
"""How the name begins of the file that Excel keeps beside an open workbook."""

_CLUTTER = {"__macosx", "icon\r", "thumbs.db", "desktop.ini"}
# Unless long paths are switched on. A folder must leave room for a name of 12 characters.
_LONGEST_PATH, _LONGEST_FOLDER = 259, 247
_FOLDER_TOO_LONG = 206
_UNLIMITED = "\\\\?\\"


def composed(name: str) -> str:
    """A Mac may store the `é` in a path as `e` and an accent. People and other files have one letter.

    A name that no Mac took apart stays as it is, since NFC would also replace some Chinese characters.
    """
    if name.isascii():
        return name
    parts = re.split(r"([/\\])", name)
    return "".join(normalize("NFC", part) if is_normalized("NFD", part) else part for part in parts)


def spellings(name: str) -> list[str]:
    """The name, and its other forms. On a Mac they find one file, but in its zips and copies they do not."""
    return list(dict.fromkeys([name, composed(name), normalize("NFD", name)]))


def folded(name: str) -> str:
    """Names that fold alike are one file on Windows or on a Mac."""
    return normalize("NFD", normalize("NFD", name).upper().casefold())


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden, or was left by Finder, Explorer or Excel."""
    return name.startswith((".", OFFICE_LOCK)) or name.lower() in _CLUTTER


def identity(path: str | Path) -> object:
    """What all names of one file or folder share, in any case and by any link. None if there is none."""
    try:
        status = os.stat(path)  # noqa: PTH116 (quicker)
    except (OSError, ValueError):
        return None
    # Some network and cloud drives number no file.
    return (status.st_dev, status.st_ino) if status.st_ino else folded(os.path.realpath(path))


def is_same(first: str | Path, second: str | Path) -> bool:
    """Whether both paths lead to one file or folder."""
    return (found := identity(first)) is not None and found == identity(second)


def name_fault(path: Path) -> str | None:
    """Why Windows would refuse this path, or write somewhere else. On other systems, None."""
    for name in path.parts[bool(path.anchor) :] if sys.platform == "win32" else ():
        if DEVICE.match(name):
            return f"Windows keeps the name '{name}' for a device"
        if name != ".." and NOT_IN_NAMES.search(name):
            return 'on Windows a name cannot have any of < > : " | ? * or end in a dot or space'
    return None


def windows_cause(error: OSError, file: str | Path) -> str | None:
    """The cause and the remedy, where Windows' own words would mislead."""
    if sys.platform != "win32":
        return None
    if isinstance(error, PermissionError) and os.path.isfile(file):  # noqa: PTH113
        return "it is open in another program such as Excel, or protected. Close it there and try again"
    longest = max(len(os.path.abspath(path)) for path in (file, error.filename or file))  # noqa: PTH100
    too_long = error.errno == errno.ENOENT and longest > _LONGEST_PATH
    if too_long or getattr(error, "winerror", None) == _FOLDER_TOO_LONG:
        return "the path is too long for Windows. Use a folder with a shorter path, or switch on long paths"
    return None


def with_room(folder: str, characters: int) -> str:
    """An absolute folder, spelt so that Windows allows paths that go on for this many characters more."""
    if sys.platform != "win32" or len(folder) + characters < _LONGEST_FOLDER or folder.startswith(_UNLIMITED):
        return folder
    return _UNLIMITED + (f"UNC{folder[1:]}" if folder.startswith("\\\\") else folder)


def for_c_library(path: Path) -> bytes:
    """A new file's path for a library that calls `fopen`, which on Windows takes no UTF-8."""
    if sys.platform == "win32":
        import ctypes

        # The short form is in ASCII, on the drives that keep one.
        short = ctypes.create_unicode_buffer(_LONGEST_PATH + 1)
        ctypes.windll.kernel32.GetShortPathNameW(str(path.parent), short, len(short))
        return str(Path(short.value or path.parent, path.name)).encode("mbcs", "replace")
    return os.fsencode(path)
