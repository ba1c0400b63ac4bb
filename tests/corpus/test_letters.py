import random

import numpy as np
import pytest

from nerdiag.corpus.letters import Letters
from nerdiag.corpus.words import numbered

ALPHABETS = {
    "ascii": "ab\0",
    "two bytes": "".join(map(chr, range(0x4E00, 0x4F10))),
    "four bytes": "".join(map(chr, range(0x10000, 0x20010))),
}


@pytest.mark.parametrize("alphabet", ALPHABETS.values(), ids=list(ALPHABETS))
def test_ranges_are_numbered_as_their_strings_would_be(alphabet):
    chance = random.Random(0)
    stretch = "".join(chance.choices(alphabet[0] * 20 + alphabet[-2:], k=150))
    text = alphabet + stretch * 2
    start = np.array([len(text) - chance.randrange(300) for _ in range(3000)])
    end = np.minimum(start + [chance.randrange(60) for _ in start], len(text))
    number, strings = Letters.of(text).numbered(start, end)
    expected = numbered(text[a:b] for a, b in zip(start, end, strict=True))
    assert (number.tolist(), strings) == (expected[0].tolist(), expected[1])


def test_a_letter_that_the_text_lacks_stands_nowhere():
    letters = Letters.of("a\nb\n")
    assert letters.places("\n").tolist() == [1, 3]
    assert letters.places("c").tolist() == []
