"""The consensus model's suggestions for a project, and the decisions that it learns from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from threading import Lock
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.core.progress import Progress, silent
from nerdiag.corpus.arrays import Floats
from nerdiag.corpus.span import Spans
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.records import Decision, Place

if TYPE_CHECKING:
    from nerdiag.analyses.consensus.suggestions import Suggestions

# By seed, for as long as the sites are in use. The lock makes a second job wait instead of training too.
_trained: "WeakKeyDictionary[Sites, dict[int, Suggestions]]" = WeakKeyDictionary()
_training = Lock()


@dataclass(frozen=True, eq=False)
class SiteSuggestions:
    """For each site: the suggested spans, the probability that they are right, and an answer's worth."""

    spans: Sequence[Spans]
    confidence: Floats
    usefulness: Floats


def site_suggestions(
    inputs: IndexedInputs, decisions: Mapping[Place, Decision], progress: Progress = silent
) -> SiteSuggestions:
    """What `next_site` and the window's queue go by."""
    latest = suggestions_after(inputs.sites, training_decisions(inputs, decisions), progress=progress)
    waiting = np.ones(len(inputs.sites), dtype=np.bool_)
    waiting[[site for site in map(inputs.site_of, decisions) if site is not None]] = False
    return SiteSuggestions(latest.spans, latest.confidence, latest.usefulness(np.flatnonzero(waiting)))


def suggestions_after(
    sites: Sites, settled: Mapping[int, Spans], *, seed: int = 0, progress: Progress = silent
) -> "Suggestions":
    """Each site's suggestion, given the `training_decisions`. Only the first call has to read the text."""
    from nerdiag.analyses.consensus.suggestions import suggest

    with _training:
        models = _trained.setdefault(sites, {})
        if seed not in models:
            models[seed] = suggest(sites, seed=seed, progress=progress)
    return models[seed].refreshed(settled) if settled else models[seed]


def earlier_decisions(decisions: Mapping[Place, Decision], bits: int) -> Mapping[Place, Decision]:
    """The decisions as they were when the number made one at a time was last round, to so many bits."""
    own = [number for number, decision in enumerate(decisions.values()) if decision.basis == "decided"]
    excess = max(len(own).bit_length() - bits, 0)
    kept = len(own) >> excess << excess
    return dict(islice(decisions.items(), own[kept] if kept < len(own) else None))


def training_decisions(inputs: IndexedInputs, decisions: Mapping[Place, Decision]) -> dict[int, Spans]:
    """By site: what a person decided one at a time, and at most as many sites that rules settled.

    Bulk choices would only confirm what the model or the majority thinks. A rule is one judgement, and its
    sites are picked by their answer: all the sites of a large "do not mark" would teach that nothing is an
    entity. So each rule gives an equal share, spread evenly over its sites.
    """
    own: dict[int, Spans] = {}
    by_rule: dict[str, list[tuple[int, Spans]]] = defaultdict(list)
    for place, decision in decisions.items():
        if decision.basis == "decided" and (site := inputs.site_of(place)) is not None:
            own[site] = decision.spans
        elif decision.rule and (site := inputs.site_of(place)) is not None:
            by_rule[decision.rule].append((site, decision.spans))
    sampled: dict[int, Spans] = {}
    for settled in map(sorted, by_rule.values()):
        share = min(len(own) // len(by_rule), len(settled))
        sampled.update(settled[number * len(settled) // share] for number in range(share))
    return own | sampled
