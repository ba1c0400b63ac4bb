"""Sentences that a model would cut short."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.subwords import load_tokenizer
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.tokenizer import tokenize

_SPECIAL_TOKENS = 2
# Few vocabularies have longer pieces than this on average, so the estimate errs on the low side.
_BYTES_IN_A_PIECE = 8


def find(data: Dataset) -> Hits:
    """A warning for those that would lose a span. If none would, all are information.

    Pieces are counted by the user's tokenizer, or else estimated.
    """
    limit, sentences = data.thresholds.max_length, data.corpus.sentences
    tokenizer = load_tokenizer(data.tokenizer) if data.tokenizer else None
    if tokenizer:
        tokenizer.no_padding()
        tokenizer.no_truncation()
    room = max(int(limit) - (tokenizer.num_special_tokens_to_add(False) if tokenizer else _SPECIAL_TOKENS), 0)
    found, lost, ends = [], 0, np.sort(data.corpus.span_edges[1])
    # No character has more than four bytes, and so none has more pieces.
    for row in np.flatnonzero((sentences.end - sentences.start) * (4 if tokenizer else 1) > room).tolist():
        text = data.sentence_text(row)
        starts = (
            [start for start, _ in tokenizer.encode(text, add_special_tokens=False).offsets]
            if tokenizer
            else _estimated_starts(text)
        )
        if len(starts) > room:
            first, stop = ends.searchsorted(
                [sentences.start[row] + starts[room], sentences.end[row]], "right"
            )
            size = f"{'' if tokenizer else 'About '}{len(starts) + limit - room:,.0f} pieces"
            note = f"{size}; a cut at {limit:,} loses {count(int(stop - first), 'span')}"
            found.append((stop - first, len(starts), data.at_sentence(row, note)))
            lost += int(stop - first)
    found.sort(key=lambda one: one[:2], reverse=True)
    advice = "" if tokenizer else " This is a low estimate; --tokenizer counts the pieces."
    listed = [at for spans, _, at in found if spans or not lost]
    detail = f"A cut at {limit:,} pieces loses {count(lost, 'span')}"
    if harmless := len(found) - len(listed):
        detail += f", and none in {count(harmless, 'more long sentence')}"
    return Hits(listed, f"{detail}.{advice}", None if lost else "info")


def _estimated_starts(text: str) -> Ints:
    """For each piece, where its word starts."""
    tokens = tokenize(text)
    sizes = [len(text[start:end].encode(errors="replace")) for start, end in tokens.tolist()]
    return np.repeat(tokens[:, 0], -(-np.array(sizes, dtype=np.int64) // _BYTES_IN_A_PIECE))


CHECK = Check(
    name="long-sentence",
    title="Sentences too long for a model",
    group="Validity",
    severity="warning",
    noun="sentence",
    claim="longer than a model reads at once",
    why="Most training scripts drop the rest without a word, so its spans are neither learnt nor found.",
    on_text=True,
    find=find,
)
