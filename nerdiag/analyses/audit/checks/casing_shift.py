"""Entities that are written in another case in one split or source."""

import numpy as np

from nerdiag.analyses.audit import shift
from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset

_CASES = ("in capitals", "in lower case", "capitalised or uncased")


def find(data: Dataset) -> Hits | None:
    string, strings = data.strings
    case = np.array(
        [0 if words.isupper() else 1 if words.islower() else 2 for words in strings], dtype=np.int64
    )
    return shift.find_shifts(
        data, lambda data, contrast: shift.share_shift(data, contrast, case[string], _CASES)
    )


CHECK = Check(
    name="casing-shift",
    title="Shift in casing",
    group="Splits",
    severity="info",
    noun="split or source",
    plural="splits or sources",
    claim="with other casing",
    why="Cased models lean heavily on capitals, and fail where they are used differently.",
    needs=shift.NEEDS,
    on_text=True,
    find=find,
)
