"""The measures by pair, by label and by document, and the tables of confused labels."""

from typing import Any

import numpy as np
import pandas as pd

from nerdiag.agreement import nominal
from nerdiag.agreement.bootstrap import ratio, summarise
from nerdiag.agreement.comparisons import F1_MEASURES, KINDS, Comparisons
from nerdiag.agreement.matching import distinct
from nerdiag.agreement.pairwise import PairF1
from nerdiag.agreement.scores import NO_SPANS, ONE_VALUE, Scores
from nerdiag.corpus.arrays import Floats, Ints, Mask

NOT_MARKED = "(not marked)"
MIN_PAIR_UNITS = 10
MIN_LABEL_UNITS = 5
_PAIRS_AT_ONCE = 2000


def pair_table(scores: Scores) -> pd.DataFrame:
    sharing, comparisons = scores.sharing, scores.comparisons
    names, pairs = np.array(sharing.corpus.names(), dtype=object), sharing.pairs
    by_a = comparisons.layer < comparisons.other
    spans_a, spans_b = (np.bincount(comparisons.pair[side], minlength=pairs) for side in (by_a, ~by_a))
    matches = np.bincount(comparisons.pair[comparisons.matched["f1_exact"]], minlength=pairs) // 2
    (kappa, kappa_entity), (low, high) = scores.kappas, _pair_intervals(scores)
    f1s = _f1_columns(comparisons, comparisons.pair, pairs)
    columns = {
        "a": names[sharing.a],
        "b": names[sharing.b],
        "documents": np.bincount(sharing.pair_documents[0], minlength=pairs),
        "spans_a": spans_a,
        "spans_b": spans_b,
        "matches": matches,
        "f1_exact": f1s.pop("f1_exact"),
        "f1_exact_low": low,
        "f1_exact_high": high,
        **f1s,
        "token_agreement": kappa.coincidences.observed,
        "cohen_kappa": kappa.values,
        "cohen_kappa_entity": kappa_entity.values,
        "alpha_token": kappa.coincidences.alpha,
        "a_found_by_b": ratio(matches, spans_a),
        "b_found_by_a": ratio(matches, spans_b),
        **_kind_columns(comparisons, comparisons.pair, pairs),
    }
    return _with_reasons(columns, spans_a + spans_b, ("cohen_kappa", "cohen_kappa_entity"))


def label_table(scores: Scores, gamma: Floats | None) -> pd.DataFrame:
    corpus, comparisons, counts = scores.sharing.corpus, scores.comparisons, scores.label_counts
    labels, units = len(corpus.labels), max(len(scores.units), 1)
    compared = np.bincount(comparisons.row, minlength=len(corpus.spans)) > 0
    places = distinct(comparisons.label * units + scores.comparison_unit, labels * units)[0]
    present = np.bincount(places // units, minlength=labels)
    tokens = nominal.by_label(scores.tokens, scores.token_unit, scores.resampling, labels)
    even = np.all(scores.tokens.raters == scores.tokens.raters[:1])
    series = {name: ratio(counts[name], counts["spans"]) for name in ("f1_exact", "f1_overlap")}
    series |= {"alpha_token": tokens.alpha, "alpha_unitizing": scores.unitizing.by_label}
    if gamma is not None:
        series["gamma"] = gamma
    columns: dict[str, Any] = {
        "label": np.array(corpus.labels, dtype=object),
        "spans": np.bincount(corpus.spans.label[compared], minlength=labels),
    }
    for name, rows in series.items():
        columns[name], low, high = summarise(rows, present)
        columns[f"{name}_low"], columns[f"{name}_high"] = np.where(
            present >= MIN_LABEL_UNITS, (low, high), np.nan
        )
    columns["fleiss_kappa"] = tokens.fleiss_kappa[:, 0] if even else np.full(labels, np.nan)
    columns["unmatched"] = (counts["spans"] - counts["f1_exact"])[:, 0].astype(np.int64)
    return _with_reasons(columns, columns["spans"], ("alpha_token", "alpha_unitizing"))


def document_table(scores: Scores) -> pd.DataFrame:
    sharing, comparisons = scores.sharing, scores.comparisons
    corpus, shared = sharing.corpus, sharing.documents
    size, layers = len(corpus.documents), max(len(corpus.layers), 1)
    readers = np.unique(sharing.doc[sharing.stretches.stretch] * layers + sharing.stretches.layer)
    compared = np.bincount(comparisons.row, minlength=len(corpus.spans)) > 0
    tokens = nominal.by_group(
        scores.tokens, corpus.offsets.searchsorted(scores.tokens.position, "right") - 1, size
    )
    columns = {
        "document": np.array([document.id for document in corpus.documents], dtype=object),
        "annotators": np.bincount(readers // layers, minlength=size),
        "spans": np.bincount(corpus.spans.doc[compared], minlength=size),
        **_f1_columns(comparisons, comparisons.doc, size),
        "token_agreement": tokens.observed,
        "alpha_token": tokens.alpha,
        **_kind_columns(comparisons, comparisons.doc, size),
    }
    columns = {name: column[shared] for name, column in columns.items()}
    return _with_reasons(columns, columns["spans"], ("alpha_token",)).set_axis(shared)


def confusion_counts(comparisons: Comparisons, entries: Mask | slice) -> Ints:
    """Rows are the entries' own labels, columns their partners'. The last of each is "not marked"."""
    size = len(comparisons.corpus.labels) + 1
    cells = comparisons.label[entries] * size + comparisons.partner_label[entries]
    return np.bincount(cells, minlength=size**2).reshape(size, size)


def pooled_confusion(comparisons: Comparisons) -> pd.DataFrame:
    counts = confusion_counts(comparisons, slice(None))
    counts[-1] = counts[:, -1]
    counts[np.diag_indices_from(counts)] //= 2
    return labelled_square(counts, comparisons)


def labelled_square(cells: Ints | Floats, comparisons: Comparisons) -> pd.DataFrame:
    names = [*comparisons.corpus.labels, NOT_MARKED]
    return pd.DataFrame(cells, index=names, columns=names)


def _f1_columns(comparisons: Comparisons, group: Ints, groups: int) -> dict[str, Floats]:
    spans = np.bincount(group, minlength=groups)
    return {name: ratio(np.bincount(group, comparisons.matched[name], groups), spans) for name in F1_MEASURES}


def _kind_columns(comparisons: Comparisons, group: Ints, groups: int) -> dict[str, Ints]:
    entry, kind = comparisons.differences
    return {
        name: np.bincount(group[entry[kind == code]], minlength=groups) for code, name in enumerate(KINDS)
    }


def _pair_intervals(scores: Scores) -> tuple[Floats, Floats]:
    f1 = scores.pair_f1
    low, high = np.full((2, scores.sharing.pairs), np.nan)
    present = (f1.size > 0).sum(axis=1)
    enough = np.flatnonzero(present >= MIN_PAIR_UNITS)
    for first in range(0, len(enough), _PAIRS_AT_ONCE):
        rows = enough[first : first + _PAIRS_AT_ONCE]
        series = PairF1(f1.size[rows], f1.matched[rows]).series(scores.resampling)
        _, low[rows], high[rows] = summarise(series, present[rows])
    return low, high


def _with_reasons(columns: dict[str, Any], spans: Ints, corrected: tuple[str, ...]) -> pd.DataFrame:
    """Add why a row's F1, or else one of its chance-corrected measures, is undefined."""
    reason = np.full(len(spans), None, dtype=object)
    reason[np.isnan([columns[name] for name in corrected]).any(axis=0)] = ONE_VALUE
    reason[spans == 0] = NO_SPANS
    return pd.DataFrame({**columns, "reason": pd.Series(reason, dtype=object)})
