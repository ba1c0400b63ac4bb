import random
import string
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from nerdiag.loading.alignment.letters import fingerprints
from nerdiag.loading.alignment.passages import PassageIndex


def letters(seed, size):
    return "".join(random.Random(seed).choices(string.ascii_lowercase, k=size))


def samples(key):
    return set(fingerprints([key])[0].tolist())


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0, 15, 16, 200, 31_000])), max_size=4))
def test_a_texts_samples_do_not_depend_on_its_neighbours(texts):
    keys = [letters(*text) for text in texts]
    sample, text = fingerprints(keys)
    assert [set(sample[text == n].tolist()) for n in range(len(keys))] == list(map(samples, keys))


PIECES = st.lists(st.tuples(st.integers(0, 5), st.sampled_from([40, 60, 450])), min_size=1, max_size=3).map(
    lambda pieces: "".join(letters(*piece) for piece in pieces)
)


@given(st.lists(st.lists(PIECES, max_size=4), max_size=6), PIECES)
def test_the_index_finds_what_comparing_all_samples_finds(additions, asked):
    index, held = PassageIndex(), []
    for keys in additions:
        index.add(keys)
        held += keys
    holders = Counter(sample for key in held for sample in samples(key))
    rare = {sample for sample in samples(asked) if holders[sample] <= 5}
    needed = [6 if min(len(asked), len(key)) >= 400 else 1 for key in held]
    assert index.related([asked]) == {
        n for n, key in enumerate(held) if len(samples(key) & rare) >= needed[n]
    }


def test_two_long_texts_need_more_than_a_phrase_in_common():
    index, shared = PassageIndex(), letters(0, 500)
    index.add([letters(1, 500) + shared[:40], letters(2, 500) + shared, shared[:40]])
    assert index.related([shared + letters(3, 500)]) == {1, 2}
