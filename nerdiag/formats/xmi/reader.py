"""Read UIMA XMI, with or without its type system."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import groupby
from operator import attrgetter
from xml.etree.ElementTree import Element

import numpy as np

from nerdiag.corpus.arrays import Ints
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import as_int, guarded
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.uima.cas import INITIAL_VIEW, SENTENCE, TOKEN, Cas, FeatureStructure
from nerdiag.formats.common.uima.keyed_file import Ranges, is_reference
from nerdiag.formats.common.uima.parsing import Parser
from nerdiag.formats.common.uima.records import read_documents
from nerdiag.formats.common.xml_input import element_lines, parse_xml, root_tag
from nerdiag.formats.xmi.type_system import TYPE_SYSTEM_TAG, feature_ranges, typed

XMI_NAMESPACE = "http://www.omg.org/XMI"

XMI_ID = f"{{{XMI_NAMESPACE}}}id"
_NOT_FEATURES = {XMI_ID, "sofa", "begin", "end"}
# Offsets this short fit 64 bits, and need no slower check.
_MOST_DIGITS = 19
_PLAIN_OFFSETS = re.compile("(?:[0-9]{1,9}+,)*+")
# With no type system, only their names tell references from numbers.
_REFERENCES = {"Governor", "Dependent", "next", "first", "target"}


def is_inline_dump(source: Source) -> bool:
    """It would pass for inline XML, with tokens and sentences for labels."""
    return root_tag(source) == "Document" and ' sofa="Sofa"' in source.head


def read(reading: Reading) -> Iterator[Record]:
    return read_documents(reading, parse, prepare)


def prepare(reading: Reading) -> Parser:
    return partial(parse, ranges=feature_ranges(reading))


def parse(reading: Reading, ranges: Ranges | None = None) -> Iterator[Cas]:
    if root_tag(reading.source) == TYPE_SYSTEM_TAG:
        raise reading.error("no-text", "This is a UIMA type system. Open the .xmi files that go with it.")
    if is_inline_dump(reading.source):
        message = "This is UIMA's inline XML, which drops spans that cross. Export it again as UIMA CAS XMI."
        raise reading.error("lossy-export", message)
    yield cas_of(reading, parse_xml(reading.source), ranges)


def cas_of(reading: Reading, root: Element, ranges: Ranges | None = None) -> Cas:
    ranges = feature_ranges(reading) if ranges is None else ranges
    by_type = _by_type(root)
    sofa = _main_sofa(reading, by_type)
    elements = {key: element for element in root if (key := element.get(XMI_ID)) is not None}
    views = [view for view in by_type["uima.cas.View"] if view.get("sofa") == sofa.get(XMI_ID)]
    members = dict.fromkeys(
        views[0].get("members", "").split()
        if views
        else [key for key, element in elements.items() if element.get("sofa") == sofa.get(XMI_ID)]
    )
    structures = _Structures(reading, root, elements, by_type[TOKEN], members)
    pointers: dict[str, Counter[str]] = defaultdict(Counter)
    for key, structure in structures.items():
        if structure.type not in (TOKEN, SENTENCE):
            structure.has_offsets = "end" in elements[key].attrib
            _add_features(structure, elements[key], elements, structures)
            known = ranges.get(structure.type, {})
            for name, value in structure.values.items():
                if name in known:
                    structure.values[name] = typed(value, known[name])
                if (
                    is_reference(known[name])
                    if name in known
                    else _seems_a_pointer(value, structures, elements)
                ):
                    pointers[structure.type][name] += 1
    annotations = [structures[key] for key in members if key in structures]
    return Cas(sofa.attrib["sofaString"], annotations, pointers=pointers, tokens=structures.token_edges)


def _by_type(root: Element) -> dict[str, list[Element]]:
    found: dict[str, list[Element]] = defaultdict(list)
    for tag, run in groupby(root, attrgetter("tag")):
        found[type_name(tag)] += run
    return found


class _Structures(dict[str, FeatureStructure]):
    """By id, without features. If all tokens are plain members of the view, they are only `token_edges`."""

    def __init__(
        self,
        reading: Reading,
        root: Element,
        elements: dict[str, Element],
        tokens: list[Element],
        members: dict[str, None],
    ) -> None:
        self._lines, self._elements = element_lines(reading.source, root), elements
        self._tokens, self._referred = set(tokens), dict[str, FeatureStructure]()
        self.token_edges: Ints | tuple[()] = ()
        edges = ",".join([token.get(side, "0") for token in tokens for side in ("begin", "end")])
        if (
            edges.count(",") == 2 * len(tokens) - 1
            and _PLAIN_OFFSETS.fullmatch(f"{edges},")
            and self._tokens.issubset(map(elements.get, members))
        ):
            self.token_edges = np.fromstring(edges, np.int64, sep=",")
        else:
            self._tokens.clear()
        for key, element in elements.items():
            if element in self._tokens:
                continue
            begin, end = element.get("begin", "0"), element.get("end", "0")
            if begin.isdecimal() and end.isdecimal() and len(begin + end) < _MOST_DIGITS:
                self[key] = self._made(key, int(begin), int(end))
                continue
            with guarded(reading, self._lines.get(element), "annotation"):
                self[key] = self._made(key, as_int(begin, "begin"), as_int(end, "end"))

    def _made(self, key: str, begin: int, end: int) -> FeatureStructure:
        element = self._elements[key]
        return FeatureStructure(
            type_name(element.tag), begin, end, {}, {}, self._lines.get(element), True, key
        )

    def referred_to(self, key: str) -> FeatureStructure | None:
        """A token gets a structure when something first refers to it."""
        token = self._elements.get(key)
        if token is not None and token in self._tokens and key not in self._referred:
            self._referred[key] = self._made(key, int(token.get("begin", "0")), int(token.get("end", "0")))
        return self.get(key) or self._referred.get(key)


def _seems_a_pointer(
    value: object, structures: dict[str, FeatureStructure], elements: dict[str, Element]
) -> bool:
    """Tokens have the lowest ids, which a rating would match by chance."""
    if not (isinstance(value, str) and value[0].isdigit()):
        return False
    return all(
        key in structures and "end" in elements[key].attrib and structures[key].type not in (TOKEN, SENTENCE)
        for key in value.split()
    )


def main_sofa(reading: Reading, root: Element) -> Element:
    """The element that holds the text."""
    return _main_sofa(reading, _by_type(root))


def _main_sofa(reading: Reading, by_type: dict[str, list[Element]]) -> Element:
    sofas = [sofa for sofa in by_type["uima.cas.Sofa"] if "sofaString" in sofa.attrib]
    if not sofas:
        raise reading.error(
            "no-text",
            "It has no Sofa with a sofaString, which would hold the text. Export it again as UIMA CAS XMI.",
        )
    sofa = min(sofas, key=lambda element: element.get("sofaID") != INITIAL_VIEW)
    if len(sofas) > 1:
        reading.note("info", "view-assumed", f"Of its {len(sofas)} views, {sofa.get('sofaID')} was read.")
    return sofa


@lru_cache(maxsize=1024)
def type_name(tag: str) -> str:
    """`{http:///webanno/custom.ecore}Span` is `webanno.custom.Span`."""
    namespace, _, name = tag.lstrip("{").rpartition("}")
    package = namespace.removeprefix("http:").removesuffix(".ecore").strip("/").replace("/", ".")
    return name if package in ("", "uima.noNamespace") else f"{package}.{name}"


def namespace_of(layer: str) -> str:
    return f"http:///{(layer.rpartition('.')[0] or 'uima.noNamespace').replace('.', '/')}.ecore"


def _add_features(
    structure: FeatureStructure,
    element: Element,
    elements: dict[str, Element],
    structures: _Structures,
) -> None:
    for name, value in element.attrib.items():
        if name in _NOT_FEATURES or not value:
            continue
        keys = value.split() if value[0].isdigit() else []
        array = elements.get(keys[0]) if len(keys) == 1 else None
        if array is not None and array.tag.endswith("}StringArray"):
            structure.values[name] = [child.text for child in array if child.text]
            continue
        if array is not None and array.tag.endswith("}FSArray"):
            keys = array.get("elements", "").split()
        slots = keys and all(key in elements and "target" in elements[key].attrib for key in keys)
        if (name in _REFERENCES and keys) or slots:
            structure.refs[name] = list(filter(None, map(structures.referred_to, keys)))
        else:
            structure.values[name] = value
    for child in element:
        if child.text and isinstance(values := structure.values.setdefault(child.tag, []), list):
            values.append(child.text)
