"""Labels that look like another spelling of a more common one."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.core.label_spelling import (
    differing_parts,
    label_family,
    label_parts,
    one_slip_apart,
    rare_enough,
    skeleton,
)
from nerdiag.core.wording import listing
from nerdiag.corpus.arrays import Ints, group_bounds
from nerdiag.corpus.span import Span

# Nobody makes one typo this often, unless it is on the same kind of words as the label that was meant.
_OFTEN = 4
# A short label is a typo only if it is this many times rarer. Real ones often differ in one letter, as DNA
# and RNA do, and seldom by a letter more or in the order of two.
_RARITY, _RARITY_OF_ANOTHER_LETTER = 30, 100


def find(data: Dataset) -> Hits:
    """Other spellings come before typos, which are less sure."""
    corpus, spans, schema = data.corpus, data.corpus.spans, data.corpus.schema
    order = np.argsort(spans.label, kind="stable")
    bounds = group_bounds(spans.label[order], len(spans.labels)).tolist()
    rows = {label: order[bounds[code] : bounds[code + 1]] for code, label in enumerate(spans.labels)}
    parts = Counter(part for label in rows for part in set(label_parts(label)))

    def is_typo(rare: str, common: str) -> bool:
        if label_family(rare) == label_family(common):
            return _is_borne_out(data, rare, common, rows)
        if not (rare_enough(len(rows[rare]), len(rows[common])) and one_slip_apart(rare, common, short=True)):
            return False
        if (pair := differing_parts(rare, common)) and parts[pair[0]] > 1:
            return one_slip_apart(rare, common) and _is_borne_out(data, rare, common, rows)
        if not one_slip_apart(rare, common):
            return _is_borne_out(data, rare, common, rows)
        if len(rows[rare]) < _OFTEN or not corpus.has_all_quotes:
            return True
        own, usual = ({corpus.span_texts[row] for row in rows[label].tolist()} for label in (rare, common))
        return not own.isdisjoint(usual)

    spelt: dict[str, str] = {}
    mistyped: dict[str, str] = {}
    # Two labels that are one slip apart are equal once each has lost at most a letter. A long and a short
    # form, such as PERSON and PER, meet under their family.
    near: dict[str, list[str]] = defaultdict(list)
    first: dict[str, str] = {}
    for label in sorted(rows, key=lambda label: -len(rows[label])):
        plain = skeleton(label)
        keys = [plain, label_family(label), *(plain[:at] + plain[at + 1 :] for at in range(len(plain)))]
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
    locations = [_at(data, row, rare, common) for rare, common in pairs for row in rows[rare].tolist()]
    return Hits(locations, f"{listing([f'{rare} for {common}' for rare, common in pairs])}.")


def _is_borne_out(data: Dataset, rare: str, common: str, rows: dict[str, Ints]) -> bool:
    """Whether a label is very rare, and most of its spans have the other's words or continue its spans."""
    a, b = skeleton(rare), skeleton(common)
    rarity = _RARITY_OF_ANOTHER_LETTER if len(a) == len(b) and sorted(a) != sorted(b) else _RARITY
    own = rows[rare].tolist()
    if len(own) >= _OFTEN or len(rows[common]) < rarity * len(own) or not data.corpus.has_all_quotes:
        return False
    texts = data.corpus.span_texts
    usual = {texts[row] for row in rows[common].tolist()}
    return 2 * sum(texts[row] in usual or len(_run(data, row, common)) > 1 for row in own) > len(own)


def _run(data: Dataset, row: int, common: str) -> range:
    """A span and those with the `common` label on the very next tokens. A mistyped tag cuts one span so."""
    corpus, spans = data.corpus, data.corpus.spans
    if corpus.lacks_text or corpus.documents[spans.doc[row]].tokens is None:
        return range(row, row + 1)
    (first, stop), sentence = data.words.span_range, data.words.span_sentence

    def continues(other: int) -> bool:
        return (
            0 <= other < len(spans)
            and spans.labels[spans.label[other]] == common
            and sentence[other] == sentence[row]
            and stop[min(row, other)] == first[max(row, other)]
            and len(spans.span(other).fragments) == len(spans.span(row).fragments) == 1
        )

    return range(row - continues(row - 1), row + 1 + continues(row + 1))


def _at(data: Dataset, row: int, rare: str, common: str) -> Location:
    """The fix joins what the tag cut apart, unless the pieces are known as names and the whole is not."""
    at, run = data.relabelled(row, f"{rare} looks like {common}", common), _run(data, row, common)
    if len(run) == 1:
        return at
    pieces, (string, strings) = tuple(map(data.corpus.spans.span, run)), data.strings
    whole = Span.at(pieces[0].start, pieces[-1].end, common)
    are_names = all(np.count_nonzero(string == string[one]) > 1 for one in run)
    if are_names and whole.text_in(data.text_of(row)) not in strings:
        return at
    return replace(at, spans=pieces, fix=(whole,))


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
