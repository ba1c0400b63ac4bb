"""How each system fails, stage by stage, and its scores on strings instead of offsets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nerdiag.analyses.evaluation.answer_terms import FAILURES, RECORD
from nerdiag.analyses.evaluation.spans.breakdown import Row, table_of
from nerdiag.analyses.evaluation.spans.outcomes import BOUNDARY, TYPE, Outcome
from nerdiag.analyses.evaluation.spans.scope import GOLD, Scope
from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing, quote
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.quoted_entities import unplaced

if TYPE_CHECKING:
    import pandas as pd

Strings = Counter[tuple[int, str, str]]
"""How often each (document, words, label) is named."""


def failure_rows(scope: Scope, outcomes: Sequence[Outcome]) -> list[Row]:
    """`failures` and `strings` for every system, if at least one is a language model's answers."""
    records: list[dict[int, Mapping[str, Any]]] = [{} for _ in outcomes]
    for (doc, layer), meta in scope.corpus.annotation_meta.items():
        if isinstance(meta.get(RECORD), dict) and layer != GOLD and scope.covered[doc]:
            records[layer - 1][doc] = meta[RECORD]
    if not any(records):
        return [{} for _ in outcomes]
    gold, rows = _strings_of(scope, GOLD), []
    for system, (own, outcome) in enumerate(zip(records, outcomes, strict=True)):
        try:
            named: Strings = Counter(
                (doc, words, label) for doc, record in own.items() for words, label in record["strings"]
            )
            counts = sum((Counter(record["counts"]) for record in own.values()), Counter[str]())
            answers = sum(record.get("answers", 1) for record in own.values())
        except (TypeError, KeyError, ValueError) as error:
            message = (
                f"The field '{RECORD}' of {scope.systems[system]} is not as nerdiag writes it. Rename it."
            )
            raise InputError(message, code="bad-meta") from error
        named = named if own else _strings_of(scope, system + 1)
        rows.append(
            {
                "grounding": next((record.get("grounding") for record in own.values()), None),
                "failures": _failures(scope, system + 1, outcome, counts if own else None, answers, named),
                "strings": {
                    "multiset": string_scores(gold, named),
                    "set": string_scores(Counter(set(gold)), Counter(set(named))),
                },
            }
        )
    return rows


def answer_problems(corpus: Corpus) -> "pd.DataFrame":
    """A row for each answer that was not read and placed as it stood, the unreadable ones first."""
    rows = []
    for (doc, layer), meta in corpus.annotation_meta.items():
        if isinstance(record := meta.get(RECORD), dict):
            counts = {name: record["counts"].get(name, 0) for name in FAILURES if name != "syntax"}
            parts = [f"{FAILURES[name][0]}{f' ×{n}' * (n > 1)}." for name, n in counts.items() if n]
            if lost := [quote(each.parts[0].words) for each in unplaced(Annotation(meta=meta))]:
                parts.append(f"No place for {listing(lost)}.")
            if what := " ".join(filter(None, [record.get("problem"), *parts])):
                order = not record.get("problem"), not lost, len(parts) == counts["altered"]
                rows.append((order, corpus.layers[layer].name, corpus.documents[doc].id, what))
    columns = ("system", "document", "what")
    ordered = sorted(rows, key=lambda row: row[0])
    return table_of([dict(zip(columns, row[1:], strict=True)) for row in ordered], columns)


def string_scores(gold: Strings, named: Strings) -> Row:
    """Matched within each document, with case, and with whitespace collapsed."""
    tp, expected, given = (gold & named).total(), gold.total(), named.total()
    return {
        "tp": tp,
        "fp": given - tp,
        "fn": expected - tp,
        "precision": tp / given if given else None,
        "recall": tp / expected if expected else None,
        "f1": 2 * tp / (expected + given) if expected + given else None,
    }


def _strings_of(scope: Scope, layer: int) -> Strings:
    corpus, spans = scope.corpus, scope.corpus.spans
    strings = Counter(
        (int(spans.doc[row]), " ".join(corpus.span_texts[row].split()), spans.labels[spans.label[row]])
        for row in np.flatnonzero(spans.layer == layer).tolist()
    )
    return strings + Counter(
        (item.doc, " ".join(item.text.split()), item.label) for item in scope.unplaced if item.layer == layer
    )


def _failures(
    scope: Scope, layer: int, outcome: Outcome, counts: Counter[str] | None, answers: int, named: Strings
) -> dict[str, Row]:
    """`counts` is None for a system that gave spans, which can fail only by its labels and edges."""
    predicted = int((scope.corpus.spans.layer == layer).sum()) + sum(i.layer == layer for i in scope.unplaced)
    pairs = {
        "boundary": (int((outcome.kind == BOUNDARY).sum()), predicted),
        "type": (int((outcome.kind == TYPE).sum()), predicted),
    }
    if counts is None:
        schema = scope.corpus.declared_schema
        known = {scope.labels[code] for code in scope.label[scope.is_gold].tolist()}
        known |= set(schema.labels if schema else ())
        pairs["unknown_type"] = sum(n for (_, _, label), n in named.items() if label not in known), predicted
    else:
        totals = {"syntax": answers, "altered": counts["marked_up"], "offsets": counts["with_offsets"]}
        pairs = {name: (counts[name], totals.get(name, named.total())) for name in FAILURES} | pairs
    rows = {}
    for name in FAILURES:
        number, total = pairs.get(name, (0, 0))
        reason = (
            "There was nothing of this kind." if name in pairs else "This system gives spans, not answers."
        )
        rows[name] = {
            "count": number,
            "of": total,
            "rate": number / total if total else None,
            "reason": None if total else reason,
        }
    return rows
