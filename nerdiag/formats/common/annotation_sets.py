"""GATE's annotation sets, from XML or bdoc, as layers.

The readers give each record an entry for each set, under the set's name. The default set has none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from nerdiag.core.errors import InputError
from nerdiag.core.questions import Choice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.attributes import Attribute
from nerdiag.formats.common.contract import GOLD_NAMES, Entry, RawRelation, RawSpan, Reading, Record
from nerdiag.formats.common.linking import declared_linking, with_kb_id
from nerdiag.formats.common.offsets import Unit
from nerdiag.formats.common.records import finish
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.standoff import names_in_folder

RecordsIn = Callable[[Reading], Iterable[Record]]

_MARKUP_SET = "Original markups"
_MACHINERY = frozenset({"Token", "SpaceToken", "Sentence", "Split", "Lookup", "DEFAULT_TOKEN"})
# What JAPE rules and the coreferencer leave on the annotations that people then correct.
_RECORD = re.compile(r"rule\d*|ruleFinal|matches|string|gate\..+")
_GOLD_SETS = GOLD_NAMES | {"key", "consensus"}
_BY_SET = "none"
_SURE_AUTHOR = r"(?:annotator|worker|coder|rater|labell?er|contributor|judge)"
# An author or user may also be something that the text says.
_AUTHOR = re.compile(rf"_?(?:{_SURE_AUTHOR}|author|user|creator|created_?by)[ _-]?(?:id|name)?", re.I)
_AUTHOR_IN_FILE = re.compile(rf'[>"]{_AUTHOR.pattern}(?:</Name>|"\s*:)', re.I)
# A feature names a set's annotators if this share of its spans has it. A few are added by hand later.
_SIGNED = 0.9


def read_sets(
    reading: Reading,
    records: Sequence[Record],
    unit: Unit,
    records_in: RecordsIn,
    may_name_people: Callable[[Source], bool] = lambda _: True,
) -> list[Record]:
    """The records with a layer for each set, or for each value of a feature that names the annotator.

    The default set is the file's own layer, unless people in this folder have sets of their own.
    `may_name_people` saves reading a peer to learn that it has none.
    """
    for record in records:
        record.entries = [_with_document_labels(entry) for entry in record.entries]
    left_out = {
        _MARKUP_SET if entry.annotator == _MARKUP_SET else raw.span.label
        for record in records
        for entry in record.entries
        for raw in entry.raws
        if entry.annotator == _MARKUP_SET or raw.span.label in _MACHINERY
    }
    if left_out:
        message = f"GATE's own annotations are not read: {listing(sorted(left_out), 7)}."
        reading.note("info", "machinery", message)

    def people_in(peer: Source) -> list[str]:
        return _people(records_in(Reading(peer))) if may_name_people(peer) else []

    feature = _author_feature(reading, records_in)
    has_people = bool(
        feature or _people(records) or (len(records) == 1 and names_in_folder(reading, people_in))
    )
    for record in records:
        sets = [_labelled(entry, reading.options.label_field) for entry in _sets(record)]
        record.entries = _by_feature(sets, feature) if feature else _by_set(sets, has_people)
    _note_sole_type(reading, [work for record in records for work in record.entries])
    _declare(reading, records)
    return finish(reading.counting(unit), records, unit=unit)


def _with_document_labels(entry: Entry) -> Entry:
    """Teamware puts a person's answers on an empty annotation, and before 2.2 within its feature `label`."""
    tags = [raw for raw in entry.raws if (raw.span.label, raw.span.fragments) == ("Document", ((0, 0),))]
    for raw in tags:
        features = raw.span.attributes or {}
        entry.document_labels |= features["label"] if isinstance(features.get("label"), dict) else features
    return _with(entry, (raw for raw in entry.raws if raw not in tags)) if tags else entry


def _declare(reading: Reading, records: Sequence[Record]) -> None:
    """Give spans their `kb_id`, and mark GATE's own features as bookkeeping."""
    names: set[str] = set()
    for entry in (one for record in records for one in record.entries):
        for at, raw in enumerate(entry.raws):
            if features := raw.span.attributes:
                names.update(features)
                entry.raws[at] = replace(
                    raw, span=replace(raw.span, attributes=with_kb_id({**features}) or None)
                )
    reading.attributes += [
        Attribute(name, kind="bookkeeping") for name in sorted(filter(_RECORD.fullmatch, names))
    ]
    reading.attributes += declared_linking(records)


def _with(entry: Entry, raws: Iterable[RawSpan]) -> Entry:
    changed = replace(entry, raws=[], keys={})
    for raw in raws:
        changed.add(raw, raw.span.id)
    return changed


def _sets(record: Record) -> list[Entry]:
    """A set that holds nothing but machinery is nobody's work."""
    return [
        _with(entry, raws)
        for entry in record.entries
        for raws in [[raw for raw in entry.raws if raw.span.label not in _MACHINERY]]
        if entry.annotator != _MARKUP_SET and (raws or entry.document_labels or not entry.raws)
    ]


def _is_gold(entry: Entry) -> bool:
    return (entry.annotator or "").lower() in _GOLD_SETS


def _people(records: Iterable[Record]) -> list[str]:
    return [
        one.annotator for record in records for one in _sets(record) if one.annotator and not _is_gold(one)
    ]


def _by_set(sets: Iterable[Entry], has_people: bool) -> list[Entry]:
    entries = [
        entry for entry in sets if entry.annotator or entry.raws or entry.rejected or entry.document_labels
    ]
    for entry in entries:
        if _is_gold(entry):
            entry.role = "gold"
        elif has_people and not entry.annotator:
            entry.annotator, entry.role = "default", "excluded"
    return entries or ([] if has_people else [Entry(status="unknown")])


def _by_feature(sets: Iterable[Entry], feature: str) -> list[Entry]:
    """An entry for each person. What names nobody stays in its set, which then counts only if it is gold."""
    people: dict[str, Entry] = {}
    others = []
    for entry in sets:
        if _is_gold(entry):
            others.append(replace(entry, role="gold"))
            continue
        rest = replace(entry, annotator=entry.annotator or "default", role="excluded", relations=[])
        rest, owners = _with(rest, ()), {}
        for raw in entry.raws:
            name, raw = _taking(raw, feature)
            owner = people.setdefault(name, Entry(annotator=name)) if name else rest
            # Ids start again in each set.
            owner.add(raw, (entry.annotator, raw.span.id))
            owners[raw.span.id] = owner
        for relation in cast("list[RawRelation]", entry.relations):
            head, tail = ((entry.annotator, key) for key in (relation.head, relation.tail))
            owners.get(str(relation.head), rest).relations.append(replace(relation, head=head, tail=tail))
        if rest.raws or rest.document_labels:
            others.append(rest)
    return [*people.values(), *others]


def _taking(raw: RawSpan, feature: str | None) -> tuple[str, RawSpan]:
    """A feature's value, and the span without it."""
    features = dict(raw.span.attributes or {})
    if feature is None or feature not in features:
        return "", raw
    value = str(features.pop(feature)).strip()
    return value, replace(raw, span=replace(raw.span, attributes=features or None))


def _labelled(entry: Entry, feature: str | None) -> Entry:
    if feature:
        taken = (_taking(raw, feature) for raw in entry.raws)
        entry.raws = [
            replace(raw, span=replace(raw.span, label=label or raw.span.label)) for label, raw in taken
        ]
    return entry


def _author_feature(reading: Reading, records_in: RecordsIn) -> str | None:
    """The feature that names each annotation's maker, if the sets do not. It holds for all the peers."""
    if chosen := reading.options.fields.get("annotator"):
        return None if chosen == _BY_SET else chosen
    if "author feature" not in reading.shared:
        reading.shared["author feature"] = _find_author_feature(reading, records_in)
    feature, question = cast("tuple[str | None, str | None]", reading.shared["author feature"])
    if feature:
        reading.settle(fields={"annotator": feature})
    if question:
        reading.ask(
            "annotator-feature",
            question,
            Choice(f"Each value of {feature} is an annotator", {"fields": {"annotator": feature}}),
            Choice("Each annotation set is an annotator", {"fields": {"annotator": _BY_SET}}),
        )
    return feature


def _find_author_feature(reading: Reading, records_in: RecordsIn) -> tuple[str | None, str | None]:
    """The feature, and a question if the sets might be the annotators after all."""
    sizes: Counter[str] = Counter()
    values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    mixed: dict[tuple[str, str], None] = {}
    for peer in reading.peers or [reading.source]:
        # A damaged peer is reported when its own turn comes.
        with suppress(InputError):
            records = records_in(Reading(peer)) if _AUTHOR_IN_FILE.search(peer.text) else ()
            for entry in (one for record in records for one in _sets(record) if not _is_gold(one)):
                name, attributes = entry.annotator or "", [raw.span.attributes or {} for raw in entry.raws]
                sizes[name] += len(attributes)
                for key in filter(_AUTHOR.fullmatch, sorted({key for own in attributes for key in own})):
                    given = Counter(str(own[key]) for own in attributes if key in own)
                    values[name, key] += given
                    if len(given) > 1:
                        mixed[name, key] = None
    found = [(name, key) for name, key in mixed if values[name, key].total() >= _SIGNED * sizes[name]]
    if not found:
        return None, None
    name, feature = min(found, key=lambda pair: not re.search(_SURE_AUTHOR, pair[1], re.I))
    others = [other for other in +sizes if other and other != name]
    if not others and re.search(_SURE_AUTHOR, feature, re.I):
        return feature, None
    people = [value for value, _ in values[name, feature].most_common()]
    where = f"the set {name}" if name else "the default set"
    beside = f" Beside it stand the sets {listing(others)}." if others else ""
    return feature, (
        f"In {where}, the feature {feature} has {count(len(people), 'value')} ({listing(people, 3)})."
        f"{beside} Who are the annotators?"
    )


def _note_sole_type(reading: Reading, entries: Sequence[Entry]) -> None:
    spans = [raw.span for work in entries for raw in work.raws]
    labels = {span.label for span in spans}
    features = sorted({key for span in spans for key in span.attributes or ()})
    if len(labels) == 1 and len(spans) > 1 and features and not reading.options.label_field:
        message = (
            f"All {count(len(spans), 'annotation')} have the type {min(labels)}. If a feature "
            f"({listing(features)}) holds the label, name it with --label-field."
        )
        reading.note("info", "sole-type", message)
