"""Predictions given sentence by sentence, in any order, for gold that has longer documents."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence

from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.aligning import Stretch
from nerdiag.loading.letters import non_space
from nerdiag.loading.pool import Item, Pool

# Below this share of exact matches, the records are not gold's sentences, and are aligned as running text.
_MOSTLY = 0.9


def place_sentences(items: Sequence[Item], corpus: Corpus, pool: Pool) -> None:
    """Give each record that is one of the corpus's sentences its stretch, if nearly all are.

    Of several equal sentences, a record takes the first free one after the previous record's.
    """
    whole_documents = sum(non_space(item.document.text) in pool.by_key for item in items)
    if whole_documents >= _MOSTLY * len(items) or len(sentences := corpus.sentences) == len(corpus.documents):
        return
    copies: dict[str, list[Stretch]] = defaultdict(list)
    for doc in range(len(corpus.documents)):
        letters = pool.letters(doc)
        for first, last in letters.at.searchsorted(sentences.in_document(doc)).tolist():
            copies[letters.key[first:last]].append(Stretch(0, last - first, first, last, True, doc))
    keys = [pool.letters_of(item.document.text).key for item in items]
    if sum(key in copies for key in keys) < _MOSTLY * len(items):
        return
    previous = (-1, 0)
    for item, key in zip(items, keys, strict=True):
        if key and (free := copies.get(key)):
            stretch = free.pop(bisect(free, previous, key=lambda each: (each.doc, each.first)) % len(free))
            item.stretches, previous = [stretch], (stretch.doc, stretch.first)
