"""The values that gold's spans, links and documents get, and where each came from."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nerdiag.corpus.attributes import KB_ID, KB_RECORD, NOTE, Target, compared
from nerdiag.corpus.document import Document
from nerdiag.corpus.json_form import link_to_json, span_to_json
from nerdiag.corpus.span import Link, Span
from nerdiag.project.outcomes.majorities import Attributes, all_texts, voted_values, written
from nerdiag.project.outcomes.omissions import Omissions
from nerdiag.project.records import Decision, Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.value_inputs import in_majority, is_asked, value_place
from nerdiag.project.values.owners import Owner, Owners

_REMARKS = {
    "decided": "was decided",
    "rule": "was settled by a rule or in bulk",
    "open": "is still open, and is left unset",
    "tie": "has no majority, and is left unset",
    "majority": "differs, and went to the majority",
}


@dataclass(frozen=True, slots=True)
class TracedValue:
    """A value of a span, a link or (None) a document in gold, and why it is there.

    `origin` is unanimous, single, majority, tie, decided, rule or open.
    """

    document: Document
    owner: Owner | None
    name: str
    value: Any
    origin: str
    decision: Decision | None = None

    def to_json(self) -> dict[str, Any]:
        owner = self.owner
        about = {"link": link_to_json(owner)} if isinstance(owner, Link) else owner and span_to_json(owner)
        return {**(about or {}), "name": self.name, "origin": self.origin}


@dataclass(frozen=True, slots=True)
class Settled:
    """What one span, link or document gets. `disputed` says that annotators differ on some value."""

    values: Mapping[str, Any] | None = None
    remark: str = ""
    disputed: bool = False


class GoldValues:
    """Decisions overrule the vote. An open site goes to the vote too, unless it is one of `unset`.

    The vote at a site is the one that an adjudicator sees: among all the versions of its mention or link.
    """

    def __init__(
        self, adjudication: AdjudicationState, omissions: Omissions, unset: set[Place] | None = None
    ) -> None:
        self._adjudication, self._omissions, self._unset = adjudication, omissions, unset or set()
        self._inputs, self._owners = adjudication.inputs.values, Owners(adjudication)
        self._texts = {one.key for one in adjudication.corpus.attributes if one.kind == "text"}
        self._unused = {place for place in adjudication.ledger.decisions if place.subject == "attribute"}
        self._sources: dict[tuple[str, Owner | None], Span] = {}
        self._places: dict[Hashable, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
        for place in {*self._unused, *self._owners.open_sites()}:
            for key in {self._key(place.document, owner) for owner in self._takers(place) or [None]}:
                if key[1] is not None or not place.spans:
                    self._places[key][place.attribute].append(place)
        self._traced: dict[str, dict[tuple[Owner | None, str], TracedValue]] = defaultdict(dict)

    @property
    def has_places(self) -> bool:
        """Whether any value is decided or in dispute."""
        return bool(self._places)

    @property
    def traced(self) -> list[TracedValue]:
        return [value for own in self._traced.values() for value in own.values()]

    def origins_in(self, document: str) -> dict[str, Any] | None:
        """The metadata that says where a document's values came from."""
        own = self._traced.get(document)
        return {"value_origins": [value.to_json() for value in own.values()]} if own else None

    def labels_of(self, doc: int) -> Mapping[str, Any] | None:
        """A document's labels. All who read any of it vote."""
        corpus = self._adjudication.inputs.sites.corpus
        if not (corpus.document_labels or self._places):
            return None
        given = [corpus.document_labels.get((doc, layer), {}) for layer in corpus.coverage.layers_in(doc)]
        return self.settled(corpus.documents[doc], None, voted_values(given)).values

    def inherit(self, document: Document, blend: Span, source: Span) -> None:
        """Let a suggested span that nobody gave have the values that were decided for one that it redraws."""
        self._sources[document.id, blend] = Span(source.fragments, source.label)

    def settled(self, document: Document, owner: Owner | None, voted: Attributes) -> Settled:
        """`owner` has no attributes or id."""
        places = self._places.get(self._key(document.id, owner), {}) if self._places else {}
        if not (places or voted.values or voted.differing):
            return Settled()
        target: Target = "document" if owner is None else "span" if isinstance(owner, Span) else "link"
        values, remarks, disputed = dict(voted.values or {}), [], False
        for name in sorted({*values, *voted.differing, *places}):
            here = places.get(name, [])
            if not here and (name == NOTE or (target, name) not in self._inputs.attributes):
                if (target, name) in self._texts and name in voted.differing:
                    values[name] = all_texts(voted.differing[name])
                continue
            traced = self._trace(document, owner, name, voted, here)
            self._traced[document.id][owner, name] = traced
            differs = name in voted.differing or any(place in self._inputs.sites for place in here)
            changed = compared(traced.value) != compared(values.get(name))
            disputed = disputed or differs
            values[name] = traced.value
            if name == KB_ID and (changed or KB_RECORD in values or KB_RECORD in voted.differing):
                values[KB_RECORD] = self._inputs.kb_record(traced.value, values)
            if differs or changed:
                remarks.append(f"{name} {_REMARKS[traced.origin]}.")
        kept = {name: value for name, value in values.items() if value is not None}
        return Settled(kept or None, " ".join(remarks), disputed)

    def finish(self) -> None:
        """Note the decided values that have found no place in gold."""
        omissions, inputs = self._omissions, self._adjudication.inputs
        for place in sorted(self._unused, key=self._inputs.in_order):
            if compared(value := self._adjudication.ledger.decisions[place].value):
                owner = (place.links or place.spans or (None,))[0]
                document = inputs.corpus.documents[inputs.doc(place.document)]
                omissions.values.append(((document, owner), place.attribute, value))

    def _trace(
        self, document: Document, owner: Owner | None, name: str, voted: Attributes, places: list[Place]
    ) -> TracedValue:
        decisions, value, made = self._adjudication.ledger.decisions, (voted.values or {}).get(name), None
        if decided := self._owners.by_weight([place for place in places if place in decisions], owner):
            made = decisions[decided[0]]
            self._unused -= {place for place in decided if decisions[place].same_result(made)}
            value, origin = made.value, str(made.basis)
        elif not self._unset.isdisjoint(places):
            value, origin = None, "open"
        elif places and not (name in voted.unvoted and self._is_nobodys(value, places)):
            value, origin = self._vote(document, owner, places)
        elif name in voted.tied:
            origin = "tie"
            self._omissions.ties.append(((document, owner), name, voted.differing[name]))
        elif name in voted.unvoted:
            origin = "decided"
        elif voted.voters == 1 and not self._is_seconded(document, owner, name):
            origin = "single"
        elif name in voted.differing:
            origin = "majority"
            self._omissions.outvoted_values += 1
        else:
            origin = "unanimous"
        return TracedValue(document, owner, name, value, origin, made)

    def _vote(self, document: Document, owner: Owner | None, places: list[Place]) -> tuple[Any, str]:
        """The value and its origin. After a join, the sites rank as decisions on them would."""
        ranked = sorted(
            places, key=lambda place: (owner in (place.links or place.spans), place), reverse=True
        )
        votes = [self._inputs.sites[place] for place in ranked]
        for given in votes:
            if (winner := in_majority(given)) is not None:
                self._omissions.outvoted_values += 1
                return given[winner] if compared(given[winner]) else None, "majority"
        said = sorted(votes[0].values(), key=written)
        self._omissions.ties.append(((document, owner), places[0].attribute, said))
        return None, "tie"

    def _is_nobodys(self, value: Any, places: list[Place]) -> bool:
        """Such a value on a decided span is the adjudicator's own."""
        return all(compared(value) not in map(compared, self._inputs.sites[at].values()) for at in places)

    def _is_seconded(self, document: Document, owner: Owner | None, name: str) -> bool:
        """Whether another annotator gave the same value to another version."""
        copies = list(self._inputs.copies(document.id, owner).values()) if owner else []
        return len(copies) > 1 and len(self._inputs.values(value_place(document.id, copies, name))) > 1

    def _takers(self, place: Place) -> Sequence[Owner | None]:
        """While a label is open, only a person's own decision goes to a version that is not asked it."""
        owners, made = self._owners.of(place), self._adjudication.decision(place)
        if len(owners) < 2 or (made and made.basis == "decided"):
            return owners
        attribute, copies = self._inputs.attribute(place), self._inputs.copies(place.document, owners[0])
        return [owner for owner in owners if is_asked(attribute, owner.label, copies)]

    def _key(self, document: str, owner: Owner | None) -> tuple[str, Hashable]:
        if not isinstance(owner, Link):
            return document, self._sources.get((document, owner), owner)

        def mention(span: Span) -> Hashable:
            """An open site may be filled with any version of it."""
            span = self._sources.get((document, span), span)
            is_decided = self._adjudication.decision(self._adjudication.inputs.place_of(document, span))
            return (span,) if is_decided else self._inputs.place_of(document, span).spans

        return document, (
            owner.kind,
            owner.label,
            frozenset((a.role, mention(a.span)) for a in owner.arguments),
        )
