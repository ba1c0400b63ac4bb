"""Write one layer as WebAnno TSV 3.3, on INCEpTION's named entity layer."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Fragment, Span
from nerdiag.corpus.token_layout import Tokens, document_tokens
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.losses import change_losses
from nerdiag.formats.common.offsets import offset_converter
from nerdiag.formats.common.uima.cas import NAMED_ENTITY, RELATION
from nerdiag.formats.common.uima.export import ExportedDocument, identifier, write_documents
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.webanno.cells import escape_text, escape_value
from nerdiag.formats.webanno.rows import gap_between_sentences


def write(corpus: Corpus, options: WriteOptions) -> Output:
    changes: list[tuple[str, Span]] = []
    respaced: set[str] = set()
    render, adjust = partial(_render, respaced), partial(_trimmed, changes)
    output = write_documents(corpus, "WebAnno TSV", ".tsv", render, adjust=adjust)
    output.losses += change_losses(changes)
    if respaced:
        message = f"The whitespace between sentences will change in {count(len(respaced), 'document')}."
        output.losses.append(Notice("info", "lost-whitespace", message))
    return output


def _trimmed(changes: list[tuple[str, Span]], document: Document, work: Annotation) -> Annotation:
    """Rows are tokens or parts of them, so no span can have whitespace at an edge."""

    def trim(span: Span) -> Span | None:
        return span.trimmed(document.text) if span.text_in(document.text).strip() else None

    changes += [
        ("span-trimmed" if trim(span) else "blank-dropped", span) for span in work.spans if trim(span) != span
    ]
    links = filter(None, (link.map_spans(trim) for link in work.links))
    return replace(work, spans=list(filter(None, map(trim, work.spans))), links=list(links))


def _render(respaced: set[str], export: ExportedDocument) -> str:
    text = export.document.text
    tokens = document_tokens(export.document, export.spans)
    rows = _Rows(export, tokens)
    lines = ["#FORMAT=WebAnno TSV 3.3", f"#T_SP={NAMED_ENTITY}|identifier|value"]
    lines += [f"#T_RL={RELATION}|label|BT_{NAMED_ENTITY}"] if export.relations else []
    lines.append("")
    reached = 0
    for first, stop in pairwise(tokens.sentences):
        start, end = tokens.starts[first], tokens.ends[stop - 1]
        if text[reached:start] != gap_between_sentences(start - reached, first=first == 0):
            respaced.add(export.document.id)
        reached = end
        lines += ["", *(f"#Text={line}" for line in escape_text(text[start:end]).split("\n"))]
        lines += [line for token in range(first, stop) for line in rows.lines(token)]
    if reached < len(text):
        respaced.add(export.document.id)
    return "\n".join([*lines, ""])


class _Rows:
    """Each token has a row, and so has each part of one that a span starts or ends in."""

    def __init__(self, export: ExportedDocument, tokens: Tokens) -> None:
        self.export, self.units = export, offset_converter(export.document.text, "utf16")
        self.parts = [[edges] for edges in zip(tokens.starts, tokens.ends, strict=True)]
        self.names = [
            f"{sentence}-{token}"
            for sentence, (first, stop) in enumerate(pairwise(tokens.sentences), 1)
            for token in range(1, stop - first + 1)
        ]
        self.spans_on: dict[str, list[int]] = defaultdict(list)
        self.rows_of = [self._place(at, span, tokens) for at, span in enumerate(export.spans)]
        self.numbers: dict[int, int] = Counter()
        for at, rows in enumerate(self.rows_of):
            if len(rows) > 1 or len(self.spans_on[rows[0]]) > 1:
                self.numbers[at] = len(self.numbers) + 1
        self.relations_on: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for label, head, tail in export.relations:
            ends = (self.numbers[head], self.numbers[tail])
            source = self.rows_of[head][0] + ("[{}_{}]".format(*ends) if any(ends) else "")
            self.relations_on[self.rows_of[tail][0]].append((escape_value(label) or "*", source))

    def _place(self, at: int, span: Span, tokens: Tokens) -> list[str]:
        rows = []
        for token in range(*tokens.touched(span.start, span.end)):
            edges = max(span.start, tokens.starts[token]), min(span.end, tokens.ends[token])
            if edges not in self.parts[token]:
                self.parts[token].append(edges)
            rows.append(self._name(token, edges))
            self.spans_on[rows[-1]].append(at)
        return rows

    def _name(self, token: int, edges: Fragment) -> str:
        part = self.parts[token].index(edges)
        return f"{self.names[token]}.{part}" if part else self.names[token]

    def lines(self, token: int) -> Iterator[str]:
        for start, end in self.parts[token]:
            name = self._name(token, (start, end))
            stacked = [
                [
                    self._cell(identifier(self.export.spans[at]), at),
                    self._cell(self.export.spans[at].label, at),
                ]
                for at in self.spans_on.get(name, ())
            ]
            cells = ["|".join(column) for column in zip(*stacked, strict=True)] or ["_", "_"]
            if self.export.relations:
                cells += ["|".join(column) for column in zip(*self.relations_on[name], strict=True)] or [
                    "_",
                    "_",
                ]
            word = self.export.document.text[start:end]
            yield "\t".join([name, f"{self.units(start)}-{self.units(end)}", word, *cells, ""])

    def _cell(self, value: str | None, at: int) -> str:
        return (escape_value(value or "") or "*") + (f"[{self.numbers[at]}]" if self.numbers[at] else "")
