"""Values and links that newer work lacks only because its format cannot hold them.

Taken as blanks, they would be votes against what gold has.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from nerdiag.core.notices import Notice
from nerdiag.core.wording import listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import rebuild
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.unsaid import UNSAID
from nerdiag.project.outcomes.gold_links import closest
from nerdiag.project.outcomes.rework import ReworkItem, rework
from nerdiag.project.reload.remap import Remap
from nerdiag.project.state import AdjudicationState


def with_unsaid(adjudication: AdjudicationState, old: Corpus, new: Corpus, remap: Remap) -> Corpus:
    """The new import, with what each person said before, or what rework would have filled in."""
    former = {now: before for before, now in remap.documents.items()}
    marked = {
        (doc, layer): (former[new.documents[doc].id], new.layers[layer].name)
        for (doc, layer), meta in new.annotation_meta.items()
        if UNSAID in meta and new.documents[doc].id in former and new.layers[layer].name in old.names()
    }
    if not marked:
        return new
    names = {name for _, name in marked.values()}
    sent, works = _as_sent(adjudication, names), []
    for doc, layer, work in new.annotations():
        if key := marked.get((doc, layer)):
            document, name = key
            own = old.annotation(old.document_index[document], old.layer_index(name)) or Annotation()
            own = replace(own, spans=remap.spans(document, own.spans), links=remap.links(document, own.links))
            work = _restored(work, own, remap.spans(document, sent.get(key, ())))
        works.append((doc, layer, work))
    message = (
        f"The newer work of {listing(sorted(names))} is in a format that cannot hold all of their "
        "attributes, links or document labels. Those are kept from the last import."
    )
    return replace(
        rebuild(new, new.layers, works), notices=(*new.notices, Notice("info", "values-kept", message))
    )


def _as_sent(adjudication: AdjudicationState, names: set[str]) -> Mapping[tuple[str, str], Sequence[Span]]:
    """By document and annotator, their spans with the decided ones in."""
    tasks = defaultdict(list)
    for place, made in adjudication.ledger.decisions.items():
        for name, own in adjudication.inputs.versions(place).items() if place.subject == "spans" else ():
            tasks[name].append(ReworkItem(place, own, made.spans, "", ""))
    return {
        (package.documents[doc].id, name): work.spans
        for name in names & tasks.keys()
        for package in [rework(adjudication, name, tasks[name]).corpus]
        for doc, _, work in package.annotations()
    }


def _restored(work: Annotation, own: Annotation, sent: Sequence[Span]) -> Annotation:
    kinds, known = (work.meta or {})[UNSAID], {span: span for span in (*sent, *own.spans)}
    spans = {span: span for span in work.spans}
    for span in work.spans if "attributes" in kinds else ():
        if source := known.get(span) or closest(span, (one for one in known if one not in spans)):
            spans[span] = replace(span, attributes=source.attributes, repeats=source.repeats)

    def now(span: Span) -> Span | None:
        """A trigger stands in no layer's spans."""
        drawn = (one for one in spans.values() if one not in own.spans)
        return spans.get(span) or (closest(span, drawn) if span in own.spans else span)

    links = (link.map_spans(now) for link in own.links) if "relations" in kinds else work.links
    labels = own.document_labels if "document-labels" in kinds else work.document_labels
    return replace(work, spans=list(spans.values()), links=list(filter(None, links)), document_labels=labels)
