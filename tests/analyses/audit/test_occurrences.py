from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.tables.occurrences import Occurrences
from tests.support import corpus_of

PHRASES = st.tuples(
    st.lists(st.sampled_from("ab."), min_size=1, max_size=3), st.sampled_from([None, "X", "Y"])
)


def by_brute_force(text, spans):
    labels = {}
    for start, end, label in spans:
        labels.setdefault(text[start:end], Counter())[label] += 1
    taken, found = {at for start, end, _ in spans for at in range(start, end)}, []
    for size in (5, 3, 1):
        for start in reversed(range(0, len(text) - size + 1, 2)):
            string, own = text[start : start + size], range(start, start + size)
            if string in labels and string.strip(". ") and taken.isdisjoint(own):
                taken.update(own)
                found.append((start, start + size, string))
    bare = Counter(string for *_, string in found)
    return [
        (start, end, string, labels[string].most_common(1)[0][0], labels[string].total(), bare[string])
        for start, end, string in sorted(found)
    ]


@given(st.lists(PHRASES, min_size=1, max_size=30))
def test_bare_occurrences_are_the_longest_matches_that_do_not_overlap(phrases):
    text, spans = "", []
    for words, label in phrases:
        start, text = len(text), text + " ".join(words) + " "
        spans += [(start, len(text) - 1, label)] if label else []
    data = Dataset(corpus_of([text], A=[spans]))
    found = Occurrences.of(data.words, *data.strings, blank=~data.read_sentences)
    labels = found.words.corpus.labels
    assert [
        (start, end, found.strings[code], labels[found.label[code]], found.marked[code], found.bare[code])
        for start, end, code in zip(found.start, found.end, found.string, strict=True)
    ] == by_brute_force(text, spans)
    assert found.marked_in_document.all()
