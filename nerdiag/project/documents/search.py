"""Finding documents by their id or their words, whatever the case."""

import re

import numpy as np

from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.arrays import Mask
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import ids_of, texts_of
from nerdiag.corpus.span import Fragment


def documents_with(corpus: Corpus, words: str, progress: Progress = silent) -> Mask:
    search, ids = _pattern(words).search, ids_of(corpus.documents)
    texts = tracked(texts_of(corpus.documents), progress, "Searching")
    return np.array([bool(search(id) or search(text)) for text, id in zip(texts, ids, strict=True)], np.bool_)


def next_match(text: str, words: str, after: int = 0) -> Fragment | None:
    """Where the words next stand in a text."""
    found = words.strip() and _pattern(words).search(text, after)
    return found.span() if found else None


def _pattern(words: str) -> re.Pattern[str]:
    """A line break may stand for any space."""
    return re.compile(r"\s+".join(map(re.escape, words.split())), re.IGNORECASE)
