"""Read UIMA XMI, with or without its type system."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from xml.etree.ElementTree import Element

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import as_int, guarded
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.uima.cas import INITIAL_VIEW, SENTENCE, TOKEN, Cas, FeatureStructure
from nerdiag.formats.common.uima.keyed_file import Ranges, is_reference
from nerdiag.formats.common.uima.parsing import Parser
from nerdiag.formats.common.uima.records import read_documents
from nerdiag.formats.common.xml_input import element_lines, parse_xml, root_tag
from nerdiag.formats.xmi.token_runs import RUN, TokenRuns
from nerdiag.formats.xmi.type_system import TYPE_SYSTEM_TAG, feature_ranges, typed

XMI_NAMESPACE = "http://www.omg.org/XMI"

XMI_ID = f"{{{XMI_NAMESPACE}}}id"
_NOT_FEATURES = {XMI_ID, "sofa", "begin", "end"}
# Offsets this short fit 64 bits, and need no slower check.
_MOST_DIGITS = 19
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
    yield _without_token_runs(reading, ranges) or cas_of(reading, parse_xml(reading.source), ranges)


def _without_token_runs(reading: Reading, ranges: Ranges | None) -> Cas | None:
    """None unless the parser bears the runs out. An error is left for the whole text to show."""
    runs, source = TokenRuns(reading.source.text), Source(reading.source.path)
    if not runs.runs:
        return None
    source.text = runs.text
    try:
        root = parse_xml(source)
    except InputError:
        return None
    kept = [one for one in root if RUN in one.attrib and XMI_ID in one.attrib and type_name(one.tag) == TOKEN]
    others = [one for one in root if RUN not in one.attrib]
    keys = set(runs.keys)
    is_unique = len(keys) == len(runs.keys) and keys.isdisjoint([one.get(XMI_ID) for one in others])
    if len(kept) != len(runs.runs) or not is_unique:
        return None
    lines = element_lines(source, root)
    runs.lines, root[:] = [lines[one] for one in kept], others
    return _cas(reading, root, lines, runs, ranges)


def cas_of(reading: Reading, root: Element, ranges: Ranges | None = None) -> Cas:
    return _cas(reading, root, element_lines(reading.source, root), TokenRuns(), ranges)


def _cas(
    reading: Reading, root: Element, lines: dict[Element, int], runs: TokenRuns, ranges: Ranges | None
) -> Cas:
    ranges = feature_ranges(reading) if ranges is None else ranges
    sofa = main_sofa(reading, root)
    elements = {key: element for element in root if (key := element.get(XMI_ID)) is not None}
    structures = {}
    for key, element in elements.items():
        line, begin, end = lines.get(element), element.get("begin", "0"), element.get("end", "0")
        if begin.isdecimal() and end.isdecimal() and len(begin + end) < _MOST_DIGITS:
            structures[key] = FeatureStructure(
                type_name(element.tag), int(begin), int(end), {}, {}, line, True, key
            )
            continue
        with guarded(reading, line, "annotation"):
            edges = as_int(begin, "begin"), as_int(end, "end")
            structures[key] = FeatureStructure(type_name(element.tag), *edges, line=line, key=key)

    def referred_to(key: str) -> FeatureStructure | None:
        return structures.get(key) or runs.token(key)

    pointers: dict[str, Counter[str]] = defaultdict(Counter)
    for key, structure in structures.items():
        if structure.type not in (TOKEN, SENTENCE):
            structure.has_offsets = "end" in elements[key].attrib
            _add_features(structure, elements[key], elements, referred_to)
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
    own = sofa.get(XMI_ID)
    views = [e for e in root if type_name(e.tag) == "uima.cas.View" and e.get("sofa") == own]
    members = dict.fromkeys(
        views[0].get("members", "").split()
        if views
        else [key for key, element in elements.items() if element.get("sofa") == own] + runs.in_sofa(own)
    )
    annotations = list(filter(None, map(structures.get, members)))
    return Cas(sofa.attrib["sofaString"], annotations, pointers=pointers, tokens=runs.edges(members))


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
    sofas = [e for e in root if type_name(e.tag) == "uima.cas.Sofa" and "sofaString" in e.attrib]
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
    referred_to: Callable[[str], FeatureStructure | None],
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
            structure.refs[name] = list(filter(None, map(referred_to, keys)))
        else:
            structure.values[name] = value
    for child in element:
        if child.text and isinstance(values := structure.values.setdefault(child.tag, []), list):
            values.append(child.text)
