"""Every choice in the opening preview, which is also every flag that opens files."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Literal, Self, get_args, get_origin

from nerdiag.core.errors import InputError
from nerdiag.core.plain import as_tuple
from nerdiag.corpus.tag_options import ordered_tags, scheme_name
from nerdiag.formats.common.encodings import is_encoding
from nerdiag.formats.options import ReadOptions

_OTHER_FLAGS = {"scheme": "--input-scheme", "drafts": "--include-drafts"}
_REPEATABLE = ("skip", "accept", "gold", "model", "exclude", "as_annotator", "only_for")
ONLY_FOR = re.compile(
    r"(?P<path>.+?):(?:one-annotator|"
    r"(?P<option>layout|gold|model|exclude|as-annotator|rename|accept)=(?P<value>.+))",
    re.DOTALL,
)
PATH_OPTIONS = ("schema", "texts")
"""These name files, and are stored relative to the plan or project that holds them."""
FILE_OPTIONS = tuple(
    option.name for option in fields(ReadOptions) if option.name not in ("strict", "texts", "span_layer")
)
"""These say how one file is read, so a reload keeps them for each file."""


@dataclass(frozen=True, kw_only=True)
class LoadOptions(ReadOptions):
    """Layers may be named as they were found or as renamed. `labels` are kept, after `map` is applied.

    With `trim` None, spans are kept as given, and trimmed wherever they are compared.
    """

    plan: str | None = None
    layout: str | None = None
    one_annotator: bool = False
    skip: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()
    only_for: tuple[str, ...] = ()
    format: str | None = None
    document_unit: Literal["file", "sentence"] | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    gold: tuple[str, ...] = ()
    model: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    as_annotator: tuple[str, ...] = ()
    drafts: bool = False
    empty_unannotated: bool = False
    match_ids: bool = False
    rework_of: str | None = None
    map: Mapping[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    triggers_as_spans: bool = False
    trim: bool | None = None
    schema: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.scheme, str):
            object.__setattr__(self, "scheme", scheme_name(self.scheme))
        object.__setattr__(self, "tag_names", ordered_tags(self.tag_names))
        for option in fields(LoadOptions):
            value, allowed = getattr(self, option.name), _choices(option.name)
            if option.default == ():
                object.__setattr__(self, option.name, as_tuple(value))
            elif option.default_factory is dict:
                object.__setattr__(self, option.name, _new_names(option.name, value))
            elif isinstance(value, os.PathLike):
                object.__setattr__(self, option.name, os.fspath(value))
            elif allowed and value is not None and value not in allowed:
                message = f"{flag_name(option.name)} cannot be '{value}'. Choose from: {', '.join(allowed)}."
                raise InputError(message, code="bad-option")
        if bad := [choice for choice in self.only_for if not ONLY_FOR.fullmatch(str(choice))]:
            message = (
                f"--only-for takes a path and a choice of layers, as in train:exclude=old, not '{bad[0]}'."
            )
            raise InputError(message, code="bad-option")
        if self.encoding and not is_encoding(self.encoding):
            message = f"There is no encoding '{self.encoding}'. Try utf-8, utf-16, cp1252 or gb18030."
            raise InputError(message, code="bad-option")
        if not all(name.strip() for name in (*self.map.values(), *self.rename.values())):
            raise InputError("A label or layer cannot be given an empty name.", code="bad-option")

    def without_layer_choices(self) -> "LoadOptions":
        """For other files, such as training data, which are read alike but have layers of their own."""
        return replace(
            self, rename={}, gold=(), model=(), exclude=(), as_annotator=(), plan=None, layout=None
        )

    def adding(self, options: Mapping[str, Any]) -> Self:
        """As if the flags for `options` came after this record's: lists and mappings grow."""
        added = dict(options)
        for name, value in options.items():
            if isinstance(own := getattr(self, name), Mapping):
                added[name] = {**own, **value}
            elif isinstance(own, tuple) and name in _REPEATABLE:
                added[name] = tuple(dict.fromkeys((*own, *value)))
        return replace(self, **added)

    def to_json(self) -> dict[str, Any]:
        """Only the choices that differ from the default."""
        default = LoadOptions()
        chosen = {option.name: getattr(self, option.name) for option in fields(LoadOptions)}
        return {
            name: list(value)
            if isinstance(value, tuple)
            else dict(value)
            if isinstance(value, Mapping)
            else value
            for name, value in chosen.items()
            if value != getattr(default, name)
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "LoadOptions":
        """Choices that this version does not know are ignored."""
        return cls(**{option.name: value[option.name] for option in fields(cls) if option.name in value})


def flag_name(option: str) -> str:
    """An option's name on the command line."""
    return _OTHER_FLAGS.get(option, "--" + option.replace("_", "-"))


def _new_names(option: str, given: Any) -> dict[str, str]:
    names = {} if given is None else given
    if not isinstance(names, Mapping) or not all(isinstance(name, str) for name in names.values()):
        raise InputError(f"{option} takes a dict of old names to new ones, not {given!r}.", code="bad-option")
    return dict(names)


@cache
def _choices(option: str) -> tuple[str, ...]:
    """The values that an option may take, or none if it is free."""
    declared = LoadOptions.__dataclass_fields__[option].type
    literals = [part for part in (declared, *get_args(declared)) if get_origin(part) is Literal]
    return get_args(literals[0]) if literals else ()
