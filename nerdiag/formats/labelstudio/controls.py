"""The controls that ask for an attribute or a document label: their values, and what declares them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from nerdiag.core.errors import InputError
from nerdiag.corpus.attribute_kinds import inferred_kind, is_linking_id
from nerdiag.corpus.attributes import Attribute, AttributeKind, Target, compared
from nerdiag.formats.common.contract import Entry, Reading
from nerdiag.formats.common.json_input import get_dict
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.xml_input import parse_xml, root_tag

CELL = "cell"
"""The type of a result from a flat export, where a choice and a typed text look alike."""

ANSWER_KINDS: dict[str, AttributeKind] = {
    **dict.fromkeys(("choices", "taxonomy", "datetime", "pairwise"), "single"),
    **dict.fromkeys(("rating", "number"), "scale"),
    "textarea": "text",
}
VALUE_KEYS = {"textarea": "text", "pairwise": "selected"}
_CONFIG_NAMES = ("label_config.xml", "labeling_config.xml", "config.xml")
_STARS, _MOST_STARS = 5, 100


def answer(result: dict[str, Any]) -> Any:
    """What a control was set to. A path through a taxonomy is joined by slashes."""
    kind = str(result.get("type"))
    given = get_dict(result, "value").get(VALUE_KEYS.get(kind, kind))
    if not isinstance(given, list):
        return given
    items = ["/".join(map(str, item)) if isinstance(item, list) else item for item in given]
    return items[0] if len(items) == 1 else items


def is_document_label(result: dict[str, Any]) -> bool:
    """An answer about a box in a picture has its `x`."""
    value, kind = result.get("value"), str(result.get("type"))
    return (
        (kind in ANSWER_KINDS or kind == CELL)
        and isinstance(value, dict)
        and not {"start", "x"} & value.keys()
    )


def config_beside(source: Source) -> Source | None:
    """The labeling config that lies beside an export."""
    for name in (f"{source.stem}.config.xml", *_CONFIG_NAMES):
        known = next((one for one in source.companions if one.path.name == name), None)
        if config := known or source.relative(name):
            if root_tag(config) == "View":
                return config
            source.companions.remove(config)
    return None


def configured(reading: Reading) -> list[Attribute]:
    """What the labeling config beside the export asks."""
    config = config_beside(reading.source)
    try:
        return list(_asked(parse_xml(config))) if config else []
    except InputError:
        assert config
        reading.note("warning", "bad-config", f"{config.path.name} is not valid XML, and was not used.")
        return []


def declare(
    reading: Reading, config: list[Attribute], results: Iterable[Any], works: Sequence[Entry]
) -> None:
    """Declare each control by the config, or else by the type of its results."""
    types = {str(one.get("from_name", one.get("type"))): str(one.get("type")) for one in results}
    said: dict[Target, Iterable[Mapping[str, Any]]] = {
        "span": (raw.span.attributes or {} for work in works for raw in work.raws),
        "document": (work.document_labels for work in works),
    }
    several: dict[tuple[Target, str], bool] = defaultdict(bool)
    for target, owners in said.items():
        for name, value in (item for own in owners for item in own.items()):
            several[target, name] |= len(compared(value)) > 1
    # A config that shares no control with the export is another project's, or asks what nobody answered.
    config = config if any(one.name in types for one in config) else []
    known = {one.key for one in config}
    reading.attributes += config
    reading.attributes += [
        Attribute(name, target, _kind(types[name], name, several=many))
        for (target, name), many in several.items()
        if (target, name) not in known and types.get(name) in ANSWER_KINDS
    ]


def _kind(control: str, name: str, *, several: bool) -> AttributeKind:
    kind = ANSWER_KINDS[control]
    if kind == "text":
        # Ids are typed too, and nerdiag's own records come back in text areas.
        guess = inferred_kind(name, ["a"])
        kind = guess if guess == "bookkeeping" or is_linking_id(name) else kind
    return "multiple" if several and kind == "single" else kind


def _asked(element: Element, labels: tuple[str, ...] = ()) -> Iterator[Attribute]:
    """`labels` are those for which an enclosing view is shown."""
    own = {key.lower(): value for key, value in element.attrib.items()}
    labels = tuple(filter(None, map(str.strip, own.get("whenlabelvalue", "").split(",")))) or labels
    control = element.tag.lower()
    if control not in ANSWER_KINDS or "name" not in own or own.get("labeling") == "true":
        for child in element:
            yield from _asked(child, labels)
        return
    several = own.get("choice") == "multiple" or (control == "taxonomy" and own.get("maxusages") != "1")
    values: Iterable[str] = () if {"value", "apiurl"} & own.keys() else _choices(element)
    if control == "rating":
        stars = own.get("maxrating", "")
        values = map(str, range(1, min(int(stars), _MOST_STARS) + 1 if stars.isdecimal() else _STARS + 1))
    per_region = own.get("perregion") == "true"
    yield Attribute(
        own["name"],
        "span" if per_region else "document",
        _kind(control, own["name"], several=several),
        tuple(dict.fromkeys(values)),
        labels if per_region else (),
        # One that is shown only after another choice is required only then.
        own.get("required") == "true" and "whenchoicevalue" not in own,
    )


def _choices(element: Element, above: str = "") -> Iterator[str]:
    for child in element:
        name = (child.get("alias") or child.get("value") or "").strip() if child.tag == "Choice" else ""
        if name:
            yield above + name
        yield from _choices(child, f"{above}{name}/" if name else above)
