"""The same words, with the edge drawn now before and now after a neighbouring word."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.analyses.audit.tables.edge_habits import EdgeHabits
from nerdiag.core.messages import Message
from nerdiag.core.wording import count, quote
from nerdiag.corpus.span_table import CONTIGUOUS

_CLEARLY_MORE = 2
# One place against so many is a slip, unless the label's other spans side with it.
_AGAINST_ONE = 3
# A word that some names take in may be part of this one too, unless so many more leave it out.
_TO_SHORTEN = 10


def find(data: Dataset) -> Hits:
    """Reports the form that goes against the label's habit. Without one, the conflict is one place."""
    corpus, spans = data.corpus, data.corpus.spans
    long_rows: dict[tuple[str, int], list[int]] = defaultdict(list)
    for row, key in enumerate(zip(corpus.span_texts, spans.label.tolist(), strict=True)):
        long_rows[key].append(row)
    short_rows: dict[tuple[str, int, int, int], list[int]] = defaultdict(list)
    (starts, ends), labels = (edge.tolist() for edge in corpus.span_edges), spans.label.tolist()
    for row, start, end in _widened(data):
        if (wider := (corpus.text[start:end], labels[row])) in long_rows:
            short_rows[*wider, starts[row] - start, end - ends[row]].append(row)
    habits = EdgeHabits(data.words, data.strings[0])
    found: list[tuple[bool, float, int, Location]] = []
    for (string, label, left, right), every_short in short_rows.items():
        long, step = long_rows[string, label], -1 if left else 1
        short = [row for row in every_short if not habits.begins_another_word(row, step, long)]
        fewer, more = sorted((len(long), len(short)))
        # Two forms that are both in use are two conventions, or two senses.
        if not short or (fewer > 1 and more < _CLEARLY_MORE * fewer):
            continue
        # Masked words are not one string, and a mark of punctuation that is taken once says nothing.
        extra = string[:left] + string[len(string) - right :]
        if not any(map(str.isalnum, string if more > 1 else extra)):
            continue
        taken, left_out = habits.of_neighbour(short[0], step)
        rows, clear, by_habit = _odd_form(long, short, taken, left_out)
        if rows is long and not _may_shorten(len(long), len(short), taken, left_out):
            clear = by_habit = False
        note = Message(
            "{} is marked whole {} and as {} {}",
            quote(string, len(string)),
            count(len(long), "time"),
            quote(string[left : len(string) - right], len(string)),
            count(len(short), "time"),
        )
        if by_habit:
            habit = "{}. Of the label's other strings, {:,} take {} in and {:,} leave it out"
            note = Message(habit, note, taken, quote(extra.strip()), left_out)
        elif not clear:
            note = Message("{}. Either may be the right one", note)
        inward = 1 if rows is long else -1
        for row in rows if clear else rows[:1]:
            span = spans.span(row)
            moved = replace(span, fragments=((span.start + inward * left, span.end - inward * right),))
            sure = clear and not (rows is short and left and habits.may_modify_a_noun(row))
            at = data.at_span(row, note, [moved] if sure and len(span.fragments) == 1 else None)
            found.append((not sure, len(rows) / (len(long) + len(short)), row, at))
    places: dict[int, Location] = {}
    for *_, row, location in sorted(found, key=lambda one: one[:3]):
        places.setdefault(row, location)
    return Hits(list(places.values()))


def _odd_form(long: list[int], short: list[int], taken: int, left_out: int) -> tuple[list[int], bool, bool]:
    """The rows to report, whether they are probably the wrong ones, and whether a habit says so."""
    sides = (short, long, taken, left_out), (long, short, left_out, taken)
    for odd, usual, against, backing in sides:
        # The more often a form is used, the more strings it takes to overrule it.
        if against >= max(_CLEARLY_MORE * backing + 1, len(odd) / len(usual)) + (len(odd) >= len(usual)):
            return odd, True, True
    for odd, usual, against, backing in sides:
        if len(odd) == 1 and len(usual) >= _AGAINST_ONE + max(backing - against, 0):
            return odd, True, False
    # A form that was chosen several times is no slip of the hand, while a word is overlooked time and again.
    lean = taken - left_out or (len(long) > 1) or len(long) - len(short)
    return long if lean < 0 else short, False, False


def _may_shorten(long: int, short: int, taken: int, left_out: int) -> bool:
    """Whether the label's other strings clearly leave the word out. A wrong cut loses part of a name."""
    if not taken:
        return left_out >= _CLEARLY_MORE
    return left_out >= _TO_SHORTEN * taken and short >= _CLEARLY_MORE * long


def _widened(data: Dataset) -> list[tuple[int, int, int]]:
    """Each span's range with the unmarked token before it, and with the one after it."""
    corpus, tokens, (first, stop) = data.corpus, data.corpus.tokens, data.words.span_range
    (start, end), marked = corpus.span_edges, data.words.marked()
    sentence = corpus.sentences.holding(tokens.start)
    ranges: list[tuple[int, int, int]] = []
    for neighbour in (first - 1, stop):
        rows = np.flatnonzero(
            (neighbour >= 0) & (neighbour < len(tokens)) & (corpus.spans.shape == CONTIGUOUS)
        )
        rows = rows[~marked[neighbour[rows]] & (sentence[neighbour[rows]] == data.words.span_sentence[rows])]
        wider = (
            np.minimum(start[rows], tokens.start[neighbour[rows]]),
            np.maximum(end[rows], tokens.end[neighbour[rows]]),
        )
        ranges += zip(rows.tolist(), wider[0].tolist(), wider[1].tolist(), strict=True)
    return ranges


CHECK = Check(
    name="inconsistent-edges",
    title="Inconsistent edges",
    group="Consistency",
    severity="warning",
    noun="span",
    claim="with an edge that the same words have elsewhere in another place",
    why="Under exact matching a model cannot be right on both forms, so the difference caps its score.",
    find=find,
)
