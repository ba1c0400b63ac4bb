"""Dev and test entities whose string has only other labels in train."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.messages import Message, joined, named
from nerdiag.core.wording import count


def find(data: Dataset) -> Hits | None:
    if not data.held_out:
        return None
    spans, values = data.corpus.spans, data.attributes
    held_out = np.logical_or.reduce(list(data.held_out.values()))[spans.doc]
    rows = np.flatnonzero(held_out & (values["eFre"] > 0) & (values["eCon"] == 0))
    odds = np.full(len(spans), -np.inf)
    odds[data.label_doubts.rows] = data.label_doubts.odds
    rows = rows[np.argsort(-odds[rows], kind="stable")]
    locations = [
        data.at_span(
            row, f"Train marks this string {count(int(values['eFre'][row]), 'time')}, never with this label"
        )
        for row in rows.tolist()
    ]
    consistencies = [
        Message(
            "{:.3f} and {:.3f} in {}",
            values["eCon"][own].mean(),
            values["tCon"][own[data.words.span_tokens[0]]].mean(),
            named(name),
        )
        for name, docs in data.held_out.items()
        if data.words.span_length[own := docs[spans.doc]].any()
    ]
    return Hits(
        locations, Message("Mean entity and token consistency with train: {}.", joined("; ", consistencies))
    )


CHECK = Check(
    name="against-train",
    title="Labels at odds with train",
    group="Consistency",
    severity="info",
    noun="held-out span",
    claim="with a label that train never gives the string",
    why="A model that learns train well gets these wrong. If there are many, the splits were annotated to"
    " different guidelines.",
    needs="a train split and another",
    on_text=True,
    find=find,
)
