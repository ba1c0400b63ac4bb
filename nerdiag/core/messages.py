"""Sentences that know which of their words came from the user's data.

A `Message` is a string, and is shown as one. It also keeps the parts that it was made from, so that
`reports.privacy` can replace a name or a quotation without searching the sentence for it.

String operations such as `+`, `join` and f-strings give a plain string, which has lost its parts. Combine
messages with `Message`, `joined` or `wording.listing` instead.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from string import Formatter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

if TYPE_CHECKING:
    import pandas as pd

ValueKind = Literal["text", "name", "document", "metadata", "free"]
"""A document's words; the name of a layer, system, dataset or split; a document's id; a value of a
document's field; or free text, which may hold any of these."""


class UserValue(NamedTuple):
    """A part of a message that comes from the user's data.

    The message shows it as `shown`. Where it is hidden, its stand-in is set in `frame`.
    """

    kind: ValueKind
    value: str
    shown: str
    frame: str = "{}"


class Message(str):
    """`template` filled as by `str.format`, with the parts of every value that is itself a message.

    Any other value counts as nerdiag's own wording, a label or a figure, and is never hidden. Without
    values, the template is taken literally.

    >>> Message("{} marks {:.0%}.", named("kim"), 0.5)
    'kim marks 50%.'
    """

    parts: tuple[str | UserValue, ...]

    def __new__(cls, template: str, /, *values: object, **named_values: object) -> Self:
        if not values and not named_values:
            return cls.of_parts(_parts(template))
        parts: list[str | UserValue] = []
        positional = iter(values)
        for literal, field, spec, _ in _parsed(template):
            parts.append(literal)
            if field is not None:
                value = named_values[field] if field else next(positional)
                parts += value.parts if isinstance(value, Message) else [format(value, spec or "")]
        return cls.of_parts(parts)

    @classmethod
    def of_parts(cls, parts: Sequence[str | UserValue]) -> Self:
        made = str.__new__(cls, "".join([part if isinstance(part, str) else part.shown for part in parts]))
        made.parts = tuple(parts)
        return made


@cache
def _parsed(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(Formatter().parse(template))


def _parts(text: str) -> tuple[str | UserValue, ...]:
    return text.parts if isinstance(text, Message) else (text,)


def joined(separator: str, items: Iterable[str]) -> str:
    """`separator.join(items)`, and a message if any item is one."""
    items = list(items)
    if not any(isinstance(item, Message) for item in items):
        return separator.join(items)
    return Message.of_parts([part for item in items for part in (separator, *_parts(item))][1:])


def user_value(kind: ValueKind, value: str, shown: str | None = None, frame: str = "{}") -> Message:
    """A message that is one `UserValue`. By default it is shown as it is."""
    return Message.of_parts([UserValue(kind, value, value if shown is None else shown, frame)])


def named(name: str) -> Message:
    """The name of an annotator, or of another layer, a system, a dataset or a split."""
    return user_value("name", name)


def free_text(text: str) -> Message:
    """Text that a user wrote, a path, or a sentence whose parts are lost. It is hidden whole."""
    return user_value("free", text)


def message_frame(rows: Sequence[Any], columns: Sequence[str], *message_columns: str) -> "pd.DataFrame":
    """A table whose `message_columns` keep their messages, which pandas would store as plain strings."""
    import pandas as pd

    as_given = pd.DataFrame(rows, columns=columns, dtype=object)
    return pd.DataFrame(rows, columns=columns).assign(**{key: as_given[key] for key in message_columns})
