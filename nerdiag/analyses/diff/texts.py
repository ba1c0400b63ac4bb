"""The documents that came, went or moved to another split, and the edits to the others' text."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from nerdiag.analyses.diff.change import NOWHERE, Change
from nerdiag.analyses.diff.documents import Direction
from nerdiag.corpus.span import Span
from nerdiag.loading.alignment.letters import Letters, non_space
from nerdiag.loading.alignment.word_diff import numbered, ordered_blocks
from nerdiag.loading.splits import same_split

# Edits with no more letters than this between them are one.
_NEAR = 6
# How far an edit is widened to show whole words. Unspaced scripts have no edge to stop at.
_WORD = 12
# Comparing letters takes time in proportion to their number times the edits, so a text of more words than
# this is compared in pieces. Those end in the middle of a run of equal words that is at least this long.
_PIECE, _EQUAL_RUN = 10_000, 20
_LETTER = re.compile(r"\S")


def document_changes(forward: Direction, back: Direction) -> Iterator[Change]:
    """Other whitespace, tokens, ids or document breaks are no change."""
    old, new = forward.source, forward.target
    for doc in range(len(old.documents)):
        if not (partners := forward.partners(doc)):
            yield Change("document_removed", None, doc, NOWHERE)
        elif doc not in forward.twins:
            for span in _unaligned(forward, doc, respelt=False):
                yield Change("text_changed", None, doc, partners[0], old=span)
    for doc, document in enumerate(new.documents):
        if not (partners := back.partners(doc)):
            yield Change("document_added", None, NOWHERE, doc)
            continue
        earlier = old.documents[partners[0]]
        splits = earlier.meta.get("split"), document.meta.get("split")
        if splits[0] and splits[1] and splits[0] != splits[1] and not same_split(*map(str, splits)):
            values = str(splits[0]), str(splits[1])
            yield Change("split_changed", None, partners[0], doc, name="split", values=values)
        if doc not in back.twins:
            for span in _unaligned(back, doc, respelt=True):
                yield Change("text_changed", None, partners[0], doc, new=span)
        elif doc in back.stretches and non_space(earlier.text) != non_space(document.text):
            for was, now in _edits(earlier.text, document.text):
                yield Change("text_changed", None, partners[0], doc, was, now)


def _unaligned(way: Direction, doc: int, *, respelt: bool) -> Iterator[Span]:
    """The text of a recut document that the other version lacks or, with `respelt`, spells differently."""
    letters = Letters(way.source.documents[doc].text)
    kept = [edge for part in way.stretches[doc] if part.exact or not respelt for edge in part[:2]]
    edges = [0, *kept, len(letters)]
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        if start < stop:
            yield Span.at(*letters.extent(start, stop), "")


def _edits(old: str, new: str) -> Iterator[tuple[Span | None, Span | None]]:
    """Each edit as the words that stood there and those that do now."""
    ours, theirs = ([found.start() for found in _LETTER.finditer(text)] for text in (old, new))
    edits: list[list[int]] = []
    for start, stop, first, last in _differing_letters(old.split(), new.split()):
        if edits and start - edits[-1][1] <= _NEAR:
            edits[-1][1::2] = stop, last
        else:
            edits.append([start, stop, first, last])
    for start, stop, first, last in edits:
        yield _words(old, ours, start, stop), _words(new, theirs, first, last)


def _differing_letters(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each range of the old words' letters, with the range of the new ones that replaces it."""
    cuts = [(0, 0)]
    for run in ordered_blocks(*numbered(old, new)) if len(old) > _PIECE else ():
        if run.size >= _EQUAL_RUN and run.a - cuts[-1][0] >= _PIECE:
            cuts.append((run.a + run.size // 2, run.b + run.size // 2))
    at, to = 0, 0
    for (a, b), (a_stop, b_stop) in pairwise([*cuts, (len(old), len(new))]):
        ours, theirs = "".join(old[a:a_stop]), "".join(new[b:b_stop])
        for step in Levenshtein.opcodes(ours, theirs, score_hint=32):
            if step.tag != "equal":
                yield at + step.src_start, at + step.src_end, to + step.dest_start, to + step.dest_end
        at, to = at + len(ours), to + len(theirs)


def _words(text: str, at: list[int], first: int, stop: int) -> Span | None:
    """The words that hold these letters. None if there are no letters, and the place is between words."""
    if first < stop:
        start, end = at[first], at[stop - 1] + 1
    elif 0 < first < len(at) and at[first] == at[first - 1] + 1:
        start = end = at[first]
    else:
        return None
    before, after = re.search(r"\S*\Z", text[max(start - _WORD, 0) : start]), text[end : end + _WORD]
    rest = re.match(r"\S*", after)
    assert before and rest
    return Span.at(start - len(before[0]), end + len(rest[0]), "")
