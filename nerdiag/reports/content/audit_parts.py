"""The charts and table columns of an audit, which the reports and the app share."""

from collections.abc import Sequence

import pandas as pd

from nerdiag.analyses.audit.dataset import SPLITS, Location
from nerdiag.analyses.audit.measures.metrics import ALL, METRICS
from nerdiag.analyses.audit.measures.split_sizes import split_labels, split_sizes
from nerdiag.analyses.audit.measures.statistics import Statistics
from nerdiag.analyses.audit.result import Audit, file_and_line
from nerdiag.analyses.evaluation.spans.attributes import ATTRIBUTES, title_of
from nerdiag.core.messages import Message, free_text, named
from nerdiag.core.wording import count, score
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.stand_ins import NO_TEXT
from nerdiag.reports.charts.specs import Bar, BarChart, Edge, Graph, GroupedBarChart, Node, Series
from nerdiag.reports.model import (
    Column,
    Passage,
    Table,
    lane_of,
    passage_in,
)
from nerdiag.reports.palette import label_colors
from nerdiag.reports.subjects import Subjects

SUMMARY_COLUMNS = (
    Column("name", "Layer or split", holds="annotator"),
    Column("documents", "Documents", "count"),
    Column("sentences", "Sentences", "count"),
    Column("tokens", "Tokens", "count"),
    Column("spans", "Spans", "count"),
    Column(
        "label_consistency",
        "Label consistency",
        "score",
        explanation="Share of spans with their exact string's most common label. Real ambiguity "
        "lowers it too.",
    ),
)
SHAPE_COLUMNS = (
    Column("nested", "Nested", "count", explanation="Spans that lie inside a longer one."),
    Column("containing", "Containing", "count", explanation="Spans that hold a shorter one."),
    Column(
        "crossing", "Crossing", "count", explanation="Spans that overlap one with neither inside the other."
    ),
    Column("stacked", "Stacked", "count", explanation="Spans that share their extent with another label."),
    Column("discontinuous", "Discontinuous", "count", explanation="Spans with several fragments."),
    Column("overlapping", "Overlapping", "count", explanation="Spans that share a character with any other."),
    Column("max_depth", "Depth", "integer", explanation="The deepest nesting; 1 for flat data."),
)
LABEL_COLUMNS = (
    Column("label", "Label", holds="label"),
    Column("spans", "Spans", "count"),
    Column("share", "Share", "percent"),
    Column("mean_tokens", "Mean tokens", "number"),
    *SHAPE_COLUMNS,
)
LENGTH_COLUMNS = (
    Column("tokens", "Tokens", "integer"),
    Column("spans", "Spans", "count"),
    Column(
        "covered",
        "Covered up to here",
        "count",
        explanation="Spans among a span model's contiguous candidates of at most this length.",
    ),
    Column("covered_share", "Share covered", "percent"),
)
STRING_COLUMNS = (
    Column("text", "String", holds="text"),
    Column("spans", "Spans", "count"),
    Column("off_label", "With a rarer label", "count"),
    Column("labels", "Labels"),
)
# To keep charts legible, longer spans share the last bar and rarer nestings are not drawn.
_LONGEST_CHARTED = 12
_MOST_NESTINGS = 20


def audit_subjects(result: Audit) -> Subjects:
    """An audit's layers and documents, and the splits that the user named."""
    own_splits = tuple(name for name in result.main.splits if name not in (*SPLITS, ALL))
    return Subjects.of(result.corpus) + Subjects(splits=own_splits)


def location_passage(corpus: Corpus, at: Location, kind: str) -> Passage:
    """The passage at which a check found something, with the proposed fix as a second lane."""
    place = [free_text(file_and_line(at)) if at.file else ""]
    if at.document is None:
        # The reader's own words may cite the text, and stand among the notices with the file's name.
        return Passage("", 0, 0, kind=kind, note="Found on reading the file; see the notices.", values=place)

    lanes = [lane_of(at.layer, at.spans)] if at.spans or at.fix else []
    lanes += [] if at.fix is None else [lane_of("Proposed", at.fix)]
    text = corpus.documents[corpus.document_index[at.document]].text
    return passage_in(text, at.document, at.start, at.end, lanes, kind=kind, note=at.note)._replace(
        values=place
    )


def split_tables(result: Audit) -> list[Table]:
    """The main layer's size in each split and its labels' shares there, if it has several splits."""
    names = list(result.main.splits)
    if len(names) < 2:
        return []
    size_columns = [
        Column("split", "Split", holds="annotator"),
        *SUMMARY_COLUMNS[1:5],
        Column("share", "Share of spans", "percent"),
    ]
    labels, columns = split_labels(result.main), [LABEL_COLUMNS[0]]
    shares: dict[str, pd.Series] = {}
    for number, name in enumerate(names):
        own = labels[labels["split"] == name].reset_index()
        shares |= {"label": own["label"], f"spans{number}": own["spans"], f"share{number}": own["share"]}
        columns += [
            Column(f"spans{number}", named(name), "count"),
            Column(f"share{number}", Message("Share of {}", named(name)), "percent"),
        ]
    return [
        Table("Size by split", split_sizes(result.main), size_columns, latex=True),
        Table("Labels by split", pd.DataFrame(shares), columns, latex=True),
    ]


def structure_sentence(statistics: Statistics) -> str:
    """What a layer's nesting and span lengths mean for the choice of a model."""
    if not statistics.spans:
        return "There are no spans."
    lengths, model = statistics.lengths, f"The length of spans in tokens {NO_TEXT}."
    if len(lengths):
        enough = lengths[lengths["covered"] >= 0.99 * lengths["covered"].max()].iloc[0]
        model = (
            f"A span model with candidates of up to {count(int(enough['tokens']), 'token')} would cover "
            f"{enough['covered_share']:.1%}."
        )
    return (
        f"A flat BIO tagger would lose {statistics.lost_when_flat:,} of {count(statistics.spans, 'span')}. "
        f"{model} The data needs {statistics.representation}."
    )


def label_chart(statistics: Statistics, labels: Sequence[str]) -> BarChart:
    """The spans of each label."""
    colors = label_colors(labels)
    sizes = zip(statistics.labels["label"], statistics.labels["spans"], strict=True)
    return BarChart(
        "Spans by label", [Bar(label, spans, color=colors[label]) for label, spans in sizes], format="count"
    )


def length_chart(statistics: Statistics) -> BarChart:
    """The spans of each length in tokens."""
    sizes = statistics.lengths.groupby(statistics.lengths["tokens"].clip(upper=_LONGEST_CHARTED))[
        "spans"
    ].sum()
    bars = [
        Bar(f"{tokens} or more" if tokens == _LONGEST_CHARTED else count(tokens, "token"), spans, key=tokens)
        for tokens, spans in sizes.items()
    ]
    return BarChart("Spans by length", bars, format="count")


def nesting_graph(statistics: Statistics, labels: Sequence[str]) -> Graph:
    """Which labels nest in which."""
    pairs, colors = statistics.nesting.head(_MOST_NESTINGS), label_colors(labels)
    edges = [Edge(inner, outer, spans, f"{spans:,}") for inner, outer, spans in pairs.itertuples(index=False)]
    nodes = [Node(label, color=colors[label]) for label in dict.fromkeys([*pairs["inner"], *pairs["outer"]])]
    return Graph("Which label nests in which (inner → outer)", nodes, edges, directed=True)


def metrics_table(result: Audit) -> Table:
    """A row for each dataset metric, and a column for each split."""
    splits = list(dict.fromkeys(result.metrics["split"]))
    rows = []
    for name, metric in METRICS.items():
        own = result.metrics[result.metrics["metric"] == name]
        overall = own.iloc[-1]
        remark = overall["reason"] if pd.isna(overall["value"]) else ""
        if pd.notna(overall["low"]):
            remark = f"Likely {score(overall['low'])} to {score(overall['high'])}"
        values = {
            f"split{splits.index(split)}": value
            for split, value in zip(own["split"], own["value"], strict=True)
        }
        rows.append(
            {
                "metric": metric.title,
                "group": metric.group,
                **values,
                "remark": remark,
                "definition": metric.definition,
            }
        )
    columns = [Column("metric", "Metric"), Column("group", "Group")]
    columns += [Column(f"split{number}", named(split), "score") for number, split in enumerate(splits)]
    note = (
        "After Wang, Dong, Wang and Sui (2022). Strings are case-sensitive; sentences are equal if "
        "tokens and spans are."
    )
    return Table("Dataset metrics", pd.DataFrame(rows), [*columns, Column("remark", "Remark")], note=note)


def attribute_charts(result: Audit) -> list[GroupedBarChart]:
    """For each attribute, how each split's spans are spread over its bins."""
    charts = []
    for attribute, rows in result.attributes.groupby("attribute", sort=False):
        series = [
            Series(named(str(split)), own["share"].tolist())
            for split, own in rows.groupby("split", sort=False)
        ]
        bins = list(dict.fromkeys(rows["bin"]))
        charts.append(
            GroupedBarChart(
                f"{title_of(attribute).capitalize()}: {ATTRIBUTES[attribute]}", bins, series, format="percent"
            )
        )
    return charts
