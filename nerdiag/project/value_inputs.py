"""The values that annotators gave, looked up by place.

A dispute about a span's edges or label is a site of its own, so values are compared among all the versions of
one mention, however each annotator drew it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from nerdiag.analyses.attribute_items import bare_link
from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.attributes import Attribute, Target, Value, compared, kb_records
from nerdiag.corpus.span import Link, Span, bare
from nerdiag.project.records import Place

Values = Mapping[str, Any]
"""Each annotator's value of one attribute, or None where they left it unset."""
Copies = Mapping[str, Span | Link]
"""Each annotator's version of one mention or link, with its attributes."""


def value_place(document: str, versions: Sequence[Span | Link], name: str = "") -> Place:
    """The place of an attribute of a mention, of a link, or with no versions of the document."""
    links = tuple(sorted({bare_link(one) for one in versions if isinstance(one, Link)}))
    spans = [one for one in versions if isinstance(one, Span)]
    spans += [argument.span for link in links for argument in link.arguments]
    return Place(document, bare(spans), "attribute", links, name)


def differ(values: Values) -> bool:
    return len(set(map(compared, values.values()))) > 1


def in_majority(values: Values) -> str | None:
    """One of those who gave the value that more than half did."""
    votes = Counter(map(compared, values.values()))
    return next((name for name in sorted(values) if 2 * votes[compared(values[name])] > len(values)), None)


class ValueInputs:
    """`attributes` are those that are compared, and `sites` the places where annotators differ on one."""

    def __init__(self, sites: Sites, attributes: Sequence[Attribute]) -> None:
        self._sites, self._corpus = sites, sites.corpus
        self.attributes = {one.key: one for one in attributes if one.is_compared}
        self._links: dict[int, dict[Link, Copies]] = {}

    def attribute(self, place: Place) -> Attribute:
        """A decision outlasts its attribute, which a reload or a new schema may have taken away."""
        return self.attributes.get((place.target, place.attribute)) or Attribute(
            place.attribute, place.target
        )

    def prepare(self) -> None:
        """Work out now what the first key would otherwise wait for."""
        _ = self.sites, self.in_use

    def of_target(self, target: Target) -> list[Attribute]:
        return [one for one in self.attributes.values() if one.target == target]

    def copies(self, document: str, owner: Span | Link) -> Copies:
        """Of the mention or link that `owner` is a version of. Empty if nobody gave it."""
        doc, table = self._corpus.document_index[document], self._corpus.spans
        if isinstance(owner, Link):
            return self.links_in(doc).get(bare_link(owner), {})
        rows = table.rows_in(doc)
        first, stop = (rows.start + table.start[rows].searchsorted((owner.start, owner.start + 1))).tolist()
        found = (row for row, span in enumerate(table.spans(slice(first, stop)), first) if span == owner)
        return {} if (row := next(found, None)) is None else self._copies_of(int(self._mention[row]))

    def place_of(self, document: str, owner: Span | Link, name: str = "") -> Place:
        return value_place(document, list(self.copies(document, owner).values()) or [owner], name)

    def values(self, place: Place) -> Values:
        if place.target == "document":
            return self._labels(self._corpus.document_index[place.document], place.attribute)
        return _values(self.copies(place.document, (place.links or place.spans)[0]), self.attribute(place))

    def in_order(self, place: Place) -> tuple[int, bool, int, Place]:
        """A key for sorting: by document, its labels first, and then along the text."""
        return self._corpus.document_index[place.document], bool(place.spans), place.start, place

    @cached_property
    def sites(self) -> dict[Place, Values]:
        documents, found = self._corpus.documents, {}
        for doc in {doc for doc, _ in self._corpus.document_labels}:
            for attribute in self.of_target("document"):
                if differ(values := self._labels(doc, attribute.name)):
                    found[value_place(documents[doc].id, (), attribute.name)] = values
        for target, owners in (("span", self._unlike_mentions()), ("link", self._all_links())):
            attributes = [one for one in self.attributes.values() if one.target == target]
            for doc, copies in owners if attributes else ():
                place = value_place(documents[doc].id, list(copies.values()))
                for attribute in attributes:
                    if differ(values := _values(copies, attribute)):
                        found[replace(place, attribute=attribute.name)] = values
        return {place: found[place] for place in sorted(found, key=self.in_order)}

    @cached_property
    def in_use(self) -> Mapping[tuple[Target, str], Mapping[str, Any]]:
        """For each attribute, the single values that annotators gave, by their text."""
        corpus = self._corpus
        said: dict[Target, list[Mapping[str, Any] | None]] = {
            "span": [span.attributes for span in corpus.spans.details],
            "link": [link.attributes for links in corpus.links.values() for link in links],
            "document": list(corpus.document_labels.values()),
        }
        found = {}
        for target, name in self.attributes:
            given = [own[name] for own in said[target] if own and name in own]
            # Most values are a few strings, many times over.
            given = [
                *{value for value in given if type(value) is str},
                *(v for v in given if type(v) is not str),
            ]
            items = (
                item for value in given for item in (value if isinstance(value, list | tuple) else [value])
            )
            found[target, name] = {
                text: text if type(item) is str else item for item in items for text in compared(item)
            }
        return found

    def kb_record(self, ids: Any, own: Mapping[str, Any] | None) -> list[dict[str, Any]] | None:
        """brat's entries for these ids, with the name that a span's `own` attributes or anyone gave each."""
        named = {key: entry for key, entry in kb_records(own).items() if entry["name"]}
        entries = (named.get(one) or self._kb_records.get(one) for one in compared(ids))
        return list(filter(None, entries)) or None

    @cached_property
    def _kb_records(self) -> dict[str, dict[str, Any]]:
        """For each id, the entry with its commonest name."""
        links = (link for own in self._corpus.links.values() for link in own)
        owners: list[Span | Link] = [*self._corpus.spans.details, *links]
        uses = Counter(
            (key, str(entry["name"]), str(entry["type"]), str(entry["id"]))
            for owner in owners
            for key, entry in kb_records(owner.attributes).items()
        )
        ranked = sorted(uses, key=lambda use: (bool(use[1]), uses[use], use))
        return {key: {"type": kind, "id": spelt, "name": name} for key, name, kind, spelt in ranked}

    def _labels(self, doc: int, name: str) -> Values:
        corpus = self._corpus
        return {
            corpus.layers[layer].name: corpus.document_labels.get((doc, layer), {}).get(name)
            for layer in corpus.coverage.layers_in(doc)
        }

    @cached_property
    def _mention(self) -> Ints:
        """(rows,) what each span stands for: its site if nobody has two spans there, else itself."""
        table, site = self._corpus.spans, self._sites.site_of_row
        width = len(self._corpus.layers)
        pairs, held = np.unique((site * width + table.layer)[site >= 0], return_counts=True)
        whole = (site >= 0) & ~np.isin(site, pairs[held > 1] // width)
        return np.where(whole, len(table) + site, table.identity).astype(np.int64)

    @cached_property
    def _by_mention(self) -> tuple[Ints, Ints]:
        order = np.argsort(self._mention, kind="stable")
        return order, self._mention[order]

    def _rows_of(self, mention: int) -> Ints:
        order, mentions = self._by_mention
        first, stop = mentions.searchsorted((mention, mention + 1)).tolist()
        return order[first:stop]

    def _copies_of(self, mention: int) -> Copies:
        table, rows = self._corpus.spans, self._rows_of(mention)
        given = dict(zip(table.layer[rows].tolist(), table.spans(rows), strict=True))
        return {self._corpus.layers[layer].name: given[layer] for layer in sorted(given)}

    def _unlike_mentions(self) -> Iterator[tuple[int, Copies]]:
        """The mentions whose copies differ in some value. Only those become Python objects."""
        table, names = self._corpus.spans, [one.name for one in self.of_target("span")]
        numbers: dict[tuple[Value, ...], int] = {}
        said = [*(span.attributes or {} for span in table.details), {}]  # The last is for NO_DETAILS.
        keys = (tuple(compared(own.get(name)) for name in names) for own in said)
        number = np.array([numbers.setdefault(key, len(numbers)) for key in keys])[table.detail]
        order, mentions = self._by_mention
        unlike = (np.diff(mentions) == 0) & (np.diff(number[order]) != 0)
        for mention in np.unique(mentions[1:][unlike]).tolist():
            yield int(table.doc[self._rows_of(mention)[0]]), self._copies_of(mention)

    def _all_links(self) -> Iterator[tuple[int, Copies]]:
        for doc in {doc for doc, _ in self._corpus.links}:
            yield from ((doc, copies) for copies in self.links_in(doc).values())

    def links_in(self, doc: int) -> Mapping[Link, Copies]:
        """For each link given in a document, the copies of those that join the same mentions alike."""
        if doc not in self._links:
            corpus, rows = self._corpus, self._corpus.spans.rows_in(doc)
            given = [(layer, corpus.links.get((doc, layer), ())) for layer in corpus.coverage.layers_in(doc)]
            mentions: dict[Span, Hashable] = {}
            if any(links for _, links in given):
                mentions.update(zip(corpus.spans.spans(rows), self._mention[rows].tolist(), strict=True))
            groups: dict[Hashable, dict[str, Link]] = defaultdict(dict)
            self._links[doc] = {}
            for layer, links in given:
                for link in links:
                    roles = frozenset(
                        (a.role, mentions.get(a.span, a.span.fragments)) for a in link.arguments
                    )
                    copies = self._links[doc][bare_link(link)] = groups[link.kind, link.label, roles]
                    copies.setdefault(corpus.layers[layer].name, link)
        return self._links[doc]


def _values(copies: Copies, attribute: Attribute) -> Values:
    """Whoever chose a label that the attribute is not asked of has not left it unset."""
    return {
        name: (copy.attributes or {}).get(attribute.name)
        for name, copy in copies.items()
        if is_asked(attribute, copy.label, copies)
    }


def is_asked(attribute: Attribute, label: str, copies: Copies) -> bool:
    """Whether the schema has the attribute for a label, or an annotator set it on a copy with that label."""
    return attribute.applies_to(label) or any(
        copy.label == label and compared((copy.attributes or {}).get(attribute.name))
        for copy in copies.values()
    )
