"""A report without the words of its documents."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from nerdiag.core.wording import without_quotations
from nerdiag.reports.model import Block, Holds, Report, Table
from nerdiag.reports.privacy.provenance import without_words
from nerdiag.reports.privacy.rewording import DOCUMENT_KEYS, Reword, kind_only, reworded, with_notices

# In JSON without text, a string survives only if the report itself shows it, or it has one of these keys.
_OWN_WORDS = frozenset(
    {"a", "b", "annotator", "annotators", "attribute", "check", "code", "description", "differences"}
    | {"explanation", "family", "kind", "label", "labels", "layer", "level", "message", "method", "name"}
    | {"answers", "conditions", "detail", "evidence", "status", "topic"}
    | {"duplicates", "headline", "matching", "mode", "repair", "intervals", "question", "target"}
    | {"flags", "habits", "methods", "bin", "metric", "passed", "representation", "why"}
    | {"pattern", "reason", "role", "severity", "split", "surface", "system", "task", "title", "unit"}
)
_TEXT_KEYS = frozenset({"text", "context", "string", "word", "words", "token", "tokens", "meta"})
_FIELD_NAME = re.compile(r"[a-z][a-z0-9_]*|[estmo](Len|Den|Fre|Con)")
_NO_WORD = re.compile(r"[\W\d]*|[A-Za-z0-9]{1,2}")
_OWN_ID = re.compile(r"[A-Za-z]?\d{1,4}|fragments|(label|label-set|left|right|edge|marking):.+")


def without_text(report: Report, documents: Sequence[str] = ()) -> Report:
    """Offsets, labels and figures only. Documents are numbered, since an id can hold words: by their
    place in `documents`, so that whoever has the data can find them again.

    Where it cannot be known whether a string cites a document, it goes: the wording of notices, the
    paths, and the JSON's strings other than those listed above.
    """
    numbers = {name: f"document {number}" for number, name in enumerate(dict.fromkeys(documents), 1)}
    vetted, without_metadata = {*report.labels, *report.annotators}, _metadata_hider(report)

    def reword(text: str, holds: Holds) -> str:
        if holds == "document":
            return text and numbers.setdefault(text, f"document {len(numbers) + 1}")
        if holds == "text":
            return ""
        vetted.add(text)
        return without_quotations(without_metadata(text))

    report = with_notices(report, kind_only)
    bare = reworded(report, reword)
    sections = [replace(part, blocks=list(map(_without_text_columns, part.blocks))) for part in bare.sections]
    data = _textless_json(report.data, "", frozenset(vetted), reword)
    return replace(bare, sections=sections, data=data, provenance=without_words(report.provenance))


def _metadata_hider(report: Report) -> Callable[[str], str]:
    """A title or an author is text too. A number or a code such as `en` is not."""
    worded = (value for value in report.metadata if not _NO_WORD.fullmatch(value))
    values = dict.fromkeys(value for value in worded if value not in report.labels)
    if not values:
        return str
    numbers = {value: f"value {number}" for number, value in enumerate(values, 1)}
    choices = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return partial(re.compile(rf"(?<!\w)(?:{choices})(?!\w)").sub, lambda found: numbers[found[0]])


def _without_text_columns(block: Block) -> Block:
    if not isinstance(block, Table):
        return block
    return replace(block, columns=[column for column in block.columns if column.holds != "text"])


def _textless_json(value: Any, key: str, known: Collection[str], reword: Reword) -> Any:
    # A span's attributes are the user's, keys and all; the audit's list of that name is nerdiag's.
    users = key in _TEXT_KEYS or (key == "attributes" and isinstance(value, dict))
    if users and not isinstance(value, int | float):
        return None
    if isinstance(value, dict):
        return {
            name if name in known or _FIELD_NAME.fullmatch(name) else f"name {number}": _textless_json(
                item, name, known, reword
            )
            for number, (name, item) in enumerate(value.items(), 1)
        }
    if isinstance(value, list):
        return [_textless_json(item, key, known, reword) for item in value]
    if not isinstance(value, str):
        return value
    if key in DOCUMENT_KEYS:
        return reword(value, "document")
    numbered = key == "id" and _OWN_ID.fullmatch(value)
    return reword(value, "plain") if key in _OWN_WORDS or value in known or numbered else None
