"""From a file's marks to records with checked spans."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from nerdiag.core.wording import count, quote
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Fragment, Span
from nerdiag.formats.common.contract import Entry, Reading, Record, Status
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.offsets.textless import stand_in_for
from nerdiag.formats.common.quoted_entities import occurrences
from nerdiag.formats.common.records import finish
from nerdiag.formats.common.rejections import label_and_words, unreadable
from nerdiag.formats.common.source import Source, folder_of
from nerdiag.formats.common.texts import find_text
from nerdiag.formats.common.token_text import as_segments
from nerdiag.formats.mapped import values
from nerdiag.formats.mapped.counting import USUAL, Counting, in_characters, text_of, token_ranges
from nerdiag.formats.mapped.extraction import Mark, Slot, Work
from nerdiag.formats.mapped.joins import Tables

_CROWD_STATUSES = ("AssignmentStatus", "ASSIGNMENT:status")


class Place(NamedTuple):
    """Where an entry stands: its parts, and the slot of each raw span."""

    counting: Counting
    works: tuple[Slot, ...]
    spans: Sequence[Slot]

    def tokens(self, tree: Any, document: Document) -> Sequence[Fragment]:
        """What its numbers count, given its first record. Tokens from another table are the document's."""
        work = self.works[0].extraction.work(tree, self.works[0].binding, None)
        if document.tokens is not None and not work.tokens:
            return [(start, end) for start, end in document.tokens.tolist()]
        return token_ranges(replace(work, text=document.text), self.counting.unit)


def fetch_texts(reading: Reading, works: Sequence[Work], tables: Tables | None = None) -> None:
    """Give work that has no text the one that lies in a file."""
    lacking = defaultdict(list)
    for work in works:
        if text_of(work) is None:
            lacking[work.document].append(work)
    if lacking and tables and not reading.options.texts and (table := tables.of_texts(lacking)):
        reading.settle(texts=table)
    for document, own in lacking.items():
        raws = [_raw(mark, in_characters(work, mark, USUAL) or ()) for work in own for mark in work.marks]
        names = [document] * bool(document) + _names_in_path(reading.source) * (len(lacking) == 1)
        text = find_text(reading, names, raws)
        for work in own:
            work.text = text


def _names_in_path(source: Source) -> list[str]:
    """A file without ids is named for its text, often with the annotator or the project besides."""
    parts = re.split(r"([ _.-]+)", source.stem)[:15]
    runs = (
        "".join(parts[first : last + 1])
        for first in range(0, len(parts), 2)
        for last in range(first, len(parts), 2)
    )
    return [source.stem, *sorted(runs, key=len, reverse=True), folder_of(source.path).name]


def placed(
    reading: Reading, works: Sequence[Work], counting: Counting = USUAL, status: Status | None = None
) -> list[Record]:
    """`status` is everyone's, for a tool that says it."""
    return finish(reading, unchecked(reading, works, counting, status))


def unchecked(
    reading: Reading, works: Sequence[Work], counting: Counting = USUAL, status: Status | None = None
) -> list[Record]:
    """A record for each document, and another wherever one person has it twice."""
    records: dict[object, Record] = {}
    turns: Counter[object] = Counter()
    ambiguous: list[Mark] = []
    # Someone with a record for each text and no span at all may have had another task.
    active = {work.annotator for work in works if work.marks or work.faults}
    for work in works:
        if not (work.marks or work.faults or work.document or text_of(work) or len(works) == 1):
            continue
        turns[work.identity, work.annotator] += 1
        if (key := (work.identity, turns[work.identity, work.annotator])) not in records:
            tokens = as_segments(text_of(work) or "", token_ranges(work, "tokens")) if work.tokens else None
            document = Document(
                work.document, text_of(work) or "", tokens if tokens is not None and len(tokens) else None
            )
            records[key] = Record(document, [], work.line)
        entry = _entry(reading, work, counting, ambiguous)
        is_read = work.annotator and not work.is_blank and (work.annotator in active or len(active) < 2)
        entry.status = status or ("done" if work.marks or is_read else "unknown")
        if _is_rejected(work.origin[0]):
            entry.status = "draft"
        records[key].entries.append(entry)
        records[key].positions += work.slots
    named = any(work.annotator for work in works)
    for record in records.values():
        if named:
            record.entries = [one for one in record.entries if one.annotator or one.raws or one.rejected]
        if not record.document.text:
            raws = [raw for entry in record.entries for raw in entry.raws]
            record.document = replace(record.document, text=stand_in_for(raws))
    if ambiguous:
        message = (
            f"{count(len(ambiguous), 'span')} had only words that occur more than once in the text, such as "
            f"{quote(ambiguous[0].quote or '')}. Each was put at the first place not yet taken."
        )
        reading.note("warning", "quote-ambiguous", message, ambiguous[0].line)
    return list(records.values())


def _is_rejected(record: object) -> bool:
    """Whether a crowd platform's row is work that the team turned down."""
    statuses = map(record.get, _CROWD_STATUSES) if isinstance(record, dict) else ()
    return any(one in ("Rejected", "REJECTED") for one in statuses)


def _entry(reading: Reading, work: Work, counting: Counting, ambiguous: list[Mark]) -> Entry:
    names = {name: None for row in work.cells for name in row}
    columns = {name: [row.get(name) for row in work.cells] for name in names}
    slots: list[Slot] = []
    entry = Entry(
        annotator=work.annotator,
        columns=columns if work.cells else None,
        place=Place(counting, work.slots, slots),
    )
    for line, cause, node in work.faults:
        reading.skip("bad-span", f"This span cannot be read: {cause}", line)
        entry.rejected.append(unreadable("entity", *label_and_words(node)))
    places = [in_characters(work, mark, counting) for mark in work.marks]
    taken = {(at[0], mark.label) for mark, at in zip(work.marks, places, strict=True) if at}
    for mark, at in zip(work.marks, places, strict=True):
        if mark.kind == "quote" and (found := _occurrences(text_of(work) or "", mark.quote or "")):
            free = [one for one in found if (one, mark.label) not in taken]
            at = ((free or found)[0] if mark.turn is None else found[min(mark.turn, len(found) - 1)],)
            taken.add((at[0], mark.label))
            ambiguous += [mark] * (len(free) > 1)
        if at:
            entry.add(_raw(mark, at), (mark.details or {}).get("id"))
            slots += filter(None, [mark.slot])
            continue
        if mark.kind == "quote":
            code, cause = (
                "quote-not-found",
                f"has no offsets, and its words {quote(mark.quote or '')} are not in the text",
            )
        else:
            code, cause = (
                "offset-outside-text",
                f"{mark.fragments[0][0]}-{mark.fragments[-1][1]} lies outside the text's tokens",
            )
        reading.skip(code, f"The span {mark.label} {cause}.", mark.line)
        entry.rejected.append(unreadable("entity", mark.label, mark.quote or ""))
    return entry


def _occurrences(text: str, words: str) -> list[Fragment]:
    same_length = len(text.lower()) == len(text)
    return occurrences(text, words) or (occurrences(text.lower(), words.lower()) if same_length else [])


def _raw(mark: Mark, fragments: tuple[Fragment, ...]) -> RawSpan:
    details = dict(mark.details or {})
    own_id = values.name(details.pop("id", None))
    score = next(
        (details.pop(key) for key in ("score", "confidence") if type(details.get(key)) is float), None
    )
    return RawSpan(Span(fragments, mark.label, own_id, score, details or None), mark.quote, mark.line)
