"""Rounds of annotation side by side: did agreement change, and which questions came or went?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from nerdiag.analyses.agreement.analysis import agree
from nerdiag.analyses.agreement.counts.shared_text import SharedText
from nerdiag.analyses.agreement.diagnosis.changes import MeasureChanges, paired_changes
from nerdiag.analyses.agreement.diagnosis.precision import DEFAULT_WIDTH, Precision, documents_needed
from nerdiag.analyses.agreement.notices import find_problem
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.analyses.disagreements.analysis import disagreements
from nerdiag.analyses.disagreements.patterns.pattern import Pattern
from nerdiag.analyses.rounds.containment import CONTAINED, contained_rounds
from nerdiag.analyses.rounds.counts import MIN_UNITS, count_rounds
from nerdiag.analyses.rounds.occasions import Occasions
from nerdiag.analyses.rounds.questions import (
    STATUSES,
    DatedQuestion,
    DatedRule,
    Fate,
    as_revised,
    follow_questions,
    follow_rules,
)
from nerdiag.analyses.rounds.trend import Trend, follow
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, message_frame
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count, listing, name_listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison

_STATUSES = ("new", "remains", "gone")
_PATTERN_COLUMNS = ["id", "description", "status", "sites_before", "sites_after"]


@dataclass(frozen=True, eq=False, repr=False)
class Rounds:
    """`trend`, `questions` and `rules` cover every round. The rest set the first against the last.

    `labels` has each label's spans and exact F1 in those two, and `precision` is for the last. `patterns`
    has the status `new`, `remains` or `gone`. Gone means no longer frequent enough to be found, which a
    smaller round can cause too. `current` has the ids of the patterns of the `whole`, or of the last round.
    """

    corpora: tuple[Corpus, ...]
    whole: Corpus | None
    current: frozenset[str]
    trend: Trend
    questions: tuple[Fate, ...]
    rules: tuple[Fate, ...]
    before: Agreement
    after: Agreement
    changes: MeasureChanges
    labels: pd.DataFrame
    patterns: pd.DataFrame
    precision: Precision
    notes: tuple[Notice, ...]

    @property
    def notices(self) -> tuple[Notice, ...]:
        loading = [self.whole] if self.whole else self.corpora
        return (*(notice for corpus in loading for notice in corpus.notices), *self.notes)

    @property
    def overlaps(self) -> list[str]:
        """A warning for each round that contains another's work."""
        return [note.message for note in self.notes if note.code == CONTAINED]

    @property
    def question_summary(self) -> str:
        if not self.questions:
            return "No round has a recurring question for the guideline."
        return f"Of {count(len(self.questions), 'question')} for the guideline: {_statuses(self.questions)}."

    @property
    def rule_summary(self) -> str | None:
        if not any(rule.after.opportunities for rule in self.rules):
            return "No work since the project's rules has put them to the test." if self.rules else None
        return f"Disputes since the project's {count(len(self.rules), 'rule')}: {_statuses(self.rules)}."

    def to_json(self) -> dict[str, Any]:
        return {
            **{
                name: {"annotators": side.annotators, "shared_documents": side.shared_documents}
                for name, side in (("before", self.before), ("after", self.after))
            },
            "common_documents": self.changes.common_documents,
            "bootstrap": asdict(self.changes.bootstrap),
            "summary": self.changes.summary,
            "measures": plain(self.changes.measures),
            "labels": plain(self.labels),
            "patterns": plain(self.patterns),
            "precision": self.precision.to_json(),
            "trend": self.trend.to_json(),
            # Under `questions`, every command gives what it must ask before it can load.
            "guideline_questions": plain(self.questions),
            "rules": plain(self.rules),
            "notices": plain(self.notices),
        }


def compare(
    *corpora: Corpus,
    names: Sequence[str] = (),
    whole: Corpus | None = None,
    rules: Sequence[DatedRule] = (),
    answered: Sequence[DatedQuestion] = (),
    revised: Mapping[str, str | None] | None = None,
    notes: Sequence[Notice] = (),
    bootstrap: int = 1000,
    seed: int = 0,
    width: float = DEFAULT_WIDTH,
    progress: Progress = silent,
) -> Rounds:
    """Compare two or more rounds. Documents in several are resampled together, which sharpens the test.

    If the rounds are parts of one `whole`, its questions are followed too, since a small part shows few.
    `revised` has the lead's own wording of questions by their ids, and None for those that were dismissed.
    `width` is the interval width for which to estimate how many more documents the last round needs.
    All rounds are trimmed or none: by the choice of the latest that made one.
    """
    trim = next((corpus.trim for corpus in reversed(corpora) if corpus.trim is not None), True)
    corpora = tuple(for_comparison(corpus, trim) for corpus in corpora)
    whole = whole and for_comparison(whole, trim)
    names = names or [f"round {number}" for number in range(1, len(corpora) + 1)]
    for number, corpus in enumerate(corpora):
        if problem := find_problem(corpus, SharedText.of(corpus.with_role("annotator"))):
            which = f"the {('earlier', 'later')[number]} round" if len(corpora) == 2 else names[number]
            raise InputError(Message("In {}: {}", which, problem.message), code=problem.code)
    old = agree(corpora[0], bootstrap=bootstrap, seed=seed, progress=portion(progress, 0, 0.1))
    new = agree(corpora[-1], bootstrap=bootstrap, seed=seed, progress=portion(progress, 0.1, 0.2))
    changes = paired_changes(
        corpora[0], corpora[-1], bootstrap=bootstrap, seed=seed, progress=portion(progress, 0.2, 0.35)
    )
    counts = count_rounds(corpora, bootstrap, seed)
    trend = follow(names, counts, portion(progress, 0.35, 0.5))
    searched, step = (*corpora, *([whole] if whole else [])), portion(progress, 0.5, 0.85)
    found = [
        disagreements(corpus, progress=portion(step, n / len(searched), (n + 1) / len(searched))).ranked
        for n, corpus in enumerate(searched)
    ]
    occasions = [Occasions(own.sites) for own in counts]
    fates = follow_questions(occasions, found, rules, answered, portion(progress, 0.85, 1))
    return Rounds(
        corpora,
        whole,
        frozenset(pattern.id for pattern in found[-1]),
        trend,
        as_revised(fates, revised or {}),
        follow_rules(rules, occasions, found),
        old,
        new,
        changes,
        _labels(old, new),
        _patterns(found[0], found[len(corpora) - 1]),
        documents_needed(new, width),
        (
            *(() if whole else contained_rounds(corpora, names)),
            *_notes(old, new, changes, len(corpora)),
            *notes,
            *(_too_small(trend) if bootstrap else ()),
        ),
    )


def _statuses(fates: Sequence[Fate]) -> str:
    times = Counter(fate.status for fate in fates)
    return ", ".join(f"{times[status]:,} {status}" for status in reversed(STATUSES) if times[status])


def _too_small(trend: Trend) -> list[Notice]:
    small = [name for name, f1 in zip(trend.names, trend.f1, strict=True) if f1.low is None]
    said = Message("Not tested, for having spans in fewer than {} documents: {}.", MIN_UNITS, listing(small))
    return [Notice("info", "small-rounds", said)] if small else []


def _labels(old: Agreement, new: Agreement) -> pd.DataFrame:
    first, second = (side.labels[["label", "spans", "f1_exact"]] for side in (old, new))
    table = first.merge(second, on="label", how="outer", suffixes=("_before", "_after"))
    for column in ("spans_before", "spans_after"):
        table[column] = table[column].fillna(0).astype(int)
    return table.assign(change=table["f1_exact_after"] - table["f1_exact_before"])


def _patterns(before: Sequence[Pattern], after: Sequence[Pattern]) -> pd.DataFrame:
    old, new = ({pattern.id: pattern for pattern in side} for side in (before, after))
    rows = []
    for id, pattern in (old | new).items():
        status = "new" if id not in old else "remains" if id in new else "gone"
        earlier, later = (len(side[id].sites) if id in side else 0 for side in (old, new))
        rows.append((id, pattern.description, status, earlier, later))
    rows.sort(key=lambda row: (_STATUSES.index(row[2]), -row[4], -row[3]))
    return message_frame(rows, _PATTERN_COLUMNS, "description")


def _notes(old: Agreement, new: Agreement, changes: MeasureChanges, rounds: int) -> tuple[Notice, ...]:
    notes = []
    if rounds == 2 and changes.common_documents < max(old.shared_documents, new.shared_documents):
        message = (
            f"The rounds have {count(changes.common_documents, 'shared document')} in common, "
            f"of {old.shared_documents:,} and {new.shared_documents:,}."
        )
        notes.append(Notice("info", "different-documents", Message(message)))
    for noun, sides in (
        ("annotators", (old.annotators, new.annotators)),
        ("labels", (old.labels["label"], new.labels["label"])),
    ):
        if changed := sorted(set(sides[0]) ^ set(sides[1])):
            listed = name_listing(changed) if noun == "annotators" else listing(changed)
            where = "one round only" if rounds == 2 else "only one of the first and last rounds"
            said = Message("These {} are in {}: {}.", noun, where, listed)
            notes.append(Notice("info", f"different-{noun}", said))
    return tuple(notes)
