"""The choices that readers and writers take."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from nerdiag.corpus.tag_options import TagOptions


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The choices that readers take. None means: detect it, and say what was assumed."""

    encoding: str | None = None
    strict: bool = False
    offsets: Literal["codepoints", "utf16", "bytes", "graphemes"] | None = None
    columns: Literal["annotators", "levels"] | None = None
    empty_cells: Literal["outside", "unread"] | None = None
    token_column: int | None = None
    tag_columns: tuple[int, ...] = ()
    scheme: Literal["io", "iob1", "iob2", "bioes"] | None = None
    repair: Literal["conlleval", "discard"] = "conlleval"
    tag_names: tuple[str, ...] = ()
    text_field: str | None = None
    label_field: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    texts: str | None = None
    empty_read: bool = False
    layers_apart: bool = False
    span_layer: str | None = None

    @property
    def wants_span_layers(self) -> bool:
        """Whether a tool's layers are all read, each as a span layer. To keep one, all must be told apart."""
        return self.layers_apart or self.span_layer is not None


@dataclass(frozen=True, kw_only=True)
class WriteOptions(TagOptions):
    """`comments` lets a column file carry ids and metadata in comment lines.

    `join_splits` writes all splits together. `tag_columns` is the least number of them to write.
    """

    comments: bool = False
    join_splits: bool = False
    tag_columns: int = 0
