"""Which texts have passages in common, judged from samples, so that only those need aligning."""

from collections.abc import Sequence

import numpy as np

from nerdiag.corpus.arrays import Ints, expand_ranges, group_members, run_starts
from nerdiag.loading.alignment.letters import fingerprints

# A text of this many letters has some fifty fingerprints, enough to be judged by them.
LONG_TEXT = 400
# The share of a text that another must hold for the two to count as overlapping.
MOSTLY = 0.5
CROWD = 60
"""Among more texts than this that hold one thing, a chain stands in for all pairs."""

# A fingerprint in more documents than this is a stock phrase.
_MOST_HOLDERS = 5
# Unrelated texts share up to this many fingerprints.
_CHANCE_SAMPLES = 5
# Dropping these of a fingerprint's 32 bits leaves a filter of 4 MB.
_TRAILING_BITS = 10
# A fingerprint and a document's number are packed into one int64.
_DOCUMENT_BITS = 31
_LAST_DOCUMENT = 2**_DOCUMENT_BITS - 1


class PassageIndex:
    """Finds the documents that share passages with a text, by their fingerprints.

    Takes texts as `Letters.key`. Documents are numbered in the order in which they are added.
    """

    def __init__(self) -> None:
        # Sorted (sample, document) pairs, in runs of falling size, so that adding a few copies only a few.
        self._runs: list[Ints] = []
        # By a sample's leading bits. Most of a new text's samples are new, and this spares their search.
        self._may_hold = np.zeros(2 ** (32 - _TRAILING_BITS), dtype=np.bool_)
        self._is_short = np.empty(0, dtype=np.bool_)

    def __len__(self) -> int:
        return len(self._is_short)

    def add(self, keys: Sequence[str]) -> None:
        sample, text = fingerprints(keys)
        self._may_hold[sample >> _TRAILING_BITS] = True
        run = sample << _DOCUMENT_BITS | text + len(self)
        while self._runs and len(self._runs[-1]) <= 4 * len(run):
            run = np.sort(np.concatenate((self._runs.pop(), run)))
        self._runs += [run] if len(run) else []
        self._is_short = np.append(self._is_short, np.array([len(key) < LONG_TEXT for key in keys], np.bool_))

    def related(self, keys: Sequence[str]) -> set[int]:
        """The documents with a rare stretch of these texts. Two long texts share a few by chance."""
        short = "".join(key for key in keys if len(key) < LONG_TEXT)
        sample, text = fingerprints([short, *(key for key in keys if len(key) >= LONG_TEXT)])
        held = self._may_hold[sample >> _TRAILING_BITS]
        lowest, text = sample[held] << _DOCUMENT_BITS, text[held]
        # For each run of the index, and each fingerprint: the rows of the documents that hold it.
        ranges = [(run.searchsorted(lowest), run.searchsorted(lowest | _LAST_DOCUMENT)) for run in self._runs]
        rare = sum(stop - first for first, stop in ranges) <= _MOST_HOLDERS
        found = [np.empty(0, dtype=np.int64)]
        for run, (first, stop) in zip(self._runs, ranges, strict=True):
            asked, entry = expand_ranges(first, np.where(rare, stop, first))
            found.append(text[asked] << _DOCUMENT_BITS | run[entry] & _LAST_DOCUMENT)
        pairs, shared = np.unique(np.concatenate(found), return_counts=True)
        text, doc = pairs >> _DOCUMENT_BITS, pairs & _LAST_DOCUMENT
        return set(doc[(text == 0) | (shared > _CHANCE_SAMPLES) | self._is_short[doc]].tolist())


def mostly_shared(keys: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs a <= b of texts with samples enough, in which one holds half of the other."""
    sample, text = fingerprints(keys)
    if not len(sample):
        return []
    sizes = np.bincount(text, minlength=len(keys))
    bounds = np.append(np.flatnonzero(run_starts(sample)), len(sample))
    # Samples that the very same texts hold are counted together, by the sum of a random mark for each text.
    marks = np.random.default_rng(0).integers(2**63, size=len(keys))
    _, kept, times = np.unique(
        np.add.reduceat(marks[text], bounds[:-1]), return_index=True, return_counts=True
    )
    # A team is a set of texts that share `times` samples. Pair its members, or chain those of a crowd.
    team, row = group_members(bounds, kept)
    stop = bounds[kept + 1][team]
    crowded = np.diff(bounds)[kept][team] > CROWD
    one, other = expand_ranges(row, np.where(crowded, np.minimum(row + 2, stop), stop))
    pairs, pair = np.unique(text[row[one]] * len(keys) + text[other], return_inverse=True)
    a, b = np.divmod(pairs, len(keys))
    shared = np.bincount(pair, times[team[one]])
    enough = (shared > _CHANCE_SAMPLES) & (shared >= MOSTLY * np.minimum(sizes[a], sizes[b]))
    return list(zip(a[enough].tolist(), b[enough].tolist(), strict=True))
