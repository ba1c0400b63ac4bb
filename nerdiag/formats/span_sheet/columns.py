"""What the columns of a span table are called."""

import re
from collections.abc import Sequence

# Without case, spaces or punctuation, the surest first. `text` and `entity` depend on their neighbours.
_NAMES = {
    "document": "documentid docid textid sentenceid sentid taskid noteid document doc filename file id",
    "annotator": "annotator annotatorid annotatorname coder rater user username userid worker workerid",
    "role": "role",
    "start": "start begin startoffset startchar charstart startindex startidx startpos spanstart from",
    "end": "end endoffset endchar charend endindex endidx endpos spanend stop to",
    "label": "label entitytype entitylabel type tag category class labels entity",
    "quote": "spantext entitytext mentiontext selectedtext coveredtext quote mention span phrase entity",
    "text": "documenttext doctext fulltext sentencetext sentence context content passage text",
    "fragments": "fragments",
    "score": "score confidence",
    "attributes": "attributes",
    "note": "note notes comment comments",
}
# A spreadsheet would run a cell that starts like this as a formula.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def plain_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell).lower()


def find_columns(header: Sequence[str]) -> dict[str, int]:
    """The position of each column that has a meaning here."""
    positions = {plain_name(cell): index for index, cell in reversed(list(enumerate(header)))}
    found = {}
    for meaning, names in _NAMES.items():
        if name := next((name for name in names.split() if name in positions), None):
            found[meaning] = positions.pop(name)
    if "quote" not in found and "text" in positions:
        found["quote"] = positions["text"]
    return found


def is_header(cells: Sequence[str]) -> bool:
    found = find_columns(cells).keys()
    return {"start", "end", "label"} <= found or {"text", "quote", "label"} <= found


def defused(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
