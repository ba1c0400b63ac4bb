"""The decisions that the consensus model may learn from."""

from collections.abc import Mapping

from nerdiag.adjudication.inputs import Inputs
from nerdiag.adjudication.records import Decision, Place, Spans


def lessons(inputs: Inputs, decisions: Mapping[Place, Decision]) -> dict[int, Spans]:
    """By site. The model's own suggestions and other bulk choices would only confirm what it thinks."""
    return {
        site: decision.spans
        for place, decision in decisions.items()
        if (decision.basis == "decided" or decision.rule) and (site := inputs.site_of(place)) is not None
    }
