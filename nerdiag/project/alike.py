"""Deciding alike: one answer for the open sites that have the same dispute."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from nerdiag.core.wording import count, quote
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.span import Span, Spans, ordered
from nerdiag.project.records import Decision, Place, Step
from nerdiag.project.state import AdjudicationState, Status


def alike_sites(adjudication: AdjudicationState, place: Place) -> Ints:
    """The other sites that a decision at this place may settle too, in document order.

    They are open and not deferred, and outside finished documents. A place of a check sample neither is one
    nor has any, since an estimate must not learn from the sample that it is judged on.
    """
    inputs, ledger = adjudication.inputs, adjudication.ledger
    site = inputs.site_of(place)
    sampled = [drawn for sample in ledger.samples.values() for drawn in sample.expected]
    if site is None or place in sampled:
        return np.zeros(0, dtype=np.int64)
    alike = (inputs.disputes == inputs.disputes[site]) & (adjudication.status == Status.OPEN)
    alike[[number for number in (site, *map(inputs.site_of, sampled)) if number is not None]] = False
    found, documents = np.flatnonzero(alike), adjudication.corpus.documents
    if ledger.finished:
        return found[[documents[doc].id not in ledger.finished for doc in inputs.sites.doc[found].tolist()]]
    return found


def singled_out(adjudication: AdjudicationState, sites: Ints) -> Mask:
    """Which of these sites the adjudicator has flagged, or has left out of a rule."""
    rules = adjudication.ledger.rules.values() if len(sites) else ()
    excepted = (adjudication.inputs.site_of(place) for rule in rules for place in rule.exceptions)
    return adjudication.flagged[sites] | np.isin(sites, [site for site in excepted if site is not None])


def carried(
    adjudication: AdjudicationState, place: Place, spans: Spans, sites: Iterable[int]
) -> dict[Place, Decision]:
    """What an answer at one place decides at some of its `alike_sites`, where it fits there."""
    inputs, decisions = adjudication.inputs, {}
    text, made = inputs.text(place.document), {place.document: list(spans)}
    own = [span for span in spans if span not in place.spans]
    where = f"{place.start}–{place.end} in {place.document}"
    reason = f"The same dispute as {quote(text[place.start : place.end])} at {where}"
    for site in sites:
        other = inputs.site_place(site)
        shift, versions = other.start - place.start, inputs.versions(other)
        # A span that was given there keeps its own attributes and regions, and never takes this place's.
        given = {span: span for version in reversed(list(versions.values())) for span in version}
        moved = ordered(given.get(new, new) for new in (_shifted(span, shift) for span in spans))
        beside = made.setdefault(other.document, [])
        same_text = all(_reads_alike(span, text, inputs.text(other.document), shift) for span in own)
        if same_text and not any(_collides(adjudication, other, span, beside) for span in moved):
            decisions[other] = Decision(moved, versions, "rule", reason)
            beside += [span for span in moved if span not in given]
    return decisions


def with_alike(adjudication: AdjudicationState, step: Step, sites: Iterable[int] | None = None) -> Step:
    """A step that decides one site, extended to those of its `alike_sites` that are among `sites`.

    By default those are all that were not `singled_out`. A step that changes other places too, as a join
    does, stays as it is.
    """
    if len(step.decisions) != 1:
        return step
    ((place, decision),) = step.decisions.items()
    allowed = alike_sites(adjudication, place)
    chosen = allowed[~singled_out(adjudication, allowed) if sites is None else np.isin(allowed, list(sites))]
    others = carried(adjudication, place, decision.spans, chosen.tolist()) if decision else {}
    if not others:
        return step
    summary = f"{step.summary}, here and in {count(len(others), 'more place')} with the same dispute"
    # An undo shows the last place of a step.
    return replace(step, summary=summary, decisions={**others, **step.decisions})


def _shifted(span: Span, shift: int) -> Span:
    return Span(tuple((start + shift, end + shift) for start, end in span.fragments), span.label)


def _reads_alike(span: Span, text: str, other: str, shift: int) -> bool:
    """Whether a span finds its words in another text, and cuts no word there that it leaves whole here."""
    if span.start + shift < 0 or not other.startswith(text[span.start : span.end], span.start + shift):
        return False
    return all(_cuts_word(text, at) or not _cuts_word(other, at + shift) for at in (span.start, span.end))


def _cuts_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isalnum()


def _collides(adjudication: AdjudicationState, place: Place, span: Span, beside: list[Span]) -> bool:
    """Whether a span overlaps gold, another open site or one `beside` it, as no annotator's span does."""
    inputs, document = adjudication.inputs, place.document
    rivals = [*adjudication.gold_near(document, span.start, span.end, without=place), *beside]
    if span not in place.spans:
        rows = inputs.rows_near(document, span.start, span.end)
        rows = rows[inputs.sites.site_of_row[rows] >= 0]
        rows = rows[adjudication.status[inputs.sites.site_of_row[rows]] < Status.CHANGED]
        rivals += [near for near in inputs.spans.spans(rows) if near not in place.spans]

    def authors(given: Span) -> set[int]:
        return set(inputs.spans.layer[inputs.rows_of(document, given)].tolist())

    return any(
        rival == span or authors(span).isdisjoint(authors(rival))
        for rival in rivals
        if span.shared_length(rival) and adjudication.corpus.schema.compares(span.label, rival.label)
    )
