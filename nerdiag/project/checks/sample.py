"""Drawing a check sample, and how far its check has come."""

import secrets
from numbers import Integral
from typing import Literal

import numpy as np

from nerdiag.analyses.disagreements.sites import UNANIMOUS
from nerdiag.core.errors import InputError
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.span import Spans, bare
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.records import CheckSample, Place, Step
from nerdiag.project.state import AdjudicationState

Population = Literal["sites", "unanimous"]
NOUNS: dict[Population, str] = {"sites": "site", "unanimous": "unanimous span"}
# If none of a hundred random spans is wrong, under 4% of all are.
SIZES: dict[Population, int] = {"sites": 60, "unanimous": 100}


def checked_population(of: Population) -> Population:
    if not isinstance(of, str) or of not in NOUNS:
        raise InputError(f"of cannot be {of!r}. Choose from: {', '.join(NOUNS)}.", code="bad-option")
    return of


def members(inputs: IndexedInputs, of: Population) -> Ints:
    """The number of every site, or the row of every unanimous span."""
    if of == "sites":
        return np.arange(len(inputs.sites))
    return np.flatnonzero(inputs.distinct & (inputs.sites.site_of_row == UNANIMOUS))


def member_at(inputs: IndexedInputs, of: Population, place: Place) -> int | None:
    """Which of the `members` a place is."""
    site = inputs.site_of(place)
    if of == "sites" or site is not None or place.subject != "spans":
        return site if of == "sites" else None
    rows = inputs.rows_of(place.document, place.spans[0])
    return rows[0] if rows and inputs.sites.site_of_row[rows[0]] == UNANIMOUS else None


def pool(adjudication: AdjudicationState, of: Population) -> Ints:
    """The `members` that nobody decided one by one."""
    inputs, decisions = adjudication.inputs, adjudication.ledger.decisions
    decided = {member_at(inputs, of, place) for place, made in decisions.items() if made.basis == "decided"}
    return np.setdiff1d(members(inputs, of), [member for member in decided if member is not None])


def draw(
    adjudication: AdjudicationState, of: Population, size: int | None = None, seed: int | None = None
) -> Step | None:
    """The step that puts a new sample in place of the last, or None if there is nothing to draw from."""
    size = _whole(SIZES[checked_population(of)] if size is None else size, "The sample's size", 1)
    seed = _whole(secrets.randbits(32) if seed is None else seed, "The seed", 0)
    inputs, candidates = adjudication.inputs, pool(adjudication, of)
    if not len(candidates):
        return None
    expected: dict[Place, Spans | None] = {}
    for member in np.random.default_rng(seed).permutation(candidates)[:size].tolist():
        place = inputs.site_place(member) if of == "sites" else inputs.row_place(member)
        made = adjudication.decision(place)
        expected[place] = bare(made.spans) if made else None if of == "sites" else place.spans
    summary = f"Draw a check sample of {count(len(expected), NOUNS[of])}"
    return Step("sample", summary, samples={of: CheckSample(expected, len(candidates), seed)})


def unchecked(adjudication: AdjudicationState, of: Population) -> list[Place]:
    """The places of the sample that still have to be decided one by one, in the order of the draw."""
    ledger = adjudication.ledger
    return (
        [at for at in ledger.samples[of].expected if ledger.awaits_check(at)] if of in ledger.samples else []
    )


def outlasts(old: IndexedInputs, new: IndexedInputs) -> bool:
    """Whether a sample of the `old` inputs is one of the `new`: the same texts, spans and sites."""

    def content(inputs: IndexedInputs) -> tuple[object, ...]:
        spans, sites = inputs.spans, inputs.sites
        columns = (spans.doc, spans.layer, sites.site_of_row, *sites.covering)
        texts = [(document.id, document.text) for document in inputs.corpus.documents]
        return texts, spans.spans(slice(None)), [column.tolist() for column in columns]

    return len(old.spans) == len(new.spans) and content(old) == content(new)


def _whole(value: int, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.", code="bad-option")
    return int(value)
