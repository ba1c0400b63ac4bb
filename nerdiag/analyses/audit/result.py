"""What an audit found."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from nerdiag.analyses.audit.check import Check
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.analyses.audit.measures.accuracy import Accuracy
from nerdiag.analyses.audit.measures.metrics import with_accuracy
from nerdiag.analyses.audit.measures.split_sizes import split_labels, split_sizes
from nerdiag.analyses.audit.measures.statistics import Statistics
from nerdiag.analyses.proposals import Proposal
from nerdiag.core.notices import LEVELS, Level
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, quote
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.json_form import span_to_json
from nerdiag.corpus.span import Span
from nerdiag.corpus.stand_ins import NO_TEXT, known_words

_PLACE_COLUMNS = [
    *("check", "severity", "file", "line", "text", "label", "note"),
    *("fix", "accepted", "layer", "document", "start", "end"),
]


@dataclass(frozen=True, eq=False)
class Finding:
    """A check that did not pass. An `accepted` one is shown, but fails no gate.

    `known` are the positions of the locations that a baseline accepts.
    """

    check: Check
    message: str
    locations: Sequence[Location]
    accepted: bool = False
    known: frozenset[int] = frozenset()

    def __repr__(self) -> str:
        return f"<Finding {self.check.name}, {self.check.severity}: {self.message}>"

    @property
    def count(self) -> int:
        return len(self.locations)

    @property
    def new(self) -> Sequence[Location]:
        """The locations that no baseline accepts."""
        if not self.known:
            return self.locations
        return [at for number, at in enumerate(self.locations) if number not in self.known]

    def trimmed_proposals(self, corpus: Corpus) -> list[Proposal]:
        """The proposals for a project that trims `corpus`, less those that trimming has carried out."""
        kept = []
        for given in self.proposals():
            text = corpus.documents[corpus.document_index[given.document]].text
            remove, add = (tuple(span.trimmed(text) for span in spans) for spans in (given.remove, given.add))
            if remove != add or given.remove == given.add:
                kept.append(replace(given, remove=remove, add=add))
        return kept

    def proposals(self) -> list[Proposal]:
        """The locations for the adjudication queue. One without a fix asks for a look at its spans."""
        proposals = []
        for at in self.locations:
            if at.document is None:
                continue
            if at.fix is not None:
                proposals.append(Proposal(at.document, at.spans, at.fix, at.note, self.check.name))
            elif at.spans:
                proposals += [Proposal(at.document, (s,), (s,), at.note, self.check.name) for s in at.spans]
            elif at.start < at.end:
                proposals.append(
                    Proposal(at.document, (), (), at.note, self.check.name, Span.at(at.start, at.end, ""))
                )
        return proposals


class Baselined(NamedTuple):
    """How many places a baseline accepts, how many it lacks, and how many of its own are gone."""

    accepted: int
    new: int
    gone: int

    @property
    def in_words(self) -> str:
        return f"Baseline: {count(self.accepted, 'place')} accepted, {self.new:,} new, {self.gone:,} gone."


@dataclass(frozen=True, eq=False)
class Audit:
    """`splits` describes each layer, or each split where they were given as such.

    `findings` come most severe first. `skipped` checks lack what they need. `main` is the layer that
    `metrics` and `attributes` describe: gold, or else the one that covers the most.
    """

    corpus: Corpus
    main: Dataset
    splits: dict[str, Statistics]
    findings: tuple[Finding, ...]
    passed: tuple[Check, ...]
    skipped: tuple[Check, ...]
    metrics: pd.DataFrame
    attributes: pd.DataFrame
    baseline: Baselined | None = None

    @property
    def conclusion(self) -> str:
        sizes = {level: sum(finding.check.severity == level for finding in self.findings) for level in LEVELS}
        nouns = {"error": "error", "warning": "warning", "info": "note"}
        found = ", ".join(count(sizes[level], nouns[level]) for level in reversed(LEVELS) if sizes[level])
        ran = len(self.findings) + len(self.passed)
        unread = sum(f"needs {check.needs}" == NO_TEXT for check in self.skipped)
        rest = f" {unread} more need the text, which the files lack." if unread else ""
        if not self.findings:
            return f"All {ran} checks pass.{rest}"
        first = self.findings[0].check.title
        return (
            f"{len(self.passed)} of {ran} checks pass; the rest give {found}.{rest} Look first at: {first}."
        )

    def with_verdicts(self, verdicts: Collection[bool]) -> "Audit":
        """With the accuracy that a reviewed sample gives: whether each of its sentences was right."""
        return replace(self, metrics=with_accuracy(self.metrics, Accuracy.of(verdicts)))

    def failing(self, severity: Level) -> list[Finding]:
        """The findings of this severity or worse that are not accepted."""
        levels = LEVELS[LEVELS.index(severity) :]
        return [
            finding for finding in self.findings if finding.check.severity in levels and not finding.accepted
        ]

    def lines(self, finding: Finding, most: int | None = None) -> list[str]:
        """A finding's new locations as a compiler prints them, so that an editor can jump there."""
        severity, name = finding.check.severity, finding.check.name
        return [
            line_of_text(at, f"{severity}: {_words(self.corpus, at)}{at.note} [{name}]")
            for at in finding.new[:most]
        ]

    @cached_property
    def places(self) -> pd.DataFrame:
        """One row for each place of each finding. `fix` holds the spans that would replace its own."""
        rows = [
            {"check": finding.check.name, "severity": finding.check.severity}
            | location_json(self.corpus, at)
            | {"label": _label(at), "note": str(at.note), "fix": _fix_of(self.corpus, at)}
            | {"accepted": finding.accepted or number in finding.known}
            for finding in self.findings
            for number, at in enumerate(finding.locations)
        ]
        types = dict.fromkeys(("line", "start", "end"), "Int64") | {"accepted": "bool"}
        return pd.DataFrame(rows, columns=_PLACE_COLUMNS).astype(types)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each of `splits`."""
        return pd.DataFrame(
            {
                "name": name,
                "documents": s.documents,
                "sentences": s.sentences,
                "tokens": s.tokens,
                "spans": s.spans,
            }
            | {"label_consistency": s.label_consistency, **s.structure, "lost_when_flat": s.lost_when_flat}
            for name, s in self.splits.items()
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "splits": {name: plain(statistics.to_json()) for name, statistics in self.splits.items()},
            "split_sizes": plain(split_sizes(self.main)),
            "split_labels": plain(split_labels(self.main)),
            "findings": [
                {
                    "check": finding.check.name,
                    "severity": finding.check.severity,
                    "message": finding.message,
                    "why": finding.check.why,
                    "count": finding.count,
                    "accepted": finding.accepted,
                    "examples": [
                        location_json(self.corpus, at)
                        | {"accepted": finding.accepted or number in finding.known}
                        for number, at in enumerate(finding.locations)
                    ],
                }
                for finding in self.findings
            ],
            "baseline": self.baseline and self.baseline._asdict(),
            "passed": [check.name for check in self.passed],
            "skipped": [{"check": check.name, "reason": f"needs {check.needs}"} for check in self.skipped],
            "metrics": plain(self.metrics),
            "attributes": plain(self.attributes),
            "notices": [notice.to_json() for notice in self.corpus.notices],
        }


def location_json(corpus: Corpus, at: Location) -> dict[str, Any]:
    if at.document is None:
        unknown = dict.fromkeys(("layer", "document", "start", "end", "text", "fix"))
        return {"file": at.file, "line": at.line, "note": at.note, "spans": [], **unknown}
    text = _text_of(corpus, at)
    return {
        "file": at.file,
        "line": at.line,
        "layer": at.layer,
        "document": at.document,
        "start": at.start,
        "end": at.end,
        "text": known_words(text, [(at.start, at.end)]),
        "note": at.note,
        "spans": [span_to_json(span, text) for span in at.spans],
        "fix": None if at.fix is None else [span_to_json(span, text) for span in at.fix],
    }


def location_table(corpus: Corpus, locations: Sequence[Location]) -> pd.DataFrame:
    rows = [
        (
            at.layer,
            at.document or "",
            _text_of(corpus, at)[at.start : at.end],
            _label(at) or "",
            at.note,
            file_and_line(at),
        )
        for at in locations
    ]
    return pd.DataFrame(rows, columns=["layer", "document", "text", "label", "note", "place"])


def file_and_line(at: Location) -> str:
    """`path:line`, as far as they are known."""
    return "" if at.file is None else f"{at.file}:{at.line}" if at.line else at.file


def line_of_text(at: Location, said: str) -> str:
    """`path:line: said`, with the document in place of a file that is not known. It has no control codes."""
    line = f"{file_and_line(at) or at.document}: {' '.join(said.split())}"
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def _fix_of(corpus: Corpus, at: Location) -> list[dict[str, Any]] | None:
    """Without attributes, whose values may be of several types, so that the table can be saved as Parquet."""
    if at.fix is None:
        return None
    return [span_to_json(Span(span.fragments, span.label), _text_of(corpus, at)) for span in at.fix]


def _label(at: Location) -> str | None:
    return shown[0].label if len(shown := at.spans or at.fix or ()) == 1 else None


def _words(corpus: Corpus, at: Location) -> str:
    words = known_words(_text_of(corpus, at), [(at.start, at.end)]) if at.end else None
    label = f" {at.spans[0].label}" if len(at.spans) == 1 else ""
    return f"{quote(words, 60)}{label}: " if words else ""


def _text_of(corpus: Corpus, at: Location) -> str:
    return "" if at.document is None else corpus.documents[corpus.document_index[at.document]].text
