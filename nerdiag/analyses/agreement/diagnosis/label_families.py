"""The graph of confused labels, and the families in it that annotators cannot tell apart."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.agreement.diagnosis.gains import f1_if_merged
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.analyses.bootstrap import ratio
from nerdiag.core.plain import plain
from nerdiag.corpus.arrays import Ints, Mask, unique

# Two labels are strongly confused in this share of the rarer one's alignments, at this many distinct spans of
# each, and at this many times the rate of the other pairs of labels.
STRONG_SHARE = 0.1
STRONG_COUNT = 3
_STANDS_OUT = 2
# More connected labels than this are divided by modularity.
_LARGEST_UNDIVIDED = 3


@dataclass(frozen=True, slots=True)
class Family:
    """Labels that annotators confuse. `confusions` counts the aligned spans that got two of them."""

    labels: tuple[str, ...]
    confusions: int
    f1_if_merged: float


@dataclass(frozen=True, eq=False)
class LabelFamilies:
    """`edges` has a row (a, b, count, share, strong) for each two labels given to one mention.

    `share` is `count` over the aligned spans of the rarer label. Families come most confused first.
    """

    edges: pd.DataFrame
    families: tuple[Family, ...]

    def commonest_in(self, family: Family) -> tuple[str, str, int]:
        """The two labels of a family that are confused most, and how often."""
        edges = self.edges
        worst = edges[edges["a"].isin(family.labels) & edges["b"].isin(family.labels)].iloc[0]
        return worst["a"], worst["b"], int(worst["count"])

    def to_json(self) -> dict[str, Any]:
        return {"edges": plain(self.edges), "families": [plain(asdict(family)) for family in self.families]}


def label_families(agreement: Agreement) -> LabelFamilies:
    """Which labels are given to the same mention, and the groups of them that are strongly confused."""
    labels = np.array(agreement.sharing.corpus.labels, dtype=object)
    # (labels, labels), without the row and column for "no span". The diagonal holds two spans a count.
    counts = agreement.confusion.to_numpy()[:-1, :-1]
    aligned = counts.sum(axis=1) + np.diag(counts)
    a, b = np.nonzero(np.triu(counts, 1))
    share = ratio(counts[a, b], np.minimum(aligned[a], aligned[b]))
    # Many colleagues turn one odd span into many comparisons, so the mentions are counted too.
    strong = (share >= STRONG_SHARE) & (_confused_places(agreement)[a, b] >= STRONG_COUNT)
    strong &= _stands_out(counts, aligned)[a, b]
    edges = pd.DataFrame(
        {"a": labels[a], "b": labels[b], "count": counts[a, b], "share": share, "strong": strong}
    )
    edges = edges.sort_values("count", ascending=False, kind="stable", ignore_index=True)
    families = [_family(agreement, edges, members) for members in _communities(edges[edges["strong"]])]
    return LabelFamilies(edges, tuple(sorted(families, key=lambda f: (-f.confusions, f.labels))))


def _stands_out(counts: Ints, aligned: Ints) -> Mask:
    """Labels × labels: whether the two are confused well above the rate of the other pairs.

    Carelessness confuses all labels alike, and makes no family.
    """
    chances = np.triu(np.outer(aligned, aligned), 1).astype(np.float64)
    others = np.nan_to_num(ratio(np.triu(counts, 1).sum() - counts, chances.sum() - chances))
    return counts >= _STANDS_OUT * others * chances


def _confused_places(agreement: Agreement) -> Ints:
    """For each two labels, at how many distinct spans they were confused, on the side that has fewer."""
    spans, (of_a, of_b, _) = agreement.comparisons.spans, agreement.comparisons.aligned
    size, own, other = len(spans.labels), np.concatenate((of_a, of_b)), np.concatenate((of_b, of_a))
    # Each distinct (span, label that a colleague gave it), counted into (own label, other label).
    span, label = np.divmod(unique(own * size + spans.label[other]), size)
    places = np.bincount(spans.label[span] * size + label, minlength=size**2).reshape(size, size)
    return np.minimum(places, places.T)


def _communities(strong: pd.DataFrame) -> list[set[str]]:
    """Connected labels. A large group is divided by modularity, or one stray edge would join two families."""
    if strong.empty:
        return []
    import networkx as nx

    graph = nx.from_pandas_edgelist(strong, "a", "b", edge_attr="share")
    found = []
    for labels in nx.connected_components(graph):
        if len(labels) <= _LARGEST_UNDIVIDED:
            found.append(labels)
        else:
            part = nx.from_pandas_edgelist(strong[strong["a"].isin(labels)], "a", "b", edge_attr="share")
            found += nx.community.greedy_modularity_communities(part, weight="share")
    return [set(labels) for labels in found if len(labels) > 1]


def _family(agreement: Agreement, edges: pd.DataFrame, members: set[str]) -> Family:
    inside = edges["a"].isin(members) & edges["b"].isin(members)
    f1 = f1_if_merged(agreement, members)
    return Family(tuple(sorted(members)), int(edges["count"][inside].sum()), f1)
