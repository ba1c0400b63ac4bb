"""Three to five plain findings, most pressing first, each with the place that shows its evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from nerdiag.analyses.agreement.diagnosis.causes import Cause
from nerdiag.analyses.agreement.diagnosis.conclusion import basis_in_words, cause_in_words
from nerdiag.analyses.agreement.diagnosis.coverage_grid import CoverageGrid
from nerdiag.analyses.agreement.diagnosis.label_families import LabelFamilies
from nerdiag.analyses.agreement.diagnosis.open_questions import Questions
from nerdiag.analyses.agreement.diagnosis.precision import DEFAULT_WIDTH, documents_needed
from nerdiag.analyses.agreement.diagnosis.profiles import Profiles
from nerdiag.analyses.agreement.diagnosis.weakest_attribute import figures_in_words, is_weak, weakest_first
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.core.messages import Message, joined
from nerdiag.core.notices import Level
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing, percent, person, person_listing

Evidence = Literal[
    "measures", "labels", "families", "annotators", "coverage", "patterns", "sites", "attributes"
]

# More findings than this go unread, and fewer leave the page bare.
_MOST, _FEWEST = 5, 3
# Merging a family of labels must add this much exact F1 to be worth mentioning.
_FAMILY_GAIN = 0.005
# A label is weak if its F1 is this far below the overall one, on enough spans for that to mean something.
_WEAK_LABEL_GAP = 0.1
_WEAK_LABEL_SPANS = 10
_FLAG_TITLES = {
    "outlier": ("{} stands apart", "{} stand apart"),
    "drift": ("{} drifts over time", "{} drift over time"),
    "near-copy": ("", "The work of {} is nearly identical"),
}


@dataclass(frozen=True, slots=True)
class AgreementFinding:
    """One conclusion about agreement.

    `evidence` names the view that shows it. `sites`, if any, are arguments for `Disagreements.select`.
    """

    code: str
    severity: Level
    title: str
    message: str
    evidence: Evidence
    sites: Mapping[str, Any] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {name: plain(getattr(self, name)) for name in self.__slots__}


def find_findings(
    agreement: Agreement,
    questions: Questions | None,
    profiles: Profiles,
    families: LabelFamilies,
    coverage: CoverageGrid,
    causes: Sequence[Cause],
) -> tuple[AgreementFinding, ...]:
    """Three to five findings, the most pressing first. Without spans, fewer."""
    if agreement.problem:
        title, problem = "Agreement cannot be measured", agreement.problem
        return (AgreementFinding(problem.code, "error", title, problem.message, "coverage"),)
    if agreement.without_spans:
        return (*_weakest_attribute(agreement), *_disconnection(coverage), _basis(agreement))
    if agreement.measures["f1_exact"].value is None:
        message = "Nobody marked anything in the shared text. Check that the right files and labels are open."
        return (
            AgreementFinding("no-spans", "warning", "There are no spans to compare", message, "coverage"),
        )
    found = [
        _headline(agreement),
        *_disconnection(coverage),
        *_top_question(questions),
        *_weakest_attribute(agreement),
        *_people(profiles),
        *_top_family(agreement, families),
        *_main_difference(causes),
        *_weakest_label(agreement),
        *_wide_interval(agreement),
    ]
    found += [_basis(agreement), _label_range(agreement)][: max(0, _FEWEST - len(found))]
    return tuple(found[:_MOST])


def _headline(agreement: Agreement) -> AgreementFinding:
    title = f"Annotators agree exactly on {percent(agreement.measures['f1_exact'].value)} of spans"
    return AgreementFinding("agreement", "info", title, basis_in_words(agreement), "measures")


def _disconnection(coverage: CoverageGrid) -> Iterator[AgreementFinding]:
    if coverage.warning:
        yield AgreementFinding(
            "disconnected", "warning", "Some annotators cannot be compared", coverage.warning, "coverage"
        )


def _top_question(questions: Questions | None) -> Iterator[AgreementFinding]:
    if questions and questions.open:
        now, sites = questions.disputes.f1_exact or 0, len(questions.disputes.grouping)
        top = max(questions.open, key=lambda question: question.f1_if_settled(now))
        schema = sum(len(question.sites) for question in questions.open)
        number = count(len(questions.open), "open question" if questions.closed else "question")
        yield AgreementFinding(
            "guideline",
            "warning",
            f"{percent(schema / sites)} of disputes come down to {number} for the guideline",
            joined(
                " ",
                [
                    top.text,
                    f"It comes up in {len(top.sites):,} of {count(sites, 'dispute')}, "
                    f"and one answer would take agreement from {percent(now)} "
                    f"to {percent(top.f1_if_settled(now))}.",
                ],
            ),
            "patterns",
            {"pattern": top.patterns[0].id},
        )


def _people(profiles: Profiles) -> Iterator[AgreementFinding]:
    """One finding for each kind of flag, and two at most, so that labels are not crowded out."""
    for kind in list(dict.fromkeys(flag.kind for flag in profiles.flags))[:2]:
        flags = [flag for flag in profiles.flags if flag.kind == kind]
        first, sentences = flags[0], [flags[0].message]
        names = list(dict.fromkeys(name for flag in flags for name in flag.annotators))
        if kind == "near-copy":
            names = list(first.annotators)
            sentences += [f"The same holds for {count(len(flags) - 1, 'more pair')}."] if flags[1:] else []
        title = (
            Message(_FLAG_TITLES[kind][len(names) > 1], person_listing(names, 3))
            if names
            else "Agreement drifts"
        )
        sites = {}
        if kind == "outlier":
            row = profiles.table.set_index("annotator").loc[names[0]]
            who, habits = person(names[0]), row["habits"].replace("; ", " and ")
            sentences += [Message("{} {}.", who, habits)] if habits else []
            sentences.append(Message("Without {}, agreement would be {}.", who, percent(row["f1_without"])))
            sites = {"annotator": names[0]}
        yield AgreementFinding(kind, "warning", title, joined(" ", sentences), "annotators", sites)


def _top_family(agreement: Agreement, families: LabelFamilies) -> Iterator[AgreementFinding]:
    overall = agreement.measures["f1_exact"].value or 0
    for family in families.families[:1]:
        if family.f1_if_merged < overall + _FAMILY_GAIN:
            return
        a, b, times = families.commonest_in(family)
        yield AgreementFinding(
            "label-family",
            "warning",
            f"{listing(family.labels)} are hard to tell apart",
            f"{a} and {b} were given to one mention {count(times, 'time')}. "
            f"With {listing(family.labels)} as one label, agreement would go from "
            f"{percent(overall)} to {percent(family.f1_if_merged)}.",
            "families",
            {"label_pair": (a, b)},
        )


def _main_difference(causes: Sequence[Cause]) -> Iterator[AgreementFinding]:
    for cause in causes[:1]:
        title = f"The costliest dispute is {cause.question}"
        yield AgreementFinding(
            "main-difference", "info", title, cause_in_words(causes), "sites", {"surface": cause.surface}
        )


def _weakest_label(agreement: Agreement) -> Iterator[AgreementFinding]:
    """Of the labels well below the overall figure, the one that costs it most."""
    labels, overall = agreement.labels, agreement.measures["f1_exact"].value or 0
    weak = labels[(labels["spans"] >= _WEAK_LABEL_SPANS) & (labels["f1_exact"] <= overall - _WEAK_LABEL_GAP)]
    if len(weak):
        row = weak.loc[(weak["spans"] * (overall - weak["f1_exact"])).idxmax()]
        yield AgreementFinding(
            "weak-label",
            "warning",
            f"{row['label']} holds agreement back most",
            f"Annotators agree on {percent(row['f1_exact'])} of its {count(int(row['spans']), 'span')}, "
            f"against {percent(overall)} overall.",
            "labels",
            {"label": row["label"]},
        )


def _weakest_attribute(agreement: Agreement) -> Iterator[AgreementFinding]:
    ranked = weakest_first([one for one in agreement.by_attribute if one.where_set.items])
    for one in ranked[:1]:
        share = percent(one.overall.agreement.value)
        title = Message("Annotators agree on the {} {} of the time", one.title, share)
        if len(ranked) > 1 and one.is_disputed:
            title = Message("The {} is the weakest of {}, with {} agreement", one.title, len(ranked), share)
        yield AgreementFinding(
            "weak-attribute",
            "warning" if is_weak(one) else "info",
            title,
            figures_in_words(one),
            "attributes",
        )


def _wide_interval(agreement: Agreement) -> Iterator[AgreementFinding]:
    precision = documents_needed(agreement)
    if precision.width and precision.width > 2 * DEFAULT_WIDTH:
        yield AgreementFinding(
            "wide-interval", "info", "The figure is still rough", precision.summary, "measures"
        )


def _basis(agreement: Agreement) -> AgreementFinding:
    shared, documents = agreement.shared_documents, len(agreement.corpus.documents)
    spans = count(int(agreement.labels["spans"].sum()), "span")
    message = (
        f"Two or more annotators read {shared:,} of {count(documents, 'document')}, with {spans} in all."
    )
    return AgreementFinding(
        "basis",
        "info",
        f"The figures rest on {percent(shared / documents)} of the documents",
        message,
        "coverage",
    )


def _label_range(agreement: Agreement) -> AgreementFinding:
    labels = agreement.labels[agreement.labels["spans"] > 0]
    low, high = percent(labels["f1_exact"].min()), percent(labels["f1_exact"].max())
    figure = f"is {low} for every label" if low == high else f"runs from {low} to {high}"
    message = f"Over {count(len(labels), 'label')}, agreement {figure}."
    return AgreementFinding("labels", "info", "No common label lags far behind", message, "labels")
