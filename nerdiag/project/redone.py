"""Where annotators came round to a decision after it was made, which is no agreement of their own."""

from dataclasses import dataclass, field

from nerdiag.corpus.span import Span
from nerdiag.project.ledger import Ledger
from nerdiag.project.records import Decision


@dataclass
class Redone:
    """The `documents` with such work, and the decided `spans` that everyone gave only then."""

    documents: set[str] = field(default_factory=set)
    spans: set[tuple[str, Span]] = field(default_factory=set)


def redone_work(ledger: Ledger) -> Redone:
    """From the decisions that each reload replaced, which hold what the annotators had before it."""
    redone = Redone()
    for step, replaced in ledger.reloads():
        before = [(at, old) for at, old in replaced.decisions.items() if old and at.subject == "spans"]
        overruled = {at.document for at, old in before if not _is_agreed(old)}
        unaided = {(at.document, old.spans) for at, old in before if _is_agreed(old)}
        for place, made in step.decisions.items():
            if not made or place.subject != "spans" or place.document not in overruled:
                continue
            if _is_agreed(made) and (place.document, made.spans) not in unaided:
                redone.documents.add(place.document)
                redone.spans.update((place.document, span) for span in made.spans)
    return redone


def _is_agreed(decision: Decision) -> bool:
    return set(decision.inputs.values()) == {decision.spans}
