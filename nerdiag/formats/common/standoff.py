"""Spans and relations that refer to each other by id, sorted into the work of the people they name."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

from nerdiag.core.errors import InputError
from nerdiag.core.wording import count
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Rejected
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.role_orders import ARGUMENT_ROLES
from nerdiag.formats.common.unchecked_records import RawRelation, UncheckedEntry, UncheckedRecord
from nerdiag.formats.contract import Reading
from nerdiag.formats.source import Source

DOCUMENT_LEVEL = "document_level"
"""The key in an annotation's `meta` of labels and relations that have no place in the text."""

_UNATTRIBUTED = "unattributed"
_PLAIN_ROLES = [
    ["head", "tail"], ["from", "to"], ["arg0", "arg1"], ["arg1", "arg2"], ["source", "target"],
    ["governor", "dependent"], ["", ""],
]  # fmt: skip


@dataclass(slots=True)
class StandoffSpan:
    """A span, or with no fragments a label of the whole document. Ties refer to it by its span's id."""

    raw: RawSpan
    authors: tuple[str, ...] = ()


@dataclass(slots=True)
class StandoffRelation:
    """A relation between (role, id) members. With fewer than two, it is about the whole document."""

    label: str
    members: list[tuple[str, str]]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    authors: tuple[str, ...] = ()


@dataclass(slots=True)
class Marked:
    document: Document
    marks: list[StandoffSpan] = field(default_factory=list)
    ties: list[StandoffRelation] = field(default_factory=list)
    line: int | None = None
    rejected: list[Rejected] = field(default_factory=list)

    def items(self) -> list[StandoffSpan | StandoffRelation]:
        return [*self.marks, *self.ties]


def as_score(value: Any) -> float | None:
    """A finite number, which may be written as text."""
    try:
        score = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return score if math.isfinite(score) else None


def work_of(
    marks: Iterable[StandoffSpan], ties: Iterable[StandoffRelation], others: Iterable[StandoffSpan] = ()
) -> UncheckedEntry:
    """One person's work. Their relations may end on `others`, which are a colleague's spans."""
    work = UncheckedEntry()
    for mark in marks:
        span = mark.raw.span
        if span.fragments:
            work.add(mark.raw, span.id)
        else:
            _add_document_level(work, span.label, span.attributes)
    borrowed = {mark.raw.span.id: mark.raw for mark in others if mark.raw.span.fragments}
    for tie in ties:
        if len(tie.members) < 2:
            _add_document_level(work, tie.label, tie.attributes)
            continue
        for _, key in tie.members:
            if key not in work.keys and key in borrowed:
                work.add(borrowed[key], key, anchor=True)
        work.relations += [_relation(tie, tie.members[0], other) for other in tie.members[1:]]
    return work


def in_role_order(reading: Reading, label: str, members: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A role says which end is which, wherever the file lists it."""
    order = reading.roles.order(label, (role for role, _ in members))
    return sorted(members, key=lambda member: order.index(member[0]))


def _add_document_level(work: UncheckedEntry, label: str, attributes: Mapping[str, Any] | None) -> None:
    work.meta.setdefault(DOCUMENT_LEVEL, []).append({"label": label, "attributes": dict(attributes or {})})


def _relation(tie: StandoffRelation, head: tuple[str, str], tail: tuple[str, str]) -> RawRelation:
    roles = [head[0].lower(), tail[0].lower()]
    if roles[::-1] in _PLAIN_ROLES and roles not in _PLAIN_ROLES and len(tie.members) == 2:
        return RawRelation(tie.label, tail[1], head[1], tie.attributes or None)
    named = {} if roles in _PLAIN_ROLES and len(tie.members) == 2 else {ARGUMENT_ROLES: [head[0], tail[0]]}
    attributes = {**tie.attributes, **(named if any(roles) else {})}
    return RawRelation(tie.label, head[1], tail[1], attributes or None)


def note_reshaped(reading: Reading, documents: Iterable[Marked]) -> None:
    """Say what the file holds that is neither a span nor a relation between two."""
    tally: Counter[str] = Counter()
    for marked in documents:
        tally["whole"] += sum(not mark.raw.span.fragments for mark in marked.marks)
        tally["whole"] += sum(len(tie.members) < 2 for tie in marked.ties)
        tally["wide"] += sum(len(tie.members) > 2 for tie in marked.ties)
    if tally["whole"]:
        what = count(tally["whole"], "label or relation", "labels or relations")
        message = f"Kept as metadata and not compared, for want of a place in the text: {what}."
        reading.note("info", "document-level", message)
    if tally["wide"]:
        message = (
            f"Read as pairs, from the first member to each other one: {count(tally['wide'], 'relation')} "
            "with more than two members."
        )
        reading.note("info", "relations-as-pairs", message)


def names_in_folder(reading: Reading, names_in: Callable[[Source], Iterable[str]]) -> list[str]:
    """The annotators that this file and its peers in the same folder name."""
    if "folders" not in reading.shared:
        grouped: dict[str, list[Source]] = defaultdict(list)
        reading.shared["folders"] = grouped
        for peer in reading.peers or [reading.source]:
            grouped[str(peer.path.parent)].append(peer)
    folder = str(reading.source.path.parent)
    key = f"names in {folder}"
    if key not in reading.shared:
        found: set[str] = set()
        for peer in cast("dict[str, list[Source]]", reading.shared["folders"])[folder]:
            # A damaged peer is reported when its own turn comes.
            with suppress(InputError):
                found.update(names_in(peer))
        reading.shared[key] = sorted(found)
    return cast("list[str]", reading.shared[key])


def authors_of(documents: Iterable[Marked]) -> list[str]:
    return list({name: None for marked in documents for item in marked.items() for name in item.authors})


def by_author(reading: Reading, documents: Sequence[Marked], names: Collection[str]) -> list[UncheckedRecord]:
    """With one name or none, every document is that person's. With more, only where they left a trace."""
    note_reshaped(reading, documents)
    for marked in documents:
        for tie in marked.ties:
            tie.members = in_role_order(reading, tie.label, tie.members)
    unsigned = sum(not item.authors for marked in documents for item in marked.items())
    if names and unsigned:
        fate = f"as the work of {min(names)}" if len(names) == 1 else f"as the layer '{_UNATTRIBUTED}'"
        message = f"No annotator is named on {count(unsigned, 'annotation')}, which were read {fate}."
        reading.note("warning", "unattributed", message)
    if len(names) < 2:
        records = [
            UncheckedRecord(one.document, [work_of(one.marks, one.ties)], one.line) for one in documents
        ]
        for record, one in zip(records, documents, strict=True):
            record.works[0].annotator, record.works[0].rejected = next(iter(names), None), one.rejected
        return records
    records = [UncheckedRecord(one.document, _shared_out(one), one.line) for one in documents]
    traced = sum(work.role is None for record in records for work in record.works)
    if untraced := len(records) * len(names) - traced:
        message = (
            "This format keeps no trace of someone who read a document and marked nothing. In "
            f"{count(untraced, 'case')} an annotator has nothing in a document, and counts as not having "
            "read it. To count those, export a file for each annotator."
        )
        reading.note("info", "no-trace", message)
    return records


def _shared_out(marked: Marked) -> list[UncheckedEntry]:
    own: dict[str, Marked] = {}
    for item in marked.items():
        for name in item.authors or ("",):
            share = own.setdefault(name, Marked(marked.document))
            if isinstance(item, StandoffSpan):
                share.marks.append(item)
            else:
                share.ties.append(item)
    works = []
    for name, share in own.items():
        work = work_of(share.marks, share.ties, marked.marks if share.ties else ())
        work.annotator, work.role = (name, None) if name else (_UNATTRIBUTED, "excluded")
        # What could not be read names nobody, so it is known to be someone's only if they are alone.
        work.rejected = marked.rejected if len(own) == 1 else []
        works.append(work)
    return works
