"""Spans that take in a comma, a stop or half of a pair of brackets or quotes."""

from dataclasses import replace

import regex

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote
from nerdiag.corpus.span_table import CONTIGUOUS

_SEPARATORS = ",;:，、；：。"
_PARTNERS = dict(
    pair for a, b in ("()", "[]", "{}", "“”", "«»", "「」", "（）", "《》", '""') for pair in ((a, b), (b, a))
)
# A stop after a short word or after initials is likely to be an abbreviation's own.
_SENTENCE_STOP = regex.compile(r"(?:(?<![\p{L}.])\p{L}\p{Ll}{5,}|\s)\.$")


def find(data: Dataset) -> Hits:
    locations = []
    for row, string in enumerate(data.corpus.span_texts):
        if string[0].isalnum() and string[-1].isalnum():
            continue
        core = string.strip()
        left = bool(core) and _is_stray(core[0], core[1:])
        right = bool(core) and (_is_stray(core[-1], core[:-1]) or bool(_SENTENCE_STOP.search(core)))
        if (left or right) and any(map(str.isalnum, core)) and data.corpus.spans.shape[row] == CONTIGUOUS:
            text = data.text_of(row)
            span = data.corpus.spans.span(row).trimmed(text)
            fix = replace(span, fragments=((span.start + left, span.end - right),)).trimmed(text)
            locations.append(data.at_span(row, Message("Without it: {}", quote(fix.text_in(text))), [fix]))
    return Hits(locations)


def _is_stray(mark: str, rest: str) -> bool:
    return mark in _SEPARATORS or (mark in _PARTNERS and _PARTNERS[mark] not in rest)


CHECK = Check(
    name="edge-punctuation",
    title="Punctuation at edges",
    group="Validity",
    severity="warning",
    noun="span",
    claim="with stray punctuation at an edge",
    why="It usually comes from a slip of the mouse, and turns a right prediction into a boundary error.",
    find=find,
)
