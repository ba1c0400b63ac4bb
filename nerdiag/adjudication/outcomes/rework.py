"""What goes back to an annotator: the documents that a rule or a flag touches, with the settled spans in."""

from collections import defaultdict
from dataclasses import dataclass, replace

from nerdiag.adjudication.records import Place, Spans
from nerdiag.adjudication.workbench import Workbench
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Span


@dataclass(frozen=True, slots=True)
class Task:
    """One place to look at. `settled` is None where it is flagged but not decided."""

    place: Place
    own: Spans
    settled: Spans | None
    rule: str
    note: str

    @property
    def remark(self) -> str:
        return " ".join(filter(None, [self.rule and f"Rule: {self.rule}", self.note]))


@dataclass(frozen=True, eq=False)
class Rework:
    """`corpus` has the annotator's layer alone, on the documents of `tasks`."""

    annotator: str
    corpus: Corpus
    tasks: tuple[Task, ...]


def rework(bench: Workbench, annotator: str) -> Rework:
    """A rule touches an annotator where it changed their version, and a flag wherever they read the text."""
    inputs, ledger = bench.inputs, bench.ledger
    by_document: dict[int, list[Task]] = defaultdict(list)
    for place in sorted(ledger.places):
        own = inputs.versions(place).get(annotator) if place.subject == "spans" else None
        if own is not None:
            made, mark = bench.decision(place), bench.mark(place)
            rule = ledger.rules.get(made.rule or "") if made and made.spans != own else None
            note = (mark.note or "Flagged for another look.") if mark.flagged else ""
            task = Task(place, own, made.spans if made else None, rule.answer.statement if rule else "", note)
            by_document[inputs.doc(place.document)].append(task)
    touched = sorted(doc for doc, tasks in by_document.items() if any(task.remark for task in tasks))
    source = bench.corpus
    layer = source.layer_index(annotator)
    works = [_filled_in(source.annotation(doc, layer) or Annotation(), by_document[doc]) for doc in touched]
    corpus = Corpus.build(
        [source.documents[doc] for doc in touched],
        [source.layers[layer]],
        [(position, 0, work) for position, work in enumerate(works)],
        schema=source.declared_schema,
        origins=source.origins,
    )
    return Rework(
        annotator, corpus, tuple(task for doc in touched for task in by_document[doc] if task.remark)
    )


def _filled_in(work: Annotation, tasks: list[Task]) -> Annotation:
    spans = {span: span for span in work.spans}
    heirs: dict[Span, Span | None] = {}
    for task in tasks:
        result = task.own if task.settled is None else task.settled
        for span in task.own:
            if span not in result:
                spans.pop(span, None)
                heirs[span] = max(filter(span.shared_length, result), key=span.shared_length, default=None)
        for span in result:
            # A colleague's id and notes stay out of this annotator's file.
            spans[span] = _with_note(spans.get(span) or Span(span.fragments, span.label), task.remark)
    links = (link.map_spans(lambda span: heirs.get(span, span)) for link in work.links)
    return Annotation(list(spans.values()), list(filter(None, links)), work.covered)


def _with_note(span: Span, note: str) -> Span:
    if not note:
        return span
    attributes = dict(span.attributes or {})
    attributes["note"] = f"{attributes['note']} {note}" if "note" in attributes else note
    return replace(span, attributes=attributes)
