"""One layer as a folder of MedTator files, with the schema that opens them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.attributes import KB_ID, Attribute, Target
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.repeats import Names
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.document_tags import label_name
from nerdiag.formats.common.file_names import file_stems
from nerdiag.formats.common.linking import has_linking
from nerdiag.formats.common.losses import list_losses, loss
from nerdiag.formats.common.offsets import offset_converter
from nerdiag.formats.common.plain_export import PLAIN_FEATURES, PlainExport, ends_of, roles_and_attributes
from nerdiag.formats.common.xml_output import leaf
from nerdiag.formats.medtator.reader import DEFAULT_TASK, TASK
from nerdiag.formats.medtator.task import OWN_ATTRIBUTES
from nerdiag.formats.options import WriteOptions

_TASK_NAME = re.compile(r"[A-Za-z_][\w-]{0,100}", re.ASCII)
_ROLE = re.compile(r"[A-Za-z]\w*", re.ASCII)
_OPTION = re.compile(r'[^\s|()<>"#]+(?: [^\s|()<>"#]+)*')
_RESERVED_TAGS = ("TEXT", "TAGS", "META")
_RESERVED_ATTRIBUTES = (*OWN_ATTRIBUTES, "tag", "xmlns")


def _legal_names(wanted: Iterable[str], reserved: Collection[str], *, is_tag: bool) -> dict[str, str]:
    """A distinct name for each, that XML and MedTator's schema parser both take. Legal ones stay."""

    def legal(name: str) -> str:
        name = re.sub(r"[^\w-]" if is_tag else r"\W", "_", name, flags=re.ASCII)
        name = name if re.match("[A-Za-z_]", name) else f"_{name}"
        # MedTator takes a tag with EMPTY for a relation, and xID and xText for an argument.
        return name.replace("EMPTY", "Empty") if is_tag else name + "_" * name.endswith(("ID", "Text"))

    names: dict[str, str] = {}
    taken = set(reserved)
    for name in sorted(set(wanted), key=lambda name: (legal(name) != name, name)):
        chosen, copy = legal(name), 1
        while chosen in taken:
            chosen = f"{legal(name)}_{(copy := copy + 1)}"
        taken.add(chosen)
        names[name] = chosen
    return names


def _id_prefixes(tags: Iterable[str]) -> dict[str, str]:
    """As MedTator assigns them: the shortest start of its name that no earlier tag has."""
    prefixes: dict[str, str] = {}
    for tag in sorted(tags):
        starts = (tag[:length] for length in range(1, len(tag) + 1))
        prefixes[tag] = next((start for start in starts if start not in prefixes.values()), tag)
    return prefixes


@dataclass
class _Task:
    """The names that one layer's files share.

    `declared` gathers the attributes of each tag with their values, and `spanless` the tags of documents.
    """

    name: str
    labels: dict[str, str]
    relations: dict[str, str]
    attributes: dict[str, str]
    roles: dict[str, tuple[str, str]]
    prefixes: dict[str, str]
    declared: dict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(dict))
    spanless: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, corpus: Corpus, spans: list[Span], relations: list[Link]) -> "_Task":
        stated = {str(document.meta[TASK]) for document in corpus.documents if TASK in document.meta}
        name = min(stated) if len(stated) == 1 and _TASK_NAME.fullmatch(min(stated)) else DEFAULT_TASK
        wanted = [*corpus.schema.labels, *(span.label for span in spans)]
        labels = _legal_names(wanted, _RESERVED_TAGS, is_tag=True)
        links = _legal_names(
            (link.label for link in relations), {*_RESERVED_TAGS, *labels.values()}, is_tag=True
        )
        given: dict[str, set[tuple[str, str] | None]] = defaultdict(set)
        keys = {key for span in spans for key in span.attributes or ()}
        keys.update(one.name for one in corpus.attributes if one.values and one.target != "document")
        for link in relations:
            own_roles, attributes = roles_and_attributes(link)
            given[links[link.label]].add(own_roles)
            keys.update(attributes)
        roles = {tag: _common_roles(pairs) for tag, pairs in given.items()}
        reserved = {*_RESERVED_ATTRIBUTES, *(role for pair in roles.values() for role in pair)}
        names = _legal_names(keys, reserved, is_tag=False)
        if "note" in names and "comment" not in names.values():
            names["note"] = "comment"
        return cls(name, labels, links, names, roles, _id_prefixes([*labels.values(), *links.values()]))

    def schema(self, attributes: Iterable[Attribute]) -> str:
        known = {one.key: one for one in attributes}
        lines = [f'<!ENTITY name "{self.name}">']
        for tag in self.prefixes:
            lines += ["", f"<!ELEMENT {tag} {'EMPTY' if tag in self.roles else '( #PCDATA )'} >"]
            for number, role in enumerate(self.roles.get(tag, ())):
                lines.append(f'<!ATTLIST {tag} arg{number} IDREF prefix="{role}" #IMPLIED>')
            if tag in self.spanless:
                lines.append(f"<!ATTLIST {tag} spans #IMPLIED >")
            lines += self._fields(tag, known)
        return "\n".join([*lines, ""])

    def _fields(self, tag: str, known: Mapping[tuple[Target, str], Attribute]) -> Iterator[str]:
        """A list where the corpus declares values that a DTD can spell, and else a box to type in."""
        target: Target = "link" if tag in self.roles else "span"
        names = self.relations if tag in self.roles else self.labels
        label = next(old for old, new in names.items() if new == tag)
        for old, name in self.attributes.items():
            own = known.get((target, old))
            own = own if own and own.applies_to(label) else None
            if name not in self.declared[tag] and not (own and own.values):
                continue
            own = own or known.get(("document", label_name(label, old))) or Attribute(old)
            values = dict.fromkeys([*own.values, *sorted(self.declared[tag].get(name, ()))])
            if own.values and all(map(_OPTION.fullmatch, values)):
                need = "#REQUIRED" if own.required else "#IMPLIED"
                yield f"<!ATTLIST {tag} {name} ( {' | '.join(values)} ) {need} >"
            else:
                yield f'<!ATTLIST {tag} {name} CDATA {"#REQUIRED " * own.required}"" >'

    def losses(self, relations: list[Link]) -> Iterator[Notice]:
        pairs = [*self.labels.items(), *self.relations.items(), *self.attributes.items()]
        if changes := [f"{old!r} to {new!r}" for old, new in pairs if old != new and new != "comment"]:
            yield loss("labels", f"To suit MedTator's schema, these names will change: {listing(changes)}.")
        if unnamed := sum(
            roles_and_attributes(link)[0] not in (None, self.roles[self.relations[link.label]])
            for link in relations
        ):
            yield loss(
                "argument-roles", f"The ends of {count(unnamed, 'relation')} will be named from and to."
            )


def _common_roles(pairs: set[tuple[str, str] | None]) -> tuple[str, str]:
    """A schema has one pair of roles for a relation."""
    pair = next(iter(pairs)) if len(pairs) == 1 else None
    return pair if pair and pair[0] != pair[1] and all(map(_ROLE.fullmatch, pair)) else ("from", "to")


@dataclass
class _File:
    task: _Task
    export: PlainExport
    text: str
    tags: list[str] = field(default_factory=list)
    numbers: Counter[str] = field(default_factory=Counter)
    taken: set[str] = field(default_factory=set)

    def render(self, spans: list[Span], relations: list[Link]) -> str:
        units = offset_converter(self.text, "utf16")
        ids, words = Names(), dict[str, str]()
        for span in spans:
            own = {
                "spans": ",".join(f"{units(start)}~{units(end)}" for start, end in span.fragments),
                "text": " ... ".join(self.text[start:end] for start, end in span.fragments),
            }
            name = self.task.labels[span.label]
            if not span.fragments:
                own["spans"] = "-1~-1"
                self.task.spanless.add(name)
            key = self._add(name, own, span.attributes)["id"]
            ids.add(span, key)
            words[key] = own["text"]
        for link in relations:
            name, own = self.task.relations[link.label], {}
            for role, end in zip(self.task.roles[name], ends_of(link), strict=True):
                key = ids[Span((), end) if isinstance(end, str) else end]
                own |= {f"{role}ID": key, f"{role}Text": words[key]}
            self._add(name, own, roles_and_attributes(link)[1])
        # CDATA cannot hold its own end, and a parser would turn a literal carriage return into a line feed.
        text = self.text.replace("]]>", "]]]]><![CDATA[>").replace("\r", "]]>&#13;<![CDATA[")
        tags = "".join(f"{tag}\n" for tag in self.tags)
        return (
            f'<?xml version="1.0" encoding="UTF-8" ?>\n<{self.task.name}>\n<TEXT><![CDATA[{text}]]></TEXT>\n'
            f"<TAGS>\n{tags}</TAGS>\n</{self.task.name}>\n"
        )

    def _add(self, name: str, own: Mapping[str, str], attributes: Mapping[str, Any] | None) -> dict[str, str]:
        texts = self.export.texts(attributes)
        values = {self.task.attributes[key]: self.export.xml(text) for key, text in texts.items()}
        for attribute, value in values.items():
            self.task.declared[name].setdefault(attribute, set()).add(value)
        while (key := f"{self.task.prefixes[name]}{self.numbers[name]}") in self.taken:
            self.numbers[name] += 1
        self.taken.add(key)
        written = {"id": key, **own, **values}
        self.tags.append(leaf(name, written))
        return written


def _contents(export: PlainExport, work: Annotation) -> tuple[list[Span], list[Link]]:
    """The spans, then the document's tags as spans without fragments, and the relations."""
    spans, relations = export.contents(work)
    spans += [Span((), name, attributes=attributes) for name, attributes in export.tags(work)]
    if export.is_linked:
        spans = [replace(one, attributes=export.with_id_field(one.attributes, KB_ID)) for one in spans]
    return spans, relations


def write(corpus: Corpus, options: WriteOptions) -> Output:
    export = PlainExport(is_linked=has_linking(corpus))
    works = [(corpus.documents[doc], *_contents(export, work)) for doc, _, work in corpus.annotations()]
    relations = [link for _, _, links in works for link in links]
    task = _Task.of(corpus, [span for _, spans, _ in works for span in spans], relations)
    stems, losses = file_stems([document.id for document, _, _ in works])
    files = {
        f"{stem}.xml": _File(task, export, export.xml(document.text)).render(spans, links).encode()
        for stem, (document, spans, links) in zip(stems, works, strict=True)
    }
    files[f"{task.name}.dtd"] = task.schema(corpus.attributes).encode()
    only_task = all(document.meta in ({}, {TASK: task.name}) for document in corpus.documents)
    losses += [
        notice
        for notice in list_losses(corpus, "MedTator", holds=PLAIN_FEATURES)
        if not (only_task and notice.code == "lost-metadata")
    ]
    return Output(files, [*losses, *task.losses(relations), *export.losses()])
