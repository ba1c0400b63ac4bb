"""The setup and labelling config for a corpus: those of the project that it came from, and what they lack."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nerdiag.corpus.attributes import KB_ID, Attribute, Target, Value, compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.schema import OTHER_SPANS
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.xml_input import xml_safe
from nerdiag.formats.labelstudio.results import ANCHORS, LABEL_KINDS, UNLABELLED_RELATION
from nerdiag.formats.labelstudio.setup import (
    Asks,
    Control,
    Option,
    Setup,
    Shown,
    offered,
    parsed_config,
    settings,
)
from nerdiag.formats.labelstudio.spelling import LABEL_TYPES, NUMBER, answers

_MOST_STARS = 10
_TAGS = {
    tag.lower(): tag
    for tag in (
        *("Labels", "HyperTextLabels", "ParagraphLabels", "Choices", "Taxonomy", "Rating", "Number"),
        *("TextArea", "DateTime", "Pairwise"),
    )
}
_TEXT_TAGS = {"text": "Text", "html": "HyperText", "paragraphs": "Paragraphs"}
_WITH_OPTIONS = (*LABEL_KINDS, "choices", "taxonomy")


def home_setup(corpus: Corpus) -> Setup | None:
    """That of the corpus's first export, with what others on the same texts add."""
    given = [one.setup for one in corpus.origins if one.format == "labelstudio" and one.setup]
    if not given:
        return None
    first, *others = sorted(map(Setup.from_json, given), key=lambda one: not one.config)
    controls = {one.name: one for one in first.controls}
    for one in (one for setup in others if setup.texts == first.texts for one in setup.controls):
        known = controls.setdefault(one.name, one)
        controls[one.name] = replace(known, options=tuple(dict.fromkeys(known.options + one.options)))
    return replace(first, controls=tuple(controls.values()))


class Config:
    """`names` has each attribute's control, and `added` says what the `home` project does not have."""

    def __init__(self, corpus: Corpus, home: Setup | None) -> None:
        self._corpus, self._home = corpus, home or Setup((Shown(),))
        self._text = self._home.texts[0]
        self._controls = {one.name: one for one in self._home.controls}
        self._attributes: dict[str, Attribute] = {}
        self.names: dict[tuple[Target, str], str] = {}
        self.added: list[str] = []
        self._add_labels()
        self._add_attributes(bookkeeping=home is None)
        self.setup = replace(self._home, controls=tuple(self._controls.values()), config="")

    def _control(self, name: str, kind: str, asks: Asks) -> Control:
        """The one of that name, or else a new one."""
        while name in (one.name for one in self._home.texts) or (
            name in self._controls and self._controls[name].asks != asks
        ):
            name += "_"
        if name not in self._controls:
            self._controls[name] = Control(name, kind, self._text.name, asks)
            self.added.append(f"the control {name}")
        return self._controls[name]

    def _offer(self, name: str, values: Iterable[str]) -> None:
        control = self._controls[name]
        new = [one for one in dict.fromkeys(values) if not control.option(one)]
        paths = (tuple(one.split("/")) if control.type == "taxonomy" else (one,) for one in new)
        self._controls[name] = replace(control, options=(*control.options, *paths))
        # Without its config, the project may well offer what nobody used.
        if self._home.config and control.type in _WITH_OPTIONS and self._home.control(name, control.asks):
            self.added += [f"{one} in {name}" for one in new]

    def _add_labels(self) -> None:
        corpus, schema, kind = self._corpus, self._corpus.schema, LABEL_TYPES[self._text.medium]
        known = [one for one in self._controls.values() if one.asks == "label" and one.name != ANCHORS]
        usual = known[0].name if known else "label"
        for label in dict.fromkeys([*schema.labels, *corpus.labels]):
            layer = schema.span_layer(label)
            if layer != OTHER_SPANS:
                self._offer(self._control(layer, kind, "label").name, [schema.plain_label(label)])
            elif not any(one.option(label) for one in known) and not (known and label == UNTYPED):
                self._offer(self._control(usual, kind, "label").name, [label])
        if not self._controls and not corpus.document_labels:
            self._control(usual, kind, "label")
        loose = [
            end.span.label
            for _, _, work in (corpus.annotations() if corpus.links else ())
            for link in work.links
            for end in link.arguments
            if link.is_pair and end.span not in work.spans
        ]
        if loose:
            self._offer(self._control(ANCHORS, kind, "label").name, loose)

    def _add_attributes(self, *, bookkeeping: bool) -> None:
        corpus = self._corpus
        given: dict[tuple[Target, str], list[Value]] = defaultdict(list)
        for _, _, work in corpus.annotations():
            for span in (*work.spans, *(end.span for link in work.links for end in link.arguments)):
                for name, value in answers(span).items():
                    given["span", name].append(compared(value))
            for name, value in (work.document_labels or {}).items():
                given["document", name].append(compared(value))
        declared = {one.key: one for one in corpus.attributes}
        asked = [one.key for one in corpus.attributes if one.target != "link" and one.is_compared]
        for key in dict.fromkeys([*asked, *given]):
            target, name = key
            asks: Asks = "span" if target == "span" else "document"
            attribute = declared.get(key) or Attribute(name, target, "text")
            if attribute.kind == "bookkeeping" and not bookkeeping and not self._home.control(name, asks):
                continue
            used = sorted({item for own in given[key] for item in own})
            values = tuple(dict.fromkeys([*attribute.values, *used]))
            if any(len(own) > 1 for own in given[key]) and attribute.is_compared:
                attribute = replace(attribute, kind="multiple")
            self.names[key] = name = self._control(name, _type(attribute, values), asks).name
            self._attributes[name] = attribute
            self._offer(name, values if attribute.is_compared else ())

    def xml(self) -> bytes:
        view = parsed_config(self._home.config)
        is_new = view is None
        view = Element("View") if view is None else view
        before = tostring(view)
        there = {settings(one).get("name"): one for one in view.iter() if one.tag not in ("Label", "Choice")}
        for control in (one for one in self._controls.values() if one.asks == "label"):
            self._show(view, control, there.get(control.name))
        self._relations(view)
        for one in self._home.texts if is_new else ():
            key, _, turn = one.key.rpartition(".") if one.medium == "paragraphs" else (one.key, "", "")
            own = {"textKey": turn, "layout": "dialogue"} if turn else {}
            SubElement(view, _TEXT_TAGS[one.medium], own, name=xml_safe(one.name), value=f"${xml_safe(key)}")
        for control in (one for one in self._controls.values() if one.asks != "label"):
            self._show(view, control, there.get(control.name))
        if tostring(view) != before:
            indent(view)
        return (tostring(view, encoding="unicode") + "\n").encode()

    def _relations(self, view: Element) -> None:
        links = (link for own in self._corpus.links.values() for link in own if link.is_pair)
        known = {UNLABELLED_RELATION, *(one.get("value") for one in view.iter("Relation"))}
        for label in dict.fromkeys(link.label for link in links if link.label not in known):
            relations = view.find(".//Relations")
            parent = SubElement(view, "Relations") if relations is None else relations
            SubElement(parent, "Relation", value=xml_safe(label))
            self.added += [f"the relation {label}"] * bool(self._home.config)

    def _show(self, view: Element, control: Control, element: Element | None) -> None:
        element = self._new_element(view, control) if element is None else element
        # Options that come from a task's data or from a server cannot be listed.
        if control.type in _WITH_OPTIONS and settings(element).keys().isdisjoint(("value", "apiurl")):
            known = set(offered(element))
            for option in (one for one in control.options if one not in known):
                _add_option(element, "Label" if control.type in LABEL_KINDS else "Choice", option)

    def _new_element(self, view: Element, control: Control) -> Element:
        target: Target = "span" if control.asks == "span" else "document"
        attribute = self._attributes.get(control.name) or Attribute(control.name, target)
        labels = attribute.labels if control.asks == "span" else ()
        if control.asks == "span":
            view = SubElement(view, "View", visibleWhen="region-selected")
            # The list is split at commas.
            if labels and not any("," in label for label in labels):
                view.set("whenLabelValue", xml_safe(",".join(map(self._corpus.schema.plain_label, labels))))
        if control.asks != "label":
            SubElement(view, "Header", value=xml_safe(attribute.name))
        names = {"name": xml_safe(control.name), "toName": xml_safe(control.target)}
        own = dict(_settings(control, attribute)) | (
            {"required": "true"} if attribute.required and not labels else {}
        )
        return SubElement(view, _TAGS.get(control.type, "Labels"), names | own)


def _settings(control: Control, attribute: Attribute) -> Iterator[tuple[str, str]]:
    if control.asks == "span":
        yield "perRegion", "true"
    if control.type == "taxonomy" and control.asks == "label":
        yield "labeling", "true"
    elif control.type == "choices":
        yield "choice", "multiple" if attribute.kind == "multiple" else "single"
    elif control.type == "rating":
        stars = [int(one) for one, *_ in control.options if one.isdecimal()]
        yield "maxRating", str(max(stars if attribute.values else [5, *stars], default=5))
    elif control.type == "textarea":
        yield "editable", "true"


def _add_option(parent: Element, tag: str, option: Option) -> None:
    for name in map(xml_safe, option):
        known = (one for one in parent if name == (settings(one).get("alias") or settings(one).get("value")))
        child = next(known, None)
        parent = SubElement(parent, tag, value=name) if child is None else child


def _type(attribute: Attribute, values: tuple[str, ...]) -> str:
    # No list could offer every id of a knowledge base.
    if not attribute.is_compared or attribute.name == KB_ID:
        return "textarea"
    if attribute.kind == "scale" and values and all(map(NUMBER.fullmatch, values)):
        return "rating" if set(values) <= set(map(str, range(1, _MOST_STARS + 1))) else "number"
    return "choices"
