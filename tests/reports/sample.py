"""A report with every kind of block. Its documents use words that nerdiag itself never does."""

import pandas as pd

from nerdiag.core.messages import Message, named
from nerdiag.core.notices import Notice
from nerdiag.core.wording import quote
from nerdiag.reports import model as m
from nerdiag.reports.charts import specs
from nerdiag.reports.provenance import CitedFile, Provenance
from nerdiag.reports.subjects import Subjects

TEXT = "😀 Quorvan joined the Zelkova Frobnitz Guild, <script>alert(1)</script> \x0c wibbling."
WORDS = ["Quorvan", "Zelkova", "Frobnitz", "wibbling", "zorblat", "北京"]
NAMES = ["Ingrid", "tomasz"]


def site(text, start, end, kind, first, second):
    lanes = [
        m.PassageLane(name, [m.PassageSpan(*mark) for mark in marks])
        for name, marks in zip(NAMES, (first, second), strict=True)
    ]
    return m.passage_in(
        text,
        "zorblat-1",
        start,
        end,
        lanes,
        kind=kind,
        note=Message("{} has {}.", named("Ingrid"), quote(text[start:end])),
    )


SITES = [
    site(TEXT, 2, 9, "missing", [("PER", [(2, 9)])], []),
    site(
        TEXT, 17, 43, "boundary", [("ORG", [(17, 43)]), ("LOC", [(21, 28)])], [("ORG", [(21, 28), (38, 43)])]
    ),
    site("他在北京大学工作。", 2, 6, "type", [("ORG", [(2, 6)])], [("LOC", [(2, 6)])]),
    site("زار محمد القاهرة أمس", 9, 16, "missing", [], [("LOC", [(9, 16)])]),
]
SERIES = [specs.Series("Ingrid", [12, 30]), specs.Series("tomasz", [20, None])]
CHARTS = [
    specs.BarChart(
        "F1",
        [specs.Bar(quote("Quorvan $x$ <b>"), 0.8, 0.7, 0.9), specs.Bar("LOC", 0.5)],
        limits=(0, 1),
        reference=("All", 0.6),
    ),
    specs.GroupedBarChart("Spans", ["PER", "LOC"], SERIES, stacked=True),
    specs.HeatMap("Pairs", NAMES, NAMES, [[1.0, 0.42], [0.42, None]]),
    specs.LineChart(
        "Curve", [specs.Line("F1", [1, 2, 3], [0.5, 0.7, 0.8], [0.4, 0.6, 0.7], [0.6, 0.8, 0.9])]
    ),
    specs.Graph(
        "Confusions",
        [specs.Node(name) for name in ("PER", "ORG", "LOC")],
        [specs.Edge("ORG", "LOC", 3, "3")],
    ),
]


def sample_report(sites=SITES, shown=CHARTS[:1]):
    frame = pd.DataFrame({"who": NAMES, "text": ["=Zelkova()", "<r>a|b_c & 5%</r>"], "f1": [0.87341, None]})
    columns = [
        m.Column("who", "Annotator", holds="annotator"),
        m.Column("text", "Text", holds="text"),
        m.Column("f1", "F1", "score"),
    ]
    finding = m.Takeaway(
        "warning", Message("tomasz misses {} [bold]1 time[/bold].", quote("Quorvan")), "sites"
    )
    figures = m.Figures([m.Figure("Exact F1", 0.87341, 0.85, 0.9), m.Figure("Sites", len(sites))])
    path = "/data/ingrid_v2/zorblat.jsonl"
    return m.Report(
        "Agreement",
        [
            m.Section("findings", "Findings", [m.Takeaways([finding]), figures]),
            m.Section("pairs", "Pairs", [m.Table("Pairs", frame, columns, csv=True, latex=True), *shown]),
            m.Section("sites", "Sites", [m.Passages("Sites", sites, browse=True)]),
        ],
        provenance=Provenance(
            [CitedFile(path, "ab" * 32)], {"seed": 0}, ["nerdiag", "agree", f"Ingrid={path}"]
        ),
        data={
            "f1": 0.87341,
            "sites": [
                {
                    "document": "zorblat-1",
                    "spans": {"Ingrid": [{"start": 2, "label": "PER", "text": "Quorvan"}]},
                }
            ],
            "unforeseen": {"example": "wibbling"},
        },
        notices=[Notice("warning", "offset-drift", "INGRID has 'Zelkova' out of place.", path, 3)],
        labels=["LOC", "ORG", "PER"],
        annotators=NAMES,
        subjects=Subjects(people=tuple(NAMES)),
    )
