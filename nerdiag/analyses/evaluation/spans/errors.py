"""Errors as a table, and the places where most systems make the same one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nerdiag.analyses.evaluation.spans.breakdown import Row
from nerdiag.analyses.evaluation.spans.outcomes import KINDS, NO_ROW, Outcome
from nerdiag.analyses.evaluation.spans.scope import NO_SENTENCE, Scope
from nerdiag.analyses.evaluation.spans.scores import is_critical
from nerdiag.analyses.proposals import Proposal
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote
from nerdiag.corpus.arrays import Ints

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLES = 3


def error_table(scope: Scope, outcomes: Sequence[Outcome], critical: Collection[str]) -> "pd.DataFrame":
    """Critical errors first, and then by system and place. Rows index `scope.corpus.spans`."""
    import pandas as pd

    corpus, spans = scope.corpus, scope.corpus.spans
    gold, predicted, kind = (
        np.concatenate([getattr(outcome, name) for outcome in outcomes])
        for name in ("gold", "predicted", "kind")
    )
    sides = np.where(gold == NO_ROW, predicted, gold), np.where(predicted == NO_ROW, gold, predicted)
    texts = np.array([*corpus.span_texts, None], dtype=object)
    labels = np.append(np.array(corpus.labels, dtype=object)[spans.label], [None])
    table = pd.DataFrame(
        {
            "layer": np.repeat(np.arange(len(outcomes)) + 1, [len(outcome.kind) for outcome in outcomes]),
            "doc": spans.doc[sides[0]],
            "start": np.minimum(spans.start[sides[0]], spans.start[sides[1]]),
            "end": np.maximum(spans.end[sides[0]], spans.end[sides[1]]),
            "kind": np.array(KINDS, dtype=object)[kind],
            "critical": np.concatenate([is_critical(scope, outcome, critical) for outcome in outcomes]),
            "gold_text": texts[gold],
            "gold_label": labels[gold],
            "predicted_text": texts[predicted],
            "predicted_label": labels[predicted],
            "gold_row": gold,
            "predicted_row": predicted,
            "unplaced_item": NO_ROW,
        }
    )
    if scope.unplaced:
        rows = [
            (
                layer,
                doc,
                near or 0,
                near or 0,
                "spurious",
                label in critical,
                None,
                None,
                text,
                label,
                NO_ROW,
                NO_ROW,
                item,
            )
            for item, (doc, layer, text, label, near) in enumerate(scope.unplaced, len(spans))
        ]
        table = pd.concat([table, pd.DataFrame(rows, columns=table.columns)])
    table = table.sort_values(["critical", "layer", "doc", "start"], ascending=[False, True, True, True])
    table.insert(0, "system", np.array(corpus.names(), dtype=object)[table.pop("layer").to_numpy()])
    table.insert(1, "document", [corpus.documents[doc].id for doc in table["doc"].tolist()])
    return table.reset_index(drop=True)


def with_sentences(scope: Scope, errors: "pd.DataFrame") -> "pd.DataFrame":
    """The errors with the `sentence` around each, or None where a prediction has no place."""
    corpus, sentences = scope.corpus, scope.corpus.sentences
    if corpus.lacks_text or not len(sentences):
        return errors.assign(sentence=None)
    doc, start, end, item = errors[["doc", "start", "end", "unplaced_item"]].to_numpy(dtype=np.int64).T
    offset = corpus.offsets[doc]
    first, last = sentences.holding(offset + start), sentences.holding(offset + np.maximum(start, end - 1))
    is_lost = np.isin(item, len(corpus.spans) + np.flatnonzero(scope.unplaced_sentence == NO_SENTENCE))
    edges = np.maximum(sentences.start[first] - offset, 0), sentences.end[last] - offset
    rows = zip(doc.tolist(), *edges, is_lost, strict=True)
    return errors.assign(sentence=[None if lost else corpus.documents[d].text[a:b] for d, a, b, lost in rows])


def examples_of(scope: Scope, layer: int, outcome: Outcome, items: Ints) -> list[Row]:
    """A few of the errors whose gold span or prediction is among `items`, spread evenly over the corpus."""
    spans = scope.corpus.spans
    inside = np.zeros(len(spans) + 1, dtype=np.bool_)
    inside[items[items < len(spans)]] = True
    errors = outcome.in_text_order
    errors = errors.compress((inside[outcome.gold] | inside[outcome.predicted])[errors])
    chosen = errors[np.linspace(0, len(errors) - 1, min(len(errors), _EXAMPLES), dtype=np.int64)]
    examples = [
        {"kind": KINDS[outcome.kind[e]], **_sides(scope, int(outcome.gold[e]), int(outcome.predicted[e]))}
        for e in chosen.tolist()
    ]
    own = items[(items >= len(spans)) & (scope.item_layer[items] == layer)] - len(spans)
    for index in own[: _EXAMPLES - len(examples)].tolist():
        doc, _, text, label, near = scope.unplaced[index]
        place = {"document": scope.corpus.documents[doc].id, "start": near or 0, "end": near or 0}
        sides = {"gold_text": None, "gold_label": None, "predicted_text": text, "predicted_label": label}
        examples.append({"kind": "spurious", **place, **sides})
    return examples


def _sides(scope: Scope, gold: int, predicted: int) -> Row:
    spans = scope.corpus.spans
    document = scope.corpus.documents[spans.doc[max(gold, predicted)]]
    sides = {"gold": gold, "predicted": predicted}
    present = {side: spans.span(at) for side, at in sides.items() if at != NO_ROW}
    row: Row = {
        "document": document.id,
        "start": min(span.start for span in present.values()),
        "end": max(span.end for span in present.values()),
    }
    for side in sides:
        span = present.get(side)
        row[f"{side}_text"] = span.text_in(document.text) if span else None
        row[f"{side}_label"] = span.label if span else None
    return row


@dataclass(frozen=True, slots=True)
class GoldSuspect:
    """A gold span, a prediction or both, as rows of the scope's spans, and the systems that say so."""

    gold: int
    predicted: int
    systems: tuple[int, ...]


def find_suspects(scope: Scope, outcomes: Sequence[Outcome]) -> list[GoldSuspect]:
    """Where more than half of the systems, and at least two, make the very same error. Most votes first.

    A system that never saw a document has no vote there.
    """
    if len(outcomes) < 2:
        return []
    corpus, spans = scope.corpus, scope.corpus.spans
    first_twin = np.append(spans.identity.searchsorted(spans.identity), NO_ROW)
    votes: dict[tuple[int, int], list[int]] = defaultdict(list)
    for system, outcome in enumerate(outcomes):
        rows = outcome.row
        item, layer = corpus.coverage.covering(spans.doc[rows], spans.start[rows], spans.end[rows])
        read: Ints = item[layer == system + 1]
        for key in zip(
            outcome.gold[read].tolist(), first_twin[outcome.predicted[read]].tolist(), strict=True
        ):
            votes[key].append(system)
    found = [
        GoldSuspect(*key, tuple(systems))
        for key, systems in votes.items()
        if 2 * len(systems) > len(outcomes)
    ]
    return sorted(found, key=lambda suspect: (-len(suspect.systems), max(suspect.gold, suspect.predicted)))


def proposal_of(scope: Scope, suspect: GoldSuspect) -> Proposal:
    spans = scope.corpus.spans
    document = scope.corpus.documents[spans.doc[max(suspect.gold, suspect.predicted)]]
    remove, add = (() if row == NO_ROW else (spans.span(row),) for row in (suspect.gold, suspect.predicted))
    gold, said = (
        Message("{} as {}", quote(side[0].text_in(document.text)), side[0].label) if side else "nothing"
        for side in (remove, add)
    )
    reason = Message(
        "{} of {} systems mark {} where gold has {}.", len(suspect.systems), len(scope.systems), said, gold
    )
    return Proposal(document.id, remove, add, reason, "models")


def suspect_row(scope: Scope, suspect: GoldSuspect) -> Row:
    row = _sides(scope, suspect.gold, suspect.predicted)
    return {**row, "votes": len(suspect.systems), "reason": proposal_of(scope, suspect).reason}
