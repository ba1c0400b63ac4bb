"""What agreement would be if labels were merged or annotators left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nerdiag.analyses.agreement.diagnosis.changes import MeasureChanges, paired_changes
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, joined
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, silent
from nerdiag.core.wording import listing, person_listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison, relabel


@dataclass(frozen=True, eq=False)
class WhatIf:
    """How agreement changes with the `merge` labels as one, and `without` some annotators."""

    merge: tuple[str, ...]
    without: tuple[str, ...]
    changes: MeasureChanges

    @property
    def description(self) -> str:
        merged = [f"With {listing(self.merge)} as one label"] if self.merge else []
        without = Message("without {}" if merged else "Without {}", person_listing(self.without))
        return joined(" and ", [*merged, without] if self.without else merged)

    @property
    def summary(self) -> str:
        change = self.changes.measures["f1_exact"]
        before, after = change.before.value, change.after.value
        if before is None or after is None:
            return Message("{}, agreement is undefined: {}.", self.description, change.difference.reason)
        chance = (
            ", more than chance explains"
            if change.verdict in ("higher", "lower")
            else ", which may be chance"
        )
        known = change.difference.low is not None and before != after
        return Message(
            "{}, agreement goes from {:.1%} to {:.1%}{}.", self.description, before, after, chance * known
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "merge": list(self.merge),
            "without": list(self.without),
            "summary": self.summary,
            "measures": plain(self.changes.measures),
        }


def what_if(
    corpus: Corpus,
    *,
    merge: Sequence[str] = (),
    without: Sequence[str] = (),
    bootstrap: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> WhatIf:
    """Every measure but gamma, before and after, with a paired interval for the difference."""
    annotators, merge = for_comparison(corpus).with_role("annotator"), tuple(dict.fromkeys(merge))
    if len(merge) == 1 or not (merge or without):
        raise InputError("Name two or more labels to merge, or an annotator to leave out.", code="bad-option")
    for noun, asked, known in (
        ("label", merge, annotators.labels),
        ("annotator", without, annotators.names()),
    ):
        for name in asked:
            if name not in known:
                message = f"There is no {noun} named '{name}'. Choose from: {listing(known, 20)}."
                raise InputError(message, code="bad-option")
    changed = annotators.select(layers=[name for name in annotators.names() if name not in without])
    if len(changed.layers) < 2:
        raise InputError("That would leave fewer than two annotators to compare.", code="bad-option")
    if merge:
        changed = relabel(changed, dict.fromkeys(merge, merge[0]))
    changes = paired_changes(annotators, changed, bootstrap=bootstrap, seed=seed, progress=progress)
    return WhatIf(merge, tuple(without), changes)
