"""Spans with an edge inside a word, by what looks like a slip."""

from dataclasses import replace

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.analyses.audit.tables.word_cuts import Cut
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote


def find(data: Dataset) -> Hits:
    return Hits([at_cut(data, cut) for cut in data.word_cuts if cut.doubt])


def at_cut(data: Dataset, cut: Cut) -> Location:
    """A slip is widened to the whole words, unless it took in under a third of one or would join two."""
    span, text = data.corpus.spans.span(cut.row), data.text_of(cut.row)
    first, *_, last = (span.text_in(text).split() or [""]) * 2
    grew = span.start - cut.start <= 2 * len(first) and cut.end - span.end <= 2 * len(last)
    fix = [replace(span, fragments=((cut.start, cut.end),))]
    note = Message("The whole words are {}", quote(text[cut.start : cut.end]))
    clear = cut.doubt and grew and not cut.glues and len(span.fragments) == 1
    return data.at_span(cut.row, note, fix if clear else None)


CHECK = Check(
    name="mid-word",
    title="Edges inside a word",
    group="Validity",
    severity="warning",
    noun="span",
    claim="with an edge inside a word",
    why="A token-based model cannot predict these, and most trainers drop them with at most an obscure "
    "warning.",
    find=find,
)
