"""The actions that an adjudicator who knows the agreed version needs: python -m tests.benchmarks.adjudicator

A decision is one action. A rule or a bulk step is two, and one more for each site that has to be unticked,
which is then decided on its own. Every site ends as the agreed version has it. Rows read in a preview are
no actions, so they are counted apart.
"""

from pathlib import Path

import numpy as np

from nerdiag import load
from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.analysis import disagreements
from nerdiag.corpus.span import bare
from nerdiag.project import actions, rules
from nerdiag.project.state import AdjudicationState
from nerdiag.project.suggestions import training_decisions

DATA = Path(__file__).resolve().parents[3] / "shared/data"
CONFIDENCE = 0.7
BATCH = 40


class Adjudicator:
    def __init__(self, corpus):
        self.found = disagreements(corpus)
        self.adjudication = AdjudicationState.of(corpus, self.found.grouping)
        self.answers = agreed_versions(self.adjudication)
        self.actions = {"rules": 0, "bulk": 0, "single": 0}
        self.rows_read = 0

    def wrong(self, preview):
        return [
            change.place for change in preview.changes if bare(change.spans) != self.answers[change.place]
        ]

    def apply(self, preview, kind):
        wrong = self.wrong(preview)
        self.adjudication.apply(rules.apply_preview(self.adjudication, preview, exceptions=wrong))
        self.actions[kind] += 2 + len(wrong)
        self.rows_read += len(preview.changes)
        self.decide(wrong)

    def decide(self, places):
        for place in places:
            self.adjudication.apply(actions.decide(self.adjudication, place, self.answers[place]))
        self.actions["single"] += len(places)

    def make_rules(self):
        """For each pattern, the answer that the agreed version follows, if it follows one clearly."""
        for pattern in self.found.ranked:
            previews = [rules.preview_rule(self.adjudication, answer) for answer in pattern.answers]
            best = max(
                previews,
                key=lambda preview: len(preview.changes) - 2 * len(self.wrong(preview)),
                default=None,
            )
            if best and len(best.changes) > 2 + len(self.wrong(best)) / (1 - CONFIDENCE):
                self.apply(best, "rules")

    def follow_suggestions(self):
        """Decide a batch of the least certain, then accept the confident ones, until none is open."""
        adjudication, suggestions = self.adjudication, suggest(self.found.grouping)
        while len(adjudication.open_sites):
            batch = adjudication.open_sites[
                np.argsort(suggestions.confidence[adjudication.open_sites], kind="stable")
            ][:BATCH]
            self.decide([adjudication.inputs.site_place(site) for site in batch.tolist()])
            suggestions = suggestions.refreshed(
                training_decisions(adjudication.inputs, adjudication.ledger.decisions)
            )
            preview = rules.preview_suggestions(
                adjudication,
                suggestions.spans,
                suggestions.confidence,
                CONFIDENCE,
                adjudication.open_sites.tolist(),
            )
            if len(preview.changes) >= BATCH // 4:
                self.apply(preview, "bulk")


def agreed_versions(adjudication):
    """Each gold span that nobody agreed on already belongs to the site that it overlaps most."""
    corpus, inputs = adjudication.corpus, adjudication.inputs
    answers = {inputs.site_place(site): [] for site in range(len(inputs.sites))}
    gold = corpus.spans.layer == corpus.layer_index(corpus.names("gold")[0])
    for doc, span in zip(corpus.spans.doc[gold].tolist(), corpus.spans.spans(gold), strict=True):
        document = corpus.documents[doc].id
        if inputs.undisputed_label(inputs.place_of(document, span)) is None:
            near = {
                inputs.row_place(row) for row in inputs.rows_near(document, span.start, span.end).tolist()
            }
            fits = {
                p: max(span.shared_length(s) / max(s.length, span.length) for s in p.spans)
                for p in sorted(near)
                if p in answers
            }
            if fits:
                answers[max(fits, key=fits.get)].append(span)
    return {place: bare(spans) for place, spans in answers.items()}


def corpora():
    yield "novels-doccano", load(DATA / "novels-doccano/annotation/gs")
    barner = DATA / "barner/data"
    final = [f"gold={path}" for path in sorted((barner / "BarNER-final").glob("bar-wiki-*"))]
    corpus = load(*sorted((barner / "BarNER-double").glob("bar_wiki_*")), *final)
    yield (
        "barner, wiki",
        corpus.select(documents=np.unique(corpus.with_role("annotator").coverage.doc).tolist()),
    )


if __name__ == "__main__":
    for name, corpus in corpora():
        person = Adjudicator(corpus)
        person.make_rules()
        person.follow_suggestions()
        assert {
            place: bare(made.spans) for place, made in person.adjudication.ledger.decisions.items()
        } == person.answers
        total, sites = sum(person.actions.values()), len(person.answers)
        print(
            f"{name} {corpus.names()}: {total} actions for {sites} sites ({total / sites:.0%}): "
            f"{person.actions}; {person.rows_read} rows read"
        )
