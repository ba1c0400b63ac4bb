"""The choices that decide how spans become one tag for each token."""

from dataclasses import dataclass
from typing import Literal, get_args

from nerdiag.core.errors import InputError

OutputScheme = Literal["io", "iob1", "iob2", "bioes", "bilou", "bmes", "bmeow"]
MidToken = Literal["split", "widen", "drop"]


@dataclass(frozen=True, kw_only=True)
class TagOptions:
    """`mid_token` says what becomes of a span edge inside a token. `flat` drops overlapping spans."""

    scheme: OutputScheme = "iob2"
    mid_token: MidToken = "split"
    flat: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "scheme", scheme_name(self.scheme))
        for flag, value, kind in (
            ("scheme", self.scheme, OutputScheme),
            ("mid-token", self.mid_token, MidToken),
        ):
            if value not in get_args(kind):
                message = f"--{flag} cannot be '{value}'. Choose from: {', '.join(get_args(kind))}."
                raise InputError(message, code="bad-option")


def scheme_name(given: str) -> str:
    """Schemes are often written in capitals, and IOB2 is better known as BIO."""
    return "iob2" if given.lower() == "bio" else given.lower()
