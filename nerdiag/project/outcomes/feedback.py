"""One annotator against gold: their scores, and the habits that cost them most."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from nerdiag.analyses.disagreements.analysis import disagreements
from nerdiag.analyses.disagreements.patterns.lapses import Lapse
from nerdiag.analyses.disagreements.sites import SINGLE, UNANIMOUS, Sites, find_sites
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote
from nerdiag.corpus import edits
from nerdiag.corpus.attributes import Attribute, Target
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer
from nerdiag.corpus.gold_sources import is_own_gold, starred, without
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Spans
from nerdiag.project.outcomes.feedback_values import ValueHabit, ValueKey, unsettled, value_habits
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.state import AdjudicationState

ALL_LABELS = "All labels"
# A mistake on the very same words is a habit of its own once it occurs this often.
_RECURRING = 3


@dataclass(frozen=True)
class FeedbackReference:
    """Annotators and the gold layer to hold them against. `own_work` says that gold was made from theirs.

    `given` is their work in full, with the sites that are still open.
    `attributes` are those that gold has a say on, but for its `open_values`.
    """

    corpus: Corpus
    gold: str
    given: Corpus
    own_work: bool
    attributes: Sequence[Attribute]
    open_sites: int = 0
    open_values: frozenset[ValueKey] = frozenset()

    @cached_property
    def lapses(self) -> tuple[Lapse, ...]:
        return disagreements(self.given).lapses if len(self.given.names("annotator")) > 1 else ()

    @classmethod
    def of(cls, adjudication: AdjudicationState) -> "FeedbackReference":
        """The adjudicated gold, or before any decision the corpus's own gold layer.

        Open sites and text that only one annotator covers count neither for nor against anyone, and
        nobody is held against their own annotation.
        """
        corpus = adjudication.corpus
        if not corpus.names("annotator"):
            raise InputError("There is no annotator to give feedback to.", code="no-annotator")
        if not adjudication.ledger.decisions:
            if not corpus.names("gold"):
                raise InputError(
                    "Feedback needs gold. Settle some sites, or name a layer with --gold.", code="no-gold"
                )
            name = corpus.names("gold")[0]
            # A reference that never sets an attribute is silent on it.
            keys = _attributes_set(corpus.select(layers=[name])) if corpus.attributes else set()
            judged_work, asked = (
                without(corpus, starred(corpus, name)),
                [one for one in corpus.attributes if one.key in keys],
            )
            return cls(judged_work, name, corpus, is_own_gold(corpus, name), asked)
        sites = adjudication.inputs.sites
        derived = derive_gold(adjudication, open_sites="omit", single=False, for_links=False)
        gold = derived.corpus
        judged = sites.corpus.spans.take(
            ~np.isin(sites.site_of_row, [SINGLE, *adjudication.open_sites])
        ).normalised()
        name = "gold" + "*" * ("gold" in sites.corpus.names())
        given = {corpus.document_index[gold.documents[doc].id]: work for doc, _, work in gold.annotations()}
        with_gold = edits.add_layer(replace(sites.corpus, spans=judged), Layer(name, "gold"), given)
        open_sites, open_values = len(adjudication.open_sites), unsettled(derived.values)
        return cls(with_gold, name, corpus, True, corpus.attributes, open_sites, open_values)


def _attributes_set(corpus: Corpus) -> set[tuple[Target, str]]:
    return {one.key for one in replace(corpus, declared_schema=Schema(inferred=True)).attributes}


@dataclass(frozen=True)
class Habit:
    """`sites` are numbers in `Feedback.sites`. `f1_without` is the F1 had they matched gold at those."""

    description: str
    sites: list[int]
    f1_without: float


@dataclass(frozen=True, eq=False)
class Feedback:
    """`scores` has a row for all labels and then one for each. `habits` come most costly first."""

    annotator: str
    standard: FeedbackReference
    sites: Sites
    scores: pd.DataFrame
    habits: tuple[Habit, ...]
    value_habits: tuple[ValueHabit, ...]

    @property
    def lapses(self) -> list[Lapse]:
        """What they overlook or mislabel, measured against their colleagues and not against gold."""
        return [lapse for lapse in self.standard.lapses if lapse.annotator == self.annotator]

    def versions(self, site: int) -> tuple[Spans, Spans]:
        """The annotator's spans at a site, and gold's."""
        versions = self.sites.versions(site)
        return versions.get(self.annotator, ()), versions.get(self.standard.gold, ())


def feedback(standard: FeedbackReference, annotator: str) -> Feedback:
    pair = standard.corpus.select(layers=[annotator, standard.gold])
    sites = find_sites(edits.set_roles(pair, dict.fromkeys(pair.names(), "annotator")))
    values = value_habits(sites.corpus, standard.attributes, standard.open_values)
    result = Feedback(annotator, standard, sites, _scores(sites), (), values)
    versions = [result.versions(site) for site in range(len(sites))]
    readings = [_readings(*versions[site], sites.text_of(site)) for site in range(len(sites))]
    frequency = Counter(narrow for narrow, _ in readings)
    groups: dict[str, list[int]] = defaultdict(list)
    for site, (narrow, wide) in enumerate(readings):
        groups[narrow if frequency[narrow] >= _RECURRING else wide].append(site)
    total = result.scores.iloc[0]
    habits = []
    for description, members in groups.items():
        own, right = (sum(len(versions[site][side]) for site in members) for side in (0, 1))
        f1 = 2 * (total["matches"] + right) / max(total["marked"] - own + right + total["gold"], 1)
        habits.append(Habit(description, members, float(f1)))
    return replace(
        result, habits=tuple(sorted(habits, key=lambda habit: (-habit.f1_without, habit.description)))
    )


def _scores(sites: Sites) -> pd.DataFrame:
    spans, shared = sites.corpus.spans, sites.site_of_row != SINGLE
    own = spans.layer == 0
    kinds = {"marked": shared & own, "gold": shared & ~own, "matches": own & (sites.site_of_row == UNANIMOUS)}
    counts = {
        name: np.bincount(spans.label[rows], minlength=len(spans.labels)) for name, rows in kinds.items()
    }
    table = pd.DataFrame(
        {"label": [ALL_LABELS, *spans.labels]} | {name: [n.sum(), *n] for name, n in counts.items()}
    )
    table = table[(table["marked"] + table["gold"] > 0) | (table.index == 0)].reset_index(drop=True)
    return table.assign(
        precision=table["matches"] / table["marked"],
        recall=table["matches"] / table["gold"],
        f1=2 * table["matches"] / (table["marked"] + table["gold"]),
    )


def _readings(own: Spans, gold: Spans, text: str) -> tuple[str, str]:
    """A mistake in words: narrowly, with the words at stake if they are what recurs, and widely."""
    mine, right = ("+".join(sorted({span.label for span in side})) for side in (own, gold))
    if not own or not gold:
        wide = f"Marks {mine} where gold has nothing" if own else f"Misses {right}"
    elif mine != right:
        wide = f"Gives {mine} where gold has {right}"
    elif len(own) != len(gold):
        wide = (
            f"Splits one {right} into several" if len(own) > len(gold) else f"Joins several {right} into one"
        )
    elif (own[0].start, own[-1].end) == (gold[0].start, gold[-1].end):
        wide = f"Divides {right} into other fragments"
    else:
        at_start = own[0].start != gold[0].start
        a, b = (own[0].start, gold[0].start) if at_start else (gold[-1].end, own[-1].end)
        words, edge = text[min(a, b) : max(a, b)].strip().lower(), "start" if at_start else "end"
        verb = "Takes in" if a < b else "Leaves out"
        narrow = (
            Message("{} {} at the {} of {}", verb, quote(words), edge, right)
            if words
            else f"{verb} whitespace at an edge"
        )
        return narrow, f"Draws {right} too {'long' if a < b else 'short'}"
    return wide, wide
