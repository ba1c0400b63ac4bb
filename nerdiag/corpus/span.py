"""Spans, the links between them, and what one layer says about one document."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

Fragment = tuple[int, int]
"""`[start, end)` in Unicode code points."""

LinkKind = Literal["relation", "event", "triplet"]
Kind = Literal["entity", LinkKind]


@dataclass(frozen=True, slots=True)
class Region:
    """Part of a document's image: a box (xmin, ymin, xmax, ymax) in pixels, a region id, or both."""

    box: tuple[float, float, float, float] | None = None
    id: str | None = None


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A labelled part of a text. Spans are equal when their fragments and labels are.

    `fragments` are its ranges in order: one, unless it is discontinuous. `id` is its source's name for it,
    `score` a model's confidence, and `regions` its places in an image. An annotator's comment is the
    attribute `note`. Where a layer gave it several times with different attributes, it has all their values,
    and `repeats` has each as it was given.
    """

    fragments: tuple[Fragment, ...]
    label: str
    id: str | None = field(default=None, compare=False)
    score: float | None = field(default=None, compare=False)
    attributes: Mapping[str, Any] | None = field(default=None, compare=False)
    regions: tuple[Region, ...] = field(default=(), compare=False)
    repeats: tuple["Span", ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def at(cls, start: int, end: int, label: str, **details: Any) -> "Span":
        """The contiguous span `[start, end)`, in code points. `details` are its other fields."""
        return cls(((start, end),), label, **details)

    @property
    def start(self) -> int:
        return self.fragments[0][0]

    @property
    def end(self) -> int:
        return self.fragments[-1][1]

    @property
    def length(self) -> int:
        """The characters covered, without the gaps between fragments."""
        return sum(end - start for start, end in self.fragments)

    @property
    def has_details(self) -> bool:
        return self.id is not None or self.score is not None or bool(self.attributes or self.regions)

    def text_in(self, text: str) -> str:
        """The words covered, with one space between fragments."""
        return " ".join([text[start:end] for start, end in self.fragments])

    def shared_length(self, other: "Span") -> int:
        return shared_length(self.fragments, other.fragments)

    def joined(self, text: str) -> "Span":
        """This span with its fragments in order, and those that only whitespace separates made one."""
        if len(self.fragments) == 1:
            return self
        return replace(self, fragments=merge_ranges(self.fragments, text))

    def trimmed(self, text: str) -> "Span":
        """This span without whitespace at its edges. A span of nothing else stays as it is."""
        kept = []
        for start, end in self.fragments:
            piece = text[start:end]
            if words := piece.strip():
                first = start + len(piece) - len(piece.lstrip())
                kept.append((first, first + len(words)))
        return replace(self, fragments=tuple(kept)) if kept else self


Spans = tuple[Span, ...]


@dataclass(frozen=True, slots=True, order=True)
class Argument:
    """A span with its role in a link."""

    role: str
    span: Span


@dataclass(frozen=True, slots=True, order=True)
class Link:
    """A labelled tuple of spans.

    Roles are `head` and `tail` in a relation, `aspect` and `opinion` in a triplet (whose label is the
    polarity), and `trigger` plus the event's own roles in an event. A link holds its spans by value. A
    trigger exists only here, so it is never counted as a span; an event that is the argument of another
    stands there as its trigger.
    """

    kind: LinkKind
    label: str
    arguments: tuple[Argument, ...]
    id: str | None = field(default=None, compare=False)
    attributes: Mapping[str, Any] | None = field(default=None, compare=False)

    @classmethod
    def relation(cls, label: str, head: Span, tail: Span, **details: Any) -> "Link":
        return cls("relation", label, (Argument("head", head), Argument("tail", tail)), **details)

    @property
    def extent(self) -> Fragment:
        """From the start of its first argument in the text to the end of its last."""
        spans = [argument.span for argument in self.arguments]
        return min((span.start for span in spans), default=0), max((span.end for span in spans), default=0)

    @property
    def is_pair(self) -> bool:
        """A relation between two spans. One whose other end is implicit has a single argument."""
        return self.kind == "relation" and len(self.arguments) == 2

    def span(self, role: str) -> Span | None:
        return next((argument.span for argument in self.arguments if argument.role == role), None)

    def in_order(self) -> "Link":
        """With an event's trigger first and its arguments sorted, since annotators list them in any order."""
        if self.kind != "event":
            return self
        return replace(self, arguments=tuple(sorted(self.arguments, key=lambda a: (a.role != "trigger", a))))

    def map_spans(self, change: Callable[[Span], Span | None]) -> "Link | None":
        """This link over changed spans, or None if `change` removes one of them."""
        arguments = []
        for argument in self.arguments:
            span = change(argument.span)
            if span is None:
                return None
            arguments.append(Argument(argument.role, span))
        return replace(self, arguments=tuple(arguments))


class Piece(NamedTuple):
    """One span of a rejected annotation: the entity itself, or an argument of a link.

    It is `sound` if it does lie at its `fragments`. Otherwise they only say where it claims to be.
    """

    role: str
    label: str
    words: str
    fragments: tuple[Fragment, ...] = ()
    sound: bool = False


@dataclass(frozen=True, slots=True)
class Rejected:
    """A span or link that a file gives, but that has no place in the text. From a model, it is false.

    A `kept` span is in its layer all the same, at its piece's fragments, on other words than it names.
    """

    kind: Kind
    label: str
    pieces: tuple[Piece, ...]
    regions: tuple[Region, ...] = ()
    kept: bool = False

    @classmethod
    def of(cls, span: Span, words: str, *, kept: bool = False) -> "Rejected":
        piece = Piece("entity", span.label, words, span.fragments)
        return cls("entity", span.label, (piece,), span.regions, kept)

    def claiming(self, at: Fragment) -> "Rejected":
        """With every piece at this range."""
        return replace(self, pieces=tuple(one._replace(fragments=(at,)) for one in self.pieces))

    def relabelled(self, mapping: Mapping[str, str]) -> "Rejected":
        """With other labels for its spans."""
        pieces = tuple(one._replace(label=mapping.get(one.label, one.label)) for one in self.pieces)
        return replace(self, label=pieces[0].label if self.kind == "entity" else self.label, pieces=pieces)

    def retyped(self, mapping: Mapping[str, str]) -> "Rejected":
        """With another type for a link, and other roles for an event."""
        if self.kind == "entity":
            return self
        roles = mapping if self.kind == "event" else {}
        pieces = tuple(one._replace(role=roles.get(one.role, one.role)) for one in self.pieces)
        return replace(self, label=mapping.get(self.label, self.label), pieces=pieces)


@dataclass(frozen=True, slots=True)
class Annotation:
    """What one layer says about one document. With no spans, it says "read, nothing found".

    `covered` limits that claim to parts of the text. `meta` holds what the source recorded about the
    work; a column file's tags as written are under `tags`. `document_labels` are the layer's answers about
    the whole document.
    """

    spans: Sequence[Span] = ()
    links: Sequence[Link] = ()
    covered: Sequence[Fragment] | None = None
    meta: Mapping[str, Any] | None = None
    rejected: Sequence[Rejected] = ()
    document_labels: Mapping[str, Any] | None = None


def ordered(spans: Iterable[Span]) -> Spans:
    """Distinct spans, in the one order in which they are stored and compared."""
    return tuple(sorted(dict.fromkeys(spans)))


def bare(spans: Iterable[Span]) -> Spans:
    """Ordered, and without ids, scores or attributes."""
    return ordered(Span(span.fragments, span.label) if span.has_details else span for span in spans)


def shared_length(first: Iterable[Fragment], second: Sequence[Fragment]) -> int:
    """The number of characters that two lists of ranges have in common."""
    return sum(max(0, min(a[1], b[1]) - max(a[0], b[0])) for a in first for b in second)


def merge_ranges(ranges: Iterable[Fragment], text: str) -> tuple[Fragment, ...]:
    """Sort ranges, and join those that touch, overlap or have only whitespace between them."""
    merged: list[Fragment] = []
    for start, end in sorted(ranges):
        if merged and not text[merged[-1][1] : start].strip():
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)
