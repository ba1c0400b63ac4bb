from nerdiag.analyses.disagreements.answers.answer import Answer, Condition
from nerdiag.corpus.span import Span
from nerdiag.project.outcomes.gold import derive_gold
from nerdiag.project.reload.revisions import take_import
from nerdiag.project.state import AdjudicationState
from tests.support import spans_of

LOC_IS_ORG = Answer("relabel", (Condition("LOC", binding=True),), "Label it ORG, not LOC.", "ORG")


def gold_of(adjudication, doc=0, **options):
    return spans_of(derive_gold(adjudication, **options).corpus, "gold", doc)


def revised(adjudication, revision):
    adjudication.ledger.apply(revision.step)
    return AdjudicationState(revision.inputs, adjudication.ledger)


def reloaded(adjudication, corpus):
    return revised(adjudication, take_import(adjudication, adjudication.corpus, corpus, 2))


def spans(*triples):
    return tuple(Span.at(*triple) for triple in triples)
