"""Random edits of a file, and the check that its patched copy reads as they want."""

import json
import re
from dataclasses import replace

from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.edits import EntryEdit
from nerdiag.formats.registry import get_format
from tests.formats.patching import read


def lines(*records, **style):
    return "".join(json.dumps(record, **style) + "\n" for record in records)


def _edited(random, document, work, labels, *, links):
    """Spans neither overlap nor touch anew, and stay within a line, so that every shape holds them."""
    text = document.text
    given = document.tokens
    words = [one.span() for one in re.finditer(r"\S+", text)] if given is None else given.tolist()
    fate = {span: span for span in work.spans}

    def free_place(near, besides=None):
        first = random.randrange(len(words)) if near is None else near
        start, end = words[first][0], words[min(first + random.randrange(2), len(words) - 1)][1]
        others = (one for old, one in fate.items() if one and old != besides)
        is_free = not any(one.start <= end + 1 and start <= one.end + 1 for one in others)
        return ((start, end),) if is_free and "\n" not in text[start:end] else None

    for span in list(fate):
        dice = random.random()
        if dice < 0.2:
            fate[span] = None
        elif dice < 0.4 and sum(one.fragments == span.fragments for one in fate) == 1:
            fate[span] = replace(span, label=random.choice(labels))
        elif dice < 0.6:
            near = next((at for at, word in enumerate(words) if word[1] > span.start), None)
            fate[span] = replace(span, fragments=free_place(near, span) or span.fragments)
    for turn in range(random.randrange(3) if words else 0):
        if place := free_place(None):
            fate[turn] = Span(place, random.choice(labels))
    spans = sorted(set(filter(None, fate.values())))
    kept = (link.map_spans(lambda span: fate.get(span, span)) for link in work.links)
    new = [replace(link, label=random.choice([link.label, "near"])) for link in kept if link]
    if links and len(spans) > 1:
        new = new[random.randrange(2) :] + [
            Link.relation("sees", *random.sample(spans, 2))
        ] * random.randrange(2)
    return replace(work, spans=spans, links=new)


def _renamed(work, renamed):
    def rename(span):
        return replace(span, label=renamed.get(span.label, span.label))

    spans = list(dict.fromkeys(map(rename, work.spans)))
    return replace(work, spans=spans, links=[link.map_spans(rename) for link in work.links])


def at_random(random, edit, format, *, links=False, renames=True, share=0.7):
    """The edit with random changes of spans and links, a renaming, gold and a dropped record."""
    entries = [(at, entry) for at, record in enumerate(edit.records) for entry in record.entries]
    labels = sorted({span.label for _, entry in entries for span in entry.annotation.spans})
    renamed = {}
    if renames and labels and random.random() < 0.5:
        renamed = {labels[0]: random.choice(["NEW", *labels[1:]])}
    labels = sorted({renamed.get(label, label) for label in labels}) or ["X"]
    dropped = {random.randrange(len(edit.records))} if edit.records[1:] and random.random() < 0.3 else set()
    changes = []
    for at, entry in entries:
        wanted = _renamed(entry.annotation, renamed)
        if entry.status != "skipped" and random.random() < share:
            wanted = _edited(random, edit.records[at].document, wanted, labels, links=links)
        if at not in dropped and _facts(wanted) != _facts(entry.annotation):
            changes.append(EntryEdit(at, entry, wanted))
    if get_format(format).has_room_for_gold(edit.reading, edit.records):
        lasts = {record.document.text: at for at, record in enumerate(edit.records)}
        for at in set(lasts.values()) - dropped:
            record = edit.records[at]
            if not any(entry.role == "gold" for entry in record.entries) and random.random() < share:
                gold = _edited(random, record.document, Annotation(), labels, links=links)
                changes.append(EntryEdit(at, None, gold))
    return replace(edit, entries=changes, renamed=renamed, dropped=frozenset(dropped))


def _facts(work):
    return {*((span, repr(span.attributes or None)) for span in work.spans), *work.links}


def assert_reads_back(edit, format, gold="gold", **options):
    """Write the patch over the files, read them again, and give the codes of the losses."""
    patch = get_format(format).patch(edit)
    for source, text in patch.texts.items():
        source.path.write_bytes(text.encode())
    again = read(edit.reading.source.path, format, **(options | edit.reading.settled | patch.options))
    changed = {id(one.entry): one.wanted for one in edit.entries}
    gold = next((one.annotator for own in edit.records for one in own.entries if one.role == "gold"), gold)
    wanted = [
        (record.document.text, entry.annotator, changed.get(id(entry), entry.annotation))
        for at, record in enumerate(edit.records)
        for entry in record.entries
        if at not in edit.dropped
    ] + [(edit.records[one.record].document.text, gold, one.wanted) for one in edit.entries if not one.entry]
    found = [
        (own.document.text, one.annotator, one.annotation) for own in again.records for one in own.entries
    ]

    def marks(works):
        return {(text, name, one) for text, name, work in works for one in (*work.spans, *work.links)}

    assert marks(found) == marks(wanted), (marks(found) - marks(wanted), marks(wanted) - marks(found))
    losses = {one.code for one in patch.losses}
    unread = {one[:2] for one in wanted} - {one[:2] for one in found}
    assert not unread or "lost-empty-work" in losses, unread
    return losses
