"""Many different sentences in one frame, with only entities and numbers exchanged."""

from collections import Counter

import numpy as np
import regex

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.wording import count
from nerdiag.corpus.words import numbered

_SHORTEST, _LEAST_FIXED = 4, 3
_DIGITS = regex.compile(r"\d+")


def find(data: Dataset) -> Hits:
    words, sentences = data.words, data.sentences
    shape, shapes = numbered(_DIGITS.sub("0", form.lower()) for form in words.forms)
    frame, (_, token) = shape.astype(np.int32)[words.form], words.span_tokens
    # An entity of any length becomes one slot, named by its label.
    frame[token] = -1
    opening = words.span_range[0][words.span_length > 0]
    frame[opening] = len(shapes) + data.corpus.spans.label[words.span_length > 0]
    kept = np.flatnonzero(frame >= 0)
    first, stop = (kept.searchsorted(edge) for edge in words.sentence_range)
    frame = frame[kept]
    template, _ = numbered(frame[a:b].tobytes() for a, b in zip(first.tolist(), stop.tolist(), strict=True))
    variants = np.bincount(template[sentences.original], minlength=len(template))[template]
    # A frame has a slot for an entity, and words or figures of its own: “Ada!” is no template.
    fixed = np.array([any(map(str.isalnum, form)) for form in words.forms], dtype=np.bool_)[words.form]
    own = words.in_each_sentence(fixed & ~words.marked())
    framed = (own >= _LEAST_FIXED) & (words.in_each_sentence(words.marked()) > 0)
    rows = np.flatnonzero((variants >= data.thresholds.template) & (stop - first >= _SHORTEST) & framed)
    rows = rows[np.argsort(-(variants * own)[rows], kind="stable")]
    locations = [
        data.at_sentence(row, f"{variants[row]:,} different sentences have this frame")
        for row in rows.tolist()
    ]
    held = [
        set(template[rows[docs[data.corpus.sentences.doc[rows]]]].tolist()) for docs in data.splits.values()
    ]
    shared = sum(splits > 1 for splits in Counter(number for numbers in held for number in numbers).values())
    across = f", {shared:,} of them in more than one split" if len(held) > 1 else ""
    return Hits(locations, f"They follow {count(len(np.unique(template[rows])), 'template')}{across}.")


CHECK = Check(
    name="templates",
    title="Repeated templates",
    group="Splits",
    severity="info",
    noun="sentence",
    claim="in a frame that many others share",
    why="A model learns the slot rather than the entity, so its score on these says little about running "
    "text.",
    on_text=True,
    find=find,
)
