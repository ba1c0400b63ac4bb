"""A span that one layer has several times. It counts once, and has every value that it was given.

Tools that allow one value on a span make annotators mark it again for a second.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nerdiag.core.wording import count
from nerdiag.corpus.attribute_kinds import inferred_kind, is_id_field
from nerdiag.corpus.attributes import KB_ID, KB_RECORD, NOTE, compared, kb_records
from nerdiag.corpus.span import Span


def as_one(same: Sequence[Span]) -> Span:
    """Equal spans as one. If they differ in their attributes, it has them all as its `repeats`."""
    given: list[Span] = []
    for span in apart(same):
        if all((span.attributes or {}) != (other.attributes or {}) for other in given):
            given.append(span)
    return replace(
        same[0],
        id=next((span.id for span in same if span.id is not None), None),
        score=max((span.score for span in same if span.score is not None), default=None),
        attributes=_all_values(given) or None,
        regions=tuple(dict.fromkeys(region for span in same for region in span.regions)),
        repeats=tuple(given) if len(given) > 1 else (),
    )


def apart(spans: Iterable[Span]) -> list[Span]:
    """Each span as often as it was given, with whatever has been changed in it since."""
    found = []
    for span in spans:
        if not span.repeats:
            found.append(span)
            continue
        before, now = _all_values(span.repeats), span.attributes or {}
        is_regrounded = {*span.regions} != {region for one in span.repeats for region in one.regions}
        for one in span.repeats:
            values = _changed(one.attributes or {}, before, now) or None
            regions = span.regions if is_regrounded else one.regions
            found.append(Span(span.fragments, span.label, one.id, one.score, values, regions))
    return found


def further_copies(spans: Iterable[Span]) -> int:
    """How many more there are when each is given `apart`."""
    return sum(len(span.repeats) - 1 for span in spans if span.repeats)


def spans_in_words(spans: int, further: int) -> str:
    """Such as "476 spans (496 with their repeats)"."""
    return count(spans, "span") + f" ({spans + further:,} with their repeats)" * bool(further)


class Names:
    """What a file calls its spans. A link's end names the repeat that has its id, or else the first."""

    def __init__(self, named: Iterable[tuple[Span, str]] = ()) -> None:
        self._names: dict[Span | tuple[Span, str | None], str] = {}
        for span, name in named:
            self.add(span, name)

    def add(self, span: Span, name: str) -> None:
        self._names.setdefault(span, name)
        if span.id is not None:
            self._names.setdefault((span, span.id), name)

    def __contains__(self, span: Span) -> bool:
        return span in self._names

    def __getitem__(self, span: Span) -> str:
        return self._names.get((span, span.id)) or self._names[span]


def with_repeats(span: Span, versions: Iterable[Span]) -> Span:
    """A span of gold, with the repeats of an annotator's version if its values hold only among those."""

    def held(one: Span, names: Iterable[str]) -> list[tuple[str, ...]]:
        return [compared((one.attributes or {}).get(name)) for name in names]

    names = [name for name in span.attributes or () if name not in (NOTE, KB_RECORD)]
    options = []
    for version in (one for one in versions if one.repeats):
        shared = [name for name in names if held(version, [name]) == held(span, [name])]
        if all(held(one, shared) != held(span, shared) for one in version.repeats):
            repeats = (Span(one.fragments, one.label, attributes=one.attributes) for one in version.repeats)
            own = as_one(apart([replace(span, repeats=tuple(repeats))]))
            options.append((-len(shared), repr([held(one, names) for one in own.repeats]), own.repeats))
    return replace(span, repeats=min(options, key=lambda one: one[:2])[2]) if options else span


def _all_values(given: Sequence[Span]) -> dict[str, Any]:
    said: dict[str, list[Any]] = {}
    for span in given:
        for name, value in (span.attributes or {}).items():
            said.setdefault(name, []).append(value)
    return {name: _together(name, values) for name, values in said.items()}


def _together(name: str, values: list[Any]) -> Any:
    distinct: dict[tuple[str, ...], Any] = {}
    for value in filter(compared, values):
        distinct.setdefault(compared(value), value)
    values = list(distinct.values()) or values[:1]
    if len(values) == 1:
        return values[0]
    if name == NOTE:
        return "\n".join(map(str, values))
    if name != KB_RECORD and not is_id_field(name) and inferred_kind(name, values) == "bookkeeping":
        return values[0]
    items = (item for value in values for item in (value if isinstance(value, list | tuple) else [value]))
    return list({compared([item]): item for item in items}.values())


def _changed(own: Mapping[str, Any], before: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    """One repeat's values, after those of the span have gone from `before` to `now`."""
    changes = {name: value for name, value in now.items() if compared(value) != compared(before.get(name))}
    values = {name: value for name, value in own.items() if name in now} | changes
    if isinstance(note := changes.get(NOTE), str) and note.startswith(old := str(before.get(NOTE) or "")):
        values[NOTE] = f"{own.get(NOTE) or ''}{note.removeprefix(old)}".strip()
    if now.get(KB_RECORD) != before.get(KB_RECORD) and (records := kb_records(now)):
        values[KB_RECORD] = [records[one] for one in compared(values.get(KB_ID)) if one in records]
        if not values[KB_RECORD]:
            del values[KB_RECORD]
    return values
