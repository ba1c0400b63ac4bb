"""The step that checks and places records' raw spans. A whole file's offsets show which unit they count."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from nerdiag.corpus.span import Annotation, Link, Rejected
from nerdiag.formats.common.contract import (
    GOLD_FIELD,
    REWORK_FIELD,
    Entry,
    RawLink,
    RawRelation,
    Reading,
    Record,
)
from nerdiag.formats.common.offsets import Unit, place_all
from nerdiag.formats.common.offsets.placement import usual_convention
from nerdiag.formats.common.rejections import piece, rejected_spans

_EMPTY: tuple[object, ...] = (None, "", [], {})


def plain_fields(item: Mapping[str, Any], *, besides: Collection[str]) -> dict[str, Any]:
    """The fields of a record that are worth keeping as metadata or attributes."""
    return {key: value for key, value in item.items() if key not in besides and value not in _EMPTY}


def find_copies(records: Sequence[Record], written: Sequence[bool]) -> None:
    """Tell the copies in a tool's export, given which of its records nerdiag has `written`."""
    pairs = list(zip(records, written, strict=True))
    originals = {(one.document.id, one.document.text) for one, is_ours in pairs if not is_ours}
    for record in (one for one, is_ours in pairs if is_ours):
        document = record.document
        is_marked = REWORK_FIELD in document.meta or GOLD_FIELD in document.meta
        record.is_copy = is_marked or (document.id, document.text) in originals


def finish(
    reading: Reading, records: Iterable[Record], *, unit: Unit = "codepoints", declared: bool = False
) -> list[Record]:
    """The same records, each entry with the annotation that its raw spans give, in code points.

    Call it once, with all of a file's records. `unit` is what the format usually counts. Where another
    fits as well, the user is asked, unless the format has `declared` its unit.
    """
    records = list(records)
    texts = ((record.document.text, entry.raws) for record in records for entry in record.entries)
    placed = iter(place_all(reading, texts, unit=unit, declared=declared))
    usual = usual_convention(reading, unit)
    for record in records:
        for entry in record.entries:
            entry.usual_convention = usual
            entry.line = entry.line or record.line
            entry.placed, entry.convention = next(placed)
            entry.annotation = _annotation(reading, record.document.text, entry)
    return records


def _annotation(reading: Reading, text: str, entry: Entry) -> Annotation:
    kept = [span for index, span in enumerate(entry.placed) if span and index not in entry.anchors]
    # Whatever is rejected has a notice, and most files have none.
    if reading.notices:
        entry.rejected += rejected_spans(text, entry.raws, entry.placed, entry.anchors)
    links = [
        _link(text, entry, raw) if isinstance(raw, RawLink) else _relation(reading, text, entry, raw)
        for raw in entry.relations
    ]
    covered = [(one.start, one.end) for one in kept] if entry.covers_spans_only else entry.annotation.covered
    more = entry.meta or None, entry.rejected or (), entry.document_labels or None
    return Annotation(kept, list(filter(None, links)), covered, *more)


def _link(text: str, entry: Entry, raw: RawLink) -> Link | None:
    ends = iter(entry.placed[raw.first : raw.first + len(raw.link.arguments)])
    if link := raw.link.map_spans(lambda _: next(ends)):
        return link
    arguments = enumerate(raw.link.arguments, raw.first)
    pieces = tuple(piece(one.role, text, entry.raws[at], entry.placed[at]) for at, one in arguments)
    entry.rejected.append(Rejected(raw.link.kind, raw.link.label, pieces))
    return None


def _relation(reading: Reading, text: str, entry: Entry, raw: RawRelation) -> Link | None:
    positions = entry.keys.get(raw.head), entry.keys.get(raw.tail)
    head, tail = (None if at is None else entry.placed[at] for at in positions)
    if head and tail:
        if not raw.directed:
            head, tail = sorted((head, tail))
        return Link.relation(raw.label, head, tail, attributes=raw.attributes)
    message = f"The relation '{raw.label}' refers to a span that is not there."
    reading.skip("dangling-relation", message, entry.line)
    ends = zip(("head", "tail"), positions, (head, tail), strict=True)
    pieces = tuple(piece(role, text, None if at is None else entry.raws[at], span) for role, at, span in ends)
    entry.rejected.append(Rejected("relation", raw.label, pieces))
    return None
