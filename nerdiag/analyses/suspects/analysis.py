"""Likely label errors in one layer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nerdiag.analyses.audit.inputs import one_layer
from nerdiag.analyses.suspects.corrections import Correction, corrections
from nerdiag.analyses.suspects.encoder import Encoder
from nerdiag.analyses.suspects.mentions import Uses
from nerdiag.analyses.suspects.predictions import encoder_marginals, pooled, tagger_marginals
from nerdiag.analyses.suspects.probabilities import given_marginals, row_starts
from nerdiag.analyses.suspects.result import KINDS, Kind, Suspect, Suspects
from nerdiag.analyses.tagger.labelled_text import LabelledText
from nerdiag.analyses.tagger.tags import TokenSpans
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, free_text
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.arrays import Floats
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison
from nerdiag.corpus.span import Span
from nerdiag.corpus.span_table import CONTIGUOUS

FEW_SPANS = 500


def suspects(
    corpus: Corpus,
    *,
    layer: str | None = None,
    train: Corpus | None = None,
    probabilities: pd.DataFrame | None = None,
    encoder: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Suspects:
    """Rank the places where a model and the rest of the data contradict the labels.

    The model is a tagger, cross-validated by document, that also learns from `train`. `encoder` names a
    Hugging Face model to add to it. `probabilities` replaces both: one row for each token, with a column
    `token` and one for each tag. `layer` is needed only if the corpus has several to choose from.
    Whitespace at the edges of spans is trimmed, unless the corpus's `trim` is False.
    """
    if probabilities is not None and encoder:
        raise InputError("Give either your own probabilities or an encoder, not both.", code="bad-option")
    for one in filter(None, (corpus, train)):
        one.require_text("Finding suspect labels")
    corpus = for_comparison(corpus)
    if train and corpus.trim is not False:
        train = for_comparison(train)
    notices = [*corpus.notices, *(train.notices if train else ())]
    corpus = one_layer(corpus, layer, "Name the one to examine with --layer.")
    train = train and one_layer(train, None, "Merge the training data first, with nerdiag merge.")
    data = LabelledText.of(
        corpus, train, None if probabilities is None else row_starts(probabilities, corpus)
    )
    if not len(data.spans) or not data.examined.any():
        message = "There are no labelled sentences to learn from, so nothing was examined."
        return Suspects(corpus, (), "none", (*notices, Notice("warning", "not-examined", Message(message))))
    predicting = portion(progress, 0.0, 0.97)
    if probabilities is not None:
        model, marginals = "your probabilities", [given_marginals(probabilities, data)]
    elif encoder:
        model, pretrained = Message("tagger and {}", free_text(encoder)), Encoder(encoder)
        marginals = tagger_marginals(data, seed, portion(predicting, 0.0, 0.2))
        marginals[0] = pooled(
            marginals[0], encoder_marginals(data, pretrained, seed, portion(predicting, 0.2, 1.0))
        )
    else:
        model, marginals = "tagger", tagger_marginals(data, seed, predicting)
    items = tuple(
        _suspect(data, found) for found in corrections(data, marginals, portion(progress, 0.97, 1.0))
    )
    notices += _limits(data, marginals, learnt=probabilities is None)
    return Suspects(corpus, items, model, tuple(notices))


def _suspect(data: LabelledText, found: Correction) -> Suspect:
    corpus, tokens = data.corpus, data.corpus.tokens
    doc = int(tokens.doc[found.first])
    document, shift = corpus.documents[doc], int(corpus.offsets[doc])
    remove = tuple(map(corpus.spans.span, found.remove))
    add = tuple(
        Span.at(int(tokens.start[first]) - shift, int(tokens.end[stop - 1]) - shift, data.labels[label])
        for first, stop, label in found.add
    )
    kind: Kind = "missed" if not remove else "spurious" if not add else "edge"
    if len(remove) == len(add) == 1 and _same_tokens(data.spans, found):
        # The given edges stay, even where they lie inside a token or on a space.
        kind, add = "type", (Span(remove[0].fragments, add[0].label),)
    reason = _reason(kind, found, _describe(remove, document.text), _describe(add, document.text))
    return Suspect(document.id, remove, add, kind, found.score, reason)


def _same_tokens(spans: TokenSpans, found: Correction) -> bool:
    return bool((spans.first[found.remove[0]], spans.stop[found.remove[0]]) == found.add[0][:2])


def _describe(spans: Sequence[Span], text: str) -> str:
    return (
        listing([Message("{} as {}", quote(span.text_in(text)), span.label) for span in spans]) or "no entity"
    )


def _reason(kind: Kind, found: Correction, given: str, fix: str) -> str:
    (for_fix, for_given), (fix_uses, given_uses) = found.probability, found.uses
    elsewhere = f" Elsewhere the first occurs {_uses(fix_uses)} and the second {_uses(given_uses)}."
    return Message(
        "{}: the model gives {} to {} and {} to {}.{}",
        KINDS[kind],
        _percent(for_fix),
        fix,
        _percent(for_given),
        given,
        elsewhere if fix_uses.in_all or given_uses.in_all else "",
    )


def _percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _uses(uses: Uses) -> str:
    nearby = f" ({uses.in_document:,} in this document)" if uses.in_document else ""
    return count(uses.in_all, "time") + nearby


def _limits(data: LabelledText, marginals: Sequence[Floats], *, learnt: bool) -> list[Notice]:
    spans, notices = data.corpus.spans, []
    own = data.text.bounds[1:] <= data.size
    known = ~np.isnan(marginals[0][data.text.bounds[:-1][own], 0]) & data.read[own]
    if skipped := int((~known).sum()):
        message = f"{count(skipped, 'sentence')} not examined: not labelled, or with nothing to learn from."
        notices.append(Notice("warning", "not-examined", Message(message)))
    if hard := int(((spans.shape != CONTIGUOUS) | (data.level[: len(spans)] >= len(marginals))).sum()):
        message = f"{count(hard, 'span')} not examined: discontinuous, or nested too deeply for the model."
        notices.append(Notice("info", "spans-not-examined", Message(message)))
    if learnt and len(data.spans) < FEW_SPANS:
        message = (
            f"With only {count(len(data.spans), 'span')} to learn from, many suspects will be the "
            "model's own mistakes. Give more labelled data with --train."
        )
        notices.append(Notice("warning", "little-data", Message(message)))
    return notices
