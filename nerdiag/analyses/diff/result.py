"""The differences between two versions: their counts, their wording and their JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.diff.change import NOWHERE, SPAN_KINDS, UNCOMPARED_KINDS, Change
from nerdiag.analyses.diff.patterns import Pattern, shown_value, words_of
from nerdiag.core.messages import Message, joined, named, user_value
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing, quote, score
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.json_form import link_to_json, span_to_json
from nerdiag.corpus.span import Span, bare
from nerdiag.corpus.stand_ins import known_words

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.diff.scores import ScoreChange


@dataclass(frozen=True)
class LayerPair:
    """A layer's name in each version, if it is there, and the counts that no `Change` carries."""

    name: str
    old: str | None
    new: str | None
    unchanged: int
    unchanged_links: int
    in_added_documents: int
    in_removed_documents: int


@dataclass(frozen=True, eq=False, repr=False)
class Diff:
    """`recut` counts the new documents whose text the old version divides differently."""

    old: Corpus
    new: Corpus
    layers: Sequence[LayerPair]
    items: Sequence[Change]
    patterns: Sequence[Pattern]
    recut: int
    notices: tuple[Notice, ...]
    scores: Sequence["ScoreChange"] = ()

    def __repr__(self) -> str:
        changed = sum(self.kinds[kind] for kind in SPAN_KINDS)
        return f"<Diff: {count(changed, 'change')} to spans, {len(self.items) - changed:,} other>"

    @cached_property
    def kinds(self) -> Counter[str]:
        return Counter(one.kind for one in self.items)

    @property
    def spans(self) -> dict[str, int]:
        """On the text that a layer read in both versions."""
        return {"unchanged": self._total("unchanged"), **{kind: self.kinds[kind] for kind in SPAN_KINDS}}

    @property
    def uncompared_spans(self) -> dict[str, int]:
        apart = {key: self._total(key) for key in ("in_added_documents", "in_removed_documents")}
        return apart | {kind: self.kinds[kind] for kind in UNCOMPARED_KINDS}

    @property
    def links(self) -> dict[str, int]:
        changed = {kind: self.kinds[f"link_{kind}"] for kind in ("added", "removed", "relabelled")}
        return {"unchanged": self._total("unchanged_links"), **changed}

    @cached_property
    def documents(self) -> dict[str, int]:
        """`unchanged`, `changed` and `added` make up the new version."""
        changed = {one.new_doc for one in self.items if NOWHERE not in (one.old_doc, one.new_doc)}
        size, added = len(self.new.documents), self.kinds["document_added"]
        return {
            "old": len(self.old.documents),
            "new": size,
            "unchanged": size - added - len(changed),
            "changed": len(changed),
            "added": added,
            "removed": self.kinds["document_removed"],
            "text_changed": len({one.new_doc for one in self.items if one.kind == "text_changed"}),
            "split_changed": self.kinds["split_changed"],
            "recut": self.recut,
        }

    def _total(self, field: str) -> int:
        return sum(getattr(pair, field) for pair in self.layers)

    @cached_property
    def layer_counts(self) -> list[dict[str, Any]]:
        found = Counter((one.layer, one.kind) for one in self.items)
        return [
            {"name": pair.name, "unchanged": pair.unchanged, **{k: found[pair.name, k] for k in SPAN_KINDS}}
            for pair in self.layers
        ]

    @cached_property
    def pattern_of(self) -> list[int]:
        """For each item, its pattern's position."""
        found = {item: number for number, pattern in enumerate(self.patterns) for item in pattern.changes}
        return [found[item] for item in range(len(self.items))]

    @property
    def conclusion(self) -> str:
        """What changed in the spans, and the largest pattern."""
        if not self.items:
            return f"Nothing changed: both versions have the same {count(self._total('unchanged'), 'span')}."
        if self.documents["added"] == self.documents["new"]:
            return "The versions have no text in common."
        if not (changed := sum(self.kinds[kind] for kind in SPAN_KINDS)):
            return "No span changed on the text that both versions cover."
        docs = count(len({one.new_doc for one in self.items if one.kind in SPAN_KINDS}), "document")
        said = f"{count(changed, 'change')} to spans, in {docs} of {self.documents['new']:,}."
        return Message("{} The commonest: {}.", said, self.patterns[0].description)

    @property
    def besides(self) -> str:
        """Every other kind of change, in a sentence. It is empty if there is none."""
        kinds, docs, apart = self.kinds, self.documents, self.uncompared_spans
        parts = [
            f"{count(docs[how], 'document')} {how}, with {count(apart[f'in_{how}_documents'], 'span')}"
            for how in ("added", "removed")
            if docs[how]
        ]
        others = (
            (docs["text_changed"], "document", "with edited text"),
            (kinds["in_added_text"], "span", "in added text"),
            (kinds["in_removed_text"], "span", "in removed text"),
            (kinds["newly_read"], "span", "where a layer has read more"),
            (kinds["no_longer_read"], "span", "where a layer now covers less"),
            (docs["split_changed"], "document", "in another split"),
            (kinds["attribute"], "attribute value", "changed"),
            *((kinds[f"link_{how}"], "link", how) for how in ("added", "removed", "relabelled")),
            (kinds["document_label"], "document label", "changed"),
        )
        parts += [f"{count(number, noun)} {what}" for number, noun, what in others if number]
        return "; ".join(parts) + "." if parts else ""

    @property
    def effect(self) -> str:
        """What the changes do to the models, in a sentence. It is empty without predictions."""
        moves = [
            Message("{} {} → {}", named(one.name), score(one.old["f1"]), score(one.new["f1"]))
            for one in self.scores
        ]
        reordered = any(one.old["rank"] != one.new["rank"] for one in self.scores)
        ranking = "" if len(moves) < 2 else f" The ranking {'changes' if reordered else 'stays'}."
        return Message("F1, old to new: {}.{}", listing(moves, 8), ranking) if moves else ""

    def document_of(self, change: Change) -> str:
        """The id in the new version, or in the old if the document is gone."""
        corpus, doc = (self.old, change.old_doc) if change.new_doc == NOWHERE else (self.new, change.new_doc)
        return corpus.documents[doc].id

    def sides(self, change: Change) -> tuple[str, str]:
        """Before and after, in a few words each."""
        if change.kind in ("document_added", "document_removed"):
            old, new = (
                "" if doc == NOWHERE or corpus.textless[doc] else quote(corpus.documents[doc].text)
                for corpus, doc in ((self.old, change.old_doc), (self.new, change.new_doc))
            )
            return old, new
        if change.name:
            return shown_value(change.values[0]), shown_value(change.values[1])
        return _described(self.old, change.old_doc, change.old), _described(
            self.new, change.new_doc, change.new
        )

    @property
    def changes(self) -> "pd.DataFrame":
        """A row for each item."""
        import pandas as pd

        rows = [
            (
                *(one.kind, str(self.patterns[pattern].title), one.layer, self.document_of(one)),
                *(words_of(one, self.old, self.new), *map(str, self.sides(one))),
            )
            for one, pattern in zip(self.items, self.pattern_of, strict=True)
        ]
        return pd.DataFrame(rows, columns=["kind", "pattern", "layer", "document", "text", "old", "new"])

    def to_json(self) -> dict[str, Any]:
        listed = [self._json_of(*each) for each in zip(self.items, self.pattern_of, strict=True)]
        return {
            "summary": joined(" ", filter(None, (self.conclusion, self.besides, self.effect))),
            "spans": self.spans,
            "uncompared_spans": self.uncompared_spans,
            "documents": self.documents,
            "links": self.links,
            "attributes_changed": self.kinds["attribute"],
            "document_labels_changed": self.kinds["document_label"],
            "layers": [
                row | {"old": pair.old and named(pair.old), "new": pair.new and named(pair.new)}
                for row, pair in zip(self.layer_counts, self.layers, strict=True)
            ],
            "patterns": [
                {
                    "kind": p.kind,
                    "title": p.title,
                    "count": len(p.changes),
                    "examples": [{"text": words} for words in p.examples],
                }
                for p in self.patterns
            ],
            "changes": [one for one in listed if one["kind"] in SPAN_KINDS],
            "other_changes": [one for one in listed if one["kind"] not in SPAN_KINDS],
            "systems": [one.to_json() for one in self.scores],
            "notices": plain(self.notices),
        }

    def _json_of(self, change: Change, pattern: int) -> dict[str, Any]:
        found: dict[str, Any] = {"kind": change.kind, "layer": change.layer, "pattern": pattern}
        found["document"] = self.document_of(change)
        if change.name:
            found["name"] = Attribute(change.name).cited
        versions = (
            ("old", self.old, change.old_doc, change.old),
            ("new", self.new, change.new_doc, change.new),
        )
        for (key, corpus, doc, span), link, value in zip(versions, change.links, change.values, strict=True):
            found[key] = None
            if doc != NOWHERE and (span or not (change.old or change.new)):
                text = corpus.documents[doc].text
                said = (
                    link_to_json(link, text) if link else span_to_json(bare([span])[0], text) if span else {}
                )
                found[key] = {"document": corpus.documents[doc].id, **said}
                if change.name:
                    found[key]["value"] = value and user_value("metadata", value)
        return found


def _described(corpus: Corpus, doc: int, span: Span | None) -> str:
    if span is None:
        return ""
    words = known_words(corpus.documents[doc].text, span.fragments)
    return joined(" ", filter(None, (quote(words) if words else f"{span.start}–{span.end}", span.label)))
