"""The spans that an adjudicator is editing by hand, before they become a decision."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import regex

from nerdiag.corpus.span import Fragment, Span, Spans, ordered
from nerdiag.corpus.tokenizer import tokenize

Edge = Literal["start", "end"]

# Characters tokenised on each side of a range: more than any word, and still instant in a long text.
_REACH = 400
_CHARACTER = regex.compile(r"\X")


def units_near(text: str, start: int, end: int, *, words: bool = True) -> list[Fragment]:
    """The words, or the characters as a reader sees them, in and around a range."""
    first = max(0, start - _REACH)
    around = text[first : end + _REACH]
    found = tokenize(around).tolist() if words else [match.span() for match in _CHARACTER.finditer(around)]
    return [(first + a, first + b) for a, b in found]


def word_beside(text: str, position: int) -> Fragment:
    """The first word from a position on, or else the last before it."""
    words = units_near(text, position, position) or [(0, len(text))]
    return next((word for word in words if word[0] >= position), words[-1])


class Draft:
    """Spans being edited. Every edit applies to the active fragment, `pieces[cursor]`.

    `replacing` are gold spans outside the place that a join has taken in, and that the decision removes.
    `dragged` says that the edges were last set with the mouse.
    """

    def __init__(self, text: str, spans: Sequence[Span]) -> None:
        self.text, self.spans = text, list(spans)
        self.replacing: list[Span] = []
        self.cursor, self.dragged = 0, False

    @property
    def result(self) -> Spans:
        return ordered(span.joined(self.text) for span in self.spans)

    @property
    def pieces(self) -> list[tuple[int, int]]:
        """Every fragment, as positions in `spans` and in that span's fragments."""
        return [(index, part) for index, span in enumerate(self.spans) for part in range(len(span.fragments))]

    @property
    def span(self) -> Span:
        return self.spans[self.pieces[self.cursor][0]]

    @property
    def edges(self) -> Fragment:
        return self.span.fragments[self.pieces[self.cursor][1]]

    def set_edges(self, start: int, end: int) -> None:
        others = [edges for edges in self.span.fragments if edges != self.edges]
        self._put([*others, (start, end)], start)

    def move(self, edge: Edge, step: int, *, words: bool = True) -> None:
        """An edge that would cross the other takes it along, so a span can be walked through the text."""
        start, end = self.edges
        side, now = (0, start) if edge == "start" else (1, end)
        ahead = [
            unit for unit in units_near(self.text, now, now, words=words) if (unit[side] - now) * step > 0
        ]
        if ahead:
            unit = ahead[0 if step > 0 else -1]
            start, end = (unit[0], end) if edge == "start" else (start, unit[1])
            self.set_edges(*((start, end) if start < end else unit))

    def stretch_to(self, position: int) -> None:
        """Bring the nearer edge to the word at a position."""
        start, end = self.edges
        for first, last in units_near(self.text, position, position):
            if first <= position < last:
                self.set_edges(*((first, end) if 2 * position < start + end else (start, last)))

    def relabel(self, label: str) -> None:
        self.spans[self.pieces[self.cursor][0]] = replace(self.span, label=label)

    def add(self, span: Span) -> None:
        self.spans.append(span)
        self.cursor = len(self.pieces) - 1

    def add_fragment(self, edges: Fragment | None = None) -> None:
        """Without edges it is the next word but one, since fragments that touch are one."""
        edges = edges or word_beside(self.text, word_beside(self.text, self.span.end)[1])
        self._put([*self.span.fragments, edges], edges[0])

    def split(self) -> None:
        """A span of fragments falls into them. Otherwise its first word, or character, comes off."""
        index, span = self.pieces[self.cursor][0], self.span
        parts = list(span.fragments)
        for words in (True, False):
            units = units_near(self.text, span.start, span.end, words=words)
            inside = [unit for unit in units if span.start < unit[1] and unit[0] < span.end]
            if len(parts) == 1 and len(inside) > 1:
                parts = [(span.start, inside[0][1]), (inside[1][0], span.end)]
        self.spans[index : index + 1] = [Span((part,), span.label) for part in parts]
        self.cursor = self.pieces.index((index + len(parts) - 1, 0))

    def join(self, outside: Sequence[Span]) -> bool:
        """Close the gaps between fragments, or take in the nearest span: its own, else one `outside`."""
        span = self.span
        if len(span.fragments) > 1:
            self._put([(span.start, span.end)], span.start)
            return True
        own = [other for other in self.spans if other is not span]
        others = own or [other for other in outside if other not in self.replacing]
        if not others:
            return False
        other = min(others, key=lambda o: (max(o.start - span.end, span.start - o.end), -o.start))
        self.set_edges(min(span.start, other.start), max(span.end, other.end))
        if own:
            joined = self.span
            self.spans = [kept for kept in self.spans if kept is not other]
            self.cursor = self.pieces.index((self.spans.index(joined), 0))
        else:
            self.replacing.append(other)
        return True

    def remove(self) -> None:
        index, kept = (
            self.pieces[self.cursor][0],
            [part for part in self.span.fragments if part != self.edges],
        )
        self.spans[index : index + 1] = [Span(tuple(kept), self.span.label)] if kept else []
        self.cursor = max(0, self.cursor - 1)

    def _put(self, fragments: Sequence[Fragment], active: int) -> None:
        index = self.pieces[self.cursor][0]
        span = self.spans[index] = replace(self.span, fragments=tuple(fragments)).joined(self.text)
        part = next(part for part, (_, end) in enumerate(span.fragments) if active < end)
        self.cursor = self.pieces.index((index, part))
