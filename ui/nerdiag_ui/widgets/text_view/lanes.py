"""Lanes of spans, and what they put under one line of text.

Two or more annotators share one track, in which each version of a span is drawn once, with the names of those
who gave it. Otherwise, as with gold and a model, each lane is a titled track of its own.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import combinations

import numpy as np

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Fragment, Link, Span
from nerdiag_ui.widgets.names import names_or_count, short_names

# Edges that lie this few characters apart are easily taken for the same.
_SLIVER = 2
_SETTLED = "✓"


@dataclass(frozen=True, slots=True)
class Lane:
    """What one annotator says. `covered` is the text they read; None is all of it.

    A lane that stands `apart`, such as gold, a model or a draft, has no part in what counts as unanimous.
    `short` is drawn in place of the name. `hidden` annotators are only counted. A lane that stands
    alone need not be `titled`.
    """

    name: str
    spans: Sequence[Span] = ()
    covered: Sequence[Fragment] | None = None
    _: KW_ONLY
    apart: bool = False
    links: Sequence[Link] = ()
    short: str = ""
    hidden: bool = False
    titled: bool = True

    @property
    def title(self) -> str:
        return self.short or self.name

    def has_read(self, start: int, end: int) -> bool:
        return self.covered is None or any(a <= start and end <= b for a, b in self.covered)

    def unread(self, start: int, end: int) -> tuple[Fragment, ...]:
        return () if self.covered is None else gaps(self.covered, start, end)


LaneSource = Callable[[int, int], Sequence[Lane]]
"""Gives the lanes with the spans and links that touch a range, so that a long text is never indexed whole."""


@dataclass(frozen=True, slots=True)
class DrawnLink(Span):
    """A link, laid out as a span whose fragments are its arguments. Its arcs leave the first of those."""

    link: Link = field(kw_only=True)

    @classmethod
    def of(cls, link: Link) -> "DrawnLink":
        link = link.in_order()
        pieces = sorted({piece for argument in link.arguments for piece in argument.span.fragments})
        merged: list[Fragment] = []
        for start, end in pieces:
            joins = merged and start < merged[-1][1]
            merged.append((merged[-1][0], max(end, merged.pop()[1])) if joins else (start, end))
        return cls(tuple(merged), link.label, attributes=link.attributes, link=link)

    def shows_on(self, start: int, end: int) -> bool:
        """A link can reach across many lines. It is drawn where an argument starts, and under its trigger."""
        return any(
            a.span.start < end and start < (a.span.end if a.role == "trigger" else a.span.start + 1)
            for a in self.link.arguments
        )


class SparseLane(Lane):
    """Takes a track of its own, and only under the lines where it has a span or a link."""

    def unread(self, start: int, end: int) -> tuple[Fragment, ...]:
        drawn = (*self.spans, *(argument.span for link in self.links for argument in link.arguments))
        return () if any(span.start < end and start < span.end for span in drawn) else ((start, end),)


class SettledLane(SparseLane):
    """Its spans are drawn among the annotators', and as quietly as those that they agree on."""


@dataclass(frozen=True, slots=True)
class DrawnSpan:
    """A span as drawn once, with each author's own copy, which holds their notes.

    A `quiet` one is unanimous. `by` is written beside it, and then `aside`, which speaks of the lanes that
    stand apart. `against` are the annotators who read the place and did not give it.
    """

    span: Span
    authors: tuple[tuple[str, Span], ...]
    quiet: bool = False
    by: str = ""
    aside: str = ""
    against: tuple[str, ...] = ()

    @property
    def caption(self) -> str:
        return " · ".join(filter(None, (self.by, self.aside)))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.authors)


@dataclass(frozen=True, slots=True)
class Track:
    """What stands in one row under a line. The annotators' shared track has no `names` and no `title`."""

    names: tuple[str, ...]
    marks: tuple[DrawnSpan, ...]
    unread: tuple[Fragment, ...] = ()
    title: str = ""
    apart: bool = False


class LaneIndex:
    def __init__(self, lanes: Sequence[Lane]) -> None:
        self.lanes = lanes
        self.is_shared = sum(not lane.apart for lane in lanes) > 1
        self._spans = [
            (number, span)
            for number, lane in enumerate(lanes)
            for span in (*lane.spans, *map(DrawnLink.of, lane.links))
        ]
        self._start = np.array([span.fragments[0][0] for _, span in self._spans], dtype=np.int64)
        self._end = np.array([span.fragments[-1][1] for _, span in self._spans], dtype=np.int64)
        is_whole = not lanes or any(lane.covered is None for lane in lanes)
        self._covered = None if is_whole else sorted({part for lane in lanes for part in lane.covered or ()})

    def unread(self, start: int, end: int) -> tuple[Fragment, ...]:
        """The parts of a range that no lane covers."""
        return () if self._covered is None else gaps(self._covered, start, end)

    def drawn(self, start: int, end: int) -> list[tuple[str, Span]]:
        """What touches a range, with the name of its lane."""
        return [(self.lanes[number].name, span) for number, span in self._touching(start, end)]

    def _touching(self, start: int, end: int) -> list[tuple[int, Span]]:
        return [self._spans[n] for n in np.flatnonzero((self._start < end) & (self._end > start)).tolist()]

    def tracks(self, start: int, end: int) -> list[Track]:
        """What to draw under the line `[start, end)`."""
        given: list[list[Span]] = [[] for _ in self.lanes]
        for number, span in self._touching(start, end):
            if not isinstance(span, DrawnLink) or span.shows_on(start, end):
                given[number].append(span)
        present = [
            (lane, spans)
            for lane, spans in zip(self.lanes, given, strict=True)
            if spans or lane.unread(start, end) != ((start, end),)
        ]
        if not any(given):
            return []
        if not self.is_shared:
            in_order = sorted(present, key=lambda pair: pair[0].apart)
            return [_track(lane, spans, lane.unread(start, end)) for lane, spans in in_order]
        marks = _versions([(lane, spans) for lane, spans in present if not isinstance(lane, SparseLane)])
        asides = [(lane, own) for lane, own in present if isinstance(lane, SparseLane)]
        marks += tuple(
            DrawnSpan(span, ((lane.name, span),), quiet=True, aside=_SETTLED)
            for lane, own in asides
            if isinstance(lane, SettledLane)
            for span in own
        )
        return [
            *([Track((), marks)] if marks else []),
            *_unseen([lane for lane, _ in present if not lane.apart], marks, start, end),
            *(
                _track(lane, own, aside=lane.title)
                for lane, own in asides
                if not isinstance(lane, SettledLane)
            ),
        ]


def _track(lane: Lane, spans: Iterable[Span], unread: tuple[Fragment, ...] = (), aside: str = "") -> Track:
    marks = tuple(DrawnSpan(span, ((lane.name, span),), aside=aside) for span in sorted(spans, key=_order))
    return Track((lane.name,), marks, unread, lane.title, lane.apart)


def _order(span: Span) -> tuple[object, ...]:
    return isinstance(span, DrawnLink), span.fragments, span.label


def _versions(present: Sequence[tuple[Lane, list[Span]]]) -> tuple[DrawnSpan, ...]:
    copies: dict[Span, list[tuple[Lane, Span]]] = {}
    for lane, spans in present:
        for span in spans:
            copies.setdefault(span, []).append((lane, span))
    marks = []
    for span in sorted(copies, key=_order):
        authors = tuple((lane.name, copy) for lane, copy in copies[span])
        names = {name for name, _ in authors}
        readers = [lane for lane, _ in present if lane.name in names or lane.has_read(span.start, span.end)]
        peers, others = ([lane for lane in readers if lane.apart == apart] for apart in (False, True))
        against = tuple(lane.name for lane in peers if lane.name not in names)
        if len(peers) > 1 and not against:
            lacking = _some({lane.name for lane in others} - names, others)
            marks.append(DrawnSpan(span, authors, quiet=True, aside=lacking and f"not {lacking}"))
        else:
            marks.append(DrawnSpan(span, authors, False, _some(names, peers), _some(names, others), against))
    return tuple(marks)


def _some(names: Collection[str], among: Sequence[Lane]) -> str:
    meant = [lane for lane in among if lane.name in names]
    return names_or_count(
        [lane.title for lane in meant], len(among), hidden=any(lane.hidden for lane in meant)
    )


def _unseen(peers: Sequence[Lane], marks: Sequence[DrawnSpan], start: int, end: int) -> Iterator[Track]:
    """Those who read only part of the line, if they missed a place that is in dispute."""
    disputed = [mark.span for mark in marks if not mark.quiet]
    alike: dict[tuple[Fragment, ...], list[str]] = {}
    for lane in peers if disputed else ():
        unread = lane.unread(start, end)
        if any(a < span.end and span.start < b for a, b in unread for span in disputed):
            alike.setdefault(unread, []).append(lane.name)
    for unread, names in alike.items():
        yield Track(tuple(names), (), unread, _some(names, peers))


def slivers(tracks: Iterable[Track]) -> list[Fragment]:
    """The character or two by which the edges of different people's unsettled spans differ."""
    drawn = (mark for track in tracks for mark in track.marks)
    marks = [mark for mark in drawn if not isinstance(mark.span, DrawnLink) and mark.aside != _SETTLED]
    # A span that is also drawn as decided is still that of the annotator who nested it in another.
    names: dict[Span, set[str]] = {}
    for mark in marks:
        names.setdefault(mark.span, set()).update(mark.names)
    found = set()
    for a, b in combinations(names, 2):
        if a.start < b.end and b.start < a.end and names[a].isdisjoint(names[b]):
            edges = ((a.start, b.start), (a.end, b.end))
            found |= {(min(x, y), max(x, y)) for x, y in edges if 0 < abs(x - y) <= _SLIVER}
    return sorted(found)


def gaps(ranges: Iterable[Fragment], start: int, end: int) -> tuple[Fragment, ...]:
    """What sorted ranges leave of `[start, end)`."""
    left = []
    for first, stop in ranges:
        if first >= end:
            break
        if first > start:
            left.append((start, first))
        start = max(start, stop)
    return (*left, (start, end)) if start < end else tuple(left)


def lanes_of(corpus: Corpus, doc: int, *, only: Collection[str] | None = None) -> list[Lane]:
    """A lane for each layer that covers a document: annotators, then gold and models apart.

    `only` picks layers by name.
    """
    lanes, short = [], short_names(tuple(corpus.names()))
    for index in corpus.coverage.layers_in(doc):
        layer = corpus.layers[index]
        wanted = layer.role != "excluded" if only is None else layer.name in only
        if wanted and (work := corpus.annotation(doc, index)):
            apart, title = layer.role != "annotator", short.get(layer.name, "")
            lanes.append(
                Lane(layer.name, work.spans, work.covered, apart=apart, links=work.links, short=title)
            )
    return lanes
