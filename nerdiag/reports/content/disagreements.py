"""The disagreement report: the questions for the guideline, and every site in its context."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from nerdiag.analyses.disagreements.analysis import Disagreements
from nerdiag.analyses.disagreements.attributes.disputes import AttributeDisputes
from nerdiag.analyses.disagreements.patterns.advice import what_to_do
from nerdiag.analyses.disagreements.patterns.pattern import Pattern
from nerdiag.analyses.disagreements.site_table import with_own_spans
from nerdiag.core.messages import Message
from nerdiag.core.wording import count, score
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.json_form import span_to_json
from nerdiag.corpus.span import Spans, bare
from nerdiag.project.agenda.questions import clear_cases
from nerdiag.reports.content.attribute_sites import attribute_sections
from nerdiag.reports.content.links import link_site_sections
from nerdiag.reports.model import (
    Block,
    Column,
    Figure,
    Figures,
    Paragraph,
    Passage,
    PassageLane,
    Passages,
    Report,
    Section,
    Table,
    lane_of,
    passage_in,
)
from nerdiag.reports.palette import KIND_MEANINGS
from nerdiag.reports.subjects import Subjects

if TYPE_CHECKING:
    from nerdiag.analyses.consensus.suggestions import Suggestions

_BROAD = "These recur too, but over too many unlike cases to put to a meeting as one question."
_IF_SETTLED = "Pooled exact F1 if, in these sites, the smaller side had given the larger side's version."


def disagreements_report(
    result: Disagreements,
    sites: Ints | None = None,
    *,
    suggestions: "Suggestions | None" = None,
    attributes: AttributeDisputes | None = None,
) -> Report:
    """The report of the disagreements. With `sites`, only of those and of their patterns.

    `attributes` are the disputes about attributes to list, if not all.
    """
    corpus, attributes = result.grouping.corpus, attributes or result.attributes
    has_spans = result.f1_exact is not None or not attributes.sites
    return Report(
        "Disagreements",
        [
            _summary_section(result, sites, attributes, by_kind=has_spans),
            *pattern_sections(result, sites),
            *([sites_section(result, sites, suggestions=suggestions)] if has_spans else ()),
            *attribute_sections(attributes),
            *(link_site_sections(result.links) if sites is None else ()),
        ],
        subtitle=f"{count(len(corpus.layers), 'annotator')}, {count(len(corpus.documents), 'document')}",
        data=disagreements_data(result, sites, suggestions=suggestions, attributes=attributes),
        notices=result.notices,
        labels=corpus.labels,
        annotators=corpus.names(),
        subjects=Subjects.of(corpus),
    )


def disagreements_data(
    result: Disagreements,
    sites: Ints | None = None,
    *,
    suggestions: "Suggestions | None" = None,
    attributes: AttributeDisputes | None = None,
    lazy: bool = False,
) -> dict[str, Any]:
    """The JSON of the disagreements, or only of `sites`, with any `suggestions` beside them.

    If `lazy`, its sites are an iterator.
    """
    data = result.lazy_json(sites) | (attributes or result.attributes).to_json()
    if suggestions is not None:
        data["sites"] = (_with_suggestion(entry, result, suggestions) for entry in data["sites"])
    return data if lazy else data | {"sites": list(map(with_own_spans, data["sites"]))}


def _with_suggestion(entry: dict[str, Any], result: Disagreements, given: "Suggestions") -> dict[str, Any]:
    site = entry["site"]
    spans = [span_to_json(span, result.grouping.text_of(site)) for span in given.spans[site]]
    return entry | {"suggestion": spans, "confidence": float(given.confidence[site])}


def _summary_section(
    result: Disagreements, sites: Ints | None, attributes: AttributeDisputes, *, by_kind: bool
) -> Section:
    blocks: list[Block] = [Paragraph(result.conclusion)]
    if sites is not None and len(sites) < len(result.grouping):
        blocks.append(Paragraph(f"What follows covers {len(sites):,} of those places."))
    if attributes.chosen:
        blocks.append(Paragraph(attributes.conclusion))
    if not by_kind:
        return Section("kinds", "Summary", blocks)
    counts = result.count_by("kind", sites)
    figures = [
        Figure(kind.capitalize(), counts[kind], format="count", note=note)
        for kind, note in KIND_MEANINGS.items()
    ]
    unanimous = Figure(
        "Unanimous", result.unanimous, format="count", note="Spans that all their readers gave."
    )
    return Section("kinds", "Disagreements by kind", [*blocks, Figures([*figures, unanimous])])


def pattern_sections(result: Disagreements, sites: Ints | None = None) -> list[Section]:
    """The questions and then the broad habits: a list, and each with its evidence. Empty if there is none."""
    patterns = result.patterns_in(sites)
    questions, broad = ([one for one in patterns if one.is_broad == wanted] for wanted in (False, True))
    sections = []
    if questions:
        details = [block for n, one in enumerate(questions, 1) for block in _evidence(result, one, f"{n}. ")]
        sections += [
            Section("patterns", "Questions for the guideline", [_listed(result, questions, "Question")]),
            Section("evidence", "The evidence for each question", details, in_summary=len(patterns) == 1),
        ]
    if broad:
        details = [block for one in broad for block in _evidence(result, one)]
        sections += [
            Section("habits", "Broad habits", [Paragraph(_BROAD), _listed(result, broad, "Habit")]),
            Section("habit-evidence", "The evidence for each habit", details, in_summary=len(patterns) == 1),
        ]
    return sections


def _listed(result: Disagreements, patterns: Sequence[Pattern], heading: str) -> Table:
    frame = result.patterns.set_index("id", drop=False).loc[[pattern.id for pattern in patterns]]
    columns = [
        Column("description", heading),
        Column("sites", "Sites", "count"),
        Column("reason", "Reason"),
        Column("f1_if_settled", "F1 if settled", "score", explanation=_IF_SETTLED),
    ]
    note = f"Exact F1 is {score(result.f1_exact)} now. Each pattern is counted over the whole corpus."
    title = "Habits" if patterns[0].is_broad else "Patterns"
    return Table(title, frame.reset_index(drop=True), columns, note=note, latex=True)


def _evidence(result: Disagreements, pattern: Pattern, number: str = "") -> list[Block]:
    examples = [
        _passage(result, site, _rivals(result, site, both)) for site, both in clear_cases(result, pattern)
    ]
    return [
        Paragraph(Message("{}{}", number, pattern.description), "heading"),
        Paragraph(pattern.evidence),
        Paragraph(what_to_do(pattern)),
        Paragraph(
            f"It comes up at {count(len(pattern.sites), 'site')} in "
            f"{count(pattern.documents, 'document')}. One answer would take exact F1 from "
            f"{score(result.f1_exact)} to {score(pattern.f1_if_settled)}.",
            "note",
        ),
        *[Paragraph(pattern.detail, "detail")] * bool(pattern.detail),
        *[Passages("Examples", examples)] * bool(examples),
    ]


def _rivals(result: Disagreements, site: int, versions: Sequence[Spans]) -> list[PassageLane]:
    """Each of these versions of a site, under the name of one who gave it."""
    givers = {bare(spans): name for name, spans in reversed(result.grouping.versions(site).items())}
    return [lane_of(givers[spans], spans) for spans in versions]


def sites_section(
    result: Disagreements, sites: Ints | None = None, *, suggestions: "Suggestions | None" = None
) -> Section:
    """Every site in its context. This is what a CSV file holds."""
    grouping = result.grouping
    numbers = np.arange(len(grouping)) if sites is None else sites
    table: pd.DataFrame = result.sites.iloc[numbers]
    versions = grouping.all_versions() if sites is None else map(grouping.versions, sites)
    rows = zip(
        *(table[key].tolist() for key in ("kind", "pattern", "surface", "detail", "reason")), strict=True
    )
    columns = [
        Column("surface", "Surface", holds="kind"),
        Column("detail", "Detail"),
        Column("reason", "Reason"),
    ]
    if suggestions is not None:
        columns += [Column("suggestion", "Suggestion"), Column("confidence", "Confidence", "score")]
    passages = []
    for site, given, (kind, pattern, *values) in zip(numbers.tolist(), versions, rows, strict=True):
        if suggestions is not None:
            offered = [f"{span.label} {span.start}-{span.end}" for span in suggestions.spans[site]]
            values += ["; ".join(offered) or "no entity", float(suggestions.confidence[site])]
        lanes = [lane_of(name, version) for name, version in given.items()]
        passages.append(_passage(result, site, lanes, kind=kind, pattern=pattern or "", values=values))
    questions = {pattern.id: pattern.description for pattern in result.patterns_in(sites)}
    block = Passages("Sites", passages, browse=True, columns=columns, patterns=questions, csv=True)
    return Section("sites", "Sites in context", [block], in_summary=sites is not None)


def _passage(result: Disagreements, site: int, lanes: Sequence[PassageLane], **details: Any) -> Passage:
    sites = result.grouping
    document = sites.corpus.documents[sites.doc[site]]
    return passage_in(
        document.text, document.id, int(sites.start[site]), int(sites.end[site]), lanes, **details
    )
