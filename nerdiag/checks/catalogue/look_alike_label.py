"""Labels that look like another spelling of a more common one."""

import unicodedata
from itertools import combinations

import numpy as np
from rapidfuzz.distance import OSA

from nerdiag.base.wording import listing
from nerdiag.checks.check import Check, Hits
from nerdiag.checks.dataset import Dataset

_LATIN_TWINS = str.maketrans("АВЕКМНОРСТХΑΒΕΗΙΚΜΝΟΡΤΧ", "ABEKMHOPCTXABEHIKMNOPTX")
_SHORTEST_TYPO = 4
_TYPO_RARITY = 10


def find(data: Dataset) -> Hits:
    spans, schema = data.corpus.spans, data.corpus.schema
    sizes = dict(zip(spans.labels, np.bincount(spans.label).tolist(), strict=True))
    meant: dict[str, str] = {}
    for common, rare in combinations(sorted(sizes, key=lambda label: -sizes[label]), 2):
        a, b = _skeleton(common), _skeleton(rare)
        typo = min(len(a), len(b)) >= _SHORTEST_TYPO and sizes[rare] * _TYPO_RARITY <= sizes[common]
        declared = not schema.inferred and schema.knows(rare)
        if not declared and (a == b or (typo and OSA.distance(a, b) == 1 and not b[-1].isdigit())):
            meant.setdefault(rare, common)
    locations = [
        data.relabelled(row, f"{rare} looks like {common}", common)
        for rare, common in meant.items()
        for row in np.flatnonzero(spans.label == spans.labels.index(rare)).tolist()
    ]
    return Hits(locations, f"{listing([f'{rare} for {common}' for rare, common in meant.items()])}.")


def _skeleton(label: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", label).upper().translate(_LATIN_TWINS)))


CHECK = Check(
    name="look-alike-label",
    title="Look-alike labels",
    group="Validity",
    severity="error",
    noun="span",
    claim="with what looks like a misspelt label",
    why="A second spelling splits one class in two, and every use of it counts as a type error.",
    find=find,
)
