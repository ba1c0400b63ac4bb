"""Links in gold. A decision on a span carries its links along."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from nerdiag.adjudication.workbench import Workbench
from nerdiag.corpus.span import Link, Span


def gold_links(bench: Workbench, doc: int, gold: Sequence[Span]) -> tuple[list[Link], int]:
    """The links that every covering annotator gave, once moved onto gold's spans, and how many others there
    are.
    """
    inputs, annotators = bench.inputs, bench.inputs.sites.corpus
    if not annotators.links:
        return [], 0
    document, kept = annotators.documents[doc].id, {span: span for span in gold}

    @cache
    def in_gold(span: Span) -> Span | None:
        if span in kept or not inputs.rows_of(document, span):
            return kept.get(span, span)
        decision = bench.decision(inputs.place_of(document, span))
        heirs = [kept[heir] for heir in (decision.spans if decision else ()) if heir in kept]
        # After a join, the heir belongs to a neighbouring decision.
        heirs += [
            kept[heir]
            for _, made in bench.decided_near(document, span.start, span.end)
            for heir in made.spans
            if heir in kept and heir not in inputs.place_of(document, heir).spans
        ]
        return max(filter(span.shared_length, heirs), key=span.shared_length, default=None)

    authors: dict[Link, set[str]] = defaultdict(set)
    stranded = set()
    for layer in annotators.coverage.layers_in(doc):
        for link in annotators.links.get((doc, layer), ()):
            if moved := link.map_spans(in_gold):
                authors[Link(moved.kind, moved.label, moved.arguments, None, moved.attributes)].add(
                    annotators.layers[layer].name
                )
            else:
                stranded.add(link)
    agreed = [
        link for link, names in authors.items() if names >= set(inputs.readers(document, *_extent(link)))
    ]
    return sorted(agreed), len(authors) - len(agreed) + len(stranded)


def _extent(link: Link) -> tuple[int, int]:
    spans = [argument.span for argument in link.arguments]
    return min(span.start for span in spans), max(span.end for span in spans)
