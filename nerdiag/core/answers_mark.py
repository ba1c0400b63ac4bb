"""Telling a file of second opinions from annotations, without importing what reads either."""

from pathlib import Path

MARK = "nerdiag_answers"
# Enough to get past the greeting of a message that the answers were pasted into.
_SNIFFED_BYTES = 4096


def is_answers_file(path: str | Path) -> bool:
    try:
        with Path(path).open("rb") as file:
            return f'"{MARK}"' in decoded(file.read(_SNIFFED_BYTES))
    except (OSError, ValueError):
        return False


def decoded(content: bytes) -> str:
    """An editor that pasted answers were saved with may have chosen UTF-16."""
    return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
