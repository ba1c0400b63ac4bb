"""Camps: annotators who skip the very same mentions of a label, which lapses would not do.

This finds a shared habit on a class of words that no feature names, among more lapses than one annotator's
figures could rise above.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from nerdiag.analyses.disagreements.answers.answer import ANY
from nerdiag.analyses.disagreements.patterns.candidates import EITHER_SIDE
from nerdiag.analyses.disagreements.patterns.facets import Facet
from nerdiag.analyses.disagreements.patterns.features import Feature, FeatureSource
from nerdiag.analyses.disagreements.patterns.significance import AcceptedCandidate, found_by
from nerdiag.corpus.arrays import Floats, Ints, Mask, connected

_SMALLEST_TEAM, _FEWEST_SKIPS, _FEWEST_SHARED = 5, 20, 30
# Two annotators' skips correlate this much more than each one's do with other colleagues'.
_CLOSER = 0.2
# Where everyone's skips correlate more than this, some mentions are simply hard to spot.
_HARD_MENTIONS = 0.1
# The camp skips a string more often than this.
_MOSTLY = 0.55
_EXPLAINED = 0.5
# The chance of any false camp, shared among all labels and pairs of annotators.
_LEVEL = 0.01


def find_camps(
    facet: Facet, features: list[Feature], source: FeatureSource, found: list[AcceptedCandidate]
) -> Iterator[AcceptedCandidate]:
    """A finding for each camp, with the disputes on the strings that it mostly skips.

    A camp is left out if what was `found` already explains most of them.
    """
    corpus = facet.mentions.sites.corpus
    if facet.name != "marking" or len(corpus.layers) < _SMALLEST_TEAM:
        return
    everywhere = next(feature for feature in features if feature.name == ANY)
    mention, layer = facet.present
    skips = facet.skips
    labels, string = facet.mentions.label[mention], source.string_code[mention]
    for label in np.unique(facet.label).tolist():
        own = np.flatnonzero(labels == label)
        often = np.flatnonzero(np.bincount(layer[own], skips[own]) >= _FEWEST_SKIPS)
        if len(often) < _SMALLEST_TEAM:
            continue
        own = own[np.isin(layer[own], often)]
        for camp in _camps(
            often.searchsorted(layer[own]), mention[own], skips[own], _LEVEL / len(corpus.labels)
        ):
            theirs = own[np.isin(layer[own], often[camp])]
            rate = np.bincount(string[theirs], skips[theirs]) / np.maximum(np.bincount(string[theirs]), 1)
            habit = theirs[skips[theirs] & (rate[string[theirs]] > _MOSTLY)]
            disputes = np.flatnonzero(np.isin(facet.site, mention[habit]))
            if len(disputes) < _FEWEST_SKIPS or found_by(found, disputes).mean() > _EXPLAINED:
                continue
            share, anyone = len(habit) / len(theirs), len(corpus.layers)
            slips = len(disputes) * float(np.delete(skips[own], own.searchsorted(theirs)).mean())
            yield AcceptedCandidate(
                facet,
                everywhere,
                0,
                label,
                label,
                anyone,
                EITHER_SIDE,
                True,
                share,
                slips,
                disputes,
                disputes,
            )


def _camps(who: Ints, mention: Ints, skips: Mask, level: float) -> Iterator[Ints]:
    """The groups of annotators whose skips go together, from one entry for each mention that each read."""
    phi, shared = _correlations(who, mention, skips)
    known = shared >= _FEWEST_SHARED
    np.fill_diagonal(known, False)
    usual = np.array(
        [np.median(row[own]) if own.sum() > 2 else 1.0 for row, own in zip(phi, known, strict=True)]
    )
    usual = np.maximum(np.maximum.outer(usual, usual), 0)
    beyond_chance = ndtr((usual - phi) * np.sqrt(shared)) < level / max(known.sum() / 2, 1)
    close = known & beyond_chance & (usual <= _HARD_MENTIONS) & (phi >= usual + _CLOSER)
    first, second = np.nonzero(close)
    group = connected(first, second, len(close))
    for number in np.flatnonzero(np.bincount(group) > 1).tolist():
        if 2 * (group == number).sum() <= len(group):
            yield np.flatnonzero(group == number)


def _correlations(who: Ints, mention: Ints, skips: Mask) -> tuple[Floats, Floats]:
    """For each two annotators, the phi coefficient of their skips, and how many mentions both read."""
    read, skipped = (sparse.csr_array((v, (who, mention))) for v in (np.ones(len(who)), skips.astype(float)))
    shared, own, both = ((a @ b.T).toarray() for a, b in ((read, read), (skipped, read), (skipped, skipped)))
    spread = own * (shared - own)
    return (shared * both - own * own.T) / np.sqrt(np.maximum(spread * spread.T, 1)), shared
