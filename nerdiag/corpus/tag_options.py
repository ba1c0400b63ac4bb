"""The choices that decide how spans become one tag for each token."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from nerdiag.core.errors import InputError
from nerdiag.core.plain import as_tuple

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


def ordered_tags(given: Any) -> tuple[str, ...]:
    """Tags in the order of their numbers, from a list or from a model's `id2label` or `label2id`."""
    names = as_tuple(given)
    if isinstance(given, Mapping):
        # A saved config sorts its keys and makes them strings, so only the numbers give the order.
        is_by_number = all(str(key).isdigit() for key in given)
        pairs = given.items() if is_by_number else zip(given.values(), given, strict=True)
        by_number = {str(number): name for number, name in pairs}
        names = tuple(by_number.get(str(number)) for number in range(len(given)))
    if isinstance(given, set | frozenset) or not all(isinstance(name, str) for name in names):
        message = "tag_names takes the tags in order, or a dict of them and their numbers from 0 with no gap."
        raise InputError(message, code="bad-option")
    return tuple(map(str, names))
