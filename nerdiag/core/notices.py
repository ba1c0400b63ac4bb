"""Recoverable problems, kept as data: each repair, assumption and skip."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

Level = Literal["info", "warning", "error"]
LEVELS: tuple[Level, ...] = ("info", "warning", "error")


def located(message: str, file: str | None, line: int | None) -> str:
    """A message with its file and line in front, as far as they are known."""
    if file is None:
        return message
    return f"{file}: {message}" if line is None else f"{file}, line {line}: {message}"


class Remedy(NamedTuple):
    """The `options` that would change what a notice reports, and the `advice` that names their flags."""

    options: Mapping[str, Any]
    advice: str


@dataclass(frozen=True, slots=True)
class Notice:
    """`info` states an assumption, `warning` a repair, `error` something that was left out.

    `file_left_out` is set if that something is a whole annotation file, or a folder of them. A private
    report shows `message` only if it is a `Message`. `cause` is the message without what came of it.
    That and `remedy` are not stored with a project. `layers` are those whose work it is about.
    """

    level: Level
    code: str
    message: str
    file: str | None = None
    line: int | None = None
    file_left_out: bool = False
    remedy: Remedy | None = field(default=None, compare=False)
    cause: str | None = field(default=None, compare=False)
    layers: tuple[str, ...] = field(default=(), compare=False, repr=False)

    def with_remedy(self, advice: str, **options: Any) -> "Notice":
        """This notice with `advice` as its last sentence, which tells a user how to choose `options`."""
        return replace(self, message=f"{self.message} {advice}", remedy=Remedy(options, advice))

    @property
    def fact(self) -> str:
        """The message without its advice, for where the flags do not apply."""
        return self.message.removesuffix(f" {self.remedy.advice}") if self.remedy else self.message

    @property
    def why(self) -> str:
        return self.cause or self.message

    def __str__(self) -> str:
        return located(self.message, self.file, self.line)

    def to_json(self) -> dict[str, Any]:
        return {
            "level": self.level,
            "code": self.code,
            "message": self.message,
            "file": self.file,
            "line": self.line,
        } | ({"file_left_out": True} if self.file_left_out else {})

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Notice":
        # Version 0.1 stored no key for it, only this last sentence.
        file_left_out = value.get("file_left_out") or value["message"].endswith(" The file was left out.")
        return cls(
            value["level"], value["code"], value["message"], value["file"], value["line"], file_left_out
        )
