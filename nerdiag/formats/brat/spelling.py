"""How names, offsets and attributes are written in an `.ann` file."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import listing
from nerdiag.corpus.attributes import KB_ID, NO_DATABASE, NOTE, Attribute, Target, compared, kb_records
from nerdiag.corpus.span import Fragment, Link, Span
from nerdiag.formats.brat.configuration import BratTypes
from nerdiag.formats.brat.reader import EQUIVALENCE, NORMALISATIONS
from nerdiag.formats.common.losses import loss, tallied_losses

STORABLE = re.compile(r"(?!-+$)[A-Za-z0-9_-]+")
"""The names that brat's configuration takes without a warning."""

_BREAKS = "\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029"
_ONE_LINE, _BREAK = re.compile(f"[^{_BREAKS}]+"), re.compile(f"[{_BREAKS}]+")
# These mean something in annotation.conf, where every value is listed.
_NOT_IN_VALUES = re.compile(r"\s+|[,|<>]")
_LOSSES = {
    "whitespace": ("span", "will lose a line break or tab at an edge, which brat cannot quote"),
    "blank-spans": ("span", "of nothing but line breaks will be left out"),
    "tuples": ("link", "will be left out, being neither a relation of two spans nor an event with a trigger"),
    "trigger-labels": ("event", "will have its own type as the label of its trigger"),
    "link-ends": ("span", "known only as the end of a link will read back as an entity"),
    "loose-links": ("link", "to a span or event that is not there will be left out"),
    "equivalences": ("equivalence", "will read back from another member, which is now first in the text"),
    "values": ("attribute", "will be rewritten as one word without , | < or >, or a note as one line"),
    "id-fields": ("normalisation", "that kb_id no longer has will be left out"),
    "document-labels": ("document label", "will be left out, since brat has none"),
}


@dataclass
class Spelling:
    """What documents share: the types that they use, and the tally of what brat cannot hold.

    `flags` are the attributes that are never anything but true. `respell` gives a name that can be written.
    """

    known: Mapping[tuple[Target, str], Attribute]
    flags: Collection[str]
    respell: Callable[[str], str]
    is_linked: bool = True
    stored: dict[str, str] = field(default_factory=dict)
    types: BratTypes = field(default_factory=BratTypes)
    respelt: dict[str, str] = field(default_factory=dict)
    lost: Counter[str] = field(default_factory=Counter)

    def name(self, wanted: str) -> str:
        if wanted not in self.stored:
            self.stored[wanted] = written = self.respell(wanted)
            if written != wanted:
                self.respelt[wanted] = written
        return self.stored[wanted]

    def pieces(self, span: Span, text: str) -> tuple[Fragment, ...]:
        """Its fragments, cut at each line break."""
        (start, end), *others = span.fragments
        if not others and _ONE_LINE.fullmatch(text, start, end):
            return span.fragments
        pieces = tuple(found.span() for edges in span.fragments for found in _ONE_LINE.finditer(text, *edges))
        if not pieces:
            self.lost["blank-spans"] += 1
        elif replace(span, fragments=pieces).joined(text) != span.joined(text):
            self.lost["whitespace"] += 1
        return pieces

    def declare(self, attribute: Attribute, label: str | None = None) -> None:
        """Allow an attribute with its declared values, on its declared labels and on this one."""
        use = self.types.attributes[self.name(attribute.name)]
        use.kind = attribute.kind
        if attribute.target == "span" and not attribute.labels:
            labels = ["<ENTITY>"]
        else:
            labels = list(map(self.name, [*attribute.labels, *filter(None, [label])]))
        use.types.update(dict.fromkeys(labels or ["<EVENT>", "<RELATION>"]))
        if attribute.name not in self.flags:
            use.values.update(dict.fromkeys(_NOT_IN_VALUES.sub("_", value) for value in attribute.values))

    def attribute_lines(
        self, target: str, owner: Span | Link, attributes: Mapping[str, Any]
    ) -> Iterator[tuple[str, str]]:
        """Each line's kind, and what follows its id."""
        given = dict(attributes)
        if named := kb_records(given):
            del given[NORMALISATIONS]
        ids = given.pop(KB_ID, None)
        for key, value in given.items():
            if key == NOTE and value is not None:
                for line in str(value).split("\n"):
                    yield "#", f"AnnotatorNotes {target}\t{self._rewritten(line, _BREAK.sub(' ', line))}"
            elif compared(value):
                yield from (("A", body) for body in self._values(target, owner, key, value))
        yield from (("N", body) for body in self._normalisations(target, ids, named))

    def _normalisations(self, target: str, ids: Any, named: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
        """A line for each linking id, with the type and the name that brat gave it."""
        wanted = _in_order(ids) if ids or self.is_linked else list(named)
        self.lost["id-fields"] += len(named.keys() - set(wanted))
        for one in wanted:
            entry = named.get(one, {"type": "Reference", "name": ""})
            key = self._rewritten(one, "_".join(one.split()))
            key = key if ":" in key[1:-1] else NO_DATABASE + key
            kind = "_".join(str(entry["type"]).split()) or "Reference"
            yield f"{kind} {target} {key}\t{_BREAK.sub(' ', str(entry['name']))}"

    def _values(self, target: str, owner: Span | Link, key: str, value: Any) -> Iterator[str]:
        kind: Target = "span" if isinstance(owner, Span) else "link"
        self.declare(self.known.get((kind, key)) or Attribute(key, kind), owner.label)
        name = self.name(key)
        if key in self.flags and compared(value) == ("true",):
            yield f"{name} {target}"
            return
        for given in _in_order(value):
            word = self._rewritten(given, _NOT_IN_VALUES.sub("_", given))
            self.types.attributes[name].values[word] = None
            yield f"{name} {target} {word}"

    def _rewritten(self, given: str, written: str) -> str:
        self.lost["values"] += written != given
        return written

    def losses(self) -> Iterator[Notice]:
        if self.respelt:
            changes = listing([f"{old!r} as {new!r}" for old, new in self.respelt.items()])
            yield loss("labels", f"brat does not allow some names, so the files will have {changes}.")
        yield from tallied_losses(self.lost, _LOSSES)


def spelt_offsets(fragments: Iterable[Fragment]) -> str:
    return ";".join(f"{start} {end}" for start, end in fragments)


def is_equivalence(link: Link) -> bool:
    return link.attributes == {EQUIVALENCE: True}


def _in_order(value: Any) -> list[str]:
    """A value's items as text, in the order they were given."""
    items = value if isinstance(value, list | tuple) else [value]
    return list(dict.fromkeys(text for item in items for text in compared([item])))
