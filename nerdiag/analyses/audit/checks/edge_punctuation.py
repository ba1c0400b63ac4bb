"""Spans that take in a comma, a stop or half of a pair of brackets or quotes."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import regex

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote
from nerdiag.corpus.span_table import CONTIGUOUS

_SEPARATORS = ",;:，、；：。،؛।"
_PARTNERS = dict(pair for a, b in ("()", "[]", "{}", "「」", "（）", "《》") for pair in ((a, b), (b, a)))
# Languages pair these in every way.
_QUOTES = '"“”„«»'
# A stop after a short word or after initials is likely to be an abbreviation's own.
_SENTENCE_STOP = regex.compile(r"(?:(?<![\p{L}.])\p{L}\p{Ll}{5,}\s?|[\p{N})]\s)\.$")
_SHORT_WORD_STOP = regex.compile(r"(?<![\p{L}.])\p{L}{3,}\s?\.$")
_LAST_NUMBER = regex.compile(r"(?r)(\d+(?:\.\d+)*)\s?(\.?)$")
_DIGITS = regex.compile(r"\d+")
_ESCAPE = regex.compile(r"&#?\w+;$")
# A mark is a label's convention once this many of its spans, and this share, have it at that edge.
_HABIT, _HABIT_SHARE = 10, 0.5
# The comma after an apposition is no slip where a label takes in this share of them.
_CLOSING_SHARE = 1 / 3
_COMMAS = ",，،"


def find(data: Dataset) -> Hits:
    """Those that are marked elsewhere without the mark come first."""
    spans, marked, found = data.corpus.spans, Counter(data.corpus.span_texts), []
    own_stop, closed = _numbers_with_a_stop(data), _closed_appositions(data)
    for row, string in enumerate(data.corpus.span_texts):
        if string[0].isalnum() and string[-1].isalnum():
            continue
        core = string.strip()
        if not any(map(str.isalnum, core)) or spans.shape[row] != CONTIGUOUS:
            continue
        left = _is_stray(core[0], core[1:])
        right = _is_stray(core[-1], core[:-1]) and not _ESCAPE.search(core) and row not in closed
        if (spans.label[row], core) not in own_stop:
            right |= bool(_SENTENCE_STOP.search(core)) and ". " not in core
        right |= bool(_SHORT_WORD_STOP.search(core)) and marked[core[:-1].strip()] > 2 * marked[string]
        if left or right:
            text = data.text_of(row)
            span = spans.span(row).trimmed(text)
            start, end = _without_strays(text, span.start + left, span.end - right)
            fix = replace(span, fragments=((start, end),)).trimmed(text)
            found.append((row, fix, fix.text_in(text), (spans.label[row], left, right)))
    habits, sizes = Counter(kind for *_, kind in found), np.bincount(spans.label)
    return Hits(
        [
            data.at_span(row, Message("Without it: {}", quote(bare)), [fix])
            for row, fix, bare, kind in sorted(found, key=lambda one: -marked[one[2]])
            if habits[kind] < max(_HABIT, _HABIT_SHARE * sizes[kind[0]])
        ]
    )


def _closed_appositions(data: Dataset) -> set[int]:
    """Rows such as "the mayor, Ada Berg,", of the labels that often take in the second comma."""
    corpus, inside, outside = data.corpus, defaultdict(set), Counter[int]()
    for row, string in enumerate(corpus.span_texts):
        for comma in _COMMAS:
            if comma in string and comma in (core := string.strip())[1:-1]:
                label, end = int(corpus.spans.label[row]), corpus.span_edges[1][row]
                if core[-1] == comma:
                    inside[label].add(row)
                else:
                    outside[label] += corpus.text[end : end + 2].lstrip().startswith(comma)
    return {
        row
        for label, rows in inside.items()
        if len(rows) >= max(_HABIT, _CLOSING_SHARE * (len(rows) + outside[label]))
        for row in rows
    }


def _numbers_with_a_stop(data: Dataset) -> set[tuple[int, str]]:
    """Labels and strings that end in a number whose shape mostly has a stop there, as Finnish 28.4. does."""
    shapes: dict[tuple[int, str], dict[str, bool]] = defaultdict(dict)
    for label, string in set(zip(data.corpus.spans.label.tolist(), data.corpus.span_texts, strict=True)):
        if number := _LAST_NUMBER.match(core := string.strip()):
            shapes[label, _DIGITS.sub("0", number[1])][core] = bool(number[2])
    return {
        (label, core)
        for (label, _), stops in shapes.items()
        if sum(stops.values()) > max(len(stops) / 2, 1)
        for core in stops
    }


def _without_strays(text: str, start: int, end: int) -> tuple[int, int]:
    """One mark may hide another, as in "PAN),"."""
    while text[start].isspace() or _is_stray(text[start], text[start + 1 : end]):
        start += 1
    while text[end - 1].isspace() or _is_stray(text[end - 1], text[start : end - 1]):
        if _ESCAPE.search(text[start:end]):
            break
        end -= 1
    return start, end


def _is_stray(mark: str, rest: str) -> bool:
    if mark in _QUOTES:
        return not any(other in rest for other in _QUOTES)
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
