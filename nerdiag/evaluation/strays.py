"""Predictions on words that gold's text lacks. They are kept aside, to count as false positives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nerdiag.base.notices import Notice
from nerdiag.base.wording import count, listing, quote
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.stated import Part, Statement, unplaced, unplaced_meta
from nerdiag.loading.alignment.aligning import Stretch, align
from nerdiag.loading.alignment.moving import Mover
from nerdiag.loading.documents.pool import Item, Pool
from nerdiag.loading.options import LoadOptions


@dataclass
class Strays:
    """Aligning would drop such a span, or cut it down to the words that gold has. Both flatter a system."""

    pool: Pool
    found: dict[tuple[int, str], list[Statement]] = field(default_factory=lambda: defaultdict(list))

    def take_from(self, item: Item) -> None:
        text = item.document.text
        if not item.is_placed or (item.doc >= 0 and text == self.pool.docs[item.doc].document.text):
            return
        letters = self.pool.letters_of(text)
        stretches = item.stretches or [
            each._replace(doc=item.doc) for each in align(letters, self.pool.letters(item.doc))
        ]
        if not stretches:
            return
        record = _Record(item, Mover(letters, stretches, self.pool.letters))
        item.work = {layer: self._without(record, layer, work) for layer, work in item.work.items()}

    def _without(self, record: "_Record", layer: str, work: Annotation) -> Annotation:
        text, spans, links = record.item.document.text, [], []
        for span in work.spans:
            if (doc := record.charged_to([span])) is None:
                spans.append(span)
            else:
                self.found[doc, layer].append(Statement.entity(span.label, span.text_in(text), span.regions))
        for link in work.links:
            if (doc := record.charged_to([one.span for one in link.arguments])) is None:
                links.append(link)
            else:
                self.found[doc, layer].append(_statement(link, text))
        return replace(work, spans=spans, links=links)

    def add_to(self, work: dict[tuple[int, str], Annotation], file: str, notices: list[Notice]) -> None:
        words: dict[str, list[str]] = defaultdict(list)
        for (doc, layer), statements in self.found.items():
            if (own := work.get((doc, layer))) is not None:
                meta = {**(own.meta or {}), **unplaced_meta([*unplaced(own), *statements])}
                work[doc, layer] = replace(own, meta=meta)
                words[layer] += [quote(" ".join(part.words for part in one.parts)) for one in statements]
        for layer, quoted in words.items():
            message = (
                f"{layer} has {count(len(quoted), 'prediction')} with no place in one of gold's documents "
                f"({listing(quoted, 4)}). These count as false positives."
            )
            notices.append(Notice("warning", "prediction-not-placed", message, file))


@dataclass
class _Record:
    item: Item
    mover: Mover

    def charged_to(self, spans: Sequence[Span]) -> int | None:
        """The document where these spans are a false positive. None if they fit, or gold has no say."""
        landings = [self.mover.place(span) if self._edges_match(span) else None for span in spans]
        if not spans or (all(landings) and len({each[0] for each in landings if each}) == 1):
            return None
        if self.item.doc >= 0:
            return self.item.doc
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        near = self._stretches(start, end) or self._stretches(*self._sentences_around(start, end))
        return near[0].doc if near else None

    def _stretches(self, start: int, end: int) -> Sequence[Stretch]:
        before = self.mover.source.before
        return [self.mover.stretches[index] for index in self.mover.touching(before(start), before(end))]

    def _edges_match(self, span: Span) -> bool:
        """Whether gold has the first and last words. A mark that it lacks is no word."""
        letters = self.mover.source
        if not (touched := self._stretches(span.start, span.end)):
            return True
        head = letters.key[letters.before(span.start) : touched[0].start]
        tail = letters.key[touched[-1].stop : letters.before(span.end)]
        return not any(map(str.isalnum, head + tail))

    def _sentences_around(self, start: int, end: int) -> tuple[int, int]:
        document = self.item.document
        if document.sentences is None:
            return document.text.rfind("\n", 0, start) + 1, (document.text + "\n").index("\n", end)
        own = document.sentences[(document.sentences[:, 1] > start) & (document.sentences[:, 0] < end)]
        return int(own.min(initial=start)), int(own.max(initial=end))


def _statement(link: Link, text: str) -> Statement:
    parts = (Part(one.role, one.span.label, one.span.text_in(text)) for one in link.arguments)
    return Statement(link.kind, link.label, tuple(parts))


def with_strays_relabelled(corpus: Corpus, options: LoadOptions) -> Corpus:
    """Apply `--map` and `--labels` to the entities that have no place in the text."""
    if not options.map and not options.labels:
        return corpus
    metas = dict(corpus.annotation_meta)
    for key, meta in corpus.annotation_meta.items():
        if isinstance(meta.get("unplaced"), list):
            stated = unplaced(Annotation(meta={"unplaced": meta["unplaced"]}))
            mapped = [replace(one, label=options.map.get(one.label, one.label)) for one in stated]
            kept = [one.to_json() for one in mapped if not options.labels or one.label in options.labels]
            metas[key] = {**meta, "unplaced": kept}
    return replace(corpus, annotation_meta=metas)
