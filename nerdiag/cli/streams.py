"""Standard output and error, which on Windows have a narrow encoding or are missing."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_LETTERS_SHOWN = 1500
_ERROR_ICON = 0x10


@contextmanager
def prepared_streams() -> Iterator[None]:
    """Streams that take any script. Where there is no console, a failure is shown in a box."""
    # Windows would write to files and pipes in a code page that lacks α and most scripts.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    unseen = io.StringIO()
    sys.stdout, sys.stderr = sys.stdout or unseen, sys.stderr or unseen
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a document's script must not stop the command.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        yield
    except SystemExit as ending:
        if ending.code and unseen.getvalue():
            _show(unseen.getvalue()[-_LETTERS_SHOWN:])
        raise


def _show(message: str) -> None:
    """Without Qt, which may be what failed."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, message, "nerdiag", _ERROR_ICON)
