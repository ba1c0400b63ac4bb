"""What the columns of a span table are called."""

import re
from collections.abc import Mapping, Sequence

from nerdiag.formats.common.sheets import ANNOTATOR_NAME

BLANKS = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "none", "null"})
# Without case, spaces or punctuation, the surest first. `text` and `entity` depend on their neighbours.
_NAMES = {
    "document": "documentid docid textid sentenceid sentid taskid noteid document doc filename file id",
    "annotator": "annotator annotatorid annotatorname coder rater user username userid worker workerid "
    "annotators coders",
    "role": "role",
    "start": "start begin startoffset startchar charstart startindex startidx startpos spanstart from off0",
    "end": "end endoffset endchar charend endindex endidx endpos spanend stop to off1",
    "label": "label entitytype entitylabel type tag category class labels entity code",
    "quote": "spantext entitytext mentiontext selectedtext coveredtext quote mention span phrase entity "
    "excerpt surface surfaceform token word",
    "text": "documenttext doctext fulltext sentencetext sentence context content passage text",
    "fragments": "fragments",
    "score": "score confidence",
    "attributes": "attributes",
    "document_labels": "documentlabels",
    "note": "note notes comment comments",
}
# People draw on one set of labels, but a poor annotator may use a few of their own.
_SHARED_LABELS = 0.5
# Labels are as long as their spans only by chance.
_SAME_LENGTH = 0.8
# Longer cells are text or remarks.
_LONGEST_LABEL = 40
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
    person = next((at for at, cell in enumerate(header) if ANNOTATOR_NAME.fullmatch(cell)), None)
    if "annotator" not in found and person is not None:
        found["annotator"] = person
    return found


def is_header(cells: Sequence[str]) -> bool:
    if len(cells) < 2:
        return False
    found = find_columns(cells).keys()
    return {"start", "end"} <= found or {"text", "quote"} <= found


def label_columns(header: Sequence[str], columns: Mapping[str, int], rows: Sequence[list[str]]) -> list[int]:
    """The column of labels, and any others with the same labels. Without one of that name, two such."""
    free = [at for at in range(len(header)) if at not in columns.values()]
    free = [at for at in free if not _has_the_words(at, columns, rows)]
    if "label" in columns:
        free.insert(0, columns["label"])
    used = {at: [cell for row in rows if (cell := row[at].strip().lower()) not in BLANKS] for at in free}
    kinds = {at: set(cells) for at, cells in used.items()}
    wordy = [at for at in free if kinds[at] and all(map(_may_be_label, kinds[at]))]
    for first in free[:1] if "label" in columns else wordy:
        alike = [
            at
            for at in wordy
            if at != first
            and sum(cell in kinds[first] for cell in used[at]) >= _SHARED_LABELS * len(used[at])
        ]
        if alike or "label" in columns:
            return sorted([first, *alike], key=lambda at: (at != columns.get("label"), at))
    return []


def _has_the_words(at: int, columns: Mapping[str, int], rows: Sequence[list[str]]) -> bool:
    """Whether a column's cells, of several lengths, are as long as their spans. Such are no labels."""
    edges = [columns[key] for key in ("start", "end") if key in columns]
    sizes = [
        (len(row[at]), int(row[edges[1]]) - int(row[edges[0]]))
        for row in rows
        if len(edges) == 2 and all(re.fullmatch("[0-9]{1,9}", row[edge]) for edge in edges)
    ]
    fitting = max(sum(cell == span + more for cell, span in sizes) for more in (0, 1))
    return len({cell for cell, _ in sizes}) > 2 and fitting > _SAME_LENGTH * len(sizes)


def _may_be_label(cell: str) -> bool:
    return cell[0].isalpha() and len(cell) <= _LONGEST_LABEL and cell not in ("true", "false", "yes", "no")


def defused(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
