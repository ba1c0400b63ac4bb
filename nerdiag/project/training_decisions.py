"""The decisions that the consensus model may learn from."""

from collections import defaultdict
from collections.abc import Mapping

from nerdiag.corpus.span import Spans
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.records import Decision, Place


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
