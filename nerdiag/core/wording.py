"""How counts, scores and the user's own words appear in sentences."""

import math
import re
from collections.abc import Sequence

UNDEFINED = "–"
_QUOTATION = re.compile("“[^”]*”")
_PLAIN_QUOTES = str.maketrans("“”", '""')


def quote(text: str, limit: int = 60) -> str:
    """Mark words taken from a document.

    Every sentence that cites a document must do so through this function: reports that leave out
    the text rely on the marks to find it.
    """
    shown = text if len(text) <= limit else text[: limit - 1] + "…"
    return "“" + shown.translate(_PLAIN_QUOTES).replace("\r", "").replace("\n", "⏎") + "”"


def without_quotations(sentence: str) -> str:
    return _QUOTATION.sub("“…”", sentence)


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`1 span`, `1,204 spans`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def score(value: float | None, digits: int = 3) -> str:
    return UNDEFINED if value is None or math.isnan(value) else f"{value:z.{digits}f}"


def listing(items: Sequence[str], limit: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more` past the limit."""
    shown = [*items[: limit - 1], f"{len(items) - limit + 1:,} more"] if len(items) > limit else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
