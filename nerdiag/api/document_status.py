"""A document's line in `Project.documents`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DocumentStatus:
    """How far the adjudication of one document has come.

    Attributes:
        id: The document's id.
        sites: Its disputes about spans, links, attributes and document labels.
        open: How many of them are undecided or deferred, with the decisions whose inputs have changed.
        finished: Whether it is marked as finished.
    """

    id: str
    sites: int
    open: int
    finished: bool
