"""Laying spans on tokens and on levels of tags, for the formats that count in tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nerdiag.corpus.document import Document
from nerdiag.corpus.segments import sentences_in
from nerdiag.corpus.span import Fragment, Span
from nerdiag.corpus.tag_options import TagOptions
from nerdiag.corpus.tokenizer import tokenize

TokenSpan = tuple[int, int, str]
"""The tokens `[first, stop)`, and their label."""

_WORD = re.compile(r"\S+(?: \S+)*")


@dataclass(frozen=True)
class Tokens:
    """A document's tokens. Sentence s holds the tokens `sentences[s]:sentences[s + 1]`."""

    starts: list[int]
    ends: list[int]
    sentences: list[int]

    def touched(self, start: int, end: int) -> tuple[int, int]:
        """The tokens `[first, stop)` that share a character with a range."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def words(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(self.starts, self.ends, strict=True)]


def document_tokens(document: Document, spans: Sequence[Span] = (), *, cut: bool = False) -> Tokens:
    """The source's tokens if they hold the whole text, or else the tokenizer's. `cut` divides them at spans.

    No token has a tab or a line break in it, and no sentence ends inside a span.
    """
    text = document.text
    starts, ends = _columns(_source_tokens(document))
    if not starts:
        starts, ends = tokenize(text).T.tolist()
    if cut and spans:
        edges = sorted({edge for span in spans for fragment in span.fragments for edge in fragment})
        starts, ends = _columns(_divided(text, zip(starts, ends, strict=True), edges))
    sentences = sentences_in(document)
    breaks = sorted({0, len(starts), *(bisect_left(starts, start) for start in sentences[:, 0].tolist())})
    if len(breaks) > 2:
        inside: set[int] = set()
        for span in spans:
            first, stop = bisect_right(ends, span.fragments[0][0]), bisect_left(starts, span.fragments[-1][1])
            if stop - first > 1:
                inside.update(breaks[bisect_right(breaks, first) : bisect_left(breaks, stop)])
        breaks = [token for token in breaks if token not in inside]
    return Tokens(starts, ends, breaks)


def _columns(ranges: Sequence[Fragment]) -> tuple[list[int], list[int]]:
    return [start for start, _ in ranges], [end for _, end in ranges]


def _source_tokens(document: Document) -> list[Fragment]:
    if document.tokens is None:
        return []
    text, ranges = document.text, document.tokens.tolist()
    words = [text[start:end] for start, end in ranges]
    letters = "".join(text.split())
    if "".join(words) == letters and all(words):
        return list(map(tuple, ranges))
    if "".join("".join(words).split()) != letters:
        return []
    return [found.span() for start, end in ranges for found in _WORD.finditer(text, start, end)]


def _divided(text: str, ranges: Iterable[Fragment], edges: list[int]) -> list[Fragment]:
    divided: list[Fragment] = []
    for start, end in ranges:
        cuts = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        if cuts:
            pieces = pairwise([start, *cuts, end])
            divided += [found.span() for piece in pieces for found in _WORD.finditer(text, *piece)]
        else:
            divided.append((start, end))
    return divided


@dataclass(frozen=True)
class TokenLayout:
    """One layer's spans on a document's tokens, sorted into levels within which none overlap.

    `levels[0]` holds the outermost spans. `changes` pairs a key of `CHANGES` with the span that it befell.
    """

    tokens: Tokens
    levels: list[list[TokenSpan]]
    changes: list[tuple[str, Span]]


CHANGES = {
    "discontinuous-dropped": "left out for having gaps, which tags cannot show",
    "blank-dropped": "left out for covering only whitespace",
    "mid-token-dropped": "left out for starting or ending inside a token",
    "overlap-dropped": "left out for overlapping another in the one tag column",
    "token-split": "kept by splitting a token",
    "span-widened": "widened to whole tokens",
    "span-trimmed": "trimmed of whitespace at an edge",
    "spans-fused": "fused with a neighbour of the same label, which the IO scheme cannot tell apart",
    "sentences-joined": "kept by joining two sentences",
}


def lay_out(document: Document, spans: Iterable[Span], options: TagOptions) -> TokenLayout:
    """Put a layer's spans on a document's tokens, with one level more for each depth of overlap."""
    changes: list[tuple[str, Span]] = []
    kept = []
    for span in spans:
        start, end = span.fragments[0]
        if len(span.fragments) == 1 and 0 < len(document.text[start:end].strip()) == end - start:
            kept.append(span)
            continue
        trimmed = span.trimmed(document.text)
        if len(trimmed.fragments) > 1:
            changes.append(("discontinuous-dropped", span))
        elif not span.text_in(document.text).strip():
            changes.append(("blank-dropped", span))
        else:
            changes += [("span-trimmed", span)] * (trimmed != span)
            kept.append(trimmed)
    tokens = document_tokens(document, kept)
    starts, ends = set(tokens.starts), set(tokens.ends)
    if mid_token := {s for s in kept if s.fragments[0][0] not in starts or s.fragments[0][1] not in ends}:
        code = {"split": "token-split", "widen": "span-widened", "drop": "mid-token-dropped"}[
            options.mid_token
        ]
        changes += [(code, span) for span in sorted(mid_token)]
        if options.mid_token == "split":
            tokens = document_tokens(document, kept, cut=True)
        elif options.mid_token == "drop":
            kept = [span for span in kept if span not in mid_token]
    if document.sentences is not None and len(document.sentences) >= len(tokens.sentences):
        opening = document.sentences[:, 0].tolist()
        across = [s for s in kept if bisect_right(opening, s.start) < bisect_left(opening, s.end)]
        changes += [("sentences-joined", span) for span in across]
    placed = {(*tokens.touched(*span.fragments[0]), span.label): span for span in kept}
    return TokenLayout(tokens, _levels(placed, tokens, options, changes), changes)


def _levels(
    placed: dict[TokenSpan, Span], tokens: Tokens, options: TagOptions, changes: list[tuple[str, Span]]
) -> list[list[TokenSpan]]:
    levels: list[list[TokenSpan]] = [[]]
    for first, stop, label in sorted(placed, key=lambda span: (span[0], -span[1], span[2])):
        level: list[TokenSpan] | None = levels[0]
        if level and level[-1][1] > first:
            level = next((level for level in levels if level[-1][1] <= first), None)
        if level is None and options.flat:
            changes.append(("overlap-dropped", placed[first, stop, label]))
        elif level is None:
            levels.append([(first, stop, label)])
        else:
            if (
                options.scheme == "io"
                and level
                and level[-1][1:] == (first, label)
                and first not in tokens.sentences
            ):
                changes.append(("spans-fused", placed[first, stop, label]))
            level.append((first, stop, label))
    return levels
