"""Changes that an audit or a model puts before the adjudicator."""

from dataclasses import dataclass

from nerdiag.corpus.span import Span


@dataclass(frozen=True, slots=True)
class Proposal:
    """A suggested correction: replace the spans `remove` by `add` in one document.

    To ask for a look without a fix, give the same spans in both. Where there is no span to look at, `focus`
    holds the stretch of text, with no label.
    """

    document: str
    remove: tuple[Span, ...]
    add: tuple[Span, ...]
    reason: str
    source: str
    focus: Span | None = None
