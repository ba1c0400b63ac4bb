"""Which finished documents stay finished on new inputs."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.attributes import Target, compared
from nerdiag.corpus.span import Annotation, Span
from nerdiag.project.documents.progress import DocumentProgress
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.ledger import Ledger
from nerdiag.project.records import Decision, Place
from nerdiag.project.reload.remap import Remap
from nerdiag.project.state import AdjudicationState


def still_finished(
    adjudication: AdjudicationState, new: IndexedInputs, remap: Remap, decisions: Mapping[Place, Decision]
) -> set[str]:
    """The new ids of those whose text and annotators' work are the same, but for names, ids and labels.

    `decisions` are on the new inputs. A new schema can raise disputes in work that is the same, and a
    document in which more waits than before is not finished either.
    """
    old = adjudication.inputs
    same = {
        document: remap.document(document)
        for document in adjudication.ledger.finished
        if remap.document(document) in new.corpus.document_index
        and old.text(document) == new.text(remap.document(document))
        and _work(old, document, remap, new) == _work(new, remap.document(document), Remap(), new)
    }
    if not same:
        return set()
    before, after = DocumentProgress(adjudication).waiting, _waiting(new, decisions, set(same.values()))
    return {now for was, now in same.items() if after[new.doc(now)] <= before[old.doc(was)]}


def _waiting(new: IndexedInputs, decisions: Mapping[Place, Decision], documents: Collection[str]) -> Ints:
    ledger = Ledger()
    ledger.decisions = {place: made for place, made in decisions.items() if place.document in documents}
    return DocumentProgress(AdjudicationState(new, ledger)).waiting


def _work(inputs: IndexedInputs, document: str, remap: Remap, new: IndexedInputs) -> dict[str, Hashable]:
    """What each annotator gave. Of attributes, only those that `new` compares: no tool's bookkeeping."""
    corpus, doc = inputs.sites.corpus, inputs.doc(document)

    def values(target: Target, given: Mapping[str, Any] | None) -> Hashable:
        return tuple(compared((given or {}).get(one.name)) for one in new.values.of_target(target))

    def span(one: Span) -> Hashable:
        return one, tuple(region.box for region in one.regions), values("span", one.attributes)

    def said(work: Annotation) -> Hashable:
        spans = filter(None, (remap.span(document, one) for one in work.spans))
        links = ((remap.links(document, [one]), values("link", one.attributes)) for one in work.links)
        kept = frozenset(link for link in links if link[0])
        return frozenset(map(span, spans)), kept, values("document", work.document_labels)

    return {
        remap.annotators.get(name := corpus.layers[layer].name, name): (
            tuple(corpus.coverage.ranges(doc, layer)),
            said(corpus.annotation(doc, layer) or Annotation()),
        )
        for layer in corpus.coverage.layers_in(doc)
    }
