"""Answers about excerpts, as one annotation for each document."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nerdiag.analyses.evaluation.answer_terms import RECORD
from nerdiag.analyses.evaluation.llm.excerpts import Excerpt
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Span, merge_ranges
from nerdiag.formats.common.quoted_entities import UNPLACED_KEYS


def by_document(work: Mapping[Excerpt, Annotation], corpus: Corpus) -> dict[int, Annotation]:
    """The offsets in `work` count from each excerpt's start. Text outside the excerpts is not covered."""
    joined, parts = {}, defaultdict[int, list[Annotation]](list)
    for excerpt, annotation in sorted(work.items()):
        if excerpt == Excerpt.whole(corpus, excerpt.doc):
            joined[excerpt.doc] = annotation
        else:
            parts[excerpt.doc].append(_in_place(annotation, excerpt))
    for doc, own in parts.items():
        joined[doc] = Annotation(
            [span for one in own for span in one.spans],
            [link for one in own for link in one.links],
            merge_ranges((edges for one in own for edges in one.covered or ()), corpus.documents[doc].text),
            _joined_meta([one.meta or {} for one in own]),
            [rejected for one in own for rejected in one.rejected],
        )
    return joined


def _in_place(annotation: Annotation, excerpt: Excerpt) -> Annotation:
    def moved(span: Span) -> Span:
        return replace(
            span, fragments=tuple((a + excerpt.start, b + excerpt.start) for a, b in span.fragments)
        )

    meta = dict(annotation.meta or {})
    if "unplaced" in meta:
        meta["unplaced"] = [{**one, "near": excerpt.start} for one in meta["unplaced"]]
    links = filter(None, (link.map_spans(moved) for link in annotation.links))
    return Annotation(
        list(map(moved, annotation.spans)), list(links), [excerpt[1:]], meta, annotation.rejected
    )


def _joined_meta(metas: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    joined = {key: value for meta in metas for key, value in meta.items()}
    for key in joined.keys() & UNPLACED_KEYS:
        joined[key] = [one for meta in metas for one in meta.get(key, ())]
    for key in joined.keys() & {"unparsed", "searches"}:
        joined[key] = sum(meta.get(key) or 0 for meta in metas)
    if RECORD in joined:
        records = [meta[RECORD] for meta in metas]
        worst = max(records, key=lambda one: (one["form"] == "unreadable", bool(one["problem"])))
        joined[RECORD] = worst | {
            "answers": len(records),
            "counts": dict(sum((Counter(one["counts"]) for one in records), Counter[str]())),
            "strings": [pair for one in records for pair in one["strings"]],
        }
    return joined
