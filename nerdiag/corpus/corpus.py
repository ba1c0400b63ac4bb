"""A corpus: documents, and what each layer says about them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.arrays import Ints, Mask, among, unique
from nerdiag.corpus.attribute_kinds import with_undeclared
from nerdiag.corpus.attributes import KB_ID, Attribute, Target
from nerdiag.corpus.conversions import span_frame, tag_dataset
from nerdiag.corpus.coverage import Coverage
from nerdiag.corpus.document import Document, Layer, Origin, Role, ids_of, texts_of
from nerdiag.corpus.packed_meta import PackedMeta
from nerdiag.corpus.repeats import apart
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.segments import Segments, sentence_segments, token_segments
from nerdiag.corpus.span import Annotation, Fragment, Link, Rejected, Span, merge_ranges
from nerdiag.corpus.span_columns import SpanRows
from nerdiag.corpus.span_table import CONTIGUOUS, SpanTable
from nerdiag.corpus.stand_ins import FILLER, is_stand_in
from nerdiag.corpus.tag_options import TagOptions, ordered_tags
from nerdiag.corpus.tokenizer import code_points

if TYPE_CHECKING:
    import pandas as pd

# A crowd has hundreds of layers, and a notebook's summary should stay short.
_LAYERS_SHOWN = 12
T = TypeVar("T")
Key = tuple[int, int]
"""The positions of a document and a layer in their corpus."""
# Up to this many annotations' metadata unpickle within a few milliseconds as they are.
_UNPACKED_META = 1000
# No whitespace character lies above U+3000.
_SPACES = np.array([code for code in range(0x3001) if chr(code).isspace()])
_ANNOTATIONS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents, and the spans that each layer puts on them. It never changes.

    Tables refer to documents and layers by position; stored data must use ids and names. `coverage` says
    which text each layer read, and `rejected` holds what its files gave that has no place in the text.
    `trim` is the choice about edge whitespace that it was opened with, or None if nobody chose.
    """

    documents: Sequence[Document]
    layers: tuple[Layer, ...]
    spans: SpanTable
    coverage: Coverage
    links: Mapping[Key, tuple[Link, ...]] = field(default_factory=dict)
    annotation_meta: Mapping[Key, Mapping[str, Any]] = field(default_factory=dict)
    declared_schema: Schema | None = None
    notices: tuple[Notice, ...] = ()
    origins: tuple[Origin, ...] = ()
    trim: bool | None = None
    rejected: Mapping[Key, tuple[Rejected, ...]] = field(default_factory=dict)
    document_labels: Mapping[Key, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def build(
        cls,
        documents: Sequence[Document],
        layers: Sequence[Layer],
        annotations: Iterable[tuple[int, int, Annotation]],
        *,
        schema: Schema | None = None,
        notices: Iterable[Notice] = (),
        origins: Iterable[Origin] = (),
    ) -> "Corpus":
        """Build from at most one (document, layer, annotation) for each document and layer.

        Fragments with only whitespace between them become one, and a layer's equal spans count once.
        """
        groups: list[tuple[int, int, Sequence[Span]]] = []
        ranges: list[tuple[int, int, int, int]] = []
        links: dict[Key, tuple[Link, ...]] = {}
        meta: dict[Key, Mapping[str, Any]] = {}
        rejected: dict[Key, tuple[Rejected, ...]] = {}
        document_labels: dict[Key, Mapping[str, Any]] = {}
        for doc, layer, annotation in annotations:
            text = documents[doc].text
            if spans := annotation.spans:
                if type(spans) is not SpanRows and any(len(span.fragments) > 1 for span in spans):
                    spans = [span.joined(text) for span in spans]
                groups.append((doc, layer, spans))
            if annotation.covered is None:
                ranges.append((doc, layer, 0, len(text)))
            else:
                ranges += [(doc, layer, *edges) for edges in merge_ranges(annotation.covered, text)]
            if annotation.links:
                links[doc, layer] = _joined_links(annotation.links, text)
            if annotation.meta:
                meta[doc, layer] = annotation.meta
            if annotation.rejected:
                rejected[doc, layer] = tuple(annotation.rejected)
            if annotation.document_labels:
                document_labels[doc, layer] = annotation.document_labels
        tables = SpanTable.of(groups), Coverage.of(ranges)
        corpus = cls(
            tuple(documents), tuple(layers), *tables, links, meta, schema, tuple(notices), tuple(origins)
        )
        corpus = replace(corpus, rejected=rejected, document_labels=document_labels)
        corpus._check_offsets()
        return corpus

    def _check_offsets(self) -> None:
        spans = self.spans
        lengths = self.lengths[spans.doc]
        for row in np.flatnonzero((spans.start < 0) | (spans.start >= spans.end) | (spans.end > lengths))[:1]:
            layer, document = self.layers[spans.layer[row]], self.documents[spans.doc[row]]
            raise InputError(
                f"The span {spans.start[row]}-{spans.end[row]} of {layer.name} is empty or outside "
                f"document {document.id}, which has {lengths[row]} characters. Correct its offsets.",
                code="offset-outside-text",
            )

    def __getstate__(self) -> dict[str, Any]:
        """What is pickled has no object for each span or annotation, so that it is quick to receive."""
        state = vars(self).copy()
        state.pop("span_texts", None)
        if isinstance(self.annotation_meta, dict) and len(self.annotation_meta) > _UNPACKED_META:
            state["annotation_meta"] = PackedMeta.of(self.annotation_meta)
        return state

    def __repr__(self) -> str:
        return (
            f"<Corpus: {len(self.documents)} documents, {len(self.layers)} layers, {len(self.spans)} spans>"
        )

    def _repr_html_(self) -> str:
        """A notebook's summary: the layers with their sizes, the labels, and how many notices matter."""
        read = np.bincount(self.coverage.assignments[1], minlength=len(self.layers))
        spans = np.bincount(self.spans.layer, minlength=len(self.layers))
        rows = "".join(
            f"<tr><td>{escape(layer.name)}</td><td>{layer.role}</td><td>{read[n]:,}</td><td>{spans[n]:,}</td></tr>"
            for n, layer in enumerate(self.layers[:_LAYERS_SHOWN])
        )
        header = "".join(f"<th>{name}</th>" for name in ("Layer", "Role", "Documents", "Spans"))
        sizes = f"{count(len(self.documents), 'document')}, {count(len(self.layers), 'layer')}"
        faults = sum(notice.level != "info" for notice in self.notices)
        return (
            f"<p><b>Corpus</b>: {sizes}. "
            f"Labels: {escape(listing(self.labels, 12)) or 'none'}.</p><table><tr>{header}</tr>{rows}</table>"
        ) + (
            f"<p>See <code>.notices</code> for {count(faults, 'problem')} in the input.</p>" if faults else ""
        )

    def to_dataframe(self) -> "pd.DataFrame":
        """A row for each span of each layer, with the columns of a span table, and `split` if there is any.

        A row whose `label` is missing says that its annotator read the document and found nothing. Tokens,
        other metadata and unread documents are not kept. A warning names any other loss, such as links.
        """
        return span_frame((self.documents[d], self.layers[n], work) for d, n, work in self.annotations())

    def to_dataset(
        self, layer: str | None = None, *, tag_names: Sequence[str] | Mapping[Any, Any] = (), **options: Any
    ) -> Any:
        """One layer as a Hugging Face `Dataset` of sentences, or a `DatasetDict` if documents have splits.

        The columns are `document_id`, `text`, `tokens` and `ner_tags`, which holds `ClassLabel` ids. Nested
        spans go to `ner_tags_2` and on. Metadata is not kept. A warning names any other loss.

        Args:
            layer: The layer's name. It may be left out if there is only one, or only one that is gold.
            tag_names: The tags by their ids, or a model's `label2id`. By default O, then each label's tags.
            options: `scheme`, `mid_token` and `flat`, as for `save`.
        """
        self.require_text("A dataset of tokens")
        chosen = self.names("gold") or self.names() if layer is None else [layer]
        if len(chosen) != 1:
            message = f"A dataset holds one layer. Name one of: {listing(self.names(), 12)}."
            raise InputError(message, code="unknown-layer")
        work = [(self.documents[doc], own) for doc, _, own in self.select(layers=chosen).annotations()]
        return tag_dataset(work, self.labels, ordered_tags(tag_names), TagOptions(**options))

    @property
    def labels(self) -> tuple[str, ...]:
        """The span labels in use, sorted."""
        return self.spans.labels

    @property
    def rejected_labels(self) -> set[str]:
        return {piece.label for own in self.rejected.values() for one in own for piece in one.pieces} - {""}

    @property
    def schema(self) -> Schema:
        """The declared labels, or else those in use."""
        schema = self.declared_schema or Schema(inferred=True)
        return (
            replace(schema, labels=dict.fromkeys(self.labels, "") | {**schema.labels})
            if schema.inferred
            else schema
        )

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        """The attributes that the schema declares, then the others in use, by target and name."""
        details = [self.spans.details[at] for at in self.spans.detail[self.spans.detail >= 0].tolist()]
        # Only linking ids are taken for a set because a span was repeated.
        ids = ({KB_ID: (span.attributes or {}).get(KB_ID)} for span in details if span.repeats)
        said: dict[Target, Iterable[Mapping[str, Any] | None]] = {
            "span": chain((span.attributes for span in apart(details)), ids),
            "link": (link.attributes for links in self.links.values() for link in links),
            "document": self.document_labels.values(),
        }
        return with_undeclared(self.schema.attributes, said)

    @property
    def triggers(self) -> dict[Key, set[Span]]:
        """The triggers of each annotation that has events. Most formats do not list them among the spans."""
        found = (
            (key, {span for link in links if link.kind == "event" and (span := link.span("trigger"))})
            for key, links in self.links.items()
        )
        return {key: own for key, own in found if own}

    def names(self, role: Role | None = None) -> list[str]:
        """The layers' names, or only those with one role."""
        return [layer.name for layer in self.layers if role in (None, layer.role)]

    def layer_index(self, name: str) -> int:
        """A layer's position. An unknown name raises `InputError`."""
        if name not in self._layer_positions:
            raise InputError(
                f"There is no layer named '{name}'. Choose from: {listing(self.names(), 12)}.",
                code="unknown-layer",
            )
        return self._layer_positions[name]

    @cached_property
    def _layer_positions(self) -> dict[str, int]:
        return {layer.name: index for index, layer in enumerate(self.layers)}

    @cached_property
    def document_index(self) -> Mapping[str, int]:
        """The position of each document id."""
        return {name: index for index, name in enumerate(ids_of(self.documents))}

    @cached_property
    def lengths(self) -> Ints:
        """The number of characters in each document."""
        return np.array(list(map(len, texts_of(self.documents))), dtype=np.int64)

    @cached_property
    def textless(self) -> Mask:
        """Whether each document is a stand-in, its files having offsets but no text."""
        return np.array(list(map(is_stand_in, texts_of(self.documents))), dtype=np.bool_)

    @property
    def lacks_text(self) -> bool:
        """Whether any document is a stand-in. No figure that needs the text may then be given."""
        return bool(self.textless.any())

    def require_text(self, purpose: str) -> None:
        """Refuse work that makes no sense on stand-ins. `purpose` starts a sentence."""
        if self.lacks_text:
            ids = [self.documents[doc].id for doc in np.flatnonzero(self.textless).tolist()]
            raise InputError(
                f"{purpose} needs the text, which the files lack for {count(len(ids), 'document')} "
                f"({listing(ids, 3)}). Say where it is with --texts.",
                code="needs-text",
            )

    @cached_property
    def has_all_quotes(self) -> bool:
        """Whether the words of every span are known."""
        rows = np.flatnonzero(self.textless[self.spans.doc]).tolist()
        return not any(FILLER in self.span_texts[row] for row in rows)

    @cached_property
    def text(self) -> str:
        """All documents, each followed by one newline. Document d starts at `offsets[d]`."""
        return "\n".join([*texts_of(self.documents), ""])

    @cached_property
    def offsets(self) -> Ints:
        """Where each document starts in `text`, and then where `text` ends."""
        return np.concatenate(([0], np.cumsum(self.lengths + 1)))

    @cached_property
    def tokens(self) -> Segments:
        """The source's tokens, or else the tokenizer's, cut at every edge of this corpus's spans."""
        return token_segments(self.documents, self.text, self.offsets, self.spans)

    @cached_property
    def sentences(self) -> Segments:
        """The source's sentences, or else the splitter's, which cuts none of this corpus's spans."""
        return sentence_segments(self.documents, self.offsets, self.spans)

    @cached_property
    def span_edges(self) -> tuple[Ints, Ints]:
        """The start and end of each row of `spans` in `text`."""
        shift = self.offsets[self.spans.doc]
        return self.spans.start + shift, self.spans.end + shift

    @cached_property
    def span_texts(self) -> list[str]:
        """The words of each row of `spans`."""
        text, (start, end) = self.text, self.span_edges
        words = [text[a:b] for a, b in zip(start.data, end.data, strict=True)]
        for row in np.flatnonzero(self.spans.shape != CONTIGUOUS).tolist():
            words[row] = self.spans.span(row).text_in(self.documents[self.spans.doc[row]].text)
        return words

    @cached_property
    def padded(self) -> Ints:
        """The rows of `spans` with whitespace at an edge of a fragment."""
        text, (row, start, end) = self.text, self.spans.pieces
        codes = np.frombuffer(text.encode(), np.uint8) if text.isascii() else code_points(text)
        shift = self.offsets[self.spans.doc[row]]
        # (2, fragments): the first and the last character of each.
        edges = codes[np.stack([start + shift, end + shift - 1])]
        return unique(row[among(edges.ravel(), _SPACES).reshape(2, -1).any(axis=0)])

    def annotation(self, doc: int, layer: int) -> Annotation | None:
        """What a layer says about a document, or None if it never saw it.

        Both are given by position: see `document_index` and `layer_index`.
        """
        covered = self.coverage.ranges(doc, layer)
        if not covered:
            return None
        rows = self.spans.rows_in(doc)
        spans = self.spans.spans(rows.start + np.flatnonzero(self.spans.layer[rows] == layer))
        return self._annotation(doc, layer, spans, covered)

    def _annotation(self, doc: int, layer: int, spans: list[Span], covered: list[Fragment]) -> Annotation:
        return Annotation(
            spans,
            self.links.get((doc, layer), ()),
            None if covered == [(0, len(self.documents[doc].text))] else covered,
            dict(meta) if (meta := self.annotation_meta.get((doc, layer))) else None,
            self.rejected.get((doc, layer), ()),
            self.document_labels.get((doc, layer)),
        )

    def annotations(self) -> Iterator[tuple[int, int, Annotation]]:
        """Everything, by document and then layer, in the form that `build` takes."""
        docs, layers = self.coverage.assignments
        # Spans and ranges are fetched for many annotations at once, since a search for each is slow.
        width, table, coverage = len(self.layers), self.spans, self.coverage
        keys, span_keys = docs * width + layers, table.doc.astype(np.int64) * width + table.layer
        order = np.argsort(span_keys, kind="stable")
        span_keys, range_keys = span_keys[order], coverage.doc * width + coverage.layer
        for at in range(0, len(keys), _ANNOTATIONS_AT_ONCE):
            own = keys[at : at + _ANNOTATIONS_AT_ONCE]
            rows, bounds = (
                np.stack([column.searchsorted(own), column.searchsorted(own, "right")], axis=1)
                for column in (span_keys, range_keys)
            )
            spans, part = table.spans(order[rows[0, 0] : rows[-1, 1]]), slice(bounds[0, 0], bounds[-1, 1])
            ranges = list(zip(coverage.start[part].tolist(), coverage.end[part].tolist(), strict=True))
            for key, (first, stop), (low, high) in zip(
                own.tolist(), (rows - rows[0, 0]).tolist(), (bounds - bounds[0, 0]).tolist(), strict=True
            ):
                doc, layer = divmod(key, width)
                yield doc, layer, self._annotation(doc, layer, spans[first:stop], ranges[low:high])

    def with_role(self, role: Role) -> "Corpus":
        """Only the layers that have this role. Every document keeps its position."""
        return self.select(layers=self.names(role))

    def select(
        self, *, layers: Sequence[str] | None = None, documents: Sequence[int] | None = None
    ) -> "Corpus":
        """The named layers on the documents at the given positions, each in the order given."""
        if documents is None and (layers is None or list(layers) == self.names()):
            return self
        kept_layers = range(len(self.layers)) if layers is None else [self.layer_index(n) for n in layers]
        kept_docs = range(len(self.documents)) if documents is None else documents
        new_layer, new_doc = (
            _renumbering(kept_layers, len(self.layers)),
            _renumbering(kept_docs, len(self.documents)),
        )
        spans = replace(self.spans, doc=new_doc[self.spans.doc], layer=new_layer[self.spans.layer])
        coverage = replace(
            self.coverage, doc=new_doc[self.coverage.doc], layer=new_layer[self.coverage.layer]
        )
        return replace(
            self,
            documents=self.documents if documents is None else tuple(self.documents[d] for d in kept_docs),
            layers=tuple(self.layers[layer] for layer in kept_layers),
            spans=spans.take((spans.doc >= 0) & (spans.layer >= 0)).normalised(),
            coverage=coverage.take((coverage.doc >= 0) & (coverage.layer >= 0)).normalised(),
            links=_rekeyed(self.links, new_doc, new_layer),
            annotation_meta=_rekeyed(self.annotation_meta, new_doc, new_layer),
            rejected=_rekeyed(self.rejected, new_doc, new_layer),
            document_labels=_rekeyed(self.document_labels, new_doc, new_layer),
        )


def _joined_links(links: Iterable[Link], text: str) -> tuple[Link, ...]:
    return tuple(filter(None, (link.map_spans(lambda span: span.joined(text)) for link in links)))


def _renumbering(kept: Collection[int], size: int) -> Ints:
    """For each old position its new one, or -1 if it is not kept."""
    new = np.full(size, -1, dtype=np.int64)
    new[np.array(list(kept), dtype=np.int64)] = np.arange(len(kept))
    return new


def _rekeyed(values: Mapping[Key, T], new_doc: Ints, new_layer: Ints) -> Mapping[Key, T]:
    if isinstance(values, PackedMeta):
        return cast(Mapping[Key, T], values.renumbered(new_doc, new_layer))
    docs, layers = new_doc.tolist(), new_layer.tolist()
    kept = ((doc, layer) for doc, layer in values if docs[doc] >= 0 and layers[layer] >= 0)
    return {(docs[doc], layers[layer]): values[doc, layer] for doc, layer in kept}
