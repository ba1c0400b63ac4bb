"""Records whose offsets are not yet checked. A whole file's offsets together show which unit they count."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nerdiag.corpus.document import Document, Role
from nerdiag.corpus.span import Annotation, Link, Rejected, Span
from nerdiag.formats.common.contract import Entry, Reading, Record, Status
from nerdiag.formats.common.offsets import RawSpan, Unit, place_all
from nerdiag.formats.common.rejections import piece, rejected_spans


@dataclass(frozen=True, slots=True)
class RawRelation:
    """A relation between two spans of an `UncheckedEntry`, which `head` and `tail` name by their `keys`."""

    label: str
    head: Hashable
    tail: Hashable
    attributes: Mapping[str, Any] | None = None
    directed: bool = True


@dataclass(slots=True)
class UncheckedEntry:
    """An `Entry` whose spans, `raws`, still have the file's own offsets.

    `keys` maps the file's id for a span to its position in `raws`. `anchors` are the positions of spans that
    are only the ends of relations. With `covers_spans_only`, the rest of the text counts as unread.
    """

    annotator: str | None = None
    role: Role | None = None
    status: Status = "done"
    meta: dict[str, Any] = field(default_factory=dict)
    raws: list[RawSpan] = field(default_factory=list)
    keys: dict[Hashable, int] = field(default_factory=dict)
    anchors: set[int] = field(default_factory=set)
    relations: list[RawRelation] = field(default_factory=list)
    covers_spans_only: bool = False
    rejected: list[Rejected] = field(default_factory=list)

    def add(self, raw: RawSpan, key: Hashable = None, *, anchor: bool = False) -> None:
        if key is not None:
            self.keys.setdefault(key, len(self.raws))
        if anchor:
            self.anchors.add(len(self.raws))
        self.raws.append(raw)


@dataclass(slots=True)
class UncheckedRecord:
    """A `Record` whose offsets `finish` has yet to check."""

    document: Document
    entries: list[UncheckedEntry]
    line: int | None = None


def plain_fields(item: Mapping[str, Any], *, besides: Collection[str]) -> dict[str, Any]:
    """The fields of a record that are worth keeping as metadata or attributes."""
    return {
        key: value for key, value in item.items() if key not in besides and value not in (None, "", [], {})
    }


def finish(
    reading: Reading, records: Sequence[UncheckedRecord], *, unit: Unit = "codepoints"
) -> list[Record]:
    """The records with checked offsets in code points. `unit` is what the format usually counts."""
    texts = ((record.document.text, work.raws) for record in records for work in record.entries)
    placed = iter(place_all(reading, texts, unit=unit))
    return [
        Record(
            record.document,
            [_entry(reading, record, work, next(placed)) for work in record.entries],
            record.line,
        )
        for record in records
    ]


def _entry(
    reading: Reading, record: UncheckedRecord, work: UncheckedEntry, spans: Sequence[Span | None]
) -> Entry:
    kept = [span for index, span in enumerate(spans) if span and index not in work.anchors]
    # Whatever is rejected has a notice, and most files have none.
    if reading.notices:
        work.rejected += rejected_spans(record.document.text, work.raws, spans, work.anchors)
    links = list(_links(reading, record, work, spans))
    covered = [(span.start, span.end) for span in kept] if work.covers_spans_only else None
    annotation = Annotation(kept, links, covered, work.meta or None, work.rejected or ())
    return Entry(annotation, work.annotator, work.role, work.status)


def _links(
    reading: Reading, record: UncheckedRecord, work: UncheckedEntry, spans: Sequence[Span | None]
) -> Iterable[Link]:
    for relation in work.relations:
        head, tail = (
            spans[work.keys[key]] if key in work.keys else None for key in (relation.head, relation.tail)
        )
        if head and tail:
            if not relation.directed:
                head, tail = sorted((head, tail))
            yield Link.relation(relation.label, head, tail, attributes=relation.attributes)
        else:
            message = f"The relation '{relation.label}' refers to a span that is not there."
            reading.skip("dangling-relation", message, record.line)
            ends = (("head", relation.head, head), ("tail", relation.tail, tail))
            pieces = (
                piece(
                    role, record.document.text, work.raws[work.keys[key]] if key in work.keys else None, span
                )
                for role, key, span in ends
            )
            work.rejected.append(Rejected("relation", relation.label, tuple(pieces)))
