"""Recoverable problems, kept as data: each repair, assumption and skip."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from nerdiag.base.errors import located

Level = Literal["info", "warning", "error"]
LEVELS: tuple[Level, ...] = ("info", "warning", "error")


@dataclass(frozen=True, slots=True)
class Notice:
    """`info` states an assumption, `warning` a repair, `error` something that was left out."""

    level: Level
    code: str
    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        return located(self.message, self.file, self.line)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
