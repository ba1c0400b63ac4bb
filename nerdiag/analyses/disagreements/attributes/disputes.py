"""Every dispute about an attribute or a document label, with the notes beside it and its pattern."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.attribute_items import AttributeSite, answered_items, find_attribute_sites
from nerdiag.analyses.disagreements.attributes.patterns import AttributePattern, find_attribute_patterns
from nerdiag.core.messages import message_frame
from nerdiag.core.wording import count, listing
from nerdiag.corpus.attributes import Target, Value, compared, shown
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.json_form import link_to_json
from nerdiag.corpus.span import Link, Span

if TYPE_CHECKING:
    import pandas as pd

Note = tuple[str, str, str]
"""An annotator, the name of a free-text attribute, and what they wrote."""


def _as_text(value: Any) -> str | None:
    return shown(value) if compared(value) else None


SITE_KEYS: Mapping[Target, str] = {
    "span": "attribute_sites",
    "link": "link_attribute_sites",
    "document": "document_sites",
}
_PATTERN_COLUMNS = ["id", "target", "name", "question", "description", "sites", "documents", "evidence"]


@dataclass(frozen=True, eq=False, repr=False)
class AttributeDisputes:
    """The attribute sites of a corpus's annotators, in the order of `find_attribute_sites`.

    `notes` has the free text beside each site. `chosen` has the numbers of the sites that are listed,
    which `narrowed` limits, and `patterns` those that hold any of them.
    """

    corpus: Corpus
    sites: Sequence[AttributeSite]
    notes: Sequence[Sequence[Note]]
    patterns: Sequence[AttributePattern]
    chosen: Sequence[int]

    @cached_property
    def _patterns_by_site(self) -> dict[int, list[AttributePattern]]:
        found: dict[int, list[AttributePattern]] = {}
        for pattern in self.patterns:
            for site in pattern.sites:
                found.setdefault(site, []).append(pattern)
        return found

    def patterns_at(self, number: int) -> list[AttributePattern]:
        return self._patterns_by_site.get(number, [])

    @property
    def conclusion(self) -> str:
        """The listed sites in a sentence, or nothing if there is none."""
        return self.in_words(len(self.patterns))

    def in_words(self, questions: int) -> str:
        """The conclusion, where the sites raise this many questions."""
        labels = sum(self.sites[number].owner is None for number in self.chosen)
        parts = ((len(self.chosen) - labels, "attribute value"), (labels, "document label"))
        if not (counts := [count(*part) for part in parts if part[0]]):
            return ""
        recurring = f", raising {count(questions, 'question')}" if questions else ""
        return f"They differ on {listing(counts)}{recurring}."

    def spans(self, number: int) -> list[Span]:
        """A site's span, or its link's arguments. A document label has none."""
        owner = self.sites[number].owner
        return [one.span for one in owner.arguments] if isinstance(owner, Link) else [owner] if owner else []

    def extent(self, number: int) -> tuple[int, int]:
        """Where a site starts and ends. For a document label that is an empty range."""
        spans = self.spans(number)
        return min((span.start for span in spans), default=0), max((span.end for span in spans), default=0)

    def words(self, number: int) -> str:
        text = self.corpus.documents[self.sites[number].doc].text
        return " · ".join(span.text_in(text) for span in self.spans(number))

    def versions(self, number: int) -> dict[Value, list[str]]:
        """Each value at a site and who gave it, the most common first."""
        given: dict[Value, list[str]] = {}
        for name, value in self.sites[number].values.items():
            given.setdefault(compared(value), []).append(name)
        return dict(sorted(given.items(), key=lambda version: -len(version[1])))

    def narrowed(
        self,
        *,
        attribute: str | None = None,
        label: str | None = None,
        annotator: str | None = None,
        pair: Sequence[str] | None = None,
        pattern: str | None = None,
        document: str | None = None,
        text: str | None = None,
        **about_spans: object,
    ) -> "AttributeDisputes":
        """With the sites that pass the filters of `Disagreements.select`. None passes one `about_spans`."""

        def is_apart(number: int, name: str) -> bool:
            most, second, *_ = self.versions(number).values()
            return name in self.sites[number].values and (name not in most or len(most) == len(second))

        def passes(number: int) -> bool:
            site = self.sites[number]
            values, body = site.values, self.corpus.documents[site.doc]
            return (
                attribute in (None, site.attribute.name)
                and label in (None, site.owner and site.owner.label)
                and pattern in (None, *(one.id for one in self.patterns_at(number)))
                and document in (None, body.id)
                and (annotator is None or is_apart(number, annotator))
                and (pair is None or len({compared(values[name]) for name in pair if name in values}) > 1)
                and (not text or text.casefold() in (self.words(number) or body.text).casefold())
            )

        chosen = [] if about_spans else list(filter(passes, self.chosen))
        held = {one for number in chosen for one in self.patterns_at(number)}
        return replace(self, chosen=chosen, patterns=[one for one in self.patterns if one in held])

    def table(self, target: Target) -> "pd.DataFrame":
        """The keys of the JSON, `text`, `notes` and `patterns` for each listed site of a target.

        The values are text, so that attributes of different types can share a column of a Parquet file.
        """
        import pandas as pd

        numbers = [number for number in self.chosen if self.sites[number].attribute.target == target]
        place = [] if target == "document" else ["start", "end", "label", "text"]
        rows = [
            self._site_json(number)
            | {"values": {name: _as_text(value) for name, value in self.sites[number].values.items()}}
            | {"text": self.words(number), "notes": list(self.notes[number])}
            | {"patterns": [one.id for one in self.patterns_at(number)]}
            for number in numbers
        ]
        return pd.DataFrame(rows, numbers, ["document", *place, "name", "values", "notes", "patterns"])

    def pattern_table(self) -> "pd.DataFrame":
        rows = list(map(self._pattern_json, self.patterns))
        return message_frame(rows, _PATTERN_COLUMNS, "question", "description", "evidence")

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {key: [] for key in SITE_KEYS.values()}
        for number in self.chosen:
            data[SITE_KEYS[self.sites[number].attribute.target]].append(self._site_json(number))
        return data | {"attribute_patterns": list(map(self._pattern_json, self.patterns))}

    def _site_json(self, number: int) -> dict[str, Any]:
        site, (start, end) = self.sites[number], self.extent(number)
        entry: dict[str, Any] = {"document": self.corpus.documents[site.doc].id}
        if site.owner is not None:
            entry |= {"start": start, "end": end, "label": site.owner.label}
        if isinstance(site.owner, Link):
            entry["arguments"] = link_to_json(site.owner)["arguments"]
        values = {name: value if compared(value) else None for name, value in site.values.items()}
        return entry | {"name": site.attribute.cited, "values": values}

    def _pattern_json(self, pattern: AttributePattern) -> dict[str, Any]:
        return {
            "id": pattern.id,
            "target": pattern.attribute.target,
            "name": pattern.attribute.cited,
            "topic": pattern.topic,
            "question": pattern.question,
            "description": pattern.description,
            "sites": len(pattern.sites),
            "settled": len(pattern.settled),
            "documents": pattern.documents,
            "evidence": pattern.evidence,
            "annotators": {one.annotator: [one.first, one.second] for one in pattern.stances},
            "examples": list(map(self._site_json, pattern.examples)),
            "answers": [[answer.statement for answer in side] for side in pattern.answers],
        }


def find_attribute_disputes(corpus: Corpus) -> AttributeDisputes:
    """The disputes of a corpus's annotators about attributes and document labels."""
    corpus = corpus.with_role("annotator") if corpus.attributes else corpus
    sites, names = find_attribute_sites(corpus), corpus.names()
    targets = {site.attribute.target for site in sites}
    answered = {target: list(answered_items(corpus, target)) for target in targets}
    free = [one for one in corpus.attributes if one.kind == "text"]
    written = {
        (item.doc, item.owner): [
            (names[layer], one.name, shown(given[one.name]))
            for layer, given in item.given.items()
            for one in free
            if one.target == target and compared(given.get(one.name))
        ]
        for target, items in answered.items()
        for item in (items if free else ())
    }
    notes = [written.get((site.doc, site.owner), ()) for site in sites]
    patterns = find_attribute_patterns(corpus, sites, answered)
    return AttributeDisputes(corpus, sites, notes, patterns, range(len(sites)))
