"""Tasks to import into Label Studio, and the labelling config that shows them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import listing
from nerdiag.corpus.attributes import Target
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.schema import OTHER_SPANS, prefixed
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.common.contract import ID_FIELD, REWORK_FIELD, Output
from nerdiag.formats.common.json_output import json_array
from nerdiag.formats.common.losses import Feature, list_losses, tallied_losses
from nerdiag.formats.labelstudio.config import Config, home_setup
from nerdiag.formats.labelstudio.own_work import GOLD_ID, REWORK_ID, as_gold
from nerdiag.formats.labelstudio.setup import Setup, Shown
from nerdiag.formats.labelstudio.spelling import LOSSES, Result, Speller
from nerdiag.formats.labelstudio.texts import contents, shown
from nerdiag.formats.options import WriteOptions

_HOLDS: tuple[Feature, ...] = (
    "relations", "attributes", "link-attributes", "document-labels", "scores", "roles", "documents",
    "metadata", "repeats",
)  # fmt: skip
_LOSSES = {
    **{key: LOSSES[key] for key in ("attributes", "document-labels", "link-attributes")},
    "attribute-names": ("name", "of an attribute or document label will end in _, since a control has it"),
    "markup": ("document", "will lack the markup of the original task. --to source keeps it"),
}
_VARIABLE = re.compile(rb'="\$(\w+)')


def write(corpus: Corpus, options: WriteOptions) -> Output:
    home = home_setup(corpus)
    config, lost = Config(corpus, home), Counter[str]()
    setup, xml = config.setup, config.xml()
    # The tool refuses a task that lacks a field which the config shows.
    needed = dict.fromkeys(map(bytes.decode, _VARIABLE.findall(xml)), "")
    datas: dict[str, dict[str, Any]] = {}
    places = []
    for document in corpus.documents:
        name, element = _task_of(document, setup)
        data = datas.setdefault(name, needed | dict(document.meta))
        _put_text(data, element, document.text)
        data[ID_FIELD] = name
        lost["markup"] += element.medium == "html"
        places.append((name, element))
    works: dict[str, dict[int, list[Result]]] = {name: {} for name in datas}
    for doc, layer, work in corpus.annotations():
        name, element = places[doc]
        view = shown(contents(datas[name])[element.key], element.medium)
        mark = _mark(corpus.layers[layer], corpus.documents[doc])
        mark += f"{number}-" if (number := setup.texts.index(element)) else ""
        results = Speller(setup, element, view, lost).results(_in_terms(work, corpus, config), mark)
        works[name].setdefault(layer, []).extend(results)
    tasks = [_task(corpus, data, works[name]) for name, data in datas.items()]
    lost["attribute-names"] = sum(name != key[1] for key, name in config.names.items())
    losses = list_losses(corpus, "Label Studio", holds=_HOLDS)
    losses += tallied_losses(Counter({key: lost[key] for key in _LOSSES}), _LOSSES)
    if home and config.added:
        message = f"The project needs the new labelling config, which adds {listing(config.added, 8)}."
        losses.append(Notice("warning", "config-extended", message))
    if len(corpus.layers) - len(corpus.names("model")) > 1:
        message = (
            "The file names each annotator, but Label Studio credits imported work to whoever imports it."
        )
        losses.append(Notice("info", "lost-annotators", message))
    return Output({"": json_array(tasks), ".config.xml": xml}, losses)


def _task_of(document: Document, setup: Setup) -> tuple[str, Shown]:
    """Where a task shows several texts, their documents' ids end in their fields."""
    several = len({one.key for one in setup.texts}) > 1
    own = next((one for one in setup.texts if several and document.id.endswith(f":{one.key}")), None)
    return (document.id.removesuffix(f":{own.key}"), own) if own else (document.id, setup.texts[0])


def _put_text(data: dict[str, Any], element: Shown, text: str) -> None:
    *path, key = element.key.split(".")
    value: Any = text
    if element.medium == "paragraphs":
        value, key = [{"author": "", key: line} for line in text.split("\n")], path.pop()
    elif element.medium == "html":
        value = "<p>" + escape(text).replace("\r", "&#13;").replace("\n", "<br>") + "</p>"
    for name in path:
        data[name] = dict(data[name]) if isinstance(data.get(name), dict) else {}
        data = data[name]
    data[key] = value


def _mark(layer: Layer, document: Document) -> str:
    return GOLD_ID if layer.role == "gold" else REWORK_ID if REWORK_FIELD in document.meta else "r"


def _in_terms(work: Annotation, corpus: Corpus, config: Config) -> Annotation:
    """With labels that name the control of their span layer, and attributes by their controls' names."""
    schema = corpus.schema

    def named(target: Target, given: Mapping[str, Any] | None) -> dict[str, Any]:
        return {config.names.get((target, name), name): value for name, value in (given or {}).items()}

    def spelt(span: Span) -> Span:
        layer = schema.span_layer(span.label)
        label = span.label if layer == OTHER_SPANS else prefixed(layer, schema.plain_label(span.label))
        if label == span.label and not span.attributes:
            return span
        repeats = tuple(map(spelt, span.repeats))
        return replace(span, label=label, attributes=named("span", span.attributes), repeats=repeats)

    links = [one for link in work.links if (one := link.map_spans(spelt))]
    return Annotation(
        list(map(spelt, work.spans)), links, document_labels=named("document", work.document_labels)
    )


def _task(corpus: Corpus, data: dict[str, Any], works: Mapping[int, list[Result]]) -> dict[str, Any]:
    task: dict[str, Any] = {"data": data, "annotations": [], "predictions": []}
    for index, results in sorted(works.items()):
        layer = corpus.layers[index]
        if layer.role == "model":
            task["predictions"].append({"model_version": layer.name, "result": results})
            continue
        # An import that does not deny it becomes ground truth.
        work = as_gold(results) if layer.role == "gold" else {"ground_truth": False, "result": results}
        # `completed_by` must name a member of the importing organisation, so the name goes beside it.
        task["annotations"].append({"annotator": layer.name, "role": layer.role, **work})
    return task
