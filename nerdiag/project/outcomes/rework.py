"""What goes back to an annotator: the documents that a rule or a flag touches, with the settled spans in."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from nerdiag.analyses.attribute_items import bare_link
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.attributes import KB_ID, KB_RECORD, compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import FOREIGN_FIELDS
from nerdiag.corpus.remarks import Owner, as_remark
from nerdiag.corpus.repeats import with_repeats
from nerdiag.corpus.span import Annotation, Span, Spans
from nerdiag.project.outcomes.gold import Traced, with_values
from nerdiag.project.outcomes.gold_values import GoldValues
from nerdiag.project.outcomes.omissions import Omissions
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.value_inputs import ValueInputs
from nerdiag.project.values.owners import Owners

_Completer = Callable[[Place, Span, bool], Span]


@dataclass(frozen=True, slots=True)
class ReworkItem:
    """One place to look at. `settled` is None where it is flagged but not decided.

    For an attribute, `values` has the annotator's own, and then the decided one if there is any.
    """

    place: Place
    own: Spans
    settled: Spans | None
    rule: str
    note: str
    values: tuple[Any, ...] = ()

    @property
    def remark(self) -> str:
        return " ".join(filter(None, [self.rule and f"Rule: {self.rule}", self.note]))

    @property
    def is_change(self) -> bool:
        """Whether the package has something else here than the annotator gave."""
        return self.settled not in (None, self.own) or len(set(map(compared, self.values))) > 1


@dataclass(frozen=True, eq=False)
class Rework:
    """`corpus` has the annotator's layer alone, on the documents of `tasks`, the changes and flags."""

    annotator: str
    corpus: Corpus
    tasks: tuple[ReworkItem, ...]


def tasks_by_annotator(
    adjudication: AdjudicationState, progress: Progress = silent, *, notes: bool = False
) -> dict[str, list[ReworkItem]]:
    """For those with something to redo, every settled or flagged place in the documents that it is in.

    A rule touches an annotator where it changed their version, and a flag wherever they read the text.
    The adjudicator's note on a flagged place is private, unless `notes` sends it to all of those.
    """
    inputs, ledger = adjudication.inputs, adjudication.ledger
    found: dict[str, list[ReworkItem]] = defaultdict(list)
    owners = Owners(adjudication)
    places = sorted(place for place in ledger.places if place.subject in ("spans", "attribute"))
    for place in tracked(places, progress, "Finding what to redo"):
        made, remark = adjudication.decision(place), adjudication.remark(place)
        rule = ledger.rules.get(made.rule or "") if made else None
        note = ((notes and remark.note) or "Flagged for another look.") if remark.flagged else ""
        if place.subject == "attribute":
            for name, value in inputs.values.values(place).items() if owners.stands(place) else ():
                broken = (
                    rule.answer.statement if rule and made and compared(made.value) != compared(value) else ""
                )
                values = (value, made.value) if made else (value,)
                found[name].append(ReworkItem(place, (), None, broken, note, values))
            continue
        for name, own in inputs.versions(place).items():
            broken = rule.answer.statement if rule and made and made.spans != own else ""
            found[name].append(ReworkItem(place, own, made.spans if made else None, broken, note))
    touched = {name: {task.place.document for task in own if task.remark} for name, own in found.items()}
    return {
        name: [task for task in found[name] if task.place.document in touched[name]]
        for name in adjudication.corpus.names("annotator")
        if touched.get(name)
    }


def rework(adjudication: AdjudicationState, annotator: str, tasks: Iterable[ReworkItem]) -> Rework:
    by_document: dict[int, list[ReworkItem]] = defaultdict(list)
    for task in tasks:
        by_document[adjudication.inputs.doc(task.place.document)].append(task)
    touched = sorted(by_document)
    source = adjudication.corpus
    layer = source.layer_index(annotator)
    values = adjudication.inputs.values
    completed = _completer(adjudication, annotator)
    works = [
        _filled_in(source.annotation(doc, layer) or Annotation(), by_document[doc], values, completed)
        for doc in touched
    ]
    foreign = source.layers[layer].meta.get(FOREIGN_FIELDS, ())
    documents = [source.documents[doc] for doc in touched]
    corpus = Corpus.build(
        [
            replace(d, meta={key: value for key, value in d.meta.items() if key not in foreign})
            for d in documents
        ],
        [source.layers[layer]],
        [(position, 0, work) for position, work in enumerate(works)],
        schema=source.declared_schema,
        origins=source.origins,
    )
    listed = (task for doc in touched for task in by_document[doc] if task.remark or task.is_change)
    return Rework(annotator, corpus, tuple(listed))


def _completer(adjudication: AdjudicationState, annotator: str) -> _Completer:
    """Gives a span that is new to the annotator gold's value wherever they have had no vote on it.

    A blank would come back as their vote for unset.
    """
    values, owners = adjudication.inputs.values, Owners(adjudication)
    if not (names := [one.name for one in values.of_target("span")]):
        return lambda place, span, is_redrawn: span
    gold_values = GoldValues(adjudication, Omissions())

    def completed(place: Place, span: Span, is_redrawn: bool) -> Span:
        made, doc = adjudication.ledger.decisions[place], adjudication.inputs.doc(place.document)
        chosen = Traced(made.spans[made.spans.index(span)], made.basis, decision=made)
        gold, own = with_values(adjudication, doc, [chosen], gold_values)[0].span, span.attributes or {}
        places = (owners.place_for(place.document, span, name) for name in names)
        taken = {at.attribute for at in places if not is_redrawn or annotator not in values.values(at)}
        taken |= {KB_RECORD} if KB_ID in taken else set()
        kept = {name: value for name, value in own.items() if name not in taken}
        kept |= {name: value for name, value in (gold.attributes or {}).items() if name in taken}
        span = replace(span, attributes=kept or None)
        return span if span.repeats else with_repeats(span, [gold])

    return completed


def _filled_in(
    work: Annotation, tasks: list[ReworkItem], values: ValueInputs, completed: _Completer
) -> Annotation:
    for task in tasks:
        if task.values:
            work = _with_value(work, task, values)
    given = {span: span for span in work.spans}
    spans = dict(given)
    successors: dict[Span, Span | None] = {}
    for task in tasks:
        result = task.own if task.settled is None else task.settled
        for span in task.own:
            if span not in result:
                spans.pop(span, None)
                successors[span] = max(
                    filter(span.shared_length, result), key=span.shared_length, default=None
                )
        for span in result:
            # The annotator's own attributes follow a redrawn span. A colleague's notes stay out of this file.
            before = [given.get(own, own) for own in task.own if span.shared_length(own)]
            only = len(before) == 1 == len(list(filter(before[0].shared_length, result)))
            redrawn = replace(before[0], fragments=span.fragments, label=span.label) if only else None
            new = redrawn or Span(span.fragments, span.label)
            spans[span] = _with_note(spans.get(span) or completed(task.place, new, only), task.remark)
    links = (link.map_spans(lambda span: successors.get(span, span)) for link in work.links)
    return Annotation(
        list(spans.values()), list(filter(None, links)), work.covered, document_labels=work.document_labels
    )


def _with_value(work: Annotation, task: ReworkItem, values: ValueInputs) -> Annotation:
    place, value = task.place, task.values[-1]

    def changed(given: Mapping[str, Any] | None) -> dict[str, Any] | None:
        given, new = given or {}, {place.attribute: value}
        if place.attribute == KB_ID and compared(value) != compared(given.get(KB_ID)):
            new[KB_RECORD] = values.kb_record(value, given)
        others = {name: own for name, own in given.items() if name not in new}
        return others | {name: own for name, own in new.items() if own is not None} or None

    def filled(owner: Owner) -> Owner:
        return _with_note(replace(owner, attributes=changed(owner.attributes)), task.remark)

    if place.links:
        return replace(
            work, links=[filled(one) if bare_link(one) in place.links else one for one in work.links]
        )
    if place.spans:
        return replace(work, spans=[filled(one) if one in place.spans else one for one in work.spans])
    return replace(work, document_labels=changed(work.document_labels))


def _with_note(span: Owner, note: str) -> Owner:
    if not note:
        return span
    attributes, note = dict(span.attributes or {}), as_remark(note)
    attributes["note"] = f"{attributes['note']} {note}" if "note" in attributes else note
    return replace(span, attributes=attributes)
