"""Where the reader found each record and entry, for writing them back."""

from collections.abc import Collection
from typing import Any, NamedTuple

from nerdiag.formats.labelstudio.texts import PlainText

ROWS, ROW = "nerdiag_rows", "nerdiag_row"
"""In what was made of a flat export: the positions of a task's rows, and of an annotation's."""


class TaskPlace(NamedTuple):
    """A record's task, by its position among the file's tasks, or else its `rows`; and which text it is.

    Its regions lie in the elements `targets`, and its document labels are `about` these.
    """

    task: int
    rows: tuple[int, ...]
    key: str
    view: PlainText
    targets: Collection[str]
    about: Collection[str]


class WorkPlace(NamedTuple):
    """The task's list that holds an entry, and its position there; or in a flat export, its `row`.

    `is_star` is set on gold that is someone's own annotation.
    """

    holder: str
    position: int = 0
    row: int | None = None
    is_star: bool = False

    @classmethod
    def of(cls, task: dict[str, Any], holder: str, work: dict[str, Any]) -> "WorkPlace":
        return cls(holder, next(at for at, one in enumerate(task[holder]) if one is work), work.get(ROW))
