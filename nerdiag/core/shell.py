"""Commands as the user's shell takes them: sh, or on Windows cmd and PowerShell."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable

from nerdiag.core.file_systems import is_clutter

# PowerShell splits a word at a comma, and one that begins with a dash at a dot or colon.
_PLAIN_ON_WINDOWS = re.compile(r"(?!-.*[.:])[\w+=:./\\-]+")


def shell_line(arguments: Iterable[str]) -> str:
    """The arguments as one line to paste."""
    return " ".join(map(_windows_word if sys.platform == "win32" else shlex.quote, arguments))


def _windows_word(word: str) -> str:
    """cmd knows no single quotes, and loses track of what is quoted at a quote after a backslash."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def with_home(arguments: Iterable[str]) -> list[str]:
    """With `~` filled in, which Windows' shells leave to the program."""
    is_left = sys.platform == "win32"
    return [os.path.expanduser(a) if is_left and re.match(r"~([/\\]|\Z)", a) else a for a in arguments]  # noqa: PTH111


def expanded(paths: Iterable[str]) -> tuple[str, ...]:
    """With `*` and `?` filled in, which Windows' shells leave to the program."""
    return tuple(found for path in paths for found in _matches(path) or [path])


def _matches(pattern: str) -> list[str]:
    # No name there has * or ?, but many have brackets.
    if sys.platform != "win32" or not re.search(r"[*?]", pattern.removeprefix("\\\\?\\")):
        return []
    found = glob.glob(pattern.replace("[", "[[]"), recursive=True)  # noqa: PTH207
    return sorted(path for path in found if not is_clutter(os.path.basename(path)))  # noqa: PTH119
