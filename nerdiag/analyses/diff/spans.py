"""What became of one layer's spans, links, attributes and document labels."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nerdiag.analyses.diff.change import NOWHERE, Change
from nerdiag.analyses.diff.documents import Direction, Landing
from nerdiag.corpus.attributes import Target, compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Annotation, Link, Span


def pair_spans(old: Sequence[Span], new: Sequence[Span], schema: Schema) -> list[tuple[int, int]]:
    """The positions of the spans that overlap, so a span that was split in two makes two pairs.

    Where spans nest, the closest pairs come first, and no span pairs with two that overlap each other.
    """
    sides, found = (old, new), []
    active: list[list[int]] = [[], []]
    for start, side, n in sorted((x.start, s, n) for s in (0, 1) for n, x in enumerate(sides[s])):
        active[1 - side] = [m for m in active[1 - side] if sides[1 - side][m].end > start]
        for a, b in ((m, n) if side else (n, m) for m in active[1 - side]):
            x, y = old[a], new[b]
            if (shared := x.shared_length(y)) and schema.compares(x.label, y.label):
                found.append((-shared / (x.length + y.length - shared), x.label != y.label, a, b))
        active[side].append(n)
    pairs = []
    became, was = defaultdict[int, list[Span]](list), defaultdict[int, list[Span]](list)
    for *_, a, b in sorted(found):
        if not any(map(new[b].shared_length, became[a])) and not any(map(old[a].shared_length, was[b])):
            pairs.append((a, b))
            became[a].append(new[b])
            was[b].append(old[a])
    return pairs


@dataclass
class LayerComparison:
    """One layer in both versions. `old` and `new` are its annotations by document.

    `skipped` are the attributes that are only a tool's bookkeeping.
    """

    name: str
    old: Mapping[int, Annotation]
    new: Mapping[int, Annotation]
    forward: Direction
    back: Direction
    schema: Schema
    skipped: Collection[tuple[Target, str]]
    changes: list[Change] = field(default_factory=list)
    unchanged: int = 0
    unchanged_links: int = 0
    _successors: dict[Landing, Landing] = field(default_factory=dict)

    def run(self) -> None:
        arrived: dict[int, list[tuple[Landing, Span]]] = defaultdict(list)
        for doc, annotation in self.old.items():
            for span in annotation.spans if self.forward.partners(doc) else ():
                if landing := self.forward.place(doc, span):
                    arrived[landing[0]].append(((doc, span), landing[1]))
                else:
                    self._note("in_removed_text", doc, self.forward.partners(doc)[0], span)
        for doc in sorted({*arrived, *self.new}):
            if self.back.partners(doc):
                self._compare_spans(doc, arrived[doc])
        self._compare_links()
        for doc, annotation in self.new.items():
            if earlier := [one for one in self.back.partners(doc) if one in self.old]:
                at = Change("document_label", self.name, earlier[0], doc)
                said = {k: v for one in earlier for k, v in (self.old[one].document_labels or {}).items()}
                self.changes += self._values(at, "document", said, annotation.document_labels)

    def _note(self, kind: str, old_doc: int, new_doc: int, *spans: Span | None, **more: Any) -> None:
        self.changes.append(Change(kind, self.name, old_doc, new_doc, *spans, **more))  # type: ignore[arg-type]

    def _compare_spans(self, doc: int, arrived: list[tuple[Landing, Span]]) -> None:
        left = {span: span for span in self.new[doc].spans} if doc in self.new else {}
        gone = []
        for origin, moved in arrived:
            if same := left.pop(moved, None):
                self._follow("unchanged", origin, (doc, same), moved)
            else:
                gone.append((origin, moved))
        come = list(left)
        if not (gone or come):
            return
        pairs = pair_spans([moved for _, moved in gone], come, self.schema)
        for a, b in pairs:
            (origin, moved), span = gone[a], come[b]
            # A span that only took in new words has the same edges on the old text.
            there = self.back.place(doc, span)
            is_back = there and (there[0], there[1].fragments) == (origin[0], origin[1].fragments)
            kind = "unchanged" if span.label == moved.label else "relabelled"
            is_in_place = is_back or span.fragments == moved.fragments
            self._follow(kind if is_in_place else "resized", origin, (doc, span), moved)
        for a in sorted(set(range(len(gone))) - {a for a, _ in pairs}):
            (old_doc, span), moved = gone[a]
            kind = "removed" if _has_read(self.new.get(doc), moved) else "no_longer_read"
            self._note(kind, old_doc, doc, span, None, moved)
        for b in sorted(set(range(len(come))) - {b for _, b in pairs}):
            if there := self.back.place(doc, come[b]):
                kind = "added" if _has_read(self.old.get(there[0]), there[1]) else "newly_read"
                self._note(kind, there[0], doc, None, come[b])
            else:
                self._note("in_added_text", self.back.partners(doc)[0], doc, None, come[b])

    def _follow(self, kind: str, origin: Landing, landing: Landing, moved: Span) -> None:
        (old_doc, old), (new_doc, new) = origin, landing
        if kind == "unchanged":
            self.unchanged += 1
        else:
            self._note(kind, old_doc, new_doc, old, new, moved)
        if self.old[old_doc].links:
            self._successors.setdefault(origin, landing)
        if old.has_details or new.has_details:
            at = Change("attribute", self.name, old_doc, new_doc, old, new, moved)
            self.changes += self._values(at, "span", _said(old), _said(new))

    def _values(
        self, at: Change, target: Target, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None
    ) -> Iterator[Change]:
        old, new = old or {}, new or {}
        for name in sorted({*old, *new}):
            was, now = compared(old.get(name)), compared(new.get(name))
            if was != now and (target, name) not in self.skipped:
                yield at._replace(name=name, values=(", ".join(was) or None, ", ".join(now) or None))

    def _carried(self, doc: int, link: Link) -> tuple[int, Link] | None:
        """A link follows its spans, so that a relabelled argument is not counted again."""
        landings = [
            self._successors.get((doc, one.span)) or self.forward.place(doc, one.span)
            for one in link.arguments
        ]
        spans, docs = (one and one[1] for one in landings), {one[0] for one in landings if one}
        moved = link.map_spans(lambda _: next(spans))
        return (docs.pop(), moved.in_order()) if moved and len(docs) == 1 else None

    def _compare_links(self) -> None:
        left: dict[tuple[int, Link], list[Link]] = defaultdict(list)
        for doc, annotation in self.new.items():
            for link in dict.fromkeys(annotation.links if self.back.partners(doc) else ()):
                left[doc, replace(link.in_order(), label="")].append(link)
        waiting = [
            (doc, link, self._carried(doc, link))
            for doc, annotation in self.old.items()
            for link in dict.fromkeys(annotation.links if self.forward.partners(doc) else ())
        ]
        for same_label in (True, False):
            unmatched = []
            for doc, link, there in waiting:
                rivals = left[there[0], replace(there[1], label="")] if there else []
                now = next((one for one in rivals if one.label == link.label or not same_label), None)
                if not (there and now):
                    unmatched.append((doc, link, there))
                    continue
                rivals.remove(now)
                at = self._link_change("link_relabelled", doc, there[0], link, now)
                self.unchanged_links += same_label
                self.changes += [] if same_label else [at]
                self.changes += self._values(
                    at._replace(kind="attribute"), "link", link.attributes, now.attributes
                )
            waiting = unmatched
        for doc, link, there in waiting:
            new_doc = there[0] if there else self.forward.partners(doc)[0]
            self.changes.append(self._link_change("link_removed", doc, new_doc, link, None))
        for (doc, _), links in left.items():
            old_doc = next(iter(self.back.partners(doc)), NOWHERE)
            self.changes += [self._link_change("link_added", old_doc, doc, None, link) for link in links]

    def _link_change(self, kind: str, old_doc: int, new_doc: int, *links: Link | None) -> Change:
        old, new = (Span.at(*link.extent, link.label) if link else None for link in links)
        return Change(kind, self.name, old_doc, new_doc, old, new, links=(links[0], links[1]))


def annotations_of(corpus: Corpus, name: str | None) -> dict[int, Annotation]:
    """A layer's work by document. A version that lacks the layer has none."""
    if name is None:
        return {}
    return {doc: work for doc, _, work in corpus.select(layers=[name]).annotations()}


def _has_read(annotation: Annotation | None, span: Span) -> bool:
    if annotation is None or annotation.covered is None:
        return annotation is not None
    return any(start <= span.start and span.end <= end for start, end in annotation.covered)


def _said(span: Span) -> Mapping[str, Any]:
    regions = [str((one.box and list(map(float, one.box))) or one.id) for one in span.regions]
    return {**({"regions": regions} if regions else {}), **(span.attributes or {})}
