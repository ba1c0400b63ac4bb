"""Write one layer as WebAnno TSV 3.3."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from operator import add
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Fragment, Span
from nerdiag.corpus.token_layout import Tokens, document_tokens
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.losses import change_losses, tallied_losses
from nerdiag.formats.common.offsets import offset_converter
from nerdiag.formats.common.uima.export import ExportedDocument, numerals, write_documents
from nerdiag.formats.common.uima.export_layers import ExportLayer, ExportLayers
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.webanno.cells import escape_text, escape_value
from nerdiag.formats.webanno.rows import gap_between_sentences

_Row = tuple[int, int]
"""A token, and 0 for all of it or the number of a part."""


def write(corpus: Corpus, options: WriteOptions) -> Output:
    changes: list[tuple[str, Span]] = []
    respaced: set[str] = set()
    lost: Counter[str] = Counter()
    render, adjust = partial(_render, respaced, lost), partial(_trimmed, changes)
    layers = ExportLayers.of(corpus, plain=True)
    output = write_documents(corpus, layers, "WebAnno TSV", ".tsv", render, adjust=adjust)
    output.losses += tallied_losses(
        lost, {"links-across-layers": ("relation", "between two span layers will be left out")}
    )
    output.losses += change_losses(changes)
    if respaced:
        message = f"The whitespace between sentences will change in {count(len(respaced), 'document')}."
        output.losses.append(Notice("info", "lost-whitespace", message))
    return output


def _trimmed(changes: list[tuple[str, Span]], document: Document, work: Annotation) -> Annotation:
    """Rows are tokens or parts of them, so no span can have whitespace at an edge."""

    text = document.text
    words = [text[span.start : span.end] for span in work.spans]
    if not work.links and all(one and one == one.strip() for one in words):
        return work

    def trim(span: Span) -> Span | None:
        return span.trimmed(document.text) if span.text_in(document.text).strip() else None

    changes += [
        ("span-trimmed" if trim(span) else "blank-dropped", span) for span in work.spans if trim(span) != span
    ]
    links = filter(None, (link.map_spans(trim) for link in work.links))
    return replace(work, spans=list(filter(None, map(trim, work.spans))), links=list(links))


def _render(respaced: set[str], lost: Counter[str], whole: ExportedDocument) -> str:
    export, text = whole.within_layers(), whole.document.text
    lost["links-across-layers"] += len(whole.relations) - len(export.relations)
    tokens = document_tokens(export.document, export.spans)
    rows = _Rows(export, tokens)
    lines = ["#FORMAT=WebAnno TSV 3.3", *map(_heading, rows.layers), ""]
    reached, of_token = 0, rows.lines()
    for first, stop in pairwise(tokens.sentences):
        start, end = tokens.starts[first], tokens.ends[stop - 1]
        if text[reached:start] != gap_between_sentences(start - reached, first=first == 0):
            respaced.add(export.document.id)
        reached = end
        lines += ["", *(f"#Text={line}" for line in escape_text(text[start:end]).split("\n"))]
        lines += of_token[first:stop]
    if reached < len(text):
        respaced.add(export.document.id)
    return "\n".join([*lines, ""])


def _columns(layer: ExportLayer) -> list[str]:
    """A span layer without features still has one, with no name."""
    return [*layer.features, *filter(None, [layer.label])] or [""] * (not layer.base)


def _heading(layer: ExportLayer) -> str:
    columns = "|".join([layer.name, *_columns(layer)])
    return f"#T_RL={columns}|BT_{layer.base}" if layer.base else f"#T_SP={columns}"


def _values(layer: ExportLayer, label: str, attributes: Mapping[str, Any] | None) -> list[str]:
    """An annotation's part of each of its layer's columns."""
    given = layer.values(attributes) | ({layer.label: (label,)} if layer.label else {})
    return [escape_value(given.get(feature, [""])[0]) or "*" for feature in _columns(layer)]


class _Rows:
    """Each token has a row, and so has each part of one that a span starts or ends in."""

    def __init__(self, export: ExportedDocument, tokens: Tokens) -> None:
        self.export, self.units = export, offset_converter(export.document.text, "utf16")
        self.tokens = tokens
        self.parts: dict[int, list[Fragment]] = defaultdict(list)
        self.names: list[str] = []
        for sentence, (first, stop) in enumerate(pairwise(tokens.sentences), 1):
            self.names += map(f"{sentence}-".__add__, numerals(range(1, stop - first + 1)))
        layers = export.layers
        used = {layers.of_link(link).name for link, _, _ in export.relations}
        self.layers = [
            *layers.spans.values(),
            *(one for one in layers.relations.values() if one.name in used),
        ]
        rows_of = [self._place(span) for span in export.spans]
        owners = [layers.of_span(span) for span in export.spans]
        stacked = Counter(
            (layer.name, row) for layer, rows in zip(owners, rows_of, strict=True) for row in rows
        )
        # By layer and row, each annotation's part of each column.
        self.cells: dict[str, dict[_Row, list[list[str]]]] = defaultdict(lambda: defaultdict(list))
        numbers: dict[int, int] = Counter()
        plain: dict[str, list[str]] = {}
        for at, (span, layer, rows) in enumerate(zip(export.spans, owners, rows_of, strict=True)):
            if span.attributes:
                values = _values(layer, layers.label_of(span), span.attributes)
            elif not (values := plain.get(span.label, [])):
                values = plain[span.label] = _values(layer, layers.label_of(span), None)
            if len(rows) > 1 or stacked[layer.name, rows[0]] > 1:
                numbers[at] = len(numbers) + 1
                values = [f"{value}[{numbers[at]}]" for value in values]
            for row in rows:
                self.cells[layer.name][row].append(values)
        for link, head, tail in export.relations:
            layer, ends = layers.of_link(link), (numbers[head], numbers[tail])
            source = self._name(rows_of[head][0]) + ("[{}_{}]".format(*ends) if any(ends) else "")
            self.cells[layer.name][rows_of[tail][0]].append(
                [*_values(layer, link.label, link.attributes), source]
            )

    def _place(self, span: Span) -> list[_Row]:
        rows, start, end = [], span.start, span.end
        for token in range(*self.tokens.touched(start, end)):
            first, last = self.tokens.starts[token], self.tokens.ends[token]
            if start <= first and last <= end:
                rows.append((token, 0))
                continue
            edges, parts = (max(start, first), min(end, last)), self.parts[token]
            parts += [edges] * (edges not in parts)
            rows.append((token, parts.index(edges) + 1))
        return rows

    def _name(self, row: _Row) -> str:
        token, part = row
        return f"{self.names[token]}.{part}" if part else self.names[token]

    def lines(self) -> list[str]:
        """For each token, its row and those of its parts."""
        text, units, tokens = self.export.document.text, self.units, self.tokens
        parts = [(token, at) for token, own in self.parts.items() for at in range(1, len(own) + 1)]
        places = {row: at for at, row in enumerate(parts, len(self.names))}
        starts = [*tokens.starts, *(start for own in self.parts.values() for start, _ in own)]
        ends = [*tokens.ends, *(end for own in self.parts.values() for _, end in own)]
        cells = [""] * len(starts)
        for layer in self.layers:
            own = ["_\t" * (len(_columns(layer)) + bool(layer.base))] * len(starts)
            for row, stack in self.cells[layer.name].items():
                columns = stack[0] if len(stack) == 1 else map("|".join, zip(*stack, strict=True))
                own[places[row] if row[1] else row[0]] = "\t".join(columns) + "\t"
            cells = list(map(add, cells, own))
        names = [*self.names, *map(self._name, parts)]
        rows = zip(names, numerals(starts, units), numerals(ends, units), starts, ends, cells, strict=True)
        lines = [f"{name}\t{a}-{b}\t{text[start:end]}\t{rest}" for name, a, b, start, end, rest in rows]
        for (token, _), at in places.items():
            lines[token] += f"\n{lines[at]}"
        return lines
