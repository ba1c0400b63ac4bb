"""Suspected label errors, as the app, the command line and the reports show them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from nerdiag.analyses.proposals import Proposal
from nerdiag.core.messages import message_frame
from nerdiag.core.notices import Notice
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.json_form import span_to_json
from nerdiag.corpus.span import Span

Kind = Literal["type", "edge", "missed", "spurious"]
KINDS: dict[Kind, str] = {
    "type": "Wrong type",
    "edge": "Wrong edge",
    "missed": "Missed",
    "spurious": "Spurious",
}
COLUMNS = [
    "document",
    "start",
    "end",
    "text",
    "label",
    "suggestion",
    "kind",
    "score",
    "reason",
    "file",
    "line",
]


@dataclass(frozen=True, slots=True)
class Suspect:
    """The fix replaces `remove` by `add`. Either holds several spans when it joins or splits.

    `file` and `line` are known where the data came from files.
    """

    document: str
    remove: tuple[Span, ...]
    add: tuple[Span, ...]
    kind: Kind
    score: float
    reason: str
    file: str | None = None
    line: int | None = None

    @property
    def span(self) -> Span:
        """The span in doubt or, for a missed entity, the one to add."""
        return max(self.remove or self.add, key=lambda span: span.length)

    @property
    def suggestion(self) -> Span | None:
        """Of the spans to add, the one that best takes the place of `span`."""
        return max(self.add, key=self.span.shared_length, default=None)

    @property
    def place(self) -> str:
        """`path:line`, as far as they are known."""
        return f"{self.file}:{self.line}" if self.line else self.file or ""

    def proposal(self) -> Proposal:
        return Proposal(self.document, self.remove, self.add, self.reason, "suspects")


@dataclass(frozen=True, eq=False)
class Suspects:
    """`items` are ranked, the most likely error first. `corpus` holds the one layer that was examined."""

    corpus: Corpus
    items: tuple[Suspect, ...]
    model: str
    notices: tuple[Notice, ...]

    def text_of(self, suspect: Suspect) -> str:
        """The text of the document that holds a suspect."""
        return self.corpus.documents[self.corpus.document_index[suspect.document]].text

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each of `items`."""
        return message_frame(list(map(self._row, self.items)), COLUMNS, "reason").astype({"line": "Int64"})

    def proposals(self) -> list[Proposal]:
        """The fixes, for the adjudication queue."""
        return [suspect.proposal() for suspect in self.items]

    def to_json(self) -> dict[str, Any]:
        return {
            "layer": self.corpus.layers[0].name,
            "method": self.model,
            "counts": {kind: sum(suspect.kind == kind for suspect in self.items) for kind in KINDS},
            "suspects": list(map(self._row, self.items)),
            "notices": [notice.to_json() for notice in self.notices],
        }

    def _row(self, suspect: Suspect) -> dict[str, Any]:
        text, span, suggestion = self.text_of(suspect), suspect.span, suspect.suggestion
        return {
            "document": suspect.document,
            "start": span.start,
            "end": span.end,
            "text": span.text_in(text),
            "label": span.label if suspect.remove else None,
            "suggestion": suggestion and span_to_json(suggestion, text),
            "kind": suspect.kind,
            "score": suspect.score,
            "reason": suspect.reason,
            "file": suspect.file,
            "line": suspect.line,
            "remove": [span_to_json(each, text) for each in suspect.remove],
            "add": [span_to_json(each, text) for each in suspect.add],
        }
