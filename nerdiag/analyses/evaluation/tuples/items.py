"""The entities and links that an annotation extracts, and the tuples that each subtask compares."""

from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from nerdiag.corpus.span import Annotation, Fragment, Kind, Region, Rejected, Span
from nerdiag.formats.common.quoted_entities import QuotePlacer, polarity, repeats, unplaced

Mode = Literal["offsets", "strings"]
Form = Literal["entity", "relation", "event", "sentiment"]


class Subtask(NamedTuple):
    """One way of scoring tuples. A `typed` one is also scored by type, and `as_set` ignores repeats."""

    form: Form
    title: str
    compares: str
    typed: bool = True
    as_set: bool = False


SUBTASKS = {
    "entity": Subtask("entity", "Entities", "type and span"),
    "relation_strict": Subtask("relation", "Relations, strict", "type, and both ends' types and spans"),
    "relation_boundary": Subtask("relation", "Relations, boundary", "type and both ends' spans"),
    "trigger_id": Subtask("event", "Trigger identification", "span", typed=False),
    "trigger": Subtask("event", "Trigger classification", "event type and span"),
    "argument_id": Subtask("event", "Argument identification", "event type and span"),
    "argument": Subtask("event", "Argument classification", "event type, role and span"),
    "triplet": Subtask("sentiment", "Sentiment triplets", "aspect, opinion and polarity"),
    "pair": Subtask("sentiment", "Aspect and opinion", "both spans", typed=False, as_set=True),
    "aspect": Subtask("sentiment", "Aspects", "span", typed=False, as_set=True),
    "opinion": Subtask("sentiment", "Opinions", "span", typed=False, as_set=True),
    "aspect_polarity": Subtask("sentiment", "Aspect and polarity", "span and polarity", as_set=True),
}


class Mention(NamedTuple):
    """An entity, or one part of a link.

    `fragments` is None for words that are not in the text. `words` has its whitespace collapsed.
    """

    role: str
    label: str
    words: str
    fragments: tuple[Fragment, ...] | None

    def extent(self, mode: Mode) -> Hashable:
        """What the mention is compared by: its offsets in that mode if it has any, or else its words."""
        return self.fragments if mode == "offsets" and self.fragments else self.words


class Extraction(NamedTuple):
    """An entity, relation, event or triplet that a layer gives. `span` is set for an entity in the text."""

    kind: Kind
    label: str
    mentions: tuple[Mention, ...]
    regions: tuple[Region, ...] = ()
    span: Span | None = None


class ScoredTuple(NamedTuple):
    """One tuple as a subtask sees it. Two match when their scopes, extents and labels are equal.

    `scope` is its sentence where matches are confined to one, and otherwise 0. Tables list it by `type`.
    """

    scope: int
    extents: tuple[Hashable, ...]
    labels: tuple[str, ...]
    type: str
    mentions: tuple[Mention, ...]

    @property
    def key(self) -> Hashable:
        return self[:3]


def extractions_of(annotation: Annotation, text: str) -> list[Extraction]:
    """An annotation's spans and links, and those that it gave by words which are not in the text."""

    def mention(role: str, span: Span) -> Mention:
        return Mention(role, span.label, " ".join(span.text_in(text).split()), span.fragments)

    found = [Extraction("entity", s.label, (mention("entity", s),), s.regions, s) for s in annotation.spans]
    for link in annotation.links:
        mentions = tuple(mention(a.role, a.span) for a in link.arguments)
        found.append(Extraction(link.kind, link.label, mentions))
    for statement in unplaced(annotation):
        mentions = tuple(
            Mention(part.role, part.label, " ".join(part.words.split()), at and (at,))
            for part, at in zip(statement.parts, QuotePlacer(text).places(statement), strict=True)
        )
        found.append(Extraction(statement.kind, statement.label, mentions, statement.regions))
    return found


def from_rejected(one: Rejected) -> Extraction:
    """A prediction that could not be placed, with offsets only for its sound parts."""
    mentions = (
        Mention(
            piece.role, piece.label, " ".join(piece.words.split()), piece.fragments if piece.sound else None
        )
        for piece in one.pieces
    )
    return Extraction(one.kind, one.label, tuple(mentions), one.regions)


def start_of(mentions: Sequence[Mention]) -> int | None:
    return min((mention.fragments[0][0] for mention in mentions if mention.fragments), default=None)


@dataclass(frozen=True)
class TupleBuilder:
    """Builds each subtask's tuples from extractions.

    `sentence_starts`, if given, confine a match to one sentence. `symmetric` relations have no direction.
    With `has_triplets`, aspects and opinions are not scored as entities.
    """

    mode: Mode
    sentence_starts: Sequence[int] = ()
    symmetric: Collection[str] = ()
    has_triplets: bool = False

    def items(self, extractions: Sequence[Extraction]) -> dict[str, list[ScoredTuple]]:
        found: dict[str, list[ScoredTuple]] = {}
        for extraction in extractions:
            for subtask, item in self._of(extraction):
                found.setdefault(subtask, []).append(item)
        return found

    def _item(self, mentions: Sequence[Mention], *labels: str, type: str = "") -> ScoredTuple:
        scope = bisect_right(self.sentence_starts, start_of(mentions) or 0) if self.sentence_starts else 0
        extents = tuple(mention.extent(self.mode) for mention in mentions)
        return ScoredTuple(scope, extents, labels, type or (labels[0] if labels else ""), tuple(mentions))

    def _of(self, extraction: Extraction) -> Iterator[tuple[str, ScoredTuple]]:
        label, mentions = extraction.label, extraction.mentions
        if extraction.kind == "entity":
            if not (self.has_triplets and label in ("aspect", "opinion")):
                copies = repeats(extraction.span) if extraction.span and not extraction.regions else 1
                yield from [("entity", self._item(mentions, label))] * copies
        elif extraction.kind == "relation":
            ends = self._ends(extraction)
            yield "relation_strict", self._item(ends, label, *(end.label for end in ends))
            yield "relation_boundary", self._item(ends, label)
        elif extraction.kind == "event":
            for one in mentions:
                if one.role == "trigger":
                    yield "trigger_id", self._item([one])
                    yield "trigger", self._item([one], label)
                else:
                    yield "argument_id", self._item([one], label)
                    yield "argument", self._item([one], label, one.role, type=f"{label}/{one.role}")
        else:
            yield from self._of_triplet(polarity(label), mentions)

    def _ends(self, extraction: Extraction) -> list[Mention]:
        if extraction.label in self.symmetric:
            return sorted(extraction.mentions, key=lambda end: (repr(end.extent(self.mode)), end.label))
        return sorted(extraction.mentions, key=lambda end: end.role)

    def _of_triplet(self, label: str, mentions: Sequence[Mention]) -> Iterator[tuple[str, ScoredTuple]]:
        aspect, opinion = ([one for one in mentions if one.role == role] for role in ("aspect", "opinion"))
        yield "triplet", self._item(aspect + opinion, label)
        yield "pair", self._item(aspect + opinion)
        if aspect:
            yield "aspect", self._item(aspect)
            yield "aspect_polarity", self._item(aspect, label)
        if opinion:
            yield "opinion", self._item(opinion)
