"""A profile of each annotator: coverage, agreement with the others, habits and scores against gold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.agreement.counts.spans import DistinctSpans, PairTotals, SpanVotes
from nerdiag.analyses.agreement.diagnosis.annotators.counts import AnnotatorCounts
from nerdiag.analyses.agreement.diagnosis.annotators.flags import Flag, find_flags
from nerdiag.analyses.agreement.diagnosis.annotators.habits import find_habits
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.analyses.bootstrap import ratio
from nerdiag.core.plain import plain
from nerdiag.corpus.arrays import Ints, sums
from nerdiag.corpus.gold_sources import starred, without
from nerdiag.corpus.stand_ins import NO_TEXT

# A profile lists only the commonest, which are the ones that a conversation can fix.
_CONFUSIONS_EACH = 3


@dataclass(frozen=True, eq=False)
class Profiles:
    """`table` has a row for each annotator; COLUMNS explains it.

    `confusions` lists each annotator's most frequent (label, colleagues_label), counted for each colleague.
    """

    table: pd.DataFrame
    confusions: pd.DataFrame
    flags: tuple[Flag, ...]

    def to_json(self) -> dict[str, Any]:
        rows = {row["annotator"]: {**row, "confusions": []} for row in plain(self.table)}
        for confusion in plain(self.confusions):
            rows[confusion.pop("annotator")]["confusions"].append(confusion)
        return {"profiles": list(rows.values()), "flags": plain(self.flags)}


COLUMNS = {
    "annotator": ("Annotator", "The annotator's name."),
    "documents": ("Documents", "Documents read in whole or in part."),
    "coverage": ("Text read", "The share of the corpus's characters that they read."),
    "spans": ("Spans", "All their spans, in shared text or not."),
    "f1_exact": ("Agrees with others", "Their exact F1 with all colleagues, pooled."),
    "colleagues_f1": ("Others agree", "The colleagues' exact F1 with each other, on the same text."),
    "f1_without": ("Team without them", "The overall exact F1 if they were left out."),
    "span_ratio": ("Spans per colleague's", "Their spans for each span of a colleague on the same text."),
    "longer": ("Drew longer", "How often their span is longer than a colleague's for the same mention."),
    "shorter": ("Drew shorter", "How often their span is shorter than a colleague's for the same mention."),
    "f1_first_half": ("Agrees early", "Their F1 with the others in the first half of their shared text."),
    "f1_second_half": ("Agrees late", "Their F1 with the others in the second half of their shared text."),
    "gold": ("Gold layer", "The gold layer that has the most spans in common text with them."),
    "gold_precision": ("Their spans right", "The share of their spans that are in gold."),
    "gold_recall": (
        "Gold spans found",
        "The share of gold spans that they gave, in text that they read.",
    ),
    "gold_f1": (
        "Agrees with gold",
        "Their exact F1 against gold, where that is not their own annotation.",
    ),
    "summary": (
        "What stands out",
        "What is too large and steady to be chance, and frequent lapses.",
    ),
}
"""Each shown column's heading and explanation. The gold columns exist only if there is a gold layer."""


def annotator_profiles(agreement: Agreement) -> Profiles:
    """The profile of each annotator in an agreement analysis."""
    corpus, work = agreement.sharing.corpus, AnnotatorCounts.of(agreement)
    names, coverage, people = corpus.names(), corpus.coverage, work.annotators
    flags, confusions = find_flags(agreement, work), _confusions(agreement)
    kinds: dict[str, dict[str, None]] = {name: {} for name in names}
    for flag in flags:
        for name in flag.annotators:
            kinds[name][flag.kind] = None
    votes = agreement.comparisons.votes
    f1, colleagues = work.f1().value, work.colleagues_f1().value
    reason = np.full(people, None, dtype=object)
    reason[np.isnan(colleagues)] = "no two colleagues marked the text that they read"
    reason[np.isnan(f1)] = "no spans in text that they share"
    read = ratio(sums(coverage.layer, coverage.end - coverage.start, people), corpus.lengths.sum())
    if corpus.lacks_text:
        read, reason[pd.isna(reason)] = np.full(people, np.nan), f"coverage {NO_TEXT}"
    golds = agreement.corpus.names("gold")
    columns = {
        "annotator": names,
        "documents": np.bincount(coverage.assignments[1], minlength=people),
        "coverage": read,
        "spans": np.bincount(corpus.spans.layer, minlength=people),
        "f1_exact": f1,
        "colleagues_f1": colleagues,
        "f1_without": ratio(
            votes.matched.sum() - work.total(work.matched),
            votes.compared.sum() - work.total(work.own + work.theirs),
        ),
        "span_ratio": work.ratio(work.own, work.theirs).value,
        "longer": work.total(work.longer),
        "shorter": work.total(work.shorter),
        "f1_first_half": work.f1(~work.late).value,
        "f1_second_half": work.f1(work.late).value,
        **(_against_gold(agreement, golds) if golds else {}),
        "habits": find_habits(agreement, work),
        "flags": [", ".join(kinds[name]) for name in names],
        "reason": pd.Series(reason, dtype=object),
    }
    return Profiles(pd.DataFrame(columns), confusions, flags)


def _confusions(agreement: Agreement) -> pd.DataFrame:
    sharing, spans, aligned = agreement.sharing, agreement.comparisons.spans, agreement.comparisons.aligned
    confused = aligned.take(spans.label[aligned.of_a] != spans.label[aligned.of_b])
    of_a, of_b = spans.label[confused.of_a], spans.label[confused.of_b]
    layer = np.concatenate((sharing.a[confused.pair], sharing.b[confused.pair]))
    own, theirs = np.concatenate((of_a, of_b)), np.concatenate((of_b, of_a))
    names, labels = (np.array(n, dtype=object) for n in (agreement.annotators, spans.labels))
    keys, counts = np.unique((layer * len(labels) + own) * len(labels) + theirs, return_counts=True)
    layer, given, other = np.unravel_index(keys, (max(len(names), 1), *(max(len(labels), 1),) * 2))
    order = np.lexsort((-counts, layer))
    table = {
        "annotator": names[layer],
        "label": labels[given],
        "colleagues_label": labels[other],
        "count": counts,
    }
    return pd.DataFrame(table).iloc[order].groupby("annotator").head(_CONFUSIONS_EACH).reset_index(drop=True)


def _against_gold(agreement: Agreement, golds: list[str]) -> dict[str, Any]:
    """The gold columns. Of several gold layers, each annotator gets the one that shares most with them."""
    people = len(agreement.annotators)
    corpus = agreement.corpus.select(layers=[*agreement.annotators, *golds])
    corpus = without(corpus, {key for gold in golds for key in starred(corpus, gold)})
    spans = DistinctSpans.of(corpus)
    compared, matched = SpanVotes.of(spans).pair_totals(np.zeros(len(spans), dtype=np.int64), 1)

    def by_gold(met: PairTotals, gold: Ints, person: Ints) -> Ints:
        table, kept = np.zeros((len(golds), people), dtype=np.int64), (gold >= people) & (person < people)
        table[gold[kept] - people, person[kept]] = met.spans[kept]
        return table

    # Each is gold layers × annotators: the annotator's spans, gold's spans, and the matches.
    tables = [
        by_gold(compared, compared.other, compared.author),
        by_gold(compared, compared.author, compared.other),
        by_gold(matched, matched.author, matched.other),
    ]
    nearest = np.argmax(tables[0] + tables[1], axis=0)
    given, wanted, right = (table[nearest, np.arange(people)] for table in tables)
    return {
        "gold": [golds[number] for number in nearest],
        "gold_precision": ratio(right, given),
        "gold_recall": ratio(right, wanted),
        "gold_f1": ratio(2 * right, given + wanted),
    }
