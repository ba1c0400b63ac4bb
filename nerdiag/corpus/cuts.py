"""A document without some of its sentences."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

import numpy as np

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Fragment, Span


class Cut:
    """Each of the `sentences` goes with the space after it, and the last with the space before."""

    def __init__(self, document: Document, sentences: Iterable[Fragment]) -> None:
        text, self.given = document.text, document
        self.gaps: list[Fragment] = []
        for start, end in sorted(sentences):
            while end < len(text) and text[end].isspace():
                end += 1
            if self.gaps and self.gaps[-1][1] >= start:
                start = self.gaps.pop()[0]
            self.gaps.append((start, end))
        if self.gaps and self.gaps[-1][1] == len(text):
            self.gaps[-1] = len(text[: self.gaps[-1][0]].rstrip()), len(text)
        self._ends = [end for _, end in self.gaps]
        self._lost = [0, *accumulate(end - start for start, end in self.gaps)]
        self._seams = [end - lost for end, lost in zip(self._ends, self._lost[1:], strict=True)]

    @property
    def document(self) -> Document:
        given, edges = self.given, [0, *(edge for gap in self.gaps for edge in gap), len(self.given.text)]
        text = "".join(given.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return replace(
            given, text=text, tokens=self._rows(given.tokens), sentences=self._rows(given.sentences)
        )

    def annotation(self, given: Annotation) -> Annotation:
        """Less the spans that touch a gap, and their links."""
        return replace(
            given,
            spans=[*filter(None, map(self.span, given.spans))],
            links=[*filter(None, (link.map_spans(self.span) for link in given.links))],
            covered=given.covered
            and [(self._moved(start), self._moved(end)) for start, end in given.covered],
            rejected=(),
        )

    def span(self, given: Span) -> Span | None:
        fragments = tuple((self._moved(start), self._moved(end)) for start, end in given.fragments)
        is_whole = sum(end - start for start, end in fragments) == given.length
        return replace(given, fragments=fragments) if is_whole else None

    def back(self, start: int, end: int) -> Fragment:
        """A range of the shorter text, in the given one."""
        first, last = (self._lost[bisect_right(self._seams, edge)] for edge in (start, max(start, end - 1)))
        return start + first, end + last

    def _moved(self, offset: int) -> int:
        passed = bisect_right(self._ends, offset)
        return (min(offset, self.gaps[passed][0]) if passed < len(self.gaps) else offset) - self._lost[passed]

    def _rows(self, given: Ints | None) -> Ints | None:
        if given is None:
            return None
        passed = np.searchsorted(self._ends, given[:, 0], "right")
        kept = given[:, 0] < np.array([*(start for start, _ in self.gaps), len(self.given.text)])[passed]
        moved: Ints = (given - np.array(self._lost)[passed, None])[kept]
        return moved
