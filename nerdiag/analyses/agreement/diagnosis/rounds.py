"""Two rounds of annotation side by side: did agreement change, and which patterns came or went?"""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from nerdiag.analyses.agreement.analysis import agree
from nerdiag.analyses.agreement.diagnosis.changes import MeasureChanges, paired_changes
from nerdiag.analyses.agreement.diagnosis.precision import DEFAULT_WIDTH, Precision, documents_needed
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.analyses.disagreements.analysis import disagreements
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
    """`labels` has each label's spans and exact F1 in both rounds, and `precision` is for the later one.

    `patterns` has the status `new`, `remains` or `gone`. Gone means no longer frequent enough to be found,
    which a smaller round can cause too.
    """

    before: Agreement
    after: Agreement
    changes: MeasureChanges
    labels: pd.DataFrame
    patterns: pd.DataFrame
    precision: Precision
    notes: tuple[Notice, ...]

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (*self.before.corpus.notices, *self.after.corpus.notices, *self.notes)

    @property
    def pattern_summary(self) -> str:
        if self.patterns.empty:
            return "Neither round has a recurring question for the guideline."
        new, remains, gone = (int((self.patterns["status"] == status).sum()) for status in _STATUSES)
        return f"Questions for the guideline: {gone:,} gone, {remains:,} still open, {new:,} new."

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
            "notices": plain(self.notices),
        }


def compare(
    before: Corpus,
    after: Corpus,
    *,
    bootstrap: int = 1000,
    seed: int = 0,
    width: float = DEFAULT_WIDTH,
    progress: Progress = silent,
) -> Rounds:
    """Compare two rounds. Documents that are in both are resampled together, which sharpens the test.

    `width` is the interval width for which to estimate how many more documents the later round needs.
    Both rounds are trimmed or neither: by the later round's choice, or else the earlier's.
    """
    trim = next((choice for choice in (after.trim, before.trim) if choice is not None), True)
    before, after = for_comparison(before, trim), for_comparison(after, trim)
    old = agree(before, bootstrap=bootstrap, seed=seed, progress=portion(progress, 0, 0.15))
    new = agree(after, bootstrap=bootstrap, seed=seed, progress=portion(progress, 0.15, 0.3))
    for name, side in (("earlier", old), ("later", new)):
        if side.problem:
            raise InputError(f"In the {name} round: {side.problem.message}", code=side.problem.code)
    precision = documents_needed(new, width)
    changes = paired_changes(
        before, after, bootstrap=bootstrap, seed=seed, progress=portion(progress, 0.3, 0.6)
    )
    patterns = _patterns(before, after, portion(progress, 0.6, 1))
    return Rounds(old, new, changes, _labels(old, new), patterns, precision, _notes(old, new, changes))


def _labels(old: Agreement, new: Agreement) -> pd.DataFrame:
    first, second = (side.labels[["label", "spans", "f1_exact"]] for side in (old, new))
    table = first.merge(second, on="label", how="outer", suffixes=("_before", "_after"))
    for column in ("spans_before", "spans_after"):
        table[column] = table[column].fillna(0).astype(int)
    return table.assign(change=table["f1_exact_after"] - table["f1_exact_before"])


def _patterns(before: Corpus, after: Corpus, progress: Progress) -> pd.DataFrame:
    old, new = (
        {
            found.id: found
            for found in disagreements(corpus, progress=portion(progress, i / 2, (i + 1) / 2)).ranked
        }
        for i, corpus in enumerate((before, after))
    )
    rows = []
    for id, pattern in (old | new).items():
        status = "new" if id not in old else "remains" if id in new else "gone"
        earlier, later = (len(side[id].sites) if id in side else 0 for side in (old, new))
        rows.append((id, pattern.description, status, earlier, later))
    rows.sort(key=lambda row: (_STATUSES.index(row[2]), -row[4], -row[3]))
    return message_frame(rows, _PATTERN_COLUMNS, "description")


def _notes(old: Agreement, new: Agreement, changes: MeasureChanges) -> tuple[Notice, ...]:
    notes = []
    if changes.common_documents < max(old.shared_documents, new.shared_documents):
        message = (
            f"The rounds have {count(changes.common_documents, 'shared document')} in common, of "
            f"{old.shared_documents:,} and {new.shared_documents:,}. Easier texts raise agreement too."
        )
        notes.append(Notice("info", "different-documents", Message(message)))
    for noun, sides in (
        ("annotators", (old.annotators, new.annotators)),
        ("labels", (old.labels["label"], new.labels["label"])),
    ):
        if changed := sorted(set(sides[0]) ^ set(sides[1])):
            listed = name_listing(changed) if noun == "annotators" else listing(changed)
            said = Message("These {} are in one round only: {}.", noun, listed)
            notes.append(Notice("info", f"different-{noun}", said))
    return tuple(notes)
