"""The CRF's features for each token. No word list is used, so any language and script will do.

A feature is a byte string whose first letter says what it is:

* the word itself: `w` lower case, `s` shape, `p` prefix, `e` ending, `t` inner trigram, and `C` how it is
  cased inside other sentences;
* its neighbours: `a` to `d` the words from two before to two after, `B` and `D` the nearest shapes, `S` three
  shapes together, `L` and `R` word bigrams, and `H` its shape in a sentence without lower case;
* a capitalised word's other uses in the document: `<` and `>` their neighbours, and `E` their casing.
"""

import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from nerdiag.analyses.tagger.text import Text

Row = list[bytes]
# A capitalised word takes features from this many of its other uses, among the first few in its document.
_ELSEWHERE = 3
_MENTIONS_KEPT = 8


class _Word(NamedTuple):
    """A word's own features, and those that it gives a token as its neighbour at −2, −1, +1 and +2."""

    lower: bytes
    shape: bytes
    own: Row
    as_neighbour: tuple[Row, Row, Row, Row]


class Features:
    """Spelling, the words around, and how a capitalised word is written and used elsewhere."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._known: dict[str, _Word] = {}
        inside = [word for word, opens in zip(text.words, text.opens_sentence, strict=True) if not opens]
        self._spellings = Counter(inside)
        self._document_bounds = text.document.searchsorted(range(int(text.document.max(initial=0)) + 2))
        self._mentions = lru_cache(maxsize=1)(self._find_mentions)

    def of(self, sentence: int) -> list[Row]:
        """The features of each token. Asking for sentences in order is fastest."""
        spelt = self._text.words_of(sentence)
        words = [_EDGE, _EDGE, *(self._known.get(word) or self._add(word) for word in spelt), _EDGE, _EDGE]
        mentions = self._mentions(int(self._text.document[sentence]))
        headline = not any(map(str.islower, spelt))
        rows = []
        for token, (far_left, left, word, right, far_right) in enumerate(
            zip(words, words[1:], words[2:], words[3:], words[4:], strict=False), self._text.bounds[sentence]
        ):
            row = [
                *word.own,
                *far_left.as_neighbour[0],
                *left.as_neighbour[1],
                *right.as_neighbour[2],
                *far_right.as_neighbour[3],
                b"S%b %b %b" % (left.shape, word.shape, right.shape),
                b"L%b %b" % (left.lower, word.lower),
                b"R%b %b" % (word.lower, right.lower),
            ]
            if headline:
                row.append(b"H" + word.shape)
            if word.shape.startswith(b"X"):
                others = [around for other, around in mentions.get(word.lower, ()) if other != token]
                row += dict.fromkeys(feature for around in others[:_ELSEWHERE] for feature in around)
            rows.append(row)
        return rows

    def _add(self, word: str) -> _Word:
        """Describe a word at its first use, and keep the description."""
        self._known[word] = described = _describe(word)
        if word != word.lower():
            small, capital = self._spellings[word.lower()], self._spellings[word.title()]
            described.own.append(b"C%d%d" % (min(small, 2), capital > small))
        return described

    def _find_mentions(self, document: int) -> dict[bytes, list[tuple[int, Row]]]:
        """The neighbours of the first few uses of each capitalised word in a document."""
        text = self._text
        mentions: dict[bytes, list[tuple[int, Row]]] = defaultdict(list)
        for sentence in range(*self._document_bounds[document : document + 2]):
            spelt = ["", *text.words_of(sentence), ""]
            for place, word in enumerate(spelt):
                if word[:1].isupper() and len(seen := mentions[_bytes(word.lower())]) < _MENTIONS_KEPT:
                    left, right = spelt[place - 1], spelt[place + 1]
                    around = [
                        b"<" + _bytes(left.lower()),
                        b">" + _bytes(right.lower()),
                        b"E%d%d%d" % (left[:1].isupper(), word.isupper(), right[:1].isupper()),
                    ]
                    seen.append((int(text.bounds[sentence]) + place - 1, around))
        return mentions


def _describe(word: str) -> _Word:
    small = word.lower()
    lower, shape = _bytes(small), _bytes(_shape(word))
    own = [b"bias", b"w" + lower, b"s" + shape]
    own += [b"p" + _bytes(small[:size]) for size in (2, 3) if size < len(small)]
    own += [b"e" + _bytes(small[-size:]) for size in (1, 2, 3, 4) if size < len(small)]
    if not word.islower() and any(map(str.isalpha, word)):
        own += [b"t" + _bytes(small[start : start + 3]) for start in range(1, min(len(small) - 3, 10))]
    places = ([b"a" + lower], [b"b" + lower, b"B" + shape], [b"c" + lower, b"D" + shape], [b"d" + lower])
    return _Word(lower, shape, own, places)


def _shape(word: str) -> str:
    """A word's pattern of character kinds, such as `Xx` or `d-d`. A caseless script goes by its name."""
    return "".join(kind for kind, _ in groupby(map(_character_kind, word[:20])))


def _character_kind(character: str) -> str:
    if character.isdigit():
        return "d"
    if character.isupper() or character.islower():
        return "X" if character.isupper() else "x"
    return (
        unicodedata.name(character, "?")[:3].lower()
        if unicodedata.category(character)[0] in "LM"
        else character
    )


def _bytes(text: str) -> bytes:
    # CRFsuite's strings end at a NUL.
    return text.encode("utf-8", "replace").replace(b"\0", b"?")


_EDGE = _describe("")
