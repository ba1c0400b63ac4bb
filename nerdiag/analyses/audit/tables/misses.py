"""How likely each bare occurrence of a known string is a miss."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from nerdiag.analyses.audit.tables.context import LIKELY, NOTHING, evidence, neighbour, paired, tally
from nerdiag.analyses.audit.tables.occurrences import Occurrences
from nerdiag.corpus.arrays import Floats, Ints, Mask
from nerdiag.corpus.tokenizer import inside_word, is_unspaced

_JOINERS = frozenset("-‐‑/_")


_LEAST_SHARE_IN_DOCUMENT = 0.5


@dataclass(frozen=True, eq=False)
class Misses:
    """The `rows` of the occurrences whose string is usually marked, the likeliest misses first."""

    rows: Ints
    likely: Mask

    @classmethod
    def of(cls, found: Occurrences, string_of_span: Ints, marked_share: float) -> "Misses":
        share = (found.marked / np.maximum(found.marked + found.bare, 1))[found.string]
        rows = np.flatnonzero(share >= min(marked_share, _LEAST_SHARE_IN_DOCUMENT))
        odds = _odds(found, string_of_span, rows)
        order = np.argsort(-odds, kind="stable")
        least = np.where(found.marked_in_document, _LEAST_SHARE_IN_DOCUMENT, marked_share)
        order = order[(share >= least)[rows[order]]]
        return cls(rows[order], odds[order] >= LIKELY)


def _odds(found: Occurrences, string_of_span: Ints, rows: Ints) -> Floats:
    """Log odds for these rows, which are all those of their strings. They rank, and are not calibrated."""
    words, string = found.words, found.string[rows]
    if not len(rows):
        return np.zeros(0)
    # The bare places come first, and then every span.
    own, span = np.arange(len(rows)), np.flatnonzero(words.span_length > 0)
    first, stop = words.corpus.tokens.touched(found.start[rows], found.end[rows])
    first, stop = (np.append(a, b[span]) for a, b in zip((first, stop), words.span_range, strict=True))
    marked = np.append(np.zeros_like(own), np.ones_like(span))
    strings, doc = np.append(string, string_of_span[span]), words.corpus.tokens.doc[first].astype(np.int64)
    yes, no = np.ones_like(own), np.zeros_like(own)

    def balance(cue: Ints, most: int, weight: float) -> Floats:
        """Marked places with the row's cue, against other bare ones."""
        ratio = (weight * np.minimum(tally(cue, marked, own, yes), most) + 1) / tally(cue, marked, own, no)
        odds: Floats = np.where(cue[own] == NOTHING, 0, np.log(ratio))
        return odds

    before, after = neighbour(words, first, -1), neighbour(words, stop - 1, 1)
    odds = balance(strings + 1, 12, 1) + balance(paired(doc, strings + 1), 3, 1)
    for cue in before, after:
        # The dataset's conventions: what it does with this string by this word, and with any string.
        odds += balance(paired(strings, cue), 2, 0.5)
        odds += evidence(cue, marked, strings, own, yes).clip(-3, 0.3)
    odds -= _is_plain_word(found, rows, first[own], stop[own]) * 1.5
    odds -= _is_part(found, rows, first[own], stop[own]) * 2.0
    # Within one document, a name of several words is hardly ever meant in two ways.
    cased = np.array([found.strings[code] != found.strings[code].lower() for code in string.tolist()])
    odds += (cased & (stop - first > 1)[own] & found.marked_in_document[rows]) * 1.2
    # Other documents vouch only for a name, or for the string beside the same word: it may have two senses.
    vouched = found.marked_in_document[rows] | _looks_like_a_name(found, rows, first[own])
    is_word = np.array([False, *(any(map(str.isalpha, form)) for form in words.lowered[1])])
    for cue in before, after:
        vouched |= is_word[cue[own]] & (tally(paired(strings, cue), marked, own, yes) > 0)
    # Whoever marked the string in this very sentence saw both, and most likely told them apart.
    sentence = np.searchsorted(words.sentence_range[0], first, side="right")
    vouched &= tally(paired(sentence, strings + 1), marked, own, yes) == 0
    return np.where(vouched, odds, np.minimum(odds, LIKELY - 0.5))


def _looks_like_a_name(found: Occurrences, rows: Ints, first: Ints) -> Mask:
    """Whether it has a capital that the start of a sentence does not explain."""
    words, forms = found.words, set(found.words.forms)
    opens, named = (neighbour(words, first, -1) == NOTHING).tolist(), []
    for code, token, at_start in zip(found.string[rows].tolist(), first.tolist(), opens, strict=True):
        explained = at_start and words.forms[words.form[token]].lower() in forms
        named.append(any(map(str.isupper, found.strings[code][explained:])))
    return np.array(named, dtype=np.bool_)


def _is_plain_word(found: Occurrences, rows: Ints, first: Ints, stop: Ints) -> Mask:
    """Whether the string could be an everyday word, whose other senses no list of names can tell."""
    words = found.words
    uses = Counter(dict(zip(words.forms, np.bincount(words.form).tolist(), strict=True)))
    plain = []
    for code, size in zip(found.string[rows].tolist(), (stop - first).tolist(), strict=True):
        string = found.strings[code]
        if is_unspaced(string[0]):
            plain.append(len(string.replace(" ", "")) <= 2)
        elif string.lower() != string:
            plain.append(size == 1 and (len(string) < 2 or 2 * uses[string.lower()] > uses[string]))
        else:
            plain.append(size == 1 and (string.isalpha() or string.isdigit()))
    return np.array(plain, dtype=np.bool_)


def _is_part(found: Occurrences, rows: Ints, first: Ints, stop: Ints) -> Mask:
    """Whether it is joined to more, or goes on into a name, so that the span would be another."""
    words, text = found.words, found.words.corpus.text
    opening, marked = np.zeros(len(words.form) + 1, dtype=np.bool_), words.annotated
    opening[words.sentence_range[0]] = opening[-1] = True
    part = []
    for start, end, a, b in zip(found.start[rows], found.end[rows], first, stop, strict=True):
        near = [token for token, edge in ((a - 1, a), (b, b)) if not opening[edge]]
        named = not text[start:end].isupper() and any(
            words.forms[words.form[token]].istitle() and not opening[token] and not marked[token]
            for token in near
        )
        joined = text[start - 1 : start] in _JOINERS or text[end : end + 1] in _JOINERS
        part.append(named or joined or inside_word(text, start) or inside_word(text, end))
    return np.array(part, dtype=np.bool_)
