"""Events' triggers that are no spans: saying so, or counting them as spans."""

from collections import Counter
from dataclasses import replace

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span_table import SpanTable

_CODE = "triggers"


def settle_triggers(corpus: Corpus, *, as_spans: bool) -> Corpus:
    """The events stay as they are either way."""
    apart = [
        (doc, layer, sorted(own))
        for (doc, layer), triggers in corpus.triggers.items()
        if (work := corpus.annotation(doc, layer)) and (own := triggers.difference(work.spans))
    ]
    if not apart:
        return corpus
    labels = Counter(span.label for *_, own in apart for span in own)
    shares = listing([f"{label} {number:,}" for label, number in labels.most_common()])
    found = f"{count(labels.total(), 'event trigger')} ({shares})"
    if as_spans:
        corpus = replace(corpus, spans=SpanTable.concatenate([corpus.spans, SpanTable.of(apart)]))
        message = f"The spans include {found}."
    else:
        message = (
            f"Span counts, agreement and scores leave out {found}. Triggers are compared as part of "
            "their events, under links. --triggers-as-spans counts them as spans too."
        )
    others = (notice for notice in corpus.notices if notice.code != _CODE)
    return replace(corpus, notices=(*others, Notice("info", _CODE, message)))
