"""The report of systems scored on one dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.evaluation.answer_terms import COMMON_POLICY, POLICIES
from nerdiag.analyses.evaluation.spans.analysis import DESCRIPTIONS
from nerdiag.analyses.evaluation.spans.attributes import title_of
from nerdiag.analyses.evaluation.spans.conclusions import conclusions, headline, size
from nerdiag.analyses.evaluation.spans.outcomes import NO_ROW
from nerdiag.analyses.evaluation.spans.result import Comparison, Evaluation
from nerdiag.analyses.evaluation.spans.slices import SLICES
from nerdiag.analyses.evaluation.suite import Suite
from nerdiag.core.messages import Message, free_text, joined, named
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing, quote
from nerdiag.reports.content import evaluation_parts as parts
from nerdiag.reports.content.evaluation_thresholds import thresholds_section
from nerdiag.reports.content.evaluation_values import values_section
from nerdiag.reports.model import (
    Block,
    Column,
    Paragraph,
    Passage,
    Passages,
    Report,
    Section,
    Table,
    Takeaway,
    Takeaways,
    lane_of,
    passage_in,
)
from nerdiag.reports.subjects import Subjects

if TYPE_CHECKING:
    import pandas as pd

# Errors shown for each bucket.
_EXAMPLES = 2
# A longer list of errors makes the web page and the workbook slow to write and to open.
_MOST_LISTED = 20_000


def evaluation_report(
    result: Evaluation,
    dataset: str,
    comparison: Comparison | None = None,
    *,
    baseline: str | None = None,
    data: Mapping[str, Any] | None = None,
    full: bool = True,
) -> Report:
    """The report of systems scored on the dataset of this name.

    Without a `comparison`, the best two systems are compared, or else the best candidate and the `baseline`.
    Without `full`, there are only the sections that a terminal shows. `data` replaces the JSON.
    """
    asked = comparison is not None
    if comparison is None and len(result.names) > 1:
        comparison = result.compare(result.candidate(baseline), baseline or result.ranking[1])
    shown = [comparison.a, comparison.b] if comparison else result.names
    shown = sorted(shown, key=lambda name: name == baseline)
    sections = [
        _scores(result),
        _labels(result),
        *([values_section(result.values)] if result.values.rows else []),
        *([thresholds_section(result.curves, result.ranking)] if result.curves else []),
        _diagnosis(result, shown[0]),
        *([_comparison(result, comparison, in_summary=asked)] if comparison else []),
        *([_answers(result)] if "failures" in result.scores[0] else []),
    ]
    if full:
        sections += [_buckets(result, dataset, shown), _labels_or_model(result), _errors(result)]
    keys = {section.key for section in sections}
    findings = [Takeaway("info", headline(result, baseline))]
    findings += [
        Takeaway("info", text, key if key in keys else None) for key, text, _ in conclusions(result, baseline)
    ]
    return Report(
        "Model evaluation",
        [
            Section("summary", "Summary", [Takeaways(findings), Paragraph(method(result), "detail")]),
            *sections,
        ],
        subtitle=f"{count(len(result.names), 'system')} against {size(result)}",
        data=result.to_json() if data is None else data,
        notices=result.notices,
        labels=result.scope.labels,
        subjects=evaluation_subjects(result),
    )


def evaluation_subjects(result: Evaluation) -> Subjects:
    """An evaluation's layers and documents, and the metadata fields that it has buckets for."""
    return Subjects.of(result.corpus) + Subjects(fields=tuple(result.breakdowns.keys() - DESCRIPTIONS))


def method(result: Evaluation) -> str:
    """How the scores were computed, in a few sentences."""
    intervals = f" Intervals are 95%, from {result.replicates:,} resamples of {result.scope.unit_name}s."
    critical = f" Critical labels: {listing(result.critical, 12)}."
    return result.rules + intervals * bool(result.replicates) + critical * bool(result.critical)


def bucket_table(suite: Suite) -> Table:
    """System × dataset × attribute × bucket, headed by its keys so that programs can read it."""
    names = {"system", "dataset", *suite.fields, *(f"system.{field}" for field in suite.fields)}
    columns = [Column(key, key, holds="annotator" if key in names else "plain") for key in suite.table]
    return Table("Buckets", suite.table, columns, csv=True)


def _scores(result: Evaluation) -> Section:
    table, name = parts.ranked_rows(result), parts.SYSTEM_COLUMNS[0]
    blocks: list[Block] = [
        parts.score_chart(result),
        Table("Scores", table, parts.SYSTEM_COLUMNS, latex=True),
        Table("Other scores", table, [name, *parts.VARIANT_COLUMNS]),
        Table("Errors by kind", table, [name, *parts.KIND_COLUMNS]),
    ]
    return Section("scores", "Scores", blocks)


def _labels(result: Evaluation) -> Section:
    """The systems stand together under each label, the best first."""
    rank = {name: place for place, name in enumerate(result.ranking)}
    rows = sorted(result.label_rows, key=lambda row: (row["label"], rank[row["system"]]))
    return Section("labels", "Labels", [Table("Labels", rows, parts.LABEL_COLUMNS)])


def _diagnosis(result: Evaluation, system: str) -> Section:
    own = parts.titled(result.diagnosis_rows(result.position(system)))
    blocks = [
        Table(Message("Diagnosis of {}", named(system)), own, parts.DIAGNOSIS_COLUMNS),
    ]
    return Section("diagnosis", "Diagnosis", blocks)


def _comparison(result: Evaluation, comparison: Comparison, *, in_summary: bool) -> Section:
    blocks: list[Block] = [
        *([] if result.scope.corpus.lacks_text else [parts.difference_map(result, comparison)]),
        Table(
            Message("{} against {}", named(comparison.a), named(comparison.b)),
            parts.titled(comparison.diagnosis_rows),
            parts.CONTRAST_COLUMNS,
        ),
        Table(
            "Differences by bucket",
            parts.titled(comparison.bucket_rows),
            parts.difference_columns(comparison),
        ),
        Table("Each two systems", result.pair_rows, parts.PAIR_COLUMNS),
    ]
    return Section("comparison", "Comparison", blocks, in_summary=in_summary)


def grounding_note(result: Evaluation) -> str:
    """How language models' answers were placed in the text."""
    used = {row.get("grounding") for row in result.scores}
    return " ".join(
        [*(f"Grounding '{name}': {rule}" for name, rule in POLICIES.items() if name in used), COMMON_POLICY]
    )


def _answers(result: Evaluation) -> Section:
    blocks: list[Block] = [
        Table("Failure rates", parts.failure_rates(result), parts.FAILURE_COLUMNS),
        Table("Scores on strings", parts.string_scores(result), parts.STRING_COLUMNS),
        Paragraph(grounding_note(result), "note"),
    ]
    return Section("answers", "Language models' answers", blocks)


def _buckets(result: Evaluation, dataset: str, shown: Sequence[str]) -> Section:
    blocks: list[Block] = []
    for attribute, breakdown in result.breakdowns.items():
        if attribute in SLICES or not breakdown.division.buckets:
            continue
        blocks.append(parts.bucket_chart(result, attribute, shown))
        if len(result.names) > len(shown):
            blocks.append(parts.bucket_map(result, attribute))
        for bucket in breakdown.division.buckets[:12]:
            errors = result.errors_in(attribute, bucket.name)
            if examples := error_passages(result, errors[errors["system"] == shown[0]].head(_EXAMPLES)):
                name = parts.bucket_name(breakdown, bucket, in_words=True)
                blocks.append(Passages(Message("Errors where {} is {}", title_of(attribute), name), examples))
    blocks += [
        Table("Dataset profile", parts.titled(result.profile_rows), parts.PROFILE_COLUMNS),
        Table("Diagnoses", parts.titled(result.diagnoses), [parts.SYSTEM, *parts.DIAGNOSIS_COLUMNS]),
        _named_after_file(bucket_table(Suite({dataset: result})), dataset),
    ]
    return Section("buckets", "Buckets", blocks, in_summary=False)


def _named_after_file(table: Table, dataset: str) -> Table:
    """A lone dataset is called after gold's file, so its name is hidden like a path."""
    return replace(table, cells=[row | {"dataset": free_text(dataset)} for row in plain(table.frame)])


def _labels_or_model(result: Evaluation) -> Section:
    blocks: list[Block] = [parts.bucket_map(result, name) for name in SLICES if name in result.breakdowns]
    passages = []
    # Those that the summary counts come first.
    for proposal in sorted(result.proposals(), key=lambda one: not one.add)[:_MOST_LISTED]:
        spans = (*proposal.remove, *proposal.add)
        text = result.corpus.documents[result.corpus.document_index[proposal.document]].text
        lanes = [lane_of("Gold", proposal.remove), lane_of("Most systems", proposal.add)]
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        passages.append(passage_in(text, proposal.document, start, end, lanes, note=proposal.reason))
    if passages:
        blocks.append(Passages("Suspected label errors", passages, browse=True))
    needs = "This needs training data, the annotators' work, or two systems that agree against gold."
    return Section(
        "labels_or_model", "The labels or the model?", blocks or [Paragraph(needs, "note")], in_summary=False
    )


def _errors(result: Evaluation) -> Section:
    blocks: list[Block] = [parts.error_chart(result)]
    if len(result.errors) > _MOST_LISTED:
        blocks.append(
            Paragraph(f"The first {_MOST_LISTED:,} of {len(result.errors):,} errors are listed.", "note")
        )
    blocks.append(Passages("Errors", error_passages(result, result.errors.head(_MOST_LISTED)), browse=True))
    return Section("errors", "Errors", blocks, in_summary=False)


def error_passages(result: Evaluation, errors: "pd.DataFrame") -> list[Passage]:
    """A passage for each row of a table of errors."""
    corpus, passages = result.corpus, []
    for error in errors.to_dict("records"):
        rows = error["gold_row"], error["predicted_row"]
        gold, predicted = ([] if row == NO_ROW else [corpus.spans.span(row)] for row in rows)
        notes = ["Critical."] if error["critical"] else []
        if not gold and not predicted:
            notes.append(
                Message(
                    "{} ({}) has no place in the text.",
                    quote(error["predicted_text"]),
                    error["predicted_label"],
                )
            )
        lanes = [lane_of("Gold", gold), lane_of(error["system"], predicted)]
        text, place = corpus.documents[error["doc"]].text, (error["document"], error["start"], error["end"])
        passages.append(passage_in(text, *place, lanes, kind=error["kind"], note=joined(" ", notes)))
    return passages
