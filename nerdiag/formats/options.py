"""The choices that readers and writers take."""

from dataclasses import dataclass
from typing import Literal, get_args

from nerdiag.core.errors import InputError

OutputScheme = Literal["io", "iob1", "iob2", "bioes", "bilou", "bmes", "bmeow"]
MidToken = Literal["split", "widen", "drop"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """None means: detect it, and say what was assumed."""

    encoding: str | None = None
    strict: bool = False
    offsets: Literal["codepoints", "utf16", "bytes"] | None = None
    columns: Literal["annotators", "levels"] | None = None
    token_column: int | None = None
    tag_columns: tuple[int, ...] = ()
    scheme: Literal["io", "iob1", "iob2", "bioes"] | None = None
    repair: Literal["conlleval", "discard"] = "conlleval"
    tag_names: tuple[str, ...] = ()
    text_field: str | None = None
    label_field: str | None = None


@dataclass(frozen=True, kw_only=True)
class WriteOptions:
    """`mid_token` says what a token format does with a span edge inside a token."""

    scheme: OutputScheme = "iob2"
    mid_token: MidToken = "split"
    flat: bool = False
    comments: bool = False

    def __post_init__(self) -> None:
        if (scheme := scheme_name(self.scheme)) not in get_args(OutputScheme):
            message = f"--scheme cannot be '{self.scheme}'. Choose from: {', '.join(get_args(OutputScheme))}."
            raise InputError(message, code="bad-option")
        object.__setattr__(self, "scheme", scheme)


def scheme_name(given: str) -> str:
    """Schemes are often written in capitals, and IOB2 is better known as BIO."""
    return "iob2" if given.lower() == "bio" else given.lower()
