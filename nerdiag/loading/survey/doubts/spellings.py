"""Signs that one annotator, or one label, is written in two ways."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from nerdiag.core.label_spelling import label_family
from nerdiag.core.questions import Choice, Question, accepting
from nerdiag.core.wording import listing
from nerdiag.corpus.arrays import Ints, run_ids
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.labels import uses_by_layer
from nerdiag.loading.survey.proposal import Proposal

# A spelling is someone's habit if they use it this often, and for this share of the label's uses.
_HABIT_USES, _HABIT_SHARE = 2, 0.9
# Two sets of names are one if this many spans with the same edges pair them off. Numbers need only one.
_PAIRED_SPANS = 5
# Short names, and the made-up names of a crowd, are often one letter apart.
_LONG_NAME, _TEAM = 6, 30


def name_spellings(proposal: Proposal) -> Iterator[Question]:
    """Names that differ only in case, Unicode form or by a slip, and never meet in a document."""
    corpus, (docs, layers) = proposal.corpus, proposal.corpus.coverage.assignments
    inside = {name for file in proposal.files if file.format.name != "jsonl" for name in file.annotators}
    by_path = (file for file in proposal.files if file.found.parts and not file.found.input.name)
    inside |= {file.layers.get(None) for file in by_path}
    rename: dict[str, str] = {}
    for names in _spelt_alike([name for name in corpus.names("annotator") if name in inside]):
        if np.diff(docs[np.isin(layers, list(map(corpus.layer_index, names)))]).all():
            rename |= dict.fromkeys(names, names[0])
    if rename:
        yield Question(
            "name-spellings",
            f"The names {listing(list(rename), 8)} differ only in spelling. Are they the same people?",
            (Choice("Yes. Merge their work.", {"rename": rename}), accepting("name-spellings", "No.")),
        )


def _spelt_alike(names: list[str]) -> list[list[str]]:
    """The sets of names that are one but for case, separators, or one letter of a long name."""
    groups: dict[str, list[str]] = {}
    for name in sorted(names, key=len, reverse=True):
        key = re.sub(r"(?<!\d)[\W_]|[\W_](?!\d)", "", unicodedata.normalize("NFKC", name).casefold())
        if key not in groups and len(names) <= _TEAM and key.isalpha() and len(key) >= _LONG_NAME:
            key = next((other for other in groups if _is_slip(key, other)), key)
        groups.setdefault(key, []).append(name)
    return [own for own in groups.values() if len(own) > 1]


def _is_slip(name: str, other: str) -> bool:
    """Another first or last letter is no slip, as in `annotatorA` and `annotatorB`."""
    from rapidfuzz.distance import OSA

    is_serial = name[:-1] == other[:-1] or name[1:] == other[1:]
    return other.isalpha() and not is_serial and OSA.distance(name, other) == 1


def label_spellings(proposal: Proposal) -> Iterator[Question]:
    """A habit of case or abbreviation, or another set of names altogether. A rare slip is the audit's."""
    corpus, options = proposal.corpus, proposal.options
    layers = [corpus.layer_index(name) for name in corpus.names("annotator")]
    if len(layers) < 2 or options.schema or all(file.format.name == "jsonl" for file in proposal.files):
        return
    uses = uses_by_layer(corpus)[layers]
    merges = _habits(corpus, uses) or _translations(corpus, layers, uses)
    if not merges:
        return
    old, new = next(iter(merges.items()))
    first, second = (corpus.layers[layers[uses[:, corpus.labels.index(one)].argmax()]] for one in (old, new))
    # The user's own merges are made first, and in one step with these.
    mapping = {name: merges[to] for name, to in options.map.items() if to in merges} | merges
    pairs = listing([f"{old} is {new}" for old, new in merges.items()], 8)
    yield Question(
        "label-spellings",
        f"{first.name} writes {old} where {second.name} writes {new}. Are these the same labels?",
        (Choice(f"Yes: {pairs}.", {"map": mapping}), accepting("label-spellings", "No. Keep them apart.")),
    )


def _habits(corpus: Corpus, uses: Ints) -> dict[str, str]:
    families: dict[str, list[int]] = defaultdict(list)
    totals, declared = uses.sum(axis=0), {} if corpus.schema.inferred else corpus.schema.labels
    for code in sorted(
        np.flatnonzero(totals).tolist(), key=lambda c: (corpus.labels[c] not in declared, -totals[c])
    ):
        families[label_family(corpus.labels[code])].append(code)
    merges: dict[str, str] = {}
    is_habit = False
    for family in (family for family in families.values() if len(family) > 1):
        own = uses[:, family]
        usual = (own > 0) & (own >= _HABIT_SHARE * own.sum(axis=1, keepdims=True))
        if len(spellings := [code for code, used in zip(family, usual.any(axis=0), strict=True) if used]) > 1:
            merges |= {corpus.labels[code]: corpus.labels[spellings[0]] for code in spellings[1:]}
            is_habit |= (usual & (own >= _HABIT_USES)).any(axis=0).sum() > 1
    return merges if is_habit or len(merges) >= _HABIT_USES else {}


def _translations(corpus: Corpus, layers: list[int], uses: Ints) -> dict[str, str]:
    """The labels of those who share none with the leading annotator, each with the one on the same spans."""
    numbered = np.array([label.isdigit() for label in corpus.labels], dtype=np.bool_)
    lead = max(range(len(layers)), key=lambda row: (uses[row, ~numbered].sum(), uses[row].sum()))
    rows = np.flatnonzero(~uses[:, uses[lead] > 0].any(axis=1) & uses.any(axis=1))
    if not len(rows):
        return {}
    spans = corpus.spans
    place, leading = run_ids(spans.doc, spans.start, spans.end), spans.layer == layers[lead]
    label_at = np.full(len(place), -1)
    label_at[place[leading]] = spans.label[leading]
    paired = np.isin(spans.layer, np.take(layers, rows)) & (label_at[place] >= 0)
    votes = Counter(zip(spans.label[paired].tolist(), label_at[place[paired]].tolist(), strict=True))
    best = dict(pair for pair, _ in reversed(votes.most_common()))
    support = sum(votes[pair] for pair in best.items())
    # One label each, such as PER against ORG, is a plain disagreement unless one is a number.
    if not numbered[list(best)].all() and (support < _PAIRED_SPANS or len(set(best.values())) < 2):
        return {}
    return {corpus.labels[old]: corpus.labels[new] for old, new in sorted(best.items())}
