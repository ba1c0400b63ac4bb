"""How well systems reproduce gold's spans, and where they fail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from nerdiag.analyses.bootstrap import Resampling
from nerdiag.analyses.evaluation.comparison import system_names, without_own_work
from nerdiag.analyses.evaluation.gold_name import gold_name
from nerdiag.analyses.evaluation.spans import scores, slices
from nerdiag.analyses.evaluation.spans.attributes import (
    ATTRIBUTES,
    TOKEN_ATTRIBUTES,
    Training,
    attribute_values,
)
from nerdiag.analyses.evaluation.spans.breakdown import Breakdown, Row, units_with_gold
from nerdiag.analyses.evaluation.spans.buckets import Division, categories, divide
from nerdiag.analyses.evaluation.spans.counts import Counts, Items
from nerdiag.analyses.evaluation.spans.failures import failure_rows
from nerdiag.analyses.evaluation.spans.outcomes import Outcome, outcome_of
from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.analyses.evaluation.spans.scope import GOLD, NO_SENTENCE, Scope
from nerdiag.analyses.evaluation.spans.thresholds import threshold_curves
from nerdiag.analyses.evaluation.spans.values.analysis import score_values
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.core.wording import listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison
from nerdiag.corpus.stand_ins import NO_TEXT
from nerdiag.corpus.words import Words

DESCRIPTIONS = {**ATTRIBUTES, "tag": "The label", **slices.SLICES}


def evaluate_spans(
    corpus: Corpus,
    *,
    train: Corpus | None = None,
    gold: str | None = None,
    systems: Sequence[str] | None = None,
    critical: Sequence[str] = (),
    by: Sequence[str] = (),
    buckets: int = 4,
    repair: Literal["conlleval", "discard"] = "conlleval",
    bootstrap: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> Evaluation:
    """Score the corpus's model layers, or the layers in `systems`, against its gold.

    `train` adds the attributes that depend on what a system saw, and `by` names fields of the documents'
    metadata as further attributes. Errors on `critical` labels come first, and only they keep a document
    from being entirely right. `repair` only states how the files' tags were read. Whitespace at the edges of
    spans is trimmed, unless the corpus's `trim` is False.
    """
    progress("Matching spans", 0)
    corpus = for_comparison(corpus)
    gold = gold or gold_name(corpus)
    if train:
        for one in (corpus, train):
            one.require_text("A comparison with the training data")
    names = system_names(corpus, gold, systems)
    corpus = without_own_work(corpus, gold, names)
    scope = Scope.of(corpus, gold, names)
    if unknown := [label for label in critical if label not in scope.labels]:
        message = (
            f"No span has the critical label {listing(unknown)}. Choose from: {listing(scope.labels, 12)}."
        )
        raise InputError(message, code="unknown-label")
    run = _Run(scope, Resampling.of(scope.units, bootstrap, seed), buckets, tuple(critical))
    layers = range(1, len(scope.corpus.layers))
    outcomes = [outcome_of(scope, n) for n in tracked(layers, portion(progress, 0, 0.3), "Matching spans")]
    dataset: Row = {
        "gold": gold,
        "documents": int(scope.covered.sum()),
        "spans": int(scope.is_gold.sum()),
        "leaked_sentences": None,
    }
    progress("Measuring attributes", 0.3)
    divisions = dict(run.divisions(corpus, train, by, dataset))
    steps = tracked(divisions.items(), portion(progress, 0.6, 0.95), "Scoring buckets")
    breakdowns = {name: run.breakdown(name, division) for name, division in steps}
    values = score_values(scope, run.resampling, seed, portion(progress, 0.95, 1))
    notices = (*corpus.notices, *(train.notices if train else ()))
    notices += (*scope.notices, *_notes(scope, train), *values.notices)
    if bootstrap and not run.resampling.replicates:
        notices += (
            Notice("info", "no-intervals", Message("There are no intervals: gold is a single sentence.")),
        )
    rows = run.rows(outcomes, breakdowns["tag"])
    curves = threshold_curves(scope, seed)
    return Evaluation(
        scope, run.total, outcomes, rows, breakdowns, dataset, run.critical, repair, notices, values, curves
    )


@dataclass(frozen=True, eq=False)
class _Run:
    scope: Scope
    resampling: Resampling
    size: int
    critical: tuple[str, ...]

    @cached_property
    def spans(self) -> Items:
        return Items.spans(self.scope)

    @cached_property
    def tokens(self) -> Items:
        return Items.tokens(self.scope)

    @cached_property
    def by_label(self) -> Counts:
        return Counts.of(
            self.spans,
            self.scope.item_label,
            len(self.scope.labels),
            len(self.scope.systems),
            self.resampling,
        )

    @cached_property
    def total(self) -> Counts:
        return self.by_label.pooled()

    def divisions(
        self, source: Corpus, train: Corpus | None, fields: Sequence[str], dataset: Row
    ) -> Iterator[tuple[str, Division]]:
        scope = self.scope
        words = Words.of(scope.corpus) if train else scope.positions
        seen = Words.of(train.select(layers=_training_layer(train))) if train else None
        pairs = zip(scope.unplaced, scope.unplaced_sentence.tolist(), strict=True)
        others = [(item.text, item.label, sentence) for item, sentence in pairs]
        values = attribute_values(words, scope.is_gold, Training.of(seen) if seen else None, others)
        for name, column in () if scope.corpus.lacks_text else values.items():
            items = self.tokens if name in TOKEN_ATTRIBUTES else self.spans
            own = column[items.source]
            yield name, divide(name, own, own[items.layer == GOLD], self.size)
        yield "tag", categories(scope.labels, scope.item_label)
        for field in fields:
            name = f"meta.{field}" if field in DESCRIPTIONS else field
            yield name, slices.by_field(scope, field, self.size)
        if seen:
            leaked = slices.leaked_sentences(words, seen) & scope.covered[scope.corpus.sentences.doc]
            dataset["leaked_sentences"] = int(leaked.sum())
            yield "seen", slices.by_seen_in_training(values["eFre"], values["eCon"])
            yield "leakage", slices.by_leakage(scope, words, leaked)
        if agreement := slices.by_agreement(scope, source):
            yield "agreement", agreement

    def breakdown(self, name: str, division: Division) -> Breakdown:
        items, cells = self.tokens if name in TOKEN_ATTRIBUTES else self.spans, len(division.buckets)
        counts = self.by_label
        if name != "tag":
            counts = Counts.of(items, division.cell, cells, len(self.scope.systems), self.resampling)
        units = units_with_gold(items, division.cell, cells, self.scope.units)
        description = DESCRIPTIONS.get(name, f"The documents' field {name.removeprefix('meta.')}")
        return Breakdown(name, description, division, items, counts, units)

    def rows(self, outcomes: Sequence[Outcome], tags: Breakdown) -> list[Row]:
        scope, by_label = self.scope, self.by_label
        validation = failure_rows(scope, outcomes)
        accuracies, baseline = scores.token_accuracies(scope, self.tokens)
        return [
            {
                "name": name,
                **scores.score_row(self.total, system, 0, scope.units),
                "macro": scores.macro_row(by_label, system, scope.units),
                "overlap": scores.loose_row(scope, self.total, system, outcome.overlap, self.resampling),
                "untyped": scores.loose_row(scope, self.total, system, outcome.untyped, self.resampling),
                "documents_right": scores.documents_right(scope, system, outcome, self.critical),
                "token_accuracy": accuracies[system],
                "token_accuracy_all_o": baseline,
                **({"token_accuracy_reason": NO_TEXT} if scope.corpus.lacks_text else {}),
                **validation[system],
                "errors": scores.error_counts(scope, system, outcome),
                "labels": [
                    {"label": label, **scores.score_row(by_label, system, cell, int(tags.units[cell]))}
                    for cell, label in enumerate(scope.labels)
                    if by_label.gold[cell, 0] + by_label.predicted[system, cell, 0]
                ],
            }
            for system, (name, outcome) in enumerate(zip(scope.systems, outcomes, strict=True))
        ]


def _training_layer(train: Corpus) -> list[str]:
    """Gold if there is any. Several files with different documents may each be a layer."""
    names = train.names("gold") or train.names("annotator") or train.names()
    docs = train.select(layers=names).coverage.assignments[0]
    if len(np.unique(docs)) < len(docs):
        message = (
            f"The training data has several layers on the same documents: {listing(names)}. "
            "Make one of them with `nerdiag merge`, and give that."
        )
        raise InputError(message, code="several-training-layers")
    return names


def _notes(scope: Scope, train: Corpus | None) -> list[Notice]:
    notes = []
    if scope.corpus.lacks_text:
        message = f"Token accuracy, like every attribute but the label, {NO_TEXT}."
        notes.append(Notice("info", "attributes-need-text", Message(message)))
    elif train is None:
        message = "Without training data (--train), scores are broken down by length, density and label only."
        notes.append(Notice("info", "no-training-data", Message(message)))
    if (scope.unplaced_sentence == NO_SENTENCE).any():
        message = (
            "A prediction with neither a place nor offsets is a false positive in no sentence, so the "
            "buckets of sentences lack it."
        )
        notes.append(Notice("info", "unplaced-predictions", Message(message)))
    return notes
