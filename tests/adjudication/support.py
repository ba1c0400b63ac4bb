from nerdiag.adjudication.outcomes.gold import derive_gold
from nerdiag.adjudication.revising.revisions import take_import
from nerdiag.adjudication.workbench import Workbench
from nerdiag.corpus.span import Span
from nerdiag.disputes.answers.answer import Answer, Condition
from tests.support import spans_of

LOC_IS_ORG = Answer("relabel", (Condition("LOC", firm=True),), "Label it ORG, not LOC.", "ORG")


def gold_of(bench, doc=0, **options):
    return spans_of(derive_gold(bench, **options).corpus, "gold", doc)


def revised(bench, revision):
    bench.ledger.apply(revision.step)
    return Workbench(revision.inputs, bench.ledger)


def reloaded(bench, corpus):
    return revised(bench, take_import(bench, bench.corpus, corpus, 2))


def spans(*triples):
    return tuple(Span.at(*triple) for triple in triples)
