"""What scoring tuples and grounded entities share: the layers' extractions, the counts and the tables."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nerdiag.analyses.bootstrap import Resampling
from nerdiag.analyses.evaluation.comparison import (
    not_placed,
    outside_gold,
    scored_rejections,
    with_misquoted_rejected,
)
from nerdiag.analyses.evaluation.splits import on_predicted_splits
from nerdiag.analyses.evaluation.tuples.counts import SCORE_COLUMNS, ResampledUnits, TupleCounts
from nerdiag.analyses.evaluation.tuples.items import Extraction, Mention, Mode, extractions_of, from_rejected
from nerdiag.analyses.evaluation.tuples.result import ERROR_COLUMNS, Task, TaskEvaluation
from nerdiag.core.messages import message_frame
from nerdiag.core.notices import Level, Notice
from nerdiag.core.progress import Progress, portion, tracked
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.common.quoted_entities import is_stated

_UNDEFINED_GAP = "One side has nothing in the gold or predicted."


@dataclass(frozen=True)
class LayerExtractions:
    """One layer's extractions in each scored document. `by_words` if any of them came without offsets."""

    name: str
    annotations: Mapping[int, Annotation]
    by_document: Mapping[int, list[Extraction]]
    by_words: bool

    def all_extractions(self) -> Iterator[Extraction]:
        return (entry for extractions in self.by_document.values() for entry in extractions)


class Scoring:
    """The state of one evaluation. A task adds each system's counts and errors, then takes the result.

    The corpus has gold and then the systems. A document of gold's that a system lacks is all misses.
    """

    def __init__(self, corpus: Corpus, bootstrap: int, seed: int, progress: Progress) -> None:
        self.notices, self._progress = [*corpus.notices], progress
        self.corpus = corpus = on_predicted_splits(with_misquoted_rejected(corpus), self.notices)
        by_layer: list[dict[int, Annotation]] = [{} for _ in corpus.layers]
        for doc, layer, annotation in corpus.annotations():
            by_layer[layer][doc] = annotation
        self._reference = by_layer[0]
        self.docs = list(self._reference)
        self.gold, *self.systems = map(self._layer, corpus.names(), by_layer)
        rejections = list(scored_rejections(corpus))
        for doc, layer, one in rejections:
            self.systems[layer - 1].by_document[doc].append(from_rejected(one))
        self.notices += not_placed(corpus, rejections)
        self.units = ResampledUnits(corpus, self.docs)
        self.tally = TupleCounts(Resampling.of(self.units.size, bootstrap, seed))
        self._errors: list[list[Any]] = []
        self._details: dict[str, dict[str, Any]] = {}

    def _layer(self, name: str, annotations: Mapping[int, Annotation]) -> LayerExtractions:
        """A layer's extractions in the text that gold covers, with a notice of those outside it."""
        extractions: dict[int, list[Extraction]] = {doc: [] for doc in self.docs}
        outside = 0
        for doc, annotation in annotations.items():
            own = extractions_of(annotation, self.corpus.documents[doc].text)
            if doc in extractions:
                extractions[doc] = [entry for entry in own if _is_covered(entry, self._reference[doc])]
            outside += len(own) - len(extractions.get(doc, ()))
        if outside:
            self.notices.append(outside_gold(name, outside, "tuple"))
        kept = {doc: annotations[doc] for doc in self.docs if doc in annotations}
        return LayerExtractions(name, kept, extractions, any(map(is_stated, kept.values())))

    def note(self, level: Level, code: str, message: str) -> None:
        self.notices.append(Notice(level, code, message))

    def documents(self, system: LayerExtractions) -> Iterator[int]:
        """The scored documents, reporting this system's share of the progress."""
        index, size = self.systems.index(system), len(self.systems)
        step = portion(self._progress, index / size, (index + 1) / size)
        return tracked(self.docs, step, f"Scoring {system.name}")

    def begin(self, system: LayerExtractions, mode: Mode | None) -> Mode:
        """Note what a system lacks, and choose its mode: offsets unless one side came without them."""
        mode = mode or ("strings" if system.by_words or self.gold.by_words else "offsets")
        absent = len(self.docs) - len(system.annotations)
        lost = sum(one.fragments is None for entry in system.all_extractions() for one in entry.mentions)
        # Answers about several excerpts of a document leave a count there.
        flags = [(one.meta or {}).get("unparsed") for one in system.annotations.values()]
        unparsed = sum(n if type(n) is int else bool(n) for n in flags)
        self._details[system.name] = {
            "mode": mode,
            "documents_missing": absent,
            "answers_unparsed": unparsed,
            "not_in_text": lost,
        }
        if unparsed:
            message = f"{count(unparsed, 'answer')} of {system.name} could not be parsed."
            self.note("warning", "answers-unparsed", f"{message} Their gold counts as missed.")
        if absent:
            message = f"{system.name} has nothing for {absent:,} of the {count(len(self.docs), 'document')}."
            self.note("warning", "documents-not-predicted", f"{message} Their gold counts as missed.")
        if lost:
            message = f"{system.name} names {count(lost, 'string')} that the text does not hold."
            self.note("warning", "words-not-found", f"{message} They count as predictions.")
        return mode

    def describe(self, system: LayerExtractions, **details: Any) -> None:
        """Add columns to the system's row of `TaskEvaluation.systems`."""
        self._details[system.name] |= details

    def note_unknown_types(self, system: LayerExtractions, types: Counter[str], advice: str = "") -> None:
        if types:
            named = listing([f"{name} ({number:,})" for name, number in types.most_common()], 8)
            message = f"{system.name} uses types that the gold does not: {named}. They count as wrong."
            self.note("warning", "label-not-in-gold", f"{message} {advice or '--map OLD=NEW renames one.'}")

    def add_error(
        self,
        where: tuple[str, str, int],
        kind: str,
        described: tuple[str | None, str | None],
        mentions: tuple[Sequence[Mention], Sequence[Mention]],
    ) -> None:
        """Add a row to the table of errors.

        `where` is (system, subtask, document). `described` and `mentions` are each (gold's, the system's).
        """
        system, subtask, doc = where
        spans = tuple([Span(m.fragments, m.label) for m in side if m.fragments] for side in mentions)
        both = [*spans[0], *spans[1]]
        edges = min((s.start for s in both), default=0), max((s.end for s in both), default=0)
        sides = [[mention.words for mention in side] for side in mentions if side]
        words = " / ".join(" → ".join(side) for side in (sides if kind == "span" else sides[:1]))
        self._errors.append(
            [system, subtask, self.corpus.documents[doc].id, *edges, kind, *described, words, spans]
        )

    def result(
        self,
        task: Task,
        subtasks: Sequence[str],
        headline: str,
        groups: Sequence[tuple[str, str, str]],
        settings: Mapping[str, Any],
    ) -> TaskEvaluation:
        """The tables, from cells ("subtask", system, subtask), ("label", …, type), ("group", …, group)."""
        tally, names = self.tally, [system.name for system in self.systems]
        if len({details["mode"] for details in self._details.values()}) > 1:
            message = "Some systems are compared by offsets and some by strings. --mode sets one for all."
            self.note("warning", "modes-differ", message)
        order = {name: index for index, name in enumerate([*names, *subtasks])}
        labelled = sorted(
            (cell[1:] for cell in tally.cells if cell[0] == "label"),
            key=lambda cell: (names.index(cell[0]), order[cell[1]], cell[2]),
        )
        headlines = [
            {
                "system": name,
                **dict(zip(SCORE_COLUMNS, tally.scores(("subtask", name, headline)), strict=True)),
            }
            | self._details[name]
            for name in names
        ]
        keys = ["system", "subtask"]
        return TaskEvaluation(
            self.corpus,
            task,
            headline,
            pd.DataFrame(headlines),
            tally.table("subtask", keys, [(name, subtask) for name in names for subtask in subtasks]),
            tally.table("label", [*keys, "label"], labelled),
            tally.table("group", [*keys, "group"], groups),
            self._gaps(groups),
            self._differences(names, subtasks),
            message_frame(self._errors, [*ERROR_COLUMNS, "spans"], "gold", "predicted"),
            len(self.docs),
            settings,
            {"unit": self.units.name, "n": tally.resampling.replicates},
            tuple(self.notices),
        )

    def _contrast(self, first: tuple[str, ...], second: tuple[str, ...]) -> list[Any]:
        """One F1 less another, on the same replicates."""
        value, low, high = self.tally.interval(self.tally.f1(first) - self.tally.f1(second))
        return [value, low, high, _UNDEFINED_GAP if pd.isna(value) else None]

    def _gaps(self, groups: Sequence[tuple[str, str, str]]) -> pd.DataFrame:
        rows = [
            [*key, *self._contrast(("group", *key, "seen"), ("group", *key, "unseen"))]
            for *key, group in groups
            if group == "unseen"
        ]
        return pd.DataFrame(rows, columns=["system", "subtask", "value", "low", "high", "reason"])

    def _differences(self, names: Sequence[str], subtasks: Sequence[str]) -> pd.DataFrame:
        rows = [
            [name, one, names[0], *self._contrast(("subtask", name, one), ("subtask", names[0], one))]
            for name in names[1:]
            for one in subtasks
        ]
        return pd.DataFrame(rows, columns=["system", "subtask", "against", "value", "low", "high", "reason"])


def _is_covered(entry: Extraction, gold: Annotation) -> bool:
    """Whether gold covers all of an extraction. One that reaches beyond is neither right nor wrong."""
    return gold.covered is None or all(
        any(low <= start and end <= high for low, high in gold.covered)
        for mention in entry.mentions
        for start, end in mention.fragments or ()
    )
