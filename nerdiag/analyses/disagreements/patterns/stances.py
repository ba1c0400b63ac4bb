"""How often each annotator takes each side of a question, and whether they follow a policy or waver."""

from collections import defaultdict

import numpy as np

from nerdiag.analyses.disagreements.patterns.candidates import ALL_LABELS
from nerdiag.analyses.disagreements.patterns.facets import Facet
from nerdiag.analyses.disagreements.patterns.features import SPECIFIC, UNKNOWN_SIDE, Feature
from nerdiag.analyses.disagreements.patterns.pattern import Reason, Stance
from nerdiag.analyses.disagreements.patterns.questions import Question
from nerdiag.analyses.disagreements.patterns.significance import CONSISTENT, AcceptedCandidate
from nerdiag.corpus.arrays import Ints, Mask, run_starts, sort_order

_OPPOSITE = 0.4
"""Annotators stand on opposite sides when their shares of one side differ by this, beyond chance."""


def sides_taken(disputes: dict[Facet, Ints]) -> tuple[Ints, Mask]:
    """The responses that take a side in these disputes, each once, and whether it is the first side."""
    responses, sides = [], []
    for facet, own in disputes.items():
        choices = np.zeros((2, len(facet.mentions.sites)), dtype=np.int64)
        choices[:, facet.site[own]] = facet.choices[0][own], facet.choices[1][own]
        site = facet.mentions.responses.site[facet.response]
        first, second = facet.value == choices[:, site]
        involved = (first | second) & (choices[0] != choices[1])[site]
        responses.append(facet.response[involved])
        sides.append(first[involved])
    response, index = np.unique(np.concatenate(responses), return_index=True)
    return response, np.concatenate(sides)[index]


def choices_made(question: Question) -> tuple[Ints, Mask, bool]:
    """(layer, first side) for each time that the question arose, and whether agreed cases are among them.

    Agreed cases count where a condition names the very words, and for marking, where "everyone marked it"
    is a side under any condition. Elsewhere only the disputes show who does what.
    """
    parts, skippers, counts_agreed = [], [], False
    for facet, own in question.disputes.items():
        counted: dict[Feature, list[AcceptedCandidate]] = defaultdict(list)
        for finding in question.findings:
            if finding.facet is facet and (facet.name == "marking" or finding.feature.name in SPECIFIC):
                counted[finding.feature].append(finding)
        side = np.full(len(facet.mentions), UNKNOWN_SIDE)
        disputed = np.isin(np.arange(len(facet.site)), own)
        for feature, findings in counted.items():
            disputed |= _add_agreed(side, facet, feature, findings, own)
            skippers.append(_skippers(facet, feature, findings))
        side[facet.disputed], disputed[list(question.split_off)] = UNKNOWN_SIDE, False
        mention, layer = facet.present
        agreed = side[mention] != UNKNOWN_SIDE
        counts_agreed |= bool(agreed.any()) or (facet.name == "marking")
        response, first = sides_taken({facet: np.flatnonzero(disputed)})
        parts.append((mention[agreed], layer[agreed], side[mention[agreed]] == 0))
        parts.append(
            (facet.mentions.responses.site[response], facet.mentions.responses.layer[response], first)
        )
    place, layer, first = (np.concatenate(column) for column in zip(*parts, strict=True))
    # Each annotator counts once at each mention, by their last entry.
    order = sort_order(place, layer)[::-1]
    last = order[run_starts(place[order], layer[order])]
    layer = np.concatenate([layer[last], *skippers])
    return layer, np.pad(first[last], (0, len(layer) - len(last))), counts_agreed


def _add_agreed(
    side: Ints, facet: Facet, feature: Feature, findings: list[AcceptedCandidate], own: Ints
) -> Mask:
    """Note in `side` what was agreed under these conditions, and return the disputes that meet them."""
    width = len(facet.mentions.sites.corpus.labels)
    involved = np.unique(facet.label[own]).tolist()
    keys = [
        finding.value * width + label
        for finding in findings
        for label in (involved if finding.label == ALL_LABELS else (finding.label, finding.other))
    ]
    label = facet.mentions.label[feature.mention]
    meets = np.isin(feature.code * width + label, keys)
    disputes = np.isin(feature.of_dispute * width + facet.label, keys)
    if facet.name == "label":
        side[feature.mention[meets]] = label[meets] == findings[0].other
        of_pair: Mask = (
            disputes & (facet.choices[0] == findings[0].label) & (facet.choices[1] == findings[0].other)
        )
        return of_pair
    side[feature.mention[meets]] = 0 if feature.side is None else feature.side[meets]
    return disputes


def _skippers(facet: Facet, feature: Feature, findings: list[AcceptedCandidate]) -> Ints:
    """The layers that read one of the strings where nobody marked it, with an entry for each time."""
    if feature.skipped is None:
        return np.zeros(0, dtype=np.int64)
    corpus, (code, start, end) = facet.mentions.sites.corpus, feature.skipped
    meets = np.flatnonzero(np.isin(code, [finding.value for finding in findings]))
    shortest = meets[run_starts(start[meets])]
    start, end = start[shortest], end[shortest]
    doc = corpus.offsets.searchsorted(start, side="right") - 1
    item, layer = corpus.coverage.covering(doc, start - corpus.offsets[doc], end - corpus.offsets[doc])
    shared: Ints = layer[np.bincount(item)[item] > 1]
    return shared


def reason_of(question: Question, in_disputes: tuple[Stance, ...]) -> Reason:
    """`policy` if the disputes run one way, overall or for each of the words; else `ambiguous`."""
    first, second = np.array([(s.first, s.second) for s in in_disputes]).T
    # Each annotator's smoothed share of the first side, and its standard error.
    share = (first + 0.5) / (first + second + 1)
    doubt = np.sqrt(share * (1 - share) / (first + second))
    if (share - doubt).max() - (share + doubt).min() >= _OPPOSITE:
        return "policy"
    steady = sum(
        len(finding.explained)
        for finding in question.findings
        if not finding.pooled and finding.share >= CONSISTENT and finding.significant
    )
    return (
        "policy" if 2 * steady > sum(len(finding.explained) for finding in question.findings) else "ambiguous"
    )
