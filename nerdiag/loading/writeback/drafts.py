"""An entry's work while it is being changed, in the terms of its reader."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.contract import Entry

Values = Mapping[str, Any]


@dataclass(eq=False)
class EntryDraft:
    """`given` is what the reader gave. Whatever is not named here stays, apart from renamed labels.

    `spans` and `links` say what each one that changes becomes. `labels` has None for one that is unset.
    `shared` are the cells that all its rows in a table have, and that a new one needs too.
    """

    entry: Entry | None
    given: Annotation
    shared: Values = field(default_factory=dict)
    spans: dict[Span, Callable[[Span], Span | None]] = field(default_factory=dict)
    new_spans: list[Span] = field(default_factory=list)
    links: dict[Link, Callable[[Link], Link | None]] = field(default_factory=dict)
    new_links: list[Link] = field(default_factory=list)
    labels: dict[str, Any] = field(default_factory=dict)

    def span_after(self, span: Span, renamed: Mapping[str, str]) -> Span | None:
        if change := self.spans.get(span):
            return change(span)
        return replace(span, label=renamed[span.label]) if span.label in renamed else span

    def wanted(self, renamed: Mapping[str, str]) -> Annotation:
        given = self.given
        spans = [*filter(None, (self.span_after(span, renamed) for span in given.spans))]
        spans += [replace(span, attributes=updated(span.attributes, self.shared)) for span in self.new_spans]
        links = [
            change(link)
            if (change := self.links.get(link))
            else link.map_spans(lambda span: self.span_after(span, renamed))
            for link in given.links
        ]
        if columns := self._columns():
            spans = [replace(span, attributes=updated(span.attributes, columns)) for span in spans]
        labels = {name: value for name, value in self.labels.items() if not spans or name not in columns}
        return replace(
            given,
            spans=spans,
            links=[*filter(None, links), *self.new_links],
            document_labels=updated(given.document_labels, labels),
        )

    def _columns(self) -> dict[str, Any]:
        """A table's reader gives a document label on each span, since only the loader can tell what it is."""
        if not (self.entry and self.entry.columns_on_spans):
            return {}
        own = self.given.document_labels or {}
        return {k: v for k, v in self.labels.items() if k in (self.entry.columns or ()) and k not in own}


def updated(values: Values | None, changes: Values) -> Values | None:
    if not changes:
        return values
    merged = {**(values or {}), **changes}
    return {name: value for name, value in merged.items() if changes.get(name, True) is not None} or None


def differing(before: Values | None, after: Values | None, besides: Collection[str] = ()) -> dict[str, Any]:
    """The values that are to be set, with None for those to be unset."""
    if before == after:
        return {}
    before, after = before or {}, after or {}
    return {
        name: after.get(name)
        for name in {**before, **after}
        if name not in besides and compared(before.get(name)) != compared(after.get(name))
    }


def is_same_work(first: Annotation, second: Annotation) -> bool:
    return (
        first.document_labels == second.document_labels
        and [(s, s.attributes, s.regions) for s in first.spans]
        == [(s, s.attributes, s.regions) for s in second.spans]
        and [(link, link.attributes) for link in first.links]
        == [(link, link.attributes) for link in second.links]
    )
