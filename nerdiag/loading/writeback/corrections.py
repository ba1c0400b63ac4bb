"""From what a layer should say about a document to what each of its entries should hold."""

from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from nerdiag.core.notices import Notice
from nerdiag.core.wording import listing, quote
from nerdiag.corpus.attributes import KB_ID, KB_RECORD, Attribute, Target
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.repeats import apart
from nerdiag.corpus.schema import Schema
from nerdiag.corpus.span import Annotation, Fragment, Link, Span, shared_length
from nerdiag.corpus.span_table import SpanTable
from nerdiag.formats.common.edits import successors
from nerdiag.formats.common.role_orders import ARGUMENT_ROLES
from nerdiag.loading.writeback.drafts import EntryDraft, Values, differing, updated
from nerdiag.loading.writeback.labels import FileLabels
from nerdiag.loading.writeback.places import PlacedRecord

NOT_PUT_BACK = "not-put-back"
# A project's gold says where each span comes from, which is nothing that the files should hold.
_ORIGIN = Attribute("origin", kind="bookkeeping")


@dataclass(frozen=True, eq=False)
class Terms:
    """What sets a `wanted` corpus apart from the one that was `read`, besides its annotations.

    Gold says nothing about an annotator's notes and a tool's bookkeeping.
    """

    read: Corpus
    wanted: Corpus
    labels: FileLabels
    is_gold: bool
    losses: list[Notice]

    @cached_property
    def read_schema(self) -> Schema:
        return self.read.schema

    @cached_property
    def schema(self) -> Schema:
        return self.wanted.schema

    @cached_property
    def _attributes(self) -> Collection[Attribute]:
        known = (_ORIGIN, *self.read.attributes, *self.schema.attributes) if self.is_gold else ()
        return {one.key: one for one in known}.values()

    @cached_property
    def _private(self) -> Mapping[Target, set[str]]:
        names: dict[Target, set[str]] = defaultdict(set)
        for one in self._attributes:
            names[one.target] |= set() if one.is_compared else {one.name}
        return names

    @cached_property
    def bookkeeping(self) -> dict[str, None]:
        """The attributes that a span does not take along into another file."""
        return {
            one.name: None for one in self._attributes if (one.target, one.kind) == ("span", "bookkeeping")
        }

    def changes(self, target: Target, before: Values | None, after: Values | None) -> Values:
        found = differing(before, after, {ARGUMENT_ROLES, *self._private[target]})
        return found | ({KB_RECORD: (after or {}).get(KB_RECORD)} if KB_ID in found else {})


class _Holder:
    """One entry, with its spans as the corpus shows them on one document."""

    def __init__(self, terms: Terms, doc: int, placed: PlacedRecord, draft: EntryDraft) -> None:
        self.terms, self.doc, self.placed, self.draft = terms, doc, placed, draft
        self.work = draft.entry.annotation if draft.entry else Annotation()
        ends = [argument.span for link in self.work.links for argument in link.arguments]
        self.images = {span: image for span in (*self.work.spans, *ends) if (image := self._image(span))}
        self._edges = {image.fragments: span.fragments for span, image in self.images.items()}
        self._own = {image: span for span, image in self.images.items()}

    @property
    def names_ids(self) -> bool:
        """Whether its format has a place for `KB_RECORD`."""
        return self.placed.file.format.name == "brat"

    def _image(self, span: Span) -> Span | None:
        landing = self.placed.there(span)
        if landing is None or landing[0] != self.doc:
            return None
        image, terms = landing[1], self.terms
        if (label := terms.labels.in_corpus(span.label, terms.read_schema)) is None:
            return None
        image = image if label == image.label else replace(image, label=label)
        return image.trimmed(terms.read.documents[self.doc].text) if terms.wanted.trim else image

    def link_image(self, link: Link) -> Link | None:
        image = link.map_spans(self.images.get)
        return image and self.placed.file.reading.roles.turned(image).in_order()

    def back(self, span: Span, old: Span | None = None) -> Span | None:
        """Where the entry already has such edges, they keep their padding. Those of `old` go first."""
        labels = self.terms.labels
        if old and self.images[old].fragments == span.fragments:
            edges = old.fragments
        elif own := self._own.get(span):
            return replace(span, fragments=own.fragments, label=labels.renamed.get(own.label, own.label))
        elif moved := self.placed.back(self.doc, span):
            edges = moved.fragments
        elif not (edges := self._edges.get(span.fragments, ())):
            return None
        if old and self.images[old].label == span.label:
            return replace(span, fragments=edges, label=labels.renamed.get(old.label, old.label))
        return replace(
            span, fragments=edges, label=labels.in_file(span.label, self.placed.file, self.terms.schema)
        )


@dataclass(eq=False)
class Correction:
    """One layer on one document. With a `reach`, nothing is put on the text outside it."""

    terms: Terms
    doc: int
    layer: str
    wanted: Annotation
    reach: Sequence[Fragment] | None = None

    def apply(self, entries: Iterable[tuple[PlacedRecord, EntryDraft]]) -> None:
        self._holders = [_Holder(self.terms, self.doc, *pair) for pair in entries]
        self._spans()
        self._links()
        self._document_labels()

    def _is_judged(self, span: Span) -> bool:
        covered = self.wanted.covered
        return covered is None or all(
            any(low <= start and end <= high for low, high in covered) for start, end in span.fragments
        )

    def _lose(self, what: str, span: Span) -> None:
        if self.reach is not None and not shared_length(span.fragments, self.reach):
            return
        document, first = self.terms.read.documents[self.doc], self._holders[0].placed
        message = (
            f"The {what} {quote(span.text_in(document.text))} in {document.id} has no place in the text that "
            f"this file has for {self.layer}, which stays as it came there."
        )
        file = first.file.found.source.name
        self.terms.losses.append(Notice("warning", NOT_PUT_BACK, message, file, first.record.line))

    def _fits(self, span: Span) -> bool:
        reach = self.reach
        is_reached = reach is None or shared_length(span.fragments, reach) == span.length
        return is_reached and any(holder.back(span) for holder in self._holders)

    def _before(self) -> dict[Span, Span]:
        """The layer's spans as the corpus has them, which pools the details of repeats."""
        own = [
            (span, one.images[span]) for one in self._holders for span in one.work.spans if span in one.images
        ]
        if len(found := {image: image for _, image in own}) == len(own):
            return found
        copies = [replace(span, fragments=image.fragments, label=image.label) for span, image in own]
        return {span: span for span in SpanTable.of([(0, 0, copies)]).spans(slice(None))}

    def _spans(self) -> None:
        before = self._before()
        wanted = {span: span for span in self.wanted.spans}
        unfit = [span for span in wanted if span not in before and not self._fits(span)]
        for span in unfit:
            self._lose(f"{span.label} span", wanted.pop(span))
        judged = [
            span
            for span in before
            if span in wanted or (self._is_judged(span) and not any(map(span.shared_length, unfit)))
        ]
        self._heirs = successors(judged, wanted)
        self._staying = before.keys() - self._heirs.keys()
        for holder in self._holders:
            arrived = set()
            for span in holder.work.spans:
                if (image := holder.images.get(span)) not in self._heirs or image is None:
                    continue
                heir, was = self._heirs[image], before[image]
                values = self._changes(holder, was, heir) if heir else {}
                if heir and (heir, heir.regions) == (was, was.regions) and not values:
                    continue
                if heir and (new := holder.back(heir, span)):
                    if not (values and self._is_repeated(holder, heir, values)):
                        holder.draft.spans[span] = partial(_redrawn, new=new, values=values)
                    elif heir not in arrived:
                        self._repeat(holder, image, heir)
                    arrived.add(heir)
                else:
                    holder.draft.spans[span] = lambda _: None
            for span in wanted:
                if span not in arrived and span not in before and (new := holder.back(span)):
                    if self._is_repeated(holder, span, span.attributes or {}):
                        self._add(holder, (replace(one, id=None) for one in apart([new])))
                    else:
                        self._add(holder, [replace(new, id=None) if self.terms.is_gold else new])

    def _add(self, holder: _Holder, spans: Iterable[Span]) -> None:
        left_out = {
            name: None for name in self.terms.bookkeeping if name != KB_RECORD or not holder.names_ids
        }
        holder.draft.new_spans += [
            replace(s, attributes=updated(s.attributes, left_out), repeats=()) for s in spans
        ]

    def _changes(self, holder: _Holder, was: Span, heir: Span) -> Values:
        values = dict(self.terms.changes("span", was.attributes, heir.attributes))
        if was.repeats and not heir.repeats and not self.terms.is_gold:
            # An older project has only the first value of each attribute, which is no correction.
            first = ChainMap(*(dict(one.attributes or {}) for one in was.repeats))
            values = {name: value for name, value in values.items() if value != first.get(name)}
        if not holder.names_ids and KB_RECORD not in (was.attributes or ()):
            values.pop(KB_RECORD, None)
        return values

    def _is_repeated(self, holder: _Holder, span: Span, values: Values) -> bool:
        """Whether the file is to get each of a span's repeats. One that cannot gets their values together."""
        if not span.repeats or holder.placed.file.format.adds_repeats:
            return bool(span.repeats)
        given = [one.attributes or {} for one in apart([span])]
        if names := [name for name in values if any(differing(one, values).keys() & {name} for one in given)]:
            document = self.terms.read.documents[self.doc]
            message = (
                f"The {span.label} span {quote(span.text_in(document.text))} in {document.id} was marked "
                f"more than once. For {self.layer}, its values of {listing(names)} are written together."
            )
            file, line = holder.placed.file.found.source.name, holder.placed.record.line
            self.terms.losses.append(Notice("warning", "lost-repeats", message, file, line))
        return False

    def _repeat(self, holder: _Holder, image: Span, heir: Span) -> None:
        """Each of the entry's spans with this image becomes the repeat most like it. The others are new."""
        wanted, changes = apart([heir]), partial(self.terms.changes, "span")
        free = dict(enumerate(wanted))
        values: dict[str | None, Values] = {}
        for span in (one for one in holder.work.spans if holder.images.get(one) == image):
            needed = {
                at: changes(span.attributes, wanted[at].attributes) for at in free or range(len(wanted))
            }
            _, nearest = min((len(own), at) for at, own in needed.items())
            free.pop(nearest, None)
            values[span.id] = needed[nearest]
            new = holder.back(heir, span) or heir
            holder.draft.spans[span] = partial(_redrawn_by_id, new=new, values=values)
        self._add(holder, (replace(new, id=None, attributes=one.attributes) for one in free.values()))

    def _links(self) -> None:
        wanted = {link.in_order(): link for link in self.wanted.links}
        placed: set[Link] = set()
        for holder in self._holders:
            placed |= self._links_of(holder, wanted)
        for link in sorted(wanted.keys() - placed):
            self._lose(f"{link.label} link from", link.arguments[0].span)

    def _links_of(self, holder: _Holder, wanted: Mapping[Link, Link]) -> set[Link]:
        """Returns the wanted links that the entry will have."""
        images = {link: image for link in holder.work.links if (image := holder.link_image(link))}
        had = wanted.keys() & images.values()
        free = {
            key: new for key, link in wanted.items() if key not in had and (new := self._link(holder, link))
        }
        arriving = set(free)
        for link, image in images.items():
            ends = [argument.span for argument in image.arguments]
            if image in wanted:
                if values := self.terms.changes("link", image.attributes, wanted[image].attributes):
                    holder.draft.links[link] = partial(self._revalued, holder, values=values)
            elif all(map(self._is_judged, ends)) and self._staying.isdisjoint(ends):
                moved = image.map_spans(lambda span: self._heirs.get(span, span))
                heir = _heir(moved.in_order(), free) if moved else None
                if heir is None:
                    holder.draft.links[link] = lambda _: None
                    continue
                values = self.terms.changes("link", image.attributes, wanted[heir].attributes)
                new = free.pop(heir)
                if heir == (moved and moved.in_order()) and all(end in self._heirs for end in ends):
                    holder.draft.links[link] = partial(self._revalued, holder, values=values)
                else:
                    values = {**values, ARGUMENT_ROLES: (new.attributes or {}).get(ARGUMENT_ROLES)}
                    holder.draft.links[link] = partial(_relinked, new=new, values=values)
        holder.draft.new_links += free.values()
        return had | arriving

    def _link(self, holder: _Holder, link: Link) -> Link | None:
        """Its ends are the entry's own spans, as they will be."""

        def end(span: Span) -> Span | None:
            is_reached = self.reach is None or shared_length(span.fragments, self.reach) == span.length
            own = next((s for s, image in holder.images.items() if self._heirs.get(image) == span), None)
            if own:
                return holder.draft.span_after(own, self.terms.labels.renamed)
            return holder.back(span) if is_reached else None

        return (new := link.map_spans(end)) and replace(new, id=None)

    def _revalued(self, holder: _Holder, link: Link, values: Values) -> Link | None:
        moved = link.map_spans(lambda span: holder.draft.span_after(span, self.terms.labels.renamed))
        return moved and replace(moved, attributes=updated(link.attributes, values))

    def _document_labels(self) -> None:
        """Against the corpus's, which has those of all the records that a document is cut into."""
        read, said = self.terms.read, None
        if self._holders[0].draft.entry:
            said = read.document_labels.get((self.doc, read.layer_index(self.layer)))
        for holder in self._holders:
            holder.draft.labels |= self.terms.changes("document", said, self.wanted.document_labels)


def _redrawn(old: Span, new: Span, values: Values) -> Span:
    attributes = updated(old.attributes, values)
    return replace(old, fragments=new.fragments, label=new.label, attributes=attributes, regions=new.regions)


def _redrawn_by_id(old: Span, new: Span, values: Mapping[str | None, Values]) -> Span:
    return _redrawn(old, new, values.get(old.id, {}))


def _relinked(old: Link, new: Link, values: Values) -> Link:
    return replace(new, id=old.id, attributes=updated(old.attributes, values))


def _heir(link: Link, free: Collection[Link]) -> Link | None:
    """The same link, or else one of another type between the same spans."""
    if link in free:
        return link
    return next((one for one in free if (one.kind, one.arguments) == (link.kind, link.arguments)), None)
