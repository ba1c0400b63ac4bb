"""How counts, scores and the user's own words appear in sentences."""

import math
from collections.abc import Iterable, Sequence

from nerdiag.core.messages import Message, ValueKind, joined, named, user_value

UNDEFINED = "–"

_PLAIN_QUOTES = str.maketrans("“”", '""')


def quote(text: str, limit: int = 60, kind: ValueKind = "text") -> Message:
    """`text` in quotation marks, on one line and cut to `limit` characters.

    Every sentence that cites a document must do so through this function, so that a report can leave the
    words out. `kind` says what is quoted, if it is not a document's words.
    """
    shown = text if len(text) <= limit else text[: limit - 1] + "…"
    shown = shown.translate(_PLAIN_QUOTES).replace("\r", "").replace("\n", "⏎")
    return user_value(kind, text, f"“{shown}”", "“{}”")


def label_name(label: str) -> str:
    """A label in a sentence: in quotation marks where it would be read as an ordinary word or a number."""
    return f"“{label}”" if label.islower() or label[:1].isdigit() else label


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: `1 span`, `1,204 spans`. Give `plural` where adding an s is wrong."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def score(value: float | None, digits: int = 3) -> str:
    """A score to `digits` decimals, or a dash if it is undefined."""
    return UNDEFINED if value is None or math.isnan(value) else f"{value:z.{digits}f}"


def percent(share: float | None) -> str:
    """A whole percentage, which is 0% or 100% only if it is exactly that, or a dash if it is undefined."""
    if share is None or math.isnan(share):
        return UNDEFINED
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def points(before: float, after: float) -> str:
    """A change of a share, from its figures as they are shown, so that a reader's subtraction agrees."""
    return f"{round(100 * after, 1) - round(100 * before, 1):+z.1f} points"


def listing(items: Sequence[str], limit: int = 5, total: int = 0) -> str:
    """Items in a sentence: `a, b and c`, or `a, b and 7 more` past `limit`. Messages keep their parts.

    With `total`, the items may be just the first `limit` of that many.
    """
    total = total or len(items)
    shown = [*items[: limit - 1], f"{total - limit + 1:,} more"] if total > limit else list(items)
    return joined(" and ", filter(None, [joined(", ", shown[:-1]), *shown[-1:]]))


def name_listing(names: Iterable[str], limit: int = 5) -> str:
    """A `listing` of annotators, or of other names."""
    return listing(list(map(named, names)), limit)


def person(name: str) -> Message:
    """An annotator in a sentence. A bare number would be read as a count."""
    return user_value("name", name, f"Annotator {name}" if name.isdigit() else name)


def person_listing(names: Iterable[str], limit: int = 5) -> str:
    return listing(list(map(person, names)), limit)
