"""Which splits of the gold are scored."""

from collections import defaultdict

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import rebuild


def on_predicted_splits(corpus: Corpus, notices: list[Notice]) -> Corpus:
    """The corpus without gold's annotations (layer 0) in the splits that no system was run on.

    Documents keep their positions.
    """
    coverage, documents = corpus.coverage, corpus.documents
    split_of = {
        doc: str(documents[doc].meta.get("split") or "") for doc in coverage.doc[coverage.layer == 0].tolist()
    }
    if len(set(split_of.values())) < 2:
        return corpus
    copies: dict[str, list[int]] = defaultdict(list)
    for doc in split_of:
        copies[documents[doc].text].append(doc)
    # A text that is in several splits does not show which of them a system was run on.
    predicted = {documents[doc].text for doc in coverage.doc[coverage.layer != 0].tolist()}
    homes = [{split_of[doc] for doc in copies[text]} for text in predicted]
    run = {split for home in homes if len(home) == 1 for split in home}
    run.update([split for home in homes if home.isdisjoint(run) for split in home])
    left = {doc for doc, split in split_of.items() if split and split not in run}
    if not run or not left:
        return corpus
    work = {(doc, layer): one for doc, layer, one in corpus.annotations() if layer or doc not in left}
    # A prediction that landed on a dropped copy of its text moves to a copy that is still scored.
    for doc, layer in [key for key in work if key[0] in left]:
        free = [at for at in copies[documents[doc].text] if at not in left and (at, layer) not in work]
        if free:
            work[free[0], layer] = work.pop((doc, layer))
    message = (
        f"No system has predictions for gold's {listing(sorted({split_of[doc] for doc in left}))} "
        f"({count(len(left), 'document')}). These were not scored."
    )
    notices.append(Notice("warning", "splits-not-predicted", message))
    return rebuild(corpus, corpus.layers, ((*key, one) for key, one in sorted(work.items())))
