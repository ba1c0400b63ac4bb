"""Writing changes into SpERT's sentences. A relation names its ends by their place among the entities."""

from collections.abc import Sequence
from typing import Any

from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.contract import RawSpan
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_edits import JsonText
from nerdiag.formats.common.json_input import get_int, get_name, listed
from nerdiag.formats.common.json_patching import Change, readable
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.token_patching import TokenPatcher
from nerdiag.formats.common.token_text import words_of
from nerdiag.formats.spert.reader import sentences, span_of

_ENDS = ("head", "tail")


def patch(edit: FileEdit) -> Patch:
    return _Patcher(edit).patch()


class _Sentences(JsonText):
    """A file by its sentences, which may stand in a list for each split."""

    def __init__(self, source: Source) -> None:
        self._file = JsonText(source)
        values = [self._file[position] for position in range(len(self._file))]
        self._rows = [(at, split, one) for at, value in enumerate(values) for split, one in sentences(value)]
        self._gone: set[int] = set()

    def __getitem__(self, position: int) -> Any:
        return self._rows[position][2]

    def peek(self, position: int) -> Any:
        return self[position]

    def close(self, position: int) -> None:
        """A sentence is part of a value that others may still change."""

    def holding(self, words: Sequence[str]) -> list[int]:
        return list(range(len(self._rows) if words else 0))

    def drop(self, position: int) -> None:
        at, split, sentence = self._rows[position]
        if split:
            self._gone.add(id(sentence))
        else:
            self._file.drop(at)

    def text(self) -> str:
        for at in {at for at, split, _ in self._rows if split and self._gone}:
            for key, own in self._file[at].items():
                if isinstance(own, list) or id(own) in self._gone:
                    kept = own if isinstance(own, list) else []
                    self._file[at][key] = [one for one in kept if id(one) not in self._gone]
        return self._file.text()


class _Patcher(TokenPatcher):
    opened = _Sentences

    def words(self, row: Any) -> list[str]:
        return words_of(row["tokens"])

    def change_row(self, row: dict[str, Any], change: Change | None) -> None:
        entities, relations = listed(row, "entities"), listed(row, "relations")
        if change is None:
            self.change_spans(entities, None, _raw)
            return
        given = dict(enumerate(entities))
        before = {at: self.placed(change, readable(_raw, item)) for at, item in given.items()}
        spans, links = self.added_here(change)
        after = self.change_spans(entities, change, _raw, spans)
        places = {id(item): at for at, item in enumerate(entities)}
        of_span = {span: places[id(item)] for item, span in reversed(after)}
        at_place = {places[id(item)]: span for item, span in after}

        def moved(item: Any, key: str) -> int | None:
            return places.get(id(given[get_int(item, key)]))

        def read(item: Any) -> Link | None:
            head, tail = (before[get_int(item, key)] for key in _ENDS)
            return Link.relation(get_name(item, "type"), head, tail) if head and tail else None

        def spell(item: Any, old: Link | None, new: Link) -> Any:
            if not new.is_pair or any(one.span not in of_span for one in new.arguments):
                return None
            item = {} if old is None else item
            if old is None or old.label != new.label:
                item["type"] = new.label
            for key, one in zip(_ENDS, new.arguments, strict=True):
                at = moved(item, key) if old else None
                item[key] = at if at is not None and at_place.get(at) == one.span else of_span[one.span]
            self.lost["link-attributes"] += bool(new.attributes)
            return item

        for item in self.change_links(relations, change, read, spell, links):
            for key in _ENDS:
                if (at := readable(moved, item, key)) is not None and at != get_int(item, key):
                    item[key] = at
        if relations:
            row["relations"] = relations

    def new_item(self, neighbour: Any, span: Span, change: Change) -> tuple[Any, Span]:
        keys = [key for key in neighbour or ("type", "start", "end") if key in ("type", "start", "end")]
        return dict.fromkeys(keys), Span((), "")

    def spell(self, item: Any, old: Span, new: Span, change: Change) -> Any:
        if old.fragments != new.fragments:
            ((item["start"], item["end"]),) = self.offsets(change, new)
        if old.label != new.label:
            item["type"] = new.label
        self.lost["attributes"] += bool(new.attributes)
        self.note_details(new)
        return item

    def rename(self, item: Any) -> None:
        if (span := readable(span_of, item)) and span.label in self.edit.renamed:
            item["type"] = self.edit.renamed[span.label]


def _raw(item: Any) -> RawSpan:
    return RawSpan(span_of(item))
