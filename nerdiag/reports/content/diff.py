"""The report of what changed between two versions."""

from nerdiag.analyses.diff.change import SPAN_KINDS, Change
from nerdiag.analyses.diff.result import Diff
from nerdiag.core.messages import Message
from nerdiag.core.wording import count
from nerdiag.reports.model import (
    Block,
    Column,
    Figure,
    Figures,
    Paragraph,
    Passage,
    Passages,
    Report,
    Section,
    Table,
    lane_of,
    passage_in,
)
from nerdiag.reports.subjects import Subjects

MEANINGS = {
    "unchanged": "The same words with the same label.",
    "added": "A span where the old version had read the text and marked nothing.",
    "removed": "A span whose words are still there, and no longer marked.",
    "relabelled": "The same words with another label.",
    "resized": "Other edges, with or without another label. A span that was split in two counts twice.",
}
_PATTERN_COLUMNS = (
    Column("title", "Change"),
    Column("count", "Places", "count"),
    Column("such_as", "Such as", holds="text"),
)
_SCORE_COLUMNS = (
    Column("name", "Model", holds="annotator"),
    Column("old", "F1 on old", "score"),
    Column("new", "F1 on new", "score"),
    Column("change", "Change", "score"),
    Column("old_rank", "Rank on old", "integer"),
    Column("new_rank", "Rank on new", "integer"),
)
_LAYER = Column("name", "Layer", holds="annotator")
# A document is shown with this many characters from its start.
_OPENING = 160


def diff_report(result: Diff, *, full: bool = True) -> Report:
    """Without `full`, it has neither the list of changes nor the JSON."""
    docs = result.documents
    summary: list[Block] = [
        Paragraph(text) for text in (result.conclusion, result.besides, result.effect) if text
    ]
    spans = [Figure(f"Spans {kind}", number, format="count") for kind, number in result.spans.items()]
    kinds = ("unchanged", "changed", "added", "removed")
    summary += [Figures(spans), Figures([Figure(f"Documents {k}", docs[k], format="count") for k in kinds])]
    if result.kinds["resized"]:
        summary.append(Paragraph(f"Resized: {MEANINGS['resized']}", "note"))
    sections = [Section("summary", "Summary", summary)]
    if result.patterns:
        sections.append(Section("patterns", "Patterns", [pattern_table(result)]))
    if len(result.layers) > 1:
        columns = [_LAYER, *(Column(kind, kind.capitalize(), "count") for kind in MEANINGS)]
        sections.append(Section("layers", "Layers", [Table("Layers", result.layer_counts, columns)]))
    if result.scores:
        sections.append(Section("scores", "Models", [score_table(result)]))
    if full:
        sections.append(Section("changes", "Every change", [_changes(result)], in_summary=False))
    return Report(
        "Changes between versions",
        sections,
        subtitle=f"{count(docs['old'], 'document')} before, {docs['new']:,} after",
        data=result.to_json() if full else {},
        notices=result.notices,
        labels=sorted({*result.old.labels, *result.new.labels}),
        subjects=Subjects.of(result.old) + Subjects.of(result.new) + Subjects(others=("Old", "New")),
    )


def pattern_table(result: Diff) -> Table:
    rows = [{"title": p.title, "count": len(p.changes), "such_as": p.such_as} for p in result.patterns]
    return Table("Patterns", rows, _PATTERN_COLUMNS, latex=True)


def score_table(result: Diff) -> Table:
    rows = [
        {"name": one.name, "old": one.old["f1"], "new": one.new["f1"], "change": one.change}
        | {"old_rank": one.old["rank"], "new_rank": one.new["rank"]}
        for one in result.scores
    ]
    note = "The same predictions, scored against the whole of each version."
    return Table("Models", rows, _SCORE_COLUMNS, note=note, latex=True)


def _changes(result: Diff) -> Passages:
    return Passages(
        "Changes",
        [_passage(result, *each) for each in zip(result.items, result.pattern_of, strict=True)],
        browse=True,
        columns=[_LAYER] * (len(result.layers) > 1),
        patterns={str(number): pattern.title for number, pattern in enumerate(result.patterns)},
        kinds={kind: kind.replace("_", " ") for kind in result.kinds},
        csv=True,
    )


def _passage(result: Diff, change: Change, pattern: int) -> Passage:
    is_old = change.is_on_old_text
    document = result.old.documents[change.old_doc] if is_old else result.new.documents[change.new_doc]
    sides = {"Old": change.old if is_old else change.moved, "New": change.new}
    lanes = [
        lane_of(name, [span] if span else [])
        for name, span in sides.items()
        if change.kind in SPAN_KINDS or (span and span.label)
    ]
    before, after = result.sides(change)
    is_drawn = not (change.name or change.kind in ("text_changed", "link_relabelled"))
    return passage_in(
        document.text,
        document.id,
        *change.extent,
        lanes,
        kind=change.kind,
        pattern=str(pattern),
        note="" if is_drawn else Message("{} → {}", before or "nothing", after or "nothing"),
        values=[change.layer] * (len(result.layers) > 1),
        margin=45 if change.old or change.new else _OPENING,
    )
