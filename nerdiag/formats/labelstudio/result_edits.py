"""Changing a `result` list so that only what an edit names differs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from nerdiag.corpus.attributes import NOTE, compared
from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import get_name
from nerdiag.formats.common.json_patching import Change, readable
from nerdiag.formats.common.losses import in_one_piece
from nerdiag.formats.labelstudio.controls import VALUE_KEYS, is_document_label
from nerdiag.formats.labelstudio.places import TaskPlace
from nerdiag.formats.labelstudio.results import (
    ANCHORS,
    LABEL_KINDS,
    is_labelling,
    is_region,
    raw_spans,
    relations_of,
    target_of,
)
from nerdiag.formats.labelstudio.spelling import Result, Speller


@dataclass(eq=False)
class _Label:
    """One label of a region: the result that gives it, the span it was read as, and what that becomes."""

    part: Result
    old: Span
    new: Span | None


@dataclass(eq=False)
class _Region:
    parts: list[Result]
    labels: list[_Label] = field(default_factory=list)


class ResultEditor:
    """It is made before labels are renamed, since it finds spans by their old ones, and applied after."""

    def __init__(
        self, reading: Reading, results: list[Any], change: Change, speller: Speller, mark: str
    ) -> None:
        self._results, self._change, self._speller, self._lost = results, change, speller, speller.lost
        self._place: TaskPlace = change.record.positions[0]
        self._regions = list(self._read_regions(reading))
        self._mark = mark
        self._holders: dict[Span, list[Result]] = {}

    def _read_regions(self, reading: Reading) -> Iterator[_Region]:
        change, view = self._change, self._place.view
        grouped: dict[Any, list[Result]] = defaultdict(list)
        for one in filter(is_region, self._results):
            if target_of(one) in self._place.targets and (edges := readable(view.locate, one["value"])):
                grouped[readable(get_name, one, "id", None), edges].append(one)
        for (_, edges), parts in grouped.items():
            region = _Region(parts)
            for part, raw in readable(raw_spans, reading, parts, edges, view, None) or ():
                if old := change.placed(raw):
                    is_span = old in change.successors and part.get("from_name") != ANCHORS
                    region.labels.append(_Label(part, old, change.becomes(old) if is_span else old))
            if region.labels:
                yield region

    def apply(self, renamed: Mapping[str, str], *, document_labels: bool = True) -> None:
        self._renamed = renamed
        before = self._names()
        ends = {_name(region.parts[0]): region.labels[0].old for region in reversed(self._regions)}
        new = [span for region in self._regions for span in self._change_region(region)]
        for span in dict.fromkeys([*new, *sorted(self._change.added)]):
            if span not in self._holders:
                self._add(span)
        self._change_relations(ends, gone=before - self._names())
        if document_labels:
            self._change_document_labels()

    def _names(self) -> set[str | None]:
        return {_name(one) for one in self._results if is_region(one)}

    def _fresh_name(self) -> str:
        taken = {_name(one) for one in self._results if isinstance(one, dict)}
        return next(name for number in count(1) if (name := f"{self._mark}{number}") not in taken)

    def _remove(self, *parts: Result) -> None:
        self._results[:] = [one for one in self._results if not any(one is part for part in parts)]

    def _change_region(self, region: _Region) -> list[Span]:
        """Gives the spans that must leave it, as they no longer share its place or its attributes."""
        read = [one.part for one in region.labels]
        unread = [part for part in region.parts if is_labelling(part) and not _is_among(part, read)]
        alive = [(one, one.new) for one in region.labels if one.new]
        unmoved = [(one, new) for one, new in alive if new.fragments == one.old.fragments]
        first, lead = next(iter(unmoved or ([] if unread else alive)), (None, None))
        staying = [one for one, new in alive if lead and _is_alike(new, lead)]
        if not staying and not unread:
            self._remove(*region.parts)
            return []
        if first and lead:
            if lead.fragments != self._change.as_written(first.old).fragments:
                self._move(region, lead)
            self._change_answers(region, first, lead)
        for part in {id(one): one for one in read}.values():
            self._relabel(region, part, staying)
        for one in staying:
            assert one.new
            self._holders.setdefault(one.new, region.parts)
        return [new for one, new in alive if one not in staying]

    def _move(self, region: _Region, span: Span) -> None:
        self._lost["fragments"] += len(span.fragments) > 1
        place = self._speller.place(span)
        for value in (part["value"] for part in region.parts):
            # A text area has its answer where others have their quote.
            value |= {key: new for key, new in place.items() if not isinstance(value.get(key, []), list)}
            if "startOffset" in place:
                value |= {key: place[key] for key in ("startOffset", "endOffset")}

    def _relabel(self, region: _Region, part: Result, staying: list[_Label]) -> None:
        own = [one for one in region.labels if one.part is part]
        if all(one in staying and one.new and self._is_same_label(one.old, one.new) for one in own):
            return
        name, said = str(part.get("from_name")), dict[Any, list[Any]]()
        for span in (one.new for one in own if one in staying and one.new):
            control, value = self._speller.label(span.label, rather=name)
            items = said.setdefault(control, [])
            items += [item for given in value.values() for item in given if item not in items]
        if not said:
            self._remove(part)
        key = next((kind for kind in LABEL_KINDS if kind in part["value"]), None)
        bare = {one: value for one, value in part["value"].items() if one != (key or _answer_key(part))}
        for turn, (control, items) in enumerate(sorted(said.items(), key=lambda pair: pair[0].name != name)):
            if control.name == name or "from_name" not in part:
                spelt = key or _answer_key(part)
                is_bare = isinstance(part["value"].get(spelt), str) and len(items) == 1
                part["value"][spelt] = items[0] if is_bare else items
                continue
            other = {"from_name": control.name, "type": control.type, "value": bare | {control.type: items}}
            if turn:
                self._insert_after(part, part | other)
            else:
                part |= other

    def _is_same_label(self, old: Span, new: Span) -> bool:
        return self._renamed.get(old.label, old.label) == new.label

    def _insert_after(self, part: Result, new: Result) -> None:
        self._results.insert(next(at for at, one in enumerate(self._results) if one is part) + 1, new)

    def _change_answers(self, region: _Region, label: _Label, span: Span) -> None:
        old, new, first = label.old.attributes or {}, span.attributes or {}, label.part
        if span.score != label.old.score:
            holder = first["value"] if "score" in first["value"] else first
            holder["score"] = span.score
        for name in (one for one in {**old, **new} if compared(old.get(one)) != compared(new.get(one))):
            given = [part for part in region.parts if part.get("from_name") == name and part is not first]
            if name == NOTE and not given:
                self._change_note(region, first, new.get(NOTE))
            elif not compared(new.get(name)):
                self._remove(*given)
            elif made := self._speller.answer(name, new[name], self._speller.place(span)):
                if given:
                    key = _answer_key(made)
                    given[-1]["value"][key] = made["value"][key]
                else:
                    self._insert_after(first, {key: first[key] for key in ("id",) if key in first} | made)

    def _change_note(self, region: _Region, first: Result, note: Any) -> None:
        for meta in (part["meta"] for part in region.parts if isinstance(part.get("meta"), dict)):
            meta.pop("text", None)
        if compared(note):
            first["meta"] = {**(first.get("meta") or {}), "text": [str(note)]}

    def _add(self, span: Span, *, is_anchor: bool = False) -> None:
        """Behind the last region, and so before relations, which the tool wants after their ends."""
        self._lost["fragments"] += len(span.fragments) > 1
        parts = list(self._speller.region(in_one_piece(span), self._fresh_name(), is_anchor=is_anchor))
        at = max((at for at, one in enumerate(self._results) if is_region(one)), default=-1) + 1
        self._results[at:at] = self._holders[span] = parts

    def _end(self, span: Span) -> str | None:
        """The id of the region that a relation ends on."""
        if span not in self._holders and self._speller.setup.control(ANCHORS, "label"):
            self._add(span, is_anchor=True)
        if not (parts := self._holders.get(span)):
            return None
        if _name(parts[0]) is None:
            name = self._fresh_name()
            for part in parts:
                part["id"] = name
        return _name(parts[0])

    def _spelt(self, link: Link) -> Result | None:
        ends = [self._end(one.span) for one in link.arguments] if link.is_pair else []
        if len(ends) == 2 and ends[0] and ends[1]:
            return self._speller.relation(link, ends[0], ends[1])
        self._lost["relations"] += 1
        return None

    def _change_relations(self, ends: dict[str | None, Span], gone: set[str | None]) -> None:
        successors, new = self._change.link_successors, list(self._change.added_links)
        for result in [
            one for one in self._results if isinstance(one, dict) and one.get("type") == "relation"
        ]:
            raws = readable(relations_of, result) or []
            pair = [ends.get(str(name)) for raw in raws[:1] for name in (raw.head, raw.tail)]
            spans = [span for span in pair if span]
            if len(spans) < 2:
                if any(name in gone for raw in raws for name in (raw.head, raw.tail)):
                    self._remove(result)
                continue
            olds = [Link.relation(raw.label, *(spans if raw.directed else sorted(spans))) for raw in raws]
            links = [link for old in olds if (link := successors.get(old, old))]
            made = [(link, one) for link in links if (one := self._spelt(link))]
            joining = {str(name) for name in (raws[0].head, raws[0].tail)}
            alike = [
                (link, one)
                for link, one in made
                if (one["direction"] != "bi") == raws[0].directed
                and {one["from_id"], one["to_id"]} == joining
                and (one["from_id"] == raws[0].head or not raws[0].directed)
            ]
            new += [link for link, one in made if (link, one) not in alike]
            if not alike:
                self._remove(result)
            elif [link.label for link, _ in alike] != [raw.label for raw in raws]:
                result["labels"] = list(dict.fromkeys(link.label for link, _ in alike))
        for link in dict.fromkeys(new):
            if result := self._spelt(link) or {}:
                self._results.append(result)

    def _change_document_labels(self) -> None:
        for name, value in self._change.labels.items():
            given = [
                one
                for one in self._results
                if isinstance(one, dict) and is_document_label(one) and target_of(one) in self._place.about
                if one.get("from_name", one.get("type")) == name
            ]
            if not compared(value):
                self._remove(*given)
            elif made := self._speller.answer(name, value):
                if given:
                    given[-1] |= {key: made[key] for key in ("type", "value")}
                else:
                    self._results.append({"id": self._fresh_name(), **made})


def _name(result: Result) -> str | None:
    return readable(get_name, result, "id", None)


def _is_among(part: Result, parts: list[Result]) -> bool:
    return any(part is one for one in parts)


def _is_alike(span: Span, other: Span) -> bool:
    return span.fragments == other.fragments and (span.attributes or None) == (other.attributes or None)


def _answer_key(result: Result) -> str:
    return VALUE_KEYS.get(kind := str(result.get("type", "labels")), kind)
