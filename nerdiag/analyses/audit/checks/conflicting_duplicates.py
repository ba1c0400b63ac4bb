"""Identical sentences with different spans."""

from dataclasses import replace

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import group_bounds


def find(data: Dataset) -> Hits:
    """The copies without their sentence's most common spans; on a tie, all of them.

    Sentences that the layer read only in part are left out, and so are single words: their context decides.
    """
    corpus, sentences = data.corpus, data.sentences
    rows = np.flatnonzero(data.read_sentences & (sentences.worded > 1))
    text, instance, size = sentences.text[rows], sentences.instance[rows], len(sentences.text)
    copies, most = np.bincount(instance)[instance], np.zeros(size, dtype=np.int64)
    np.maximum.at(most, text, copies)
    tied = np.bincount(text[copies == most[text]], minlength=size) > most
    odd = np.flatnonzero((copies < most[text]) | tied[text])
    odd = odd[np.lexsort((text[odd], -sentences.worded[rows[odd]], copies[odd] / most[text[odd]]))]
    bounds, total, locations = group_bounds(data.words.span_sentence, size), np.bincount(text), []
    for at, row in zip(odd.tolist(), rows[odd].tolist(), strict=True):
        note = f"Other spans stand in {total[text[at]] - copies[at]:,} of its {total[text[at]]:,} copies"
        spans = tuple(corpus.spans.spans(slice(bounds[row], bounds[row + 1])))
        locations.append(replace(data.at_sentence(row, note), spans=spans))
    return Hits(locations, f"They are copies of {count(len(np.unique(text[odd])), 'sentence')}.")


CHECK = Check(
    name="conflicting-duplicates",
    title="Copies with different spans",
    group="Splits",
    severity="warning",
    noun="sentence",
    claim="annotated differently from an identical one",
    why="Unless the surrounding text decides, one of the copies is wrong, and no model can get both right.",
    find=find,
)
