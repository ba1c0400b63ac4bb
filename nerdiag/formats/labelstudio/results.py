"""An annotation's `result` list: regions, what was said about each, relations and document labels."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Fragment, Span
from nerdiag.formats.common.contract import Entry, RawRelation, Reading
from nerdiag.formats.common.json_input import get_dict, get_float, get_int, get_list, get_name, get_str
from nerdiag.formats.common.offsets import RawSpan
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.labelstudio.controls import answer, is_document_label
from nerdiag.formats.labelstudio.texts import PlainText

UNLABELLED_RELATION = "related"
ANCHORS = "relation_end"
"""The control for words that a relation ends on, but which are not spans."""
LABEL_KINDS = ("labels", "hypertextlabels", "paragraphlabels", "htmllabels")


def is_region(result: Any) -> bool:
    return isinstance(result, dict) and isinstance(result.get("value"), dict) and "start" in result["value"]


def is_labelling(result: dict[str, Any]) -> bool:
    """Whether a region's result comes from a control for labels, and not from a question about the region."""
    return result.get("type", "labels") in LABEL_KINDS or "labels" in result["value"]


def target_of(result: dict[str, Any]) -> str:
    """The name of the text element that a region lies in."""
    return str(result.get("to_name") or "text")


def add_results(
    reading: Reading,
    work: Entry,
    results: list[Any],
    targets: Collection[str],
    about: Collection[str],
    view: PlainText,
    line: int | None,
) -> None:
    """Add the regions that lie in the text elements `targets`, and what goes with them.

    `about` are the elements whose document labels are this document's.
    """
    regions: dict[tuple[str | None, Fragment], list[dict[str, Any]]] = defaultdict(list)
    elsewhere = set()
    relations = []
    for result in results:
        given = result if isinstance(result, dict) else {}
        # A choice that cannot be read is no span.
        rejected = work.rejected if given.get("type", "labels") in (*LABEL_KINDS, "relation") else []
        what = "relation" if given.get("type") == "relation" else "span"
        with rejecting(reading, line, what, given.get("value", given), rejected):
            kind, name = get_str(result, "type", "labels"), get_name(result, "id", None)
            if kind == "relation":
                relations.append(relations_of(result))
            elif is_document_label(result):
                if target_of(result) in about and compared(value := answer(result)):
                    work.document_labels[get_name(result, "from_name", kind)] = value
            elif not is_region(result):
                if kind == "labels":
                    get_int(get_dict(result, "value"), "start")
                work.meta[get_name(result, "from_name", kind)] = answer(result)
            elif target_of(result) in targets:
                regions[name, view.locate(result["value"])].append(result)
            else:
                elsewhere.add(name)
    for (_, place), parts in regions.items():
        with rejecting(reading, line, "span", parts[0]["value"], work.rejected):
            for _, raw in (raws := raw_spans(reading, parts, place, view, line)):
                work.add(raw, raw.span.id, anchor=raws[0][0].get("from_name") == ANCHORS)
    work.relations += [
        relation for group in relations for relation in group if relation.head not in elsewhere
    ]


def raw_spans(
    reading: Reading,
    parts: list[dict[str, Any]],
    place: Fragment,
    view: PlainText,
    line: int | None,
) -> list[tuple[dict[str, Any], RawSpan]]:
    """A span for each label of a region, with the result that gives it."""
    labelling, control = list(filter(is_labelling, parts)), reading.options.label_field
    if control is not None:
        labelling = [part for part in parts if part.get("from_name", control) in (control, ANCHORS)]
        if not labelling:
            return []
    labelling = labelling or parts[:1]
    attributes = {
        get_name(part, "from_name", "value"): answer(part) for part in parts if part not in labelling
    }
    metas = [get_dict(part, "meta", {}) for part in parts if "meta" in part]
    said = (str(note) for meta in metas for note in get_list(meta, "text", []))
    if metas and (notes := list(filter(None, said))):
        attributes["note"] = "\n".join(dict.fromkeys(notes))
    first = labelling[0]
    value, name = first["value"], get_name(first, "id", None)
    fragments, quote = (place,), view.quote(value)
    score = get_float(first, "score", None) if "score" in first else get_float(value, "score", None)
    anchor = first.get("from_name") == ANCHORS
    found = []
    for part, given in [(one, label) for one in labelling for label in _labels(one)] or [(first, UNTYPED)]:
        label = given if anchor else reading.layered(str(part.get("from_name", "label")), given)
        found.append((part, RawSpan(Span(fragments, label, name, score, attributes or None), quote, line)))
    return found


def _labels(part: dict[str, Any]) -> list[str]:
    given = next((part["value"][kind] for kind in LABEL_KINDS if kind in part["value"]), None) or answer(part)
    labels = given if isinstance(given, list) else [given]
    return [get_name({"label": label}, "label") for label in labels if label not in (None, "")]


def relations_of(result: dict[str, Any]) -> list[RawRelation]:
    head, tail = get_name(result, "from_id"), get_name(result, "to_id")
    if result.get("direction") == "left":
        head, tail = tail, head
    directed = result.get("direction") != "bi"
    attributes = None if directed else {"direction": "bi"}
    labels = get_list(result, "labels", []) or [UNLABELLED_RELATION]
    return [RawRelation(str(label), head, tail, attributes, directed) for label in labels]
