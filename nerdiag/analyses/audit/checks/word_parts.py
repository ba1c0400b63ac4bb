"""Spans on part of a word, by what looks like the dataset's own convention."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.checks.mid_word import at_cut
from nerdiag.analyses.audit.dataset import Dataset


def find(data: Dataset) -> Hits:
    return Hits([at_cut(data, cut) for cut in data.word_cuts if not cut.doubt])


CHECK = Check(
    name="word-parts",
    title="Spans on parts of words",
    group="Validity",
    severity="info",
    noun="span",
    claim="on part of a word, apparently on purpose or where a space is missing",
    why="A model can predict these only if its tokens are cut at the same places.",
    find=find,
)
