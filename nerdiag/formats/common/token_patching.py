"""Writing changes into JSON whose spans count tokens."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from nerdiag.corpus.span import Fragment, Link, Span
from nerdiag.formats.common.contract import Entry, RawSpan
from nerdiag.formats.common.edits import FileEdit
from nerdiag.formats.common.json_patching import Change, SpanListPatcher
from nerdiag.formats.common.token_rows import in_characters
from nerdiag.formats.common.token_text import find_words, touched


class TokenPatcher(SpanListPatcher):
    """An entry's `place` has the positions of its rows. `tokens` are the ranges of the row at hand."""

    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        self.tokens: Sequence[Fragment] = ()
        self._laid: tuple[Change | None, dict[int, Sequence[Fragment]]] = None, {}

    @abstractmethod
    def words(self, row: Any) -> list[str]: ...

    @abstractmethod
    def change_row(self, row: dict[str, Any], change: Change | None) -> None: ...

    def positions(self, entry: Entry) -> Iterable[int]:
        return tuple(entry.place)

    def change_value(self, position: int, value: Any, changes: Sequence[Change]) -> None:
        if not changes and isinstance(value, dict):
            self.change_row(value, None)
        for change in changes:
            self.tokens = self._rows(change)[position]
            self.change_row(value, change)
            if position == change.entry.place[0]:
                self.change_answers(value, change, change.labels)
                self.note_coverage(change)

    def _rows(self, change: Change) -> dict[int, Sequence[Fragment]]:
        if self._laid[0] is not change:
            rows = {position: self.words(self.json.peek(position)) for position in change.entry.place}
            tokens = iter(find_words(change.text, [word for words in rows.values() for word in words]) or ())
            self._laid = change, {position: [next(tokens) for _ in words] for position, words in rows.items()}
        return self._laid[1]

    def placed(self, change: Change, raw: RawSpan | None) -> Span | None:
        return in_characters(self.tokens, raw.span) if raw else None

    def starts_here(self, start: int, tokens: Sequence[Fragment] | None = None) -> bool:
        """Whether the row at hand, or these of its tokens, have that place."""
        tokens = self.tokens if tokens is None else tokens
        return bool(tokens) and tokens[0][0] <= start < tokens[-1][1]

    def added_here(
        self, change: Change | None, tokens: Sequence[Fragment] | None = None
    ) -> tuple[list[Span], list[Link]]:
        if change is None:
            return [], []
        spans = [span for span in change.added if self.starts_here(span.trimmed(change.text).start, tokens)]
        return spans, [link for link in change.added_links if self.starts_here(link.extent[0], tokens)]

    def offsets(self, change: Change, span: Span, *, in_pieces: bool = False) -> tuple[Fragment, ...]:
        fragments = span.fragments if in_pieces else ((span.start, span.end),)
        found = [touched(self.tokens, *one) for one in fragments]
        self.lost["fragments"] += fragments != span.fragments
        self.lost["edges"] += not all(is_exact for *_, is_exact in found)
        return tuple((first, stop) for first, stop, _ in found)
