"""Runs of sentences with no span, whose words would have had many anywhere else."""

from dataclasses import dataclass

import numpy as np

from nerdiag.analyses.audit.tables.context import is_character
from nerdiag.analyses.audit.tables.occurrences import longest_matches
from nerdiag.corpus.arrays import Floats, Ints, Mask, distinct, expand_ranges, run_ids, sums
from nerdiag.corpus.words import Words

# Chance leaves out this many expected spans about once in 20,000 runs.
_LEAST_EXPECTED = 10
# One word that a passage keeps using in another sense is not many misses.
_MOST_FOR_A_WORD = 2
_SHORTEST = 20
# A sentence or two may list titles or awards. So many tokens are several sentences that were not split.
_FEWEST_SENTENCES, _UNSPLIT = 3, 200
# Capitals and numbers alone may be headings or a table. It takes this many strings that are known names.
_FEWEST_KNOWN = 3
NO_STRETCH = -1


@dataclass(frozen=True, eq=False)
class Blanks:
    """By sentence: its unannotated `stretch` or NO_STRETCH, and there the spans to be `expected`."""

    stretch: Ints
    expected: Floats

    @classmethod
    def of(cls, words: Words, read: Mask, split: Ints, string: Ints, strings: list[str]) -> "Blanks":
        """A run may cross documents, but no split. Its words are rated by the text outside it."""
        first, stop = words.sentence_range
        blank = read & (words.in_each_sentence(words.annotated) == 0)
        run = run_ids(blank.astype(np.int64), split)
        length, several = sums(run, stop - first, len(run))[run], np.bincount(run)[run] >= _FEWEST_SENTENCES
        rows = np.flatnonzero(blank & (length >= np.where(several, _SHORTEST, _UNSPLIT)))
        owner, token = expand_ranges(first[rows], stop[rows])
        sentence = rows[owner]
        opens = np.zeros(len(words.form), dtype=np.bool_)
        opens[words.span_range[0][words.span_length > 0]] = True
        seen = expand_ranges(first[read], stop[read])[1]

        def outside(kind: Ints) -> tuple[Ints, Ints, Ints]:
            """For each token: the spans that its kind opens, and its uses outside the run and in it."""
            size = int(kind.max(initial=0)) + 1
            _, own = distinct(run[sentence] * size + kind[token], len(run) * size)
            inside = np.bincount(own)[own]
            opened, uses = (np.bincount(kind[at], minlength=size)[kind[token]] for at in (opens, seen))
            return opened, uses - inside, inside

        # A word that stands nowhere else is rated like other rare words of its shape.
        shape = np.array([word[:1].isupper() + 2 * word[:1].isdigit() for word in words.forms], np.int64)
        kind = (shape + 4 * (np.bincount(words.form, minlength=len(shape)) > 2))[words.form] * 2
        kind[first[first < stop]] += 1
        opened, uses, _ = outside(kind)
        usual = np.minimum(opened / (uses + 1), 1) / 2
        opened, uses, inside = outside(_whole_forms(words, string, strings))
        chance = np.minimum((opened + usual) / (uses + 1), 1)
        # Only what is mostly a name counts: any long text holds words that now and then open a span.
        chance = np.where(chance >= 0.2, np.minimum(chance, _MOST_FOR_A_WORD / inside), 0)
        expected = sums(sentence, chance, len(run))
        unlikely = sums(run, expected, len(run))[run] >= _LEAST_EXPECTED
        if unlikely.any():
            unlikely &= _known_strings(words, run, string, strings)[run] >= _FEWEST_KNOWN
        return cls(np.where(blank & unlikely, run, NO_STRETCH), expected)


def _known_strings(words: Words, run: Ints, string: Ints, strings: list[str]) -> Ints:
    """For each run, how many different strings stand bare in it that are mostly marked outside it."""
    codes = {one: code for code, one in enumerate(strings) if any(map(str.isalpha, one))}
    first, _, bare = longest_matches(words, codes)
    home = run[words.sentence_range[0].searchsorted(first, side="right") - 1]
    _, once, inside = np.unique(home * len(strings) + bare, return_index=True, return_counts=True)
    marked, unmarked = (np.bincount(column, minlength=len(strings))[bare[once]] for column in (string, bare))
    return np.bincount(home[once][marked > unmarked - inside], minlength=len(run))


def _whole_forms(words: Words, string: Ints, strings: list[str]) -> Ints:
    """Each token's form. A character says little, so it stands for the known string that it opens, if any."""
    character = is_character(words)
    if not character.any():
        return words.form
    opened = np.zeros(len(words.form), dtype=np.int64)
    first, _, known = longest_matches(words, {one: code for code, one in enumerate(strings)})
    opened[first] = known + 1
    opened[words.span_range[0][words.span_length > 0]] = string[words.span_length > 0] + 1
    return np.where(character, len(words.forms) + opened, words.form)
