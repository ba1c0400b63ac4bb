"""Finding a round whose very work is part of another, as when a folder is compared with the whole corpus."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations

from nerdiag.core.messages import Message
from nerdiag.core.notices import Notice
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import texts_of
from nerdiag.corpus.span import Spans, bare

CONTAINED = "round-contained"


def contained_rounds(corpora: Sequence[Corpus], names: Sequence[str]) -> Iterator[Notice]:
    """A warning for each round that holds most of another's work unchanged, beside documents of its own.

    Rounds with the same documents get none: there, work that stayed as it was is a finding.
    """
    texts = [set(texts_of(corpus.documents)) for corpus in corpora]
    warned = set()
    for part, whole in permutations(range(len(corpora)), 2):
        common = texts[part] & texts[whole]
        if whole in warned or 2 * len(common) <= len(texts[part]) or len(texts[whole]) <= len(texts[part]):
            continue
        own, other = (_work(corpora[number], common) for number in (part, whole))
        same = sum(versions <= other[text] for text, versions in own.items())
        if 2 * same > len(texts[part]):
            warned.add(whole)
            said = Message(
                "The rounds overlap: {} of the {} documents of {} are the very same work as in {}, which "
                "hides part of any change. Divide the larger by folder or date, or give only the rest.",
                f"{same:,}",
                f"{len(texts[whole]):,}",
                names[whole],
                names[part],
            )
            yield Notice("warning", CONTAINED, said)


def _work(corpus: Corpus, texts: Collection[str]) -> dict[str, Counter[Spans]]:
    """The annotators' versions of each of these texts, without names, in which two imports may differ."""
    work: dict[str, Counter[Spans]] = {text: Counter() for text in texts}
    for doc, _, annotation in corpus.with_role("annotator").annotations():
        if (text := corpus.documents[doc].text) in work:
            work[text][bare(annotation.spans)] += 1
    return work
