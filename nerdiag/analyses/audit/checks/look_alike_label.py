"""Labels that look like another spelling of a more common one."""

from collections import Counter, defaultdict

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.label_spelling import differing_parts, label_parts, one_slip_apart, rare_enough, skeleton
from nerdiag.core.wording import listing
from nerdiag.corpus.arrays import group_bounds

# Nobody makes one typo this often, unless it is on the same kind of words as the label that was meant.
_OFTEN = 4


def find(data: Dataset) -> Hits:
    """Other spellings come before typos, which are less sure."""
    corpus, spans, schema = data.corpus, data.corpus.spans, data.corpus.schema
    order = np.argsort(spans.label, kind="stable")
    bounds = group_bounds(spans.label[order], len(spans.labels)).tolist()
    rows = {label: order[bounds[code] : bounds[code + 1]] for code, label in enumerate(spans.labels)}
    parts = Counter(part for label in rows for part in set(label_parts(label)))

    def is_typo(rare: str, common: str) -> bool:
        if not (rare_enough(len(rows[rare]), len(rows[common])) and one_slip_apart(rare, common)):
            return False
        if (pair := differing_parts(rare, common)) and parts[pair[0]] > 1:
            return False
        if len(rows[rare]) < _OFTEN or not corpus.has_all_quotes:
            return True
        own, usual = ({corpus.span_texts[row] for row in rows[label].tolist()} for label in (rare, common))
        return not own.isdisjoint(usual)

    spelt: dict[str, str] = {}
    mistyped: dict[str, str] = {}
    # Two labels that are one slip apart are equal once each has lost at most a letter.
    near: dict[str, list[str]] = defaultdict(list)
    first: dict[str, str] = {}
    for label in sorted(rows, key=lambda label: -len(rows[label])):
        plain = skeleton(label)
        keys = [plain, *(plain[:at] + plain[at + 1 :] for at in range(len(plain)))]
        if schema.inferred or not schema.knows(label):
            if plain in first and schema.compares(label, first[plain]):
                spelt[label] = mistyped.get(first[plain], first[plain])
                continue
            others = dict.fromkeys(other for key in keys for other in near.get(key, ()))
            if meant := [
                other for other in others if schema.compares(label, other) and is_typo(label, other)
            ]:
                mistyped[label] = max(meant, key=lambda other: len(rows[other]))
        first.setdefault(plain, label)
        if label not in mistyped and rare_enough(1, len(rows[label])) and not plain[-1:].isdigit():
            for key in keys:
                near[key].append(label)
    pairs = (spelt | mistyped).items()
    locations = [
        data.relabelled(row, f"{rare} looks like {common}", common)
        for rare, common in pairs
        for row in rows[rare].tolist()
    ]
    return Hits(locations, f"{listing([f'{rare} for {common}' for rare, common in pairs])}.")


CHECK = Check(
    name="look-alike-label",
    title="Look-alike labels",
    group="Validity",
    severity="error",
    noun="span",
    claim="with what looks like a misspelt label",
    why="A second spelling splits one class in two, and every use of it counts as a type error.",
    reads="offsets",
    find=find,
)
