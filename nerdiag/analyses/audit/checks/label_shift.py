"""Labels that are much more or less common in one split or source."""

from dataclasses import replace

import numpy as np

from nerdiag.analyses.audit import shift
from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import TRAIN, Dataset
from nerdiag.core.messages import Message

# A label is nearly absent where its share is under a tenth of that on the other side.
_NEARLY_ABSENT, _LEAST_EXPECTED = 0.1, 10


def find(data: Dataset) -> Hits | None:
    """A warning for the splits that nearly lack a label. Another mix alone leaves nothing to fix."""
    hits = shift.find_shifts(data, _mix)
    if hits is None or not hits.locations:
        return hits
    lacking = shift.find_shifts(data, _lacking)
    return lacking if lacking and lacking.locations else replace(hits, severity="info")


def _mix(data: Dataset, contrast: shift.SplitContrast) -> str | None:
    return shift.share_shift(data, contrast, data.corpus.spans.label, data.corpus.spans.labels)


def _lacking(data: Dataset, contrast: shift.SplitContrast) -> str | None:
    """Sources may well differ in what they speak of, so only splits count."""
    if contrast.other_name != TRAIN or not _mix(data, contrast):
        return None
    spans, sides = data.corpus.spans, (contrast.documents, contrast.other_documents)
    table = np.array(
        [np.bincount(spans.label[side[spans.doc]], minlength=len(spans.labels)) for side in sides]
    )
    sizes = table.sum(axis=1, keepdims=True)
    expected = (table / sizes)[::-1] * sizes
    absent = (np.minimum(expected, table[::-1]) >= _LEAST_EXPECTED) & (table < _NEARLY_ABSENT * expected)
    if not absent.any():
        return None
    label = int((absent * expected / sizes).max(axis=0).argmax())
    own, other = (table / sizes)[:, label]
    return Message(shift.SHARES, contrast.name, own, spans.labels[label], other, contrast.other_name)


CHECK = Check(
    name="label-shift",
    title="Shift in labels",
    group="Splits",
    severity="warning",
    noun="split or source",
    plural="splits or sources",
    claim="with another mix of labels",
    why="A score on one mix of labels does not carry over to another.",
    needs=shift.NEEDS,
    on_text=True,
    reads="offsets",
    find=find,
)
