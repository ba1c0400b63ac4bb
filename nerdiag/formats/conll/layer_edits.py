"""Changing the spans of one layer of a column file."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import dropwhile

import numpy as np

from nerdiag.corpus.arrays import Mask
from nerdiag.corpus.attributes import KB_ID
from nerdiag.corpus.span import Span
from nerdiag.corpus.span_columns import SpanColumns, SpanRows
from nerdiag.formats.common.batch import TagLevel
from nerdiag.formats.common.edits import EntryEdit
from nerdiag.formats.common.tag_edits import mended, retagged
from nerdiag.formats.common.tag_spelling import UNSEEN
from nerdiag.formats.common.tags import decode
from nerdiag.formats.conll.followers import IdCells, label_repeats, move_ids, move_tails
from nerdiag.formats.conll.reader import Part, span_edges, unseen_rows
from nerdiag.formats.conll.row_edits import Rows, TokenRows
from nerdiag.formats.conll.runs import Run, arranged
from nerdiag.formats.conll.tag_cells import TagCells

# Levels run from the outermost inwards if this share of the second lies within the first.
_NESTED = 0.9


class Level:
    """One tag column while it changes. `given` are the spans that were read from it, if it was read."""

    def __init__(self, number: int, cells: TagCells, given: TagLevel | None) -> None:
        self.number, self.cells, self.given = number, cells, given
        self.decoded = decode(cells.tags, cells.options.scheme, cells.options.repair)
        self.old = np.array(cells.tags.written, dtype=object)[cells.tags.codes]
        self.new = self.old.copy()

    def run(self, at: int) -> Run:
        own = self.decoded
        return Run(int(own.first[at]), int(own.stop[at]), own.names[own.label[at]], self.number)

    def runs(self, first: int, stop: int) -> list[Run]:
        return [self.run(at) for at in range(*self.decoded.first.searchsorted([first, stop]))]

    def spans(self, doc: int) -> Iterator[tuple[int, Span]]:
        """A document's spans, each with its position among those of the column."""
        if self.given:
            spans, (first, stop) = self.given.spans, self.given.bounds[doc : doc + 2].tolist()
            own = SpanRows(spans, first, stop) if isinstance(spans, SpanColumns) else spans[first:stop]
            yield from enumerate(own, first)


class LayerEdits:
    """Takes the edits of one layer, and then sets the cells of its `levels`. What does not fit is `lost`."""

    def __init__(
        self, part: Part, rows: Rows, levels: Sequence[Level], renamed: Mapping[str, str], lost: Counter[str]
    ) -> None:
        self.part, self.rows, self.levels, self.renamed, self.lost = part, rows, levels, renamed, lost
        self.grid, self.tokens = part.table.grid, part.batch.documents.tokens
        self.edges: list[int] = [*np.flatnonzero(part.table.breaks).tolist(), len(self.grid)]
        self.gone: dict[int, set[Run]] = defaultdict(set)
        self.come: dict[int, list[Run]] = defaultdict(list)
        self.edited = np.zeros(len(self.grid), dtype=np.bool_)
        self.unseen: dict[int, Mask] = {}
        self.choices: dict[str, list[int]] = {}
        self.redrawn: list[tuple[int, int, Span]] = []
        self.ids = {
            level.number: IdCells(rows, self.grid, ids, level.cells.tags)
            for level in levels
            if not level.cells.is_new and (ids := part.table.ids.get(level.cells.number))
        }

    def take(self, doc: int, edit: EntryEdit) -> None:
        first, stop = self.part.text.bounds[doc : doc + 2]
        self.edited[self.part.text.rows[first] : self.part.text.rows[stop - 1] + 1] = True
        # Copies of a span have one successor, whose ids are those of the last.
        last = {span: span for span in edit.entry.annotation.spans} if edit.entry and self.ids else {}
        for level in self.levels:
            for at, span in level.spans(doc):
                new = edit.successors.get(span, span)
                if new and span in last and new.attributes == last[span].attributes != span.attributes:
                    new = replace(new, attributes=span.attributes)
                if new is span or (new and new == span and (new.attributes or None) == span.attributes):
                    continue
                old = level.run(self._worded[level.number][at])
                if new is None or self._add(doc, new, old, in_place=new.fragments == span.fragments):
                    self.gone[self._sentence(old.first)].add(old)
        for span in edit.added:
            self._add(doc, span, None, in_place=False)
        if not edit.entry or edit.wanted.covered != edit.entry.annotation.covered:
            offsets = self.tokens.of_document(doc)
            self.unseen[doc] = np.full(len(offsets), edit.wanted.covered is not None)
            for start, end in edit.wanted.covered or ():
                self.unseen[doc][slice(*touched(self.part, doc, start, end))] = False

    def finish(self, cells: dict[tuple[int, int], str], *, mends_tags: bool = False) -> None:
        """Set the cells. `cells` has those set so far by row and column, since layers may share one."""
        for sentence in sorted({*self.gone, *self.come, *self._renamed_sentences()}):
            self._retag(sentence)
        for doc, unseen in self.unseen.items():
            self._cover(doc, unseen)
        self._check_edges()
        for level in self.levels:
            if mends_tags:
                self._mend(level)
            self._set_cells(level, cells)

    def _mend(self, level: Level) -> None:
        faults = [*level.decoded.bad_starts.tolist(), *level.decoded.bad_ends.tolist()]
        for sentence in set(map(self._sentence, faults)):
            rows = slice(*self.edges[sentence : sentence + 2])
            tags = mended(level.new[rows].tolist(), level.cells.style)
            if all(level.cells.written(tag) is not None for tag in set(tags).difference(level.new[rows])):
                level.new[rows] = tags

    @cached_property
    def _worded(self) -> list[list[int]]:
        """For each level, the runs that have a token and so were read as spans."""
        at = self.part.text.token_at
        return [np.flatnonzero(at(one.decoded.stop) > at(one.decoded.first)).tolist() for one in self.levels]

    def _sentence(self, row: int) -> int:
        return bisect_right(self.edges, row) - 1

    def _levels_for(self, label: str) -> list[int]:
        """Those that can hold a label. Where levels differ in their labels, those with it go first."""
        if label not in self.choices:
            fitting = [level for level in self._tagged if level.cells.holds(label)]
            fitting.sort(key=lambda level: not self._outermost_first and label not in level.decoded.names)
            self.choices[label] = [level.number for level in fitting]
        return self.choices[label]

    @cached_property
    def _tagged(self) -> Sequence[Level]:
        """Columns of `_` before the first with tags are filler, as in `Oslo _ _ B-LOC`."""
        return list(dropwhile(lambda level: set(level.old.tolist()) == {"_"}, self.levels)) or self.levels

    @cached_property
    def _outermost_first(self) -> bool:
        if len(self._tagged) < 2:
            return False
        outer, inner = (level.decoded for level in self._tagged[:2])
        if not len(outer.first):
            return not len(inner.first)
        around = outer.first.searchsorted(inner.first, "right") - 1
        within = (around >= 0) & (inner.stop <= outer.stop[around])
        # A finer label for each span is no nesting.
        same = (inner.first == outer.first[around]) & (inner.stop == outer.stop[around])
        return bool(within.sum() >= _NESTED * len(within) and same.sum() * 2 <= len(same))

    def _add(self, doc: int, span: Span, old: Run | None, *, in_place: bool) -> bool:
        if not self._levels_for(span.label):
            self.lost["labels"] += 1
            return False
        places = [(old.first, old.stop)] if old and in_place else self._places(doc, span)
        for first, stop in places:
            own = old if old and self._sentence(old.first) == self._sentence(first) else None
            self.come[self._sentence(first)].append(
                Run(first, stop, span.label, own.level if own else 0, span, own)
            )
        return bool(places)

    def _places(self, doc: int, span: Span) -> list[tuple[int, int]]:
        """The rows of the tokens that a span touches, in each sentence."""
        first, stop = (
            self.part.text.bounds[doc] + at for at in touched(self.part, doc, span.start, span.end)
        )
        if first >= stop:
            self.lost["spans"] += 1
            return []
        self.redrawn.append((first, stop - 1, span))
        first, stop = int(self.part.text.rows[first]), int(self.part.text.rows[stop - 1]) + 1
        breaks = self.edges[bisect_right(self.edges, first) : bisect_left(self.edges, stop)]
        self.lost["fragments"] += len(span.fragments) > 1
        self.lost["sentence-crossing"] += bool(breaks)
        return list(zip([first, *breaks], [*breaks, stop], strict=True))

    def _check_edges(self) -> None:
        if self.redrawn:
            first, last, spans = zip(*self.redrawn, strict=True)
            found = span_edges(self.part.table, self.part.text, self.tokens, np.array(first), np.array(last))
            edges = zip(spans, *found, strict=True)
            self.lost["token-edges"] += sum((span.start, span.end) != (a, b) for span, a, b in edges)

    def _renamed_sentences(self) -> Iterator[int]:
        """These include the tags that were not read as spans."""
        for tags in (level.cells.tags for level in self.levels if self.renamed):
            named = np.array([bool(tag and tag.label in self.renamed) for tag in tags.meanings])[tags.codes]
            yield from (np.unique(np.searchsorted(self.edges, np.flatnonzero(named), "right")) - 1).tolist()

    def _retag(self, sentence: int) -> None:
        first, stop = self.edges[sentence : sentence + 2]
        given = [run for level in self.levels for run in level.runs(first, stop)]
        gone, come = self.gone.get(sentence, set()), self.come.get(sentence, [])
        if not self.edited[first:stop].any():
            gone = {run for run in given if run.label in self.renamed and self._fits(run)}
            come = [replace(run, label=self.renamed[run.label], old=run) for run in gone]
        kept = [run for run in given if run not in gone]
        for run in given:
            self._levels_for(run.label)
        runs, left_out = arranged(kept, come, self.choices, outermost_first=self._outermost_first)
        results = []
        for level in self.levels:
            wanted = [
                (run.first - first, run.stop - first, run.label) for run in runs if run.level == level.number
            ]
            tags = level.old[first:stop].tolist()
            results.append(result := retagged(tags, wanted, level.cells.style, self.renamed))
            if any(level.cells.written(tag) is None for tag in set(result.tags).difference(tags)):
                self.lost["labels"] += len(come) or len(gone)
                return
        for level, result in zip(self.levels, results, strict=True):
            level.new[first:stop] = result.tags
            self.lost["io-scheme"] += result.parted
        self.lost["overlaps"] += left_out
        come = [run for run in runs if run.span or run.old]
        self._follow(list(set(given).difference(run for run in runs if not run.span and not run.old)), come)

    def _fits(self, run: Run) -> bool:
        return run.level in self._levels_for(self.renamed[run.label])

    def _follow(self, gone: list[Run], come: list[Run]) -> None:
        for run in come:
            names = {*((run.span and run.span.attributes) or ())}
            self.lost["attributes"] += bool(names - ({KB_ID} if run.level in self.ids else set()))
        if self.ids or self.grid.layout.ragged:
            moved = move_ids(self.ids, gone, come) if self.ids else [(run, True) for run in come]
            if self.grid.layout.ragged and isinstance(self.rows, TokenRows):
                move_tails(self.rows, self.grid, gone, moved)

    @cached_property
    def _was_unseen(self) -> Mask:
        return unseen_rows([level.cells.tags for level in self.levels])

    def _cover(self, doc: int, unseen: Mask) -> None:
        worded = self.part.text.rows[slice(*self.part.text.bounds[doc : doc + 2])]
        # A row without a token goes with the one above.
        rows = np.arange(worded[0], worded[-1] + 1)
        unseen = unseen[worded.searchsorted(rows, "right") - 1]
        was = self._was_unseen[rows]
        if (unseen & ~was).any() and not all(level.cells.unread for level in self.levels):
            self.lost["coverage"] += 1
        for level in self.levels:
            style, unread = level.cells.style, level.cells.unread
            for row in rows[was & ~unseen].tolist():
                if style.meaning(level.new[row]).place == UNSEEN:
                    level.new[row] = style.outside
            for row in rows[unseen & ~was].tolist() if unread else ():
                if not any(style.meaning(one.new[row]).label for one in self.levels):
                    level.new[row] = unread

    def _set_cells(self, level: Level, cells: dict[tuple[int, int], str]) -> None:
        own = level.cells
        changed = np.flatnonzero((level.old != level.new) | own.is_new).tolist()
        if not changed:
            return
        codes, given = (own.tags.codes, []) if own.is_plain else self.grid.values(own.column)
        is_alone = list(self.part.table.columns) == [own.number]
        repeats = label_repeats(self.grid, own.tags) if is_alone else {}
        for row, tag in zip(changed, level.new[changed].tolist(), strict=True):
            old = "" if own.is_plain else cells.get((row, own.column), given[codes[row]])
            cells[row, own.column] = own.cell(old, tag)
            for column, spellings in repeats.items():
                label = own.style.meaning(tag).label
                cells[row, column] = spellings.get(label, label or "O")


def touched(part: Part, doc: int, start: int, end: int) -> tuple[int, int]:
    """The tokens `[first, stop)` of a document that share a character with a range."""
    offsets = part.batch.documents.tokens.of_document(doc)
    return bisect_right(offsets[:, 1], start), bisect_left(offsets[:, 0], end)
