"""Tasks to import into Label Studio, and the labelling config that shows them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nerdiag.core.notices import Notice
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.common.contract import ID_FIELD, Output
from nerdiag.formats.common.json_output import json_array
from nerdiag.formats.common.losses import Feature, list_losses, without_fragments
from nerdiag.formats.common.xml_input import xml_safe
from nerdiag.formats.labelstudio.results import ANCHORS
from nerdiag.formats.options import WriteOptions

_HOLDS: tuple[Feature, ...] = ("relations", "attributes", "scores", "roles", "documents", "metadata")
_CONTROL, _TARGET = "label", "text"


def write(corpus: Corpus, options: WriteOptions) -> Output:
    tasks: list[dict[str, Any]] = [
        {
            "data": {**document.meta, "text": document.text, ID_FIELD: document.id},
            "annotations": [],
            "predictions": [],
        }
        for document in corpus.documents
    ]
    for doc, index, annotation in corpus.annotations():
        layer, results = (
            corpus.layers[index],
            list(_results(without_fragments(annotation), corpus.documents[doc].text)),
        )
        if layer.role == "model":
            tasks[doc]["predictions"].append({"model_version": layer.name, "result": results})
        else:
            # `completed_by` must name a member of the importing organisation, so the name goes beside it.
            work = {"annotator": layer.name, "role": layer.role, "ground_truth": layer.role == "gold"}
            tasks[doc]["annotations"].append({**work, "result": results})
    losses = list_losses(corpus, "Label Studio", holds=_HOLDS)
    if len(corpus.layers) - len(corpus.names("model")) > 1:
        message = (
            "The file names each annotator, but Label Studio credits imported work to whoever imports it."
        )
        losses.append(Notice("info", "lost-annotators", message))
    return Output({"": json_array(tasks), ".config.xml": _config(corpus, tasks)}, losses)


def _results(annotation: Annotation, text: str) -> Iterator[dict[str, Any]]:
    relations = [link for link in annotation.links if link.kind == "relation"]
    ends = [argument.span for link in relations for argument in link.arguments]
    own = set(annotation.spans)
    names = {span: f"r{number}" for number, span in enumerate(dict.fromkeys([*annotation.spans, *ends]), 1)}
    for span, name in names.items():
        yield from _region(span, name, text, _CONTROL if span in own else ANCHORS)
    for link in relations:
        head, tail = (names[argument.span] for argument in link.arguments)
        yield {
            "type": "relation",
            "from_id": head,
            "to_id": tail,
            "direction": "right",
            "labels": [link.label],
        }


def _region(span: Span, name: str, text: str, control: str) -> Iterator[dict[str, Any]]:
    attributes = dict(span.attributes or {})
    place = {"start": span.start, "end": span.end}
    shared = {"id": name, "to_name": _TARGET}
    value = {**place, "text": span.text_in(text), "labels": [span.label]}
    result: dict[str, Any] = {**shared, "from_name": control, "type": "labels", "value": value}
    if span.score is not None:
        result["score"] = span.score
    if "note" in attributes:
        result["meta"] = {"text": [str(attributes.pop("note"))]}
    yield result
    for key, answer in attributes.items():
        words = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, default=str)
        field = f"{key}_" if key in (_CONTROL, _TARGET, ANCHORS) else key
        yield {**shared, "from_name": field, "type": "textarea", "value": {**place, "text": [words]}}


def _config(corpus: Corpus, tasks: list[dict[str, Any]]) -> bytes:
    results = [
        result
        for task in tasks
        for work in (*task["annotations"], *task["predictions"])
        for result in work["result"]
    ]
    view = Element("View")
    declared = {_CONTROL: list(corpus.schema.labels), ANCHORS: []}
    for control, known in declared.items():
        used = [result["value"]["labels"][0] for result in results if result.get("from_name") == control]
        if control == _CONTROL or used:
            _options(SubElement(view, "Labels", name=control, toName=_TARGET), "Label", [*known, *used])
    if relations := [result["labels"][0] for result in results if result["type"] == "relation"]:
        _options(SubElement(view, "Relations"), "Relation", relations)
    SubElement(view, "Text", name=_TARGET, value="$text")
    for name in sorted({result["from_name"] for result in results if result["type"] == "textarea"}):
        SubElement(view, "TextArea", name=xml_safe(name), toName=_TARGET, perRegion="true", editable="true")
    indent(view)
    return (tostring(view, encoding="unicode") + "\n").encode()


def _options(parent: Element, tag: str, values: Iterable[str]) -> None:
    for value in dict.fromkeys(values):
        SubElement(parent, tag, value=xml_safe(value))
