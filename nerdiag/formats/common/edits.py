"""What is to change in a file that is written back, and the text that a format makes of it."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nerdiag.core.notices import Notice
from nerdiag.corpus.span import Annotation, Fragment, Span
from nerdiag.formats.common.source import Source

if TYPE_CHECKING:
    from nerdiag.formats.common.contract import Entry, Reading, Record


@dataclass(frozen=True, eq=False)
class EntryEdit:
    """What one entry of a record should hold. Without an `entry`, it is gold that the record lacks so far.

    `record` is a position among the file's records. `wanted` is the entry's whole work, in the terms in which
    its reader gives it: code points of the record's own text, and the file's own labels and attributes.
    `misplaced` are the entry's spans whose offsets are to be written anew, even if they stay.
    """

    record: int
    entry: "Entry | None"
    wanted: Annotation
    misplaced: frozenset[Span] = frozenset()

    @cached_property
    def successors(self) -> dict[Span, Span | None]:
        """What each span of the entry becomes: itself, one that relabels or redraws it, or nothing."""
        return successors(self.entry.annotation.spans if self.entry else (), self.wanted.spans)

    @property
    def added(self) -> list[Span]:
        """The wanted spans that succeed none."""
        taken = set(self.successors.values())
        return [span for span in self.wanted.spans if span not in taken]


def successors(given: Iterable[Span], wanted: Iterable[Span]) -> dict[Span, Span | None]:
    """For each given span the wanted one that is equal to it, or else most like it. None serves twice."""
    free = {span: span for span in wanted}
    found = {span: free.pop(span, None) for span in dict.fromkeys(given)}
    pairs = _overlapping([old for old, kept in found.items() if not kept], sorted(free))
    for old, new in sorted(pairs, key=lambda pair: _likeness(*pair), reverse=True):
        if not found[old]:
            found[old] = free.pop(new, None)
    return found


def _overlapping(given: Sequence[Span], wanted: Sequence[Span]) -> list[tuple[Span, Span]]:
    """`wanted` is in order, so only those nearby are tried: a file may be one document."""
    starts = [new.start for new in wanted]
    longest = max((new.end - new.start for new in wanted), default=0)
    return [
        (old, new)
        for old in given
        for new in wanted[bisect_left(starts, old.start - longest) : bisect_left(starts, old.end)]
        if old.shared_length(new)
    ]


def _likeness(old: Span, new: Span) -> tuple[bool, bool, int]:
    return old.fragments == new.fragments, old.label == new.label, old.shared_length(new)


@dataclass(frozen=True, eq=False)
class FileEdit:
    """A file as it was read, and all that is to change in it.

    `entries` are only those that change. Their spans have the new labels already; `renamed` is for wherever
    else the format spells a label, such as its configuration, drafts and spans that were not read.
    `dropped` are the positions of records to leave out. `cut` has the sentences that others lose, in a
    format that `has_token_rows`. With `mends_tags`, invalid tag sequences are to be spelt as they were read.
    """

    reading: "Reading"
    records: Sequence["Record"]
    entries: Sequence[EntryEdit] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)
    dropped: frozenset[int] = frozenset()
    cut: Mapping[int, Sequence[Fragment]] = field(default_factory=dict)
    mends_tags: bool = False
    checksums: Mapping[int, str] = field(default_factory=dict)
    """The new `gold_checksum` of records, by position. Their gold may be in another file."""


@dataclass
class Patch:
    """The new content of a file and of its companions, where it differs.

    A text is encoded and packed as its source was; None leaves the file out. `added` are new files, by their
    path inside the zip that the source is, or else from the source's folder. `losses` lists the changes that
    the format cannot hold, and `notices` whatever else its user should know. `options` are the read options
    that the new content needs instead of the old.
    """

    texts: dict[Source, str | None] = field(default_factory=dict)
    added: dict[str, bytes] = field(default_factory=dict)
    losses: list[Notice] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    # Where tags decide whether a sentence ends, a newline of the text may be read back as a space.
    moves_sentence_ends: bool = False


def spliced(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """The text with each range `[start, end)` replaced. Insertions at one position keep their order."""
    parts: list[str] = []
    done = 0
    for start, end, new in sorted(changes, key=lambda change: change[:2]):
        if start < done:
            raise ValueError(f"Two changes overlap at {start}.")
        parts += text[done:start], new
        done = end
    return "".join([*parts, text[done:]])
