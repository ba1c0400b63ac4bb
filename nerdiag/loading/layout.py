"""A pattern that names the parts of paths, such as `{annotator}/{document}.ann`."""

import re
from collections.abc import Sequence
from itertools import count

from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import composed

EXAMPLE = '"{annotator}/{document}.ann"'
# An annotator's name is short, so in `{document}_{annotator}` the document takes all but the last word.
_PLACEHOLDERS = {"annotator": "[^/]+?", "document": "[^/]+", "split": "[^/]+?"}
_WILDCARDS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*"}
_SEAM = r"(?:(?<=\d)(?!\d)|(?<!\d)(?=\d)|(?<=[a-z])(?=[A-Z])|(?=[\W_])|(?<=[\W_])|^|$)"
_PIECES = re.compile(r"(\{[^{}/]*\}|\*\*/|\*\*|\*)")


class Layout:
    """It matches the end of a path, with or without the file's suffix.

    A placeholder that repeats stands for the same words if it can, and otherwise for both parts. Two parts
    with nothing between them meet at the edge of a word or number, as in `doc1Kim`.
    `{annotator=kim,lee}` matches just those names, in any case.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._pieces = _PIECES.split(composed(pattern).replace("\\", "/").removeprefix("./").strip("/"))
        self._listed: dict[str, list[str]] = {}
        for index, piece in enumerate(self._pieces):
            if index % 2 and "=" in piece:
                part, _, names = piece[1:-1].partition("=")
                self._pieces[index] = f"{{{part}}}"
                self._listed[part] = [name.strip() for name in names.split(",")]
        self._check()
        self._forms = list(dict.fromkeys([self._compiled(alike=True), self._compiled(alike=False)]))

    def _check(self) -> None:
        literals, marks = self._pieces[::2], self._pieces[1::2]
        unknown = [mark for mark in marks if mark not in _WILDCARDS and mark[1:-1] not in _PLACEHOLDERS]
        if unknown:
            fault = f"has {unknown[0]}, but only {{annotator}}, {{document}} and {{split}} name parts"
        elif any(brace in literal for literal in literals for brace in "{}"):
            fault = "has a brace without its partner"
        elif not all(map(all, self._listed.values())):
            fault = "lists an empty name"
        elif not "".join(self._pieces).strip():
            fault = "is empty"
        else:
            return
        message = f"The layout '{self.pattern}' {fault}. Write one such as {EXAMPLE}."
        raise InputError(message, code="bad-option")

    def _compiled(self, *, alike: bool) -> re.Pattern[str]:
        numbers, first, form = count(), dict[str, str](), ""
        for index, piece in enumerate(self._pieces):
            if not piece and 0 < index < len(self._pieces) - 1 and self._pieces[index - 1] != "**/":
                form += _SEAM
            if index % 2 == 0 or piece in _WILDCARDS:
                form += _WILDCARDS[piece] if index % 2 else re.escape(piece)
            elif alike and piece in first:
                form += f"(?P={first[piece]})"
            else:
                first[piece] = f"{piece[1:-1]}_{next(numbers)}"
                listed = "|".join(map(re.escape, self._listed.get(piece[1:-1], ())))
                form += f"(?P<{first[piece]}>{f'(?i:{listed})' if listed else _PLACEHOLDERS[piece[1:-1]]})"
        return re.compile(form, re.DOTALL)

    def _as_listed(self, part: str, value: str) -> str:
        names = self._listed.get(part, ())
        return value if value in names else next((n for n in names if n.lower() == value.lower()), value)

    def match(self, path: Sequence[str], start: int) -> dict[str, str] | None:
        """The placeholders' values, or None. Where `**` leaves a choice, the match begins at `start`."""
        *folders, name = path
        names = [name, name.rpartition(".")[0] or name]
        if self._pieces[-1] == "" and self._pieces[-2] not in _WILDCARDS:
            names.reverse()
        unzipped = [re.sub(r"(?i)\.zip$", "", folder) for folder in folders]
        ends = [
            "/".join([*above[first:], last])
            for first in (*range(start, len(path)), *reversed(range(start)))
            for above in ([folders] if folders == unzipped else [unzipped, folders])
            for last in names
        ]
        for form in self._forms:
            if found := next(filter(None, map(form.fullmatch, ends)), None):
                values: dict[str, dict[str, None]] = {}
                for group, value in found.groupdict().items():
                    part = group.partition("_")[0]
                    values.setdefault(part, {})[self._as_listed(part, value)] = None
                return {part: "/".join(own) for part, own in values.items()}
        return None
