"""Writing changes into DyGIE++'s lists, which have a part for each sentence."""

from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.contract import RawSpan
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_input import listed
from nerdiag.formats.common.json_patching import Change, readable
from nerdiag.formats.common.token_patching import TokenPatcher
from nerdiag.formats.common.token_text import words_of
from nerdiag.formats.dygie.reader import PREDICTED, entity_of, link_of

_KINDS = {"relations": "relation", "events": "event"}


def patch(edit: FileEdit) -> Patch:
    return _Patcher(edit).patch()


def _raw(item: Any) -> RawSpan:
    return RawSpan(entity_of(item))


def _parts(row: dict[str, Any], key: str) -> list[list[Any]]:
    """A list for each sentence. Those that the row lacks are new."""
    given = [part for part in listed(row, key) if isinstance(part, list)]
    return given + [[] for _ in listed(row, "sentences")[len(given) :]]


class _Patcher(TokenPatcher):
    def words(self, row: Any) -> list[str]:
        return [word for sentence in row["sentences"] for word in words_of(sentence)]

    def change_value(self, position: int, value: Any, changes: Any) -> None:
        for prefix in {"", PREDICTED}.difference(map(_prefix, changes)):
            for part in _parts(value, f"{prefix}ner"):
                self.change_spans(part, None, _raw)
        if changes:
            super().change_value(position, value, changes)

    def change_row(self, row: dict[str, Any], change: Change | None) -> None:
        assert change
        prefix, edges = _prefix(change), pairwise([0, *accumulate(map(len, row["sentences"]))])
        added = [self.added_here(change, self.tokens[first:stop]) for first, stop in edges]
        parts = {key: _parts(row, prefix + key) for key in ("ner", *_KINDS)}
        before = list(filter(None, (readable(entity_of, item) for part in parts["ner"] for item in part)))
        self.lost["relations"] += sum(link.kind not in _KINDS.values() for link in change.added_links)
        for key, own in parts.items():
            for at, part in enumerate(own):
                spans, links = added[at] if at < len(added) else ([], [])
                if key == "ner":
                    self.change_spans(part, change, _raw, spans)
                    continue
                read, spell = (
                    partial(self._link, change, _KINDS[key], before),
                    partial(self._spelt_link, change),
                )
                self.change_links(
                    part, change, read, spell, [one for one in links if one.kind == _KINDS[key]]
                )
            if any(own[len(listed(row, prefix + key)) :]):
                row[prefix + key] = own

    def new_item(self, neighbour: Any, span: Span, change: Change) -> tuple[Any, Span]:
        return [0, 0, ""], Span((), "")

    def _edges(self, span: Span, change: Change) -> list[int]:
        ((first, stop),) = self.offsets(change, span)
        return [first, stop - 1]

    def spell(self, item: Any, old: Span, new: Span, change: Change) -> Any:
        if old.fragments != new.fragments:
            item[:2] = self._edges(new, change)
        item[2] = new.label
        self.lost["attributes"] += bool(new.attributes)
        self.lost["scores"] += new.score not in (None, old.score)
        return item

    def rename(self, item: Any) -> None:
        if span := readable(entity_of, item):
            item[2] = self.edit.renamed.get(span.label, span.label)

    def _link(self, change: Change, kind: str, entities: list[Span], item: Any) -> Link | None:
        return link_of(kind, item, entities).map_spans(lambda span: self.placed(change, RawSpan(span)))

    def _spelt_link(self, change: Change, item: Any, old: Link | None, new: Link) -> Any:
        """Scores stand at the end of a prediction, and stay."""
        edges = [self._edges(one.span, change) for one in new.arguments]
        self.lost["link-attributes"] += bool(new.attributes)
        if new.kind == "relation":
            return [*edges[0], *edges[1], new.label, *(item or ())[5:]] if new.is_pair else None
        if new.arguments[0].role != "trigger":
            return None
        given = item or [[0, ""], *([] for _ in edges[1:])]
        is_one = isinstance(given[0][1], str)
        trigger = [
            *edges[0][: 1 if is_one and edges[0][0] == edges[0][1] else 2],
            new.label,
            *given[0][3 - is_one :],
        ]
        ends = zip(edges[1:], new.arguments[1:], given[1:], strict=True)
        return [trigger, *([*at, one.role, *was[3:]] for at, one, was in ends)]


def _prefix(change: Change) -> str:
    return PREDICTED if change.entry.role == "model" else ""
