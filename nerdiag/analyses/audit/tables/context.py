"""What the words around a place say for one reading of it against another."""

import numpy as np

from nerdiag.corpus.arrays import Floats, Ints, Mask, find
from nerdiag.corpus.tokenizer import is_unspaced
from nerdiag.corpus.words import Words

LIKELY = 2.5
"""The log odds from which a place is a warning, and not only information."""
NOTHING = 0
"""The cue of a place that has no such neighbour."""
# A cue's own counts outweigh the overall shares once it has been seen this often.
_PRIOR_WEIGHT = 3


def neighbour(words: Words, token: Ints, step: int) -> Ints:
    """A number for the lower-cased word `step` tokens away, or NOTHING beyond the sentence."""
    first, stop = words.sentence_range
    if not len(words.form):
        return np.full(len(token), NOTHING)
    sentence, at = first.searchsorted(token, side="right") - 1, token + step
    word = words.lowered[0][words.form[at.clip(0, len(words.form) - 1)]] + 1
    return np.where((at >= first[sentence]) & (at < stop[sentence]), word, NOTHING)


def is_character(words: Words) -> Mask:
    """Whether each token is one character of a script without spaces, and so seldom a whole word."""
    return np.array([len(form) == 1 and is_unspaced(form) for form in words.forms], dtype=np.bool_)[
        words.form
    ]


def paired(first: Ints, second: Ints) -> Ints:
    """A number for each distinct pair, or NOTHING where the second is."""
    pairs = np.unique(first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]
    return np.where(second == NOTHING, NOTHING, pairs + 1)


def tally(cue: Ints, reading: Ints, rows: Ints, wanted: Ints) -> Ints:
    """For each of `rows`, how many places with its cue have the `wanted` reading, itself included."""
    size = max(reading.max(initial=0), wanted.max(initial=0)) + 1
    keys, times = np.unique(cue * size + reading, return_counts=True)
    return np.append(times, 0)[find(keys, cue[rows] * size + wanted)]


def evidence(cue: Ints, reading: Ints, group: Ints, rows: Ints, other: Ints) -> Floats:
    """The log likelihood ratio of each row's cue under the `other` reading, against under its own.

    A `group`, such as a string, votes once for each reading, and not at all on its own rows: a slip that
    was repeated must not vouch for itself.
    """
    within = paired(group, cue + 1)
    voters = np.unique(paired(within, reading + 1), return_index=True)[1]
    size = max(reading.max(initial=0), other.max(initial=0)) + 1
    keys, times = np.unique(cue[voters] * size + reading[voters], return_counts=True)
    share = (np.bincount(reading[voters], minlength=size) + 1) / (len(voters) + size)

    def lift(wanted: Ints) -> Floats:
        votes = np.append(times, 0)[find(keys, cue[rows] * size + wanted)]
        votes = votes - (tally(within, reading, rows, wanted) > 0)
        ratio: Floats = np.log(votes / share[wanted] + _PRIOR_WEIGHT)
        return ratio

    return np.where(cue[rows] == NOTHING, 0, lift(other) - lift(reading[rows]))
