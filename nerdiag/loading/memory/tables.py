"""Tables with a row for each token or each span, whose cells are single values."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from nerdiag.core.plain import plain
from nerdiag.core.wording import quote
from nerdiag.corpus.conversions import SPAN_COLUMNS
from nerdiag.formats.common.json_input import Malformed
from nerdiag.formats.span_sheet.columns import defused, plain_name
from nerdiag.loading.options import LoadOptions

Row = Mapping[str, Any]

# Without case, spaces or punctuation, the surest first.
_TOKEN_COLUMNS = {
    "tokens": "token word form tokens words",
    "ner_tags": "nertag nertags ner tag tags label labels bio iob",
    "sentence": "sentenceid sentid sentenceidx sentenceindex sentenceno sentence sent",
    "document_id": "documentid docid document doc",
    "annotator": "annotator annotatorid coder rater user worker",
    "split": "split",
}
# A list that was saved as CSV, or tags joined by spaces or commas.
_SEVERAL_TAGS = re.compile(r"\[|(O|[0-9]+|[A-Z]-[^ ,]+)[ ,]+(O\b|[0-9]|[A-Z]-)")


def token_columns(header: Sequence[str], options: LoadOptions) -> dict[str, str] | None:
    """The column for each meaning, if this is a table of tokens."""
    plain_names = {plain_name(name): name for name in reversed(header)}
    found = {
        meaning: plain_names[name]
        for meaning, names in _TOKEN_COLUMNS.items()
        for name in reversed(names.split())
        if name in plain_names
    }
    for meaning, chosen in (("tokens", options.text_field), ("ner_tags", options.label_field)):
        if chosen and chosen in header and (meaning in found or "start" not in plain_names):
            found[meaning] = chosen
    return found if {"tokens", "ner_tags"} <= found.keys() else None


def sentence_rows(rows: Sequence[Row], columns: Mapping[str, str]) -> list[dict[str, Any]]:
    """A row for each sentence. One ends at an empty row, or where its number, document or split changes.

    An empty cell among those, or for the annotator, repeats the cell above.
    """
    keys = [meaning for meaning in columns if meaning not in ("tokens", "ner_tags")]
    place: dict[str, Any] = {}
    current: dict[Any, tuple[dict[str, Any], dict[str, Any]]] = {}
    sentences = defaultdict(list)
    for row in rows:
        token, tag = row.get(columns["tokens"]), row.get(columns["ner_tags"])
        if token in (None, "") and tag in (None, ""):
            current.clear()
            continue
        if isinstance(tag, str) and _SEVERAL_TAGS.match(tag):
            raise Malformed(f"the cell {quote(tag)} holds several tags as one text. Make such cells lists.")
        place = place | {key: value for key in keys if (value := row.get(columns[key])) not in (None, "")}
        annotator = place.get("annotator")
        if annotator not in current or current[annotator][0] != place:
            kept = {key: value for key, value in place.items() if key != "sentence"}
            current[annotator] = place, kept | {"tokens": [], "ner_tags": []}
            sentences[annotator].append(current[annotator][1])
        current[annotator][1]["tokens"].append(token)
        current[annotator][1]["ner_tags"].append(tag)
    return [sentence for own in sentences.values() for sentence in own]


def csv_bytes(header: Sequence[str], rows: Sequence[Row]) -> bytes:
    """Rows of spans as the content of a span table."""
    # In a table with nerdiag's own columns, the reader undoes the writer's guard against formulas.
    guard = defused if set(SPAN_COLUMNS) <= set(header) else str
    content = io.StringIO(newline="")
    csv.writer(content).writerows(
        [header, *([guard(_cell(row.get(name))) for name in header] for row in rows)]
    )
    return content.getvalue().encode("utf-8", "replace")


def _cell(value: Any) -> str:
    if isinstance(value, Mapping):
        return json.dumps(plain(value))
    # pandas turns a column of whole numbers into floats once it has a gap.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
