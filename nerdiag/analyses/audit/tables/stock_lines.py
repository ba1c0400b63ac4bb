"""Sign-offs, recurring headlines and other lines that are written anew each time from one frame."""

import numpy as np

from nerdiag.analyses.audit.tables.sentences import Sentences
from nerdiag.corpus.arrays import Ints, Mask, among, expand_ranges, run_starts, unique
from nerdiag.corpus.words import numbered

# Copies do not count: a leak that was copied three times is still a leak.
_VARIANTS = 3
# A frame needs words of its own, and more of them where one may vary, as a weekday does.
_LEAST_WORDS, _LEAST_TO_VARY = 2, 5
# A set phrase has this many tokens, and stands in this many sentences that are otherwise unalike.
_PHRASE, _SETTINGS = 8, 4
_LEFT_OUT, _NUMBER, _FIRST_LABEL = range(3)


def sentences_with_string(sentences: Sentences) -> Ints:
    """For each span, how many different sentences mark its words, in any case."""
    code, size = numbered(map(str.lower, sentences.words.corpus.span_texts))[0], len(sentences.text)
    holders = unique(code * size + sentences.text[sentences.words.span_sentence]) // max(size, 1)
    return np.bincount(holders)[code]


def stock_lines(sentences: Sentences, asked: Mask) -> Mask:
    """Those of the `asked` sentences whose wording, and each of whose names, several sentences have."""
    if not asked.any():
        return asked
    # A copy gives a rare name away, however common its frame.
    asked = asked.copy()
    asked[sentences.words.span_sentence[sentences_with_string(sentences) < _VARIANTS]] = False
    return _in_a_common_frame(sentences, asked) | _of_set_phrases(sentences, asked)


def _of_set_phrases(sentences: Sentences, asked: Mask) -> Mask:
    """Most of such a sentence is a page's footer or a formula, which other sentences run into too."""
    words = sentences.words
    form, (first, stop) = words.lowered[0][words.form], words.sentence_range
    row, token = expand_ranges(first, np.maximum(first, stop - _PHRASE + 1))
    of_form = np.random.default_rng(0).integers(2**64, size=form.max() + 1, dtype=np.uint64)
    key = np.zeros(len(token), dtype=np.uint64)
    for step in range(_PHRASE):
        key = key * np.uint64(2**61 - 1) + of_form[form[token + step]]
    near = among(key, key[asked[row]])
    row, token, phrase = row[near], token[near], np.unique(key[near], return_inverse=True)[1]
    settings = np.bincount(unique(phrase * len(asked) + sentences.family[row]) // len(asked))
    covered = np.zeros(len(form), dtype=np.bool_)
    covered[token[settings[phrase] >= _SETTINGS, None] + np.arange(_PHRASE)] = True
    found: Mask = asked & (2 * words.in_each_sentence(covered) > words.sentence_length)
    return found


def _in_a_common_frame(sentences: Sentences, asked: Mask) -> Mask:
    """A frame is a sentence in lower case with no punctuation, and with slots for entities and numbers."""
    found = np.zeros(len(sentences.original), dtype=np.bool_)
    wanted = found.copy()
    wanted[sentences.text[asked]] = True
    text, part, is_word = _frames(sentences)
    starts = np.flatnonzero(run_starts(text))
    if not len(starts):
        return np.zeros_like(asked)
    length = np.diff(starts, append=len(text))
    position = np.arange(len(text)) - np.repeat(starts, length)
    # A frame's hash is a sum over its positions, so that one word can be taken out of it.
    chance = np.random.default_rng(0)
    of_part, of_position = (
        chance.integers(2**64, size=column.max() + 1, dtype=np.uint64)[column] for column in (part, position)
    )
    terms = of_part * of_position
    whole, own = np.add.reduceat(terms, starts), np.bincount(text[is_word], minlength=len(found))
    varying = is_word & (own[text] >= _LEAST_TO_VARY)
    fixed = own[text[starts]] >= _LEAST_WORDS
    key = np.concatenate((whole[fixed], (np.repeat(whole, length) - terms)[varying]))
    owner = np.concatenate((text[starts][fixed], text[varying]))
    near = among(key, key[wanted[owner]])
    _, frame, variants = np.unique(key[near], return_inverse=True, return_counts=True)
    found[owner[near][variants[frame] >= _VARIANTS]] = True
    return asked & found[sentences.text]


def _frames(sentences: Sentences) -> tuple[Ints, Ints, Mask]:
    """The parts of each different sentence's frame, as (value of `text`, part, whether it is a word)."""
    words, (row, token) = sentences.words, sentences.words.span_tokens
    lower, forms = words.lowered
    first_word = _FIRST_LABEL + len(words.corpus.labels)
    kinds = [
        _NUMBER
        if any(map(str.isdigit, form))
        else first_word + code
        if any(map(str.isalpha, form))
        else _LEFT_OUT
        for code, form in enumerate(forms)
    ]
    part = np.array(kinds, dtype=np.int64)[lower][words.form]
    part[token] = _FIRST_LABEL + words.corpus.spans.label[row].astype(np.int64)
    text, at = expand_ranges(*(edge[sentences.original] for edge in words.sentence_range))
    text, part = (column[part[at] != _LEFT_OUT] for column in (text, part[at]))
    # Entities and numbers in a row are one slot.
    is_word = part >= first_word
    kept = is_word | run_starts(text, is_word.astype(np.int64))
    return text[kept], part[kept], is_word[kept]
