"""How a project is set up: what it shows, which controls it has, and how its offsets count."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import Element

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.offsets.units import PLAIN, OffsetConvention, OffsetMap
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.xml_input import parse_xml
from nerdiag.formats.labelstudio.controls import ANSWER_KINDS, CELL, is_document_label
from nerdiag.formats.labelstudio.fields import Region, TextField, text_fields
from nerdiag.formats.labelstudio.results import LABEL_KINDS, is_labelling, is_region, target_of
from nerdiag.formats.labelstudio.texts import Medium, contents

Asks = Literal["label", "span", "document"]
"""A control gives a region its label, asks about a region, or asks about the whole task."""

Option = tuple[str, ...]
"""A label or a choice. In a taxonomy it is a path of several names."""

_MEDIA: dict[str, Medium] = {"text": "text", "hypertext": "html", "paragraphs": "paragraphs"}
_UTF16 = OffsetConvention("utf16")


@dataclass(frozen=True, slots=True)
class Shown:
    """A text element, and the field of a task's data that it shows, by its dotted path."""

    name: str = "text"
    key: str = "text"
    medium: Medium = "text"


@dataclass(frozen=True, slots=True)
class Control:
    """`type` is that of its results, and `target` the name of the element that it is about."""

    name: str
    type: str
    target: str
    asks: Asks
    options: tuple[Option, ...] = ()

    def option(self, value: str) -> Option | None:
        """What a label or an answer stands for, if the control is known to offer it."""
        return next((one for one in self.options if "/".join(one) == value), None)


@dataclass(frozen=True, slots=True)
class Setup:
    """`config` is the project's own labelling config, where it is known."""

    texts: tuple[Shown, ...] = ()
    controls: tuple[Control, ...] = ()
    convention: OffsetConvention = PLAIN
    config: str = ""

    def control(self, name: str, asks: Asks) -> Control | None:
        return next((one for one in self.controls if (one.name, one.asks) == (name, asks)), None)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Setup":
        controls = ({**one, "options": tuple(map(tuple, one["options"]))} for one in value["controls"])
        return cls(
            tuple(Shown(**one) for one in value["texts"]),
            tuple(Control(**one) for one in controls),
            OffsetConvention(*value["convention"]),
            value["config"],
        )


def project_setup(tasks: Sequence[Mapping[str, Any]], config: str) -> Setup:
    """From a running project's tasks and its labelling config."""
    rows = [contents(task["data"]) for task in tasks]
    works = [
        [result for work in task.get("annotations") or () for result in _results(work)] for task in tasks
    ]
    regions = [(row, one) for row, own in zip(rows, works, strict=True) for one in filter(is_region, own)]
    fields = text_fields(Reading(Source(Path("tasks.json"))), regions, rows)
    setup = seen_setup(fields, [result for own in works for result in own], config)
    return replace(setup, convention=_convention(regions, setup))


def seen_setup(
    fields: Mapping[str, TextField],
    results: Iterable[Mapping[str, Any]],
    config: str,
    *,
    is_flat: bool = False,
) -> Setup:
    """What the config says. Without one that fits the results, what they show."""
    seen = _seen_controls(results)
    texts = [Shown(name, key, one.medium) for key, one in fields.items() for name in sorted(one.targets)]
    texts += [Shown(key, key, one.medium) for key, one in fields.items() if not one.targets]
    if is_flat:
        # Rows do not name the text elements, which most configs name for their fields.
        keys = {one.name: one.key for one in texts}
        seen = [replace(one, target=keys.get(one.target, texts[0].key)) for one in seen]
        texts = [Shown(key, key, one.medium) for key, one in fields.items()]
    view = parsed_config(config)
    declared = list(_declared_controls(view)) if view is not None else []
    if view is None or (seen and {one.name for one in seen}.isdisjoint(one.name for one in declared)):
        return Setup(tuple(texts), tuple(seen))
    used = {one.name: one.options for one in seen}
    # Options may also come from a task's data.
    controls = [replace(one, options=one.options or used.get(one.name, ())) for one in declared]
    shown = [one for one in _declared_texts(view) if one.key in fields or not seen]
    return Setup(tuple(shown or texts), tuple(controls), PLAIN, config)


def parsed_config(config: str) -> Element | None:
    source = Source(Path("config.xml"))
    source.text = config
    with suppress(InputError):
        return parse_xml(source) if config.strip() else None
    return None


def _results(work: Any) -> list[dict[str, Any]]:
    given = work.get("result") if isinstance(work, dict) else None
    return [one for one in given if isinstance(one, dict)] if isinstance(given, list) else []


def _seen_controls(results: Iterable[Any]) -> list[Control]:
    """Those that were used, the most used first. Where none gives labels, the first on a region does."""
    uses: Counter[tuple[str, str, str, Asks]] = Counter()
    options: dict[str, dict[Option, None]] = {}
    for result in results:
        if is_region(result):
            asks: Asks = "label" if is_labelling(result) else "span"
        elif is_document_label(result):
            asks = "document"
        else:
            continue
        kind = str(result.get("type", "labels"))
        name = str(result.get("from_name", "label" if asks == "label" else kind))
        uses[name, "choices" if kind == CELL else kind, target_of(result), asks] += 1
        if kind in (*LABEL_KINDS, "choices", "taxonomy", CELL):
            given = result["value"].get(kind, result["value"].get("labels")) or []
            for one in given if isinstance(given, list) else [given]:
                path = tuple(map(str, one)) if isinstance(one, list) else (str(one),)
                options.setdefault(name, {})[path] = None
    controls: dict[str, Control] = {}
    labelled = {target for _, _, target, asks in uses if asks == "label"}
    for (name, kind, target, asks), _ in uses.most_common():
        gives_labels = asks == "span" and target not in labelled
        labelled |= {target} if gives_labels else set()
        own = tuple(options.get(name, ()))
        controls.setdefault(name, Control(name, kind, target, "label" if gives_labels else asks, own))
    return list(controls.values())


def settings(element: Element) -> dict[str, str]:
    """The tool ignores the case of an attribute's name."""
    return {key.lower(): value for key, value in element.attrib.items()}


def _declared_texts(view: Element) -> Iterator[Shown]:
    for element in view.iter():
        own, medium = settings(element), _MEDIA.get(element.tag.lower())
        if medium and "name" in own and own.get("value", "").startswith("$"):
            turns = f".{own.get('textkey', 'text')}" * (medium == "paragraphs")
            yield Shown(own["name"], own["value"][1:] + turns, medium)


def _declared_controls(view: Element) -> Iterator[Control]:
    for element in view.iter():
        own, kind = settings(element), element.tag.lower()
        if {"name", "toname"} <= own.keys() and (kind in LABEL_KINDS or kind in ANSWER_KINDS):
            is_label = kind in LABEL_KINDS or own.get("labeling") == "true"
            asks: Asks = "label" if is_label else "span" if own.get("perregion") == "true" else "document"
            yield Control(own["name"], kind, own["toname"].split(",")[0], asks, tuple(offered(element)))


def offered(element: Element, above: Option = ()) -> Iterator[Option]:
    """The options inside a control. Results spell one by its alias, if it has any."""
    for child in element:
        own = settings(child) if child.tag in ("Label", "Choice") else {}
        path = (*above, name) if (name := own.get("alias") or own.get("value")) else above
        if name:
            yield path
        yield from offered(child, path)


def _convention(regions: Iterable[Region], setup: Setup) -> OffsetConvention:
    """The tool counts code points, and older versions of it UTF-16 units. The quotes tell."""
    keys = {one.name: one.key for one in setup.texts if one.medium == "text"}
    fits = Counter({PLAIN: 0})
    for row, result in regions:
        text, value = row.get(keys.get(target_of(result), "")), result["value"]
        edges: Any = value["start"], value.get("end")
        if isinstance(text, str) and not text.isascii() and all(type(edge) is int for edge in edges):
            for convention in (PLAIN, _UTF16):
                found = OffsetMap(text, convention).fragments((edges,))
                fits[convention] += bool(found and text[slice(*found[0])] == value.get("text"))
    return fits.most_common(1)[0][0]
