"""One difference between two versions."""

from typing import NamedTuple

from nerdiag.corpus.span import Link, Span

NOWHERE = -1
SPAN_KINDS = ("added", "removed", "relabelled", "resized")
"""Changed annotation, on text that the layer read in both versions."""
UNCOMPARED_KINDS = ("in_added_text", "in_removed_text", "newly_read", "no_longer_read")
"""Spans of a document that both versions have, on text that the layer read in only one."""
LINK_KINDS = ("link_added", "link_removed", "link_relabelled")
VALUE_KINDS = ("attribute", "document_label")
DOCUMENT_KINDS = ("document_added", "document_removed", "text_changed", "split_changed")
KINDS = (*SPAN_KINDS, *LINK_KINDS, *VALUE_KINDS, *DOCUMENT_KINDS, *UNCOMPARED_KINDS)


class Change(NamedTuple):
    """`old` and `new` lie in the documents at `old_doc` and `new_doc`, each in its own version.

    `moved` is `old` on the new text. For changed text, the spans have no label. `name` and `values` are those
    of an attribute, a document label or the split.
    """

    kind: str
    layer: str | None
    old_doc: int
    new_doc: int
    old: Span | None = None
    new: Span | None = None
    moved: Span | None = None
    name: str = ""
    values: tuple[str | None, str | None] = (None, None)
    links: tuple[Link | None, Link | None] = (None, None)

    @property
    def labels(self) -> tuple[str, str]:
        """The old and the new label of the link, or else of the span. A side that has none gives ""."""
        old, new = self.links if any(self.links) else (self.old, self.new)
        return old.label if old else "", new.label if new else ""

    @property
    def is_on_old_text(self) -> bool:
        """Whether it has no place in the new text, and so is shown in the old."""
        return self.new_doc == NOWHERE or bool(self.old and not (self.new or self.moved))

    @property
    def extent(self) -> tuple[int, int]:
        """Its range in the text where it is shown. That of a whole document is empty."""
        spans = list(filter(None, [self.old] if self.is_on_old_text else [self.moved, self.new]))
        return min((span.start for span in spans), default=0), max((span.end for span in spans), default=0)
