"""What a place is known by: its check, its words and those around them, but no id, path or position."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.audit.check import Check
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Span
from nerdiag.formats.common.source import Source

# Changing these, or what goes into a digest, outdates every user's baseline.
_AROUND = 24
_DIGEST_BYTES = 6
_SHOWN = 110
_NUMBER = re.compile(r"[-+]?\d[\d,.]*")
_QUOTED = re.compile(r"(“[^”]*”|'[^']*')")


class Fingerprint(NamedTuple):
    """Copies of a fault have the same one. `words` are for a reader, and play no part in matching."""

    check: str
    digest: str
    words: str = ""


def fingerprints(corpus: Corpus, check: Check, locations: Sequence[Location]) -> Iterator[Fingerprint]:
    lines = lru_cache(maxsize=1)(_lines)
    for at in locations:
        if at.document is None:
            yield _of(check, _without_numbers(f"{_row(lines(at.file), at.line)} {at.note}"))
        elif check.name.endswith("-shift"):
            yield _of(check, _subject(at.note))
        else:
            yield _of(check, _passage(corpus, at))


def stand_ins(data: Dataset, check: Check, at: Location) -> Iterator[Fingerprint]:
    """Those that a place would have if the documents came in another order.

    Of sentences that resemble each other, all but the first are listed, whichever that is. Of copies
    in conflict, an edit elsewhere can make the other one the likelier fault.
    """
    if check.name == "near-duplicates" and at.document is not None:
        family = data.sentences.family
        for row in np.flatnonzero(family == family[sentence_at(data.corpus, at)]).tolist():
            yield _of(check, _passage(data.corpus, data.at_sentence(row, "")))
    if check.name == "conflicting-duplicates" and at.other:
        yield _of(check, _passage(data.corpus, at.other))


def sentence_at(corpus: Corpus, at: Location) -> int:
    """The last sentence that starts at or before a place."""
    start = corpus.offsets[corpus.document_index[at.document or ""]] + at.start
    return max(int(corpus.sentences.start.searchsorted(start, "right")) - 1, 0)


def _of(check: Check, words: str) -> Fingerprint:
    words = unicodedata.normalize("NFC", " ".join(words.split()))
    digest = hashlib.sha256(words.encode(errors="backslashreplace")).hexdigest()[: 2 * _DIGEST_BYTES]
    shown = words if len(words) <= _SHOWN else f"{words[: _SHOWN - 1]}…"
    return Fingerprint(check.name, digest, "".join(c if c.isprintable() else "?" for c in shown))


def _passage(corpus: Corpus, at: Location) -> str:
    """A whole sentence, or words in brackets with their labels and their neighbours in the sentence."""
    doc = corpus.document_index[at.document or ""]
    text, shift, sentences = corpus.documents[doc].text, int(corpus.offsets[doc]), corpus.sentences
    if not at.end:
        return " ".join(text[: 10 * _SHOWN].split())[:_SHOWN]
    low, high = 0, len(text)
    if len(sentences):
        first = sentence_at(corpus, at)
        last = min(int(sentences.end.searchsorted(shift + at.end)), len(sentences) - 1)
        low, high = max(int(sentences.start[first]) - shift, 0), int(sentences.end[last]) - shift
    words = text[at.start : at.end]
    if (low, high) == (at.start, at.end) and not at.spans:
        return words
    before = " ".join(text[max(low, at.start - 10 * _AROUND) : at.start].split())
    after = " ".join(text[at.end : min(high, at.end + 10 * _AROUND)].split())
    before, after = (
        f"…{before[-_AROUND:]}" if len(before) > _AROUND else before,
        after[:_AROUND] + "…" * (len(after) > _AROUND),
    )
    return f"{before} [{words}]{_marks(at, text)} {after}"


def _marks(at: Location, text: str) -> str:
    def mark(span: Span) -> str:
        is_whole = span.fragments == ((at.start, at.end),)
        return span.label if is_whole else f"{span.label} {span.text_in(text)}"

    return f"({', '.join(sorted(map(mark, at.spans)))})" if at.spans else ""


def _subject(note: str) -> str:
    """The split or source that a shift is about. Its figures move with every edit."""
    parts = note.parts if isinstance(note, Message) else ()
    return " ".join([part.value for part in parts if not isinstance(part, str)][:2]) or _without_numbers(note)


def _lines(file: str | None) -> list[str]:
    try:
        return Source(Path(file)).text.split("\n") if file else []
    except InputError:
        return []


def _row(lines: Sequence[str], line: int | None) -> str:
    """A token's row tells one repair from another. A whole record would bring its id along."""
    row = lines[line - 1] if line and line <= len(lines) else ""
    return row if len(row) <= _SHOWN and not row.lstrip().startswith(("{", "[{", "<")) else ""


def _without_numbers(note: str) -> str:
    """A reader's note cites offsets, which move. What it quotes stays."""
    return "".join(part if at % 2 else _NUMBER.sub("#", part) for at, part in enumerate(_QUOTED.split(note)))
