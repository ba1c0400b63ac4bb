"""Records without their text. They are matched by id alone, so those of one id are given one text."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nerdiag.core.file_systems import composed, spellings
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Span
from nerdiag.corpus.stand_ins import combined, contradict, is_stand_in, known_words, stand_in
from nerdiag.formats.common.offsets import RawSpan, place
from nerdiag.formats.common.rejections import rejected_spans
from nerdiag.loading.documents.pool import IncomingRecord
from nerdiag.loading.splits import same_split

QUOTES_DIFFER = "quotes-differ"


def share_texts(sources: Sequence[Sequence[IncomingRecord]], notices: list[Notice]) -> None:
    """Give each stand-in the text that another file has for its id, or else everyone's quotes."""
    items = [item for own in sources for item in own]
    if not (stand_ins := [item for item in items if is_stand_in(item.document.text)]):
        return
    _name(stand_ins)
    spelt = {composed(item.id): item.id for item in items if not is_stand_in(item.document.text)}
    for item in stand_ins:
        item.id = spelt.setdefault(composed(item.id), item.id)
    lacking: dict[tuple[str, str | None], list[IncomingRecord]] = defaultdict(list)
    for item in stand_ins:
        lacking[item.id, item.split].append(item)
    real: dict[str, list[IncomingRecord]] = defaultdict(list)
    for item in items:
        if item.id and not is_stand_in(item.document.text):
            real[item.id].append(item)
    without, differing = [], []
    by_id: dict[str, list[list[IncomingRecord]]] = defaultdict(list)
    for (name, split), own in lacking.items():
        if lender := next((one for one in real[name] if same_split(one.split, split)), None):
            for item in own:
                _move_to(item, lender.document.text, notices)
        elif group := next((one for one in by_id[name] if same_split(one[0].split, split)), None):
            group += own
        else:
            by_id[name].append(own)
            without.append(name)
    for group in (group for groups in by_id.values() for group in groups):
        text = combined([item.document.text for item in group])
        if any(contradict(item.document.text, text) for item in group):
            differing.append(group[0].id)
        for item in group:
            item.document = replace(item.document, text=text)
    if without:
        texts = stand_ins[0].file.reading.options.texts
        remedy = f"{texts} has no text of such a name." if texts else "--texts says where it is."
        message = (
            f"There are offsets but no text for {count(len(without), 'document')} ({listing(without, 3)}). "
            f"These are matched by id, and figures that need the text are not given. {remedy}"
        )
        notices.append(Notice("warning", "no-text", message))
    notices += _differing(differing)


def _name(stand_ins: Sequence[IncomingRecord]) -> None:
    """Files such as `d1-kim` and `d1-lee` are one document, since only their annotators' names differ."""
    shorter = {}
    for item in stand_ins:
        item.id = item.id or item.file.found.source.stem
        if item.file.is_one_document and len(item.work) == 1:
            word = re.escape(min(item.work))
            shorter[item] = re.sub(rf"(?i)[\W_]{word}(?![^\W_])|^{word}[\W_]", "", item.id)
    given, uses = Counter(item.id for item in stand_ins), Counter(shorter.values())
    for item, name in shorter.items():
        if given[item.id] == 1 and uses[name] > 1:
            item.id = name


def _differing(ids: Sequence[str]) -> list[Notice]:
    message = (
        f"In {count(len(ids), 'document')} without text ({listing(ids, 3)}), the files quote different words "
        "at the same offsets."
    )
    return [Notice("warning", QUOTES_DIFFER, message)] if ids else []


def share_with(corpus: Corpus, items: Sequence[IncomingRecord], notices: list[Notice]) -> dict[int, str]:
    """As `share_texts`, for records that join an open corpus. Its stand-ins need the texts returned."""
    namesakes: dict[int, list[IncomingRecord]] = defaultdict(list)
    for item in items:
        lacks_text = is_stand_in(item.document.text)
        name = item.id or item.file.found.source.stem
        name = next((form for form in spellings(name) if form in corpus.document_index), name)
        if (doc := corpus.document_index.get(name)) is None:
            continue
        if corpus.textless[doc]:
            item.id = name
            namesakes[doc].append(item)
        elif lacks_text:
            item.id = name
            _move_to(item, corpus.documents[doc].text, notices)
    texts, differing = {}, []
    for doc, own in namesakes.items():
        texts[doc] = combined([corpus.documents[doc].text, *map(_as_stand_in, own)])
        if any(contradict(_as_stand_in(item), texts[doc]) for item in own):
            differing.append(own[0].id)
        for item in own:
            item.document = replace(item.document, text=texts[doc], tokens=None, sentences=None)
    notices += _differing(differing)
    return texts


def _as_stand_in(item: IncomingRecord) -> str:
    """The corpus's offsets were never checked against this record's text, so it gives only its quotes."""
    text = item.document.text
    if is_stand_in(text):
        return text
    ranges = (edges for work in item.work.values() for span in work.spans for edges in span.fragments)
    return stand_in(len(text), ((start, text[start:end]) for start, end in ranges))


def _move_to(item: IncomingRecord, text: str, notices: list[Notice]) -> None:
    reading = replace(item.file.reading, notices=notices)
    for layer, work in item.work.items():
        ends = [argument.span for link in work.links for argument in link.arguments]
        spans = [*work.spans, *ends]
        raws = [RawSpan(span, known_words(item.document.text, span.fragments), item.line) for span in spans]
        placed = place(reading, text, raws)
        moved: dict[Span, Span | None] = dict(zip(spans, placed, strict=True))
        own = len(work.spans)
        item.work[layer] = Annotation(
            [span for span in placed[:own] if span],
            [link for old in work.links if (link := old.map_spans(moved.__getitem__))],
            work.covered and [(a, min(b, len(text))) for a, b in work.covered if a < len(text)],
            work.meta,
            [*work.rejected, *rejected_spans(text, raws[:own], placed[:own])],
            work.document_labels,
        )
    item.document = replace(item.document, text=text)
