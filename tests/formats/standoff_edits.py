"""Edits for formats that hold overlapping spans, and the lines in which their patches differ."""

from dataclasses import replace
from difflib import ndiff

from nerdiag.corpus.attributes import compared
from nerdiag.corpus.span import Link, Span
from nerdiag.formats.registry import get_format
from tests.formats.patching import changing, read


def with_spans(edit, change, added=(), links=lambda links: links):
    """`change(words, span)` gives each span's heir. Links follow their ends."""

    def changed(text, work):
        fate = {span: change(span.text_in(text), span) for span in work.spans}
        kept = filter(None, (link.map_spans(lambda span: fate.get(span, span)) for link in work.links))
        return replace(work, spans=[*filter(None, fate.values()), *added], links=list(links(list(kept))))

    return changing(edit, changed)


def with_span(edit, words, **fields):
    """With other fields for the spans on these words, or with no fields without those spans."""
    return with_spans(
        edit, lambda own, span: span if own != words else (fields and replace(span, **fields)) or None
    )


def renaming(edit, **names):
    def change(_, span):
        return replace(span, label=names.get(span.label, span.label))

    return replace(with_spans(edit, change), renamed=names)


def differences(old, new):
    return [
        line.rstrip("\n") for line in ndiff(old.splitlines(True), new.splitlines(True)) if line[0] in "+-"
    ]


def diff(edit, format):
    """The lines that go and come, over all files."""
    texts = get_format(format).patch(edit).texts
    return [line for source, text in texts.items() for line in differences(source.text, text)]


def at_random(random, edit, labels, values, *, link=None):
    """Spans may overlap, and start or end inside a word. `values` has the choices for each attribute."""

    def changed(text, work):
        def place(near):
            while True:
                start = max(0, near + random.randint(-6, 6))
                words = text[start : start + random.randint(1, 14)]
                if words and words == words.strip() and "\n" not in words:
                    return ((start, start + len(words)),)

        def answers(given):
            own = {**(given or {}), **{name: random.choice([None, *one]) for name, one in values.items()}}
            return {name: value for name, value in own.items() if value is not None} or None

        fate = {}
        for span in work.spans:
            changes = {
                "label": random.choice(labels),
                "fragments": place(span.start),
                "attributes": answers(span.attributes),
            }
            new = replace(span, **{name: value for name, value in changes.items() if random.random() < 0.25})
            fate[span] = new if random.random() < 0.85 and new not in fate.values() else None
        for turn in range(random.randrange(4)):
            new = Span(place(random.randrange(len(text))), random.choice(labels), attributes=answers(None))
            fate[turn] = new if new not in fate.values() else None
        spans = list(filter(None, fate.values()))
        links = [
            one.map_spans(lambda span: fate.get(span, span)) for one in work.links if random.random() < 0.85
        ]
        if link and len(spans) > 1:
            links += [Link.relation(link, *random.sample(spans, 2)) for _ in range(random.randrange(3))]
        return replace(work, spans=spans, links=list(filter(None, links)))

    return changing(edit, changed)


def facts(text, work):
    owners = [span.joined(text) for span in work.spans]
    owners += [link.map_spans(lambda span: span.joined(text)).in_order() for link in work.links]
    said = ((one, name, compared(value)) for one in owners for name, value in (one.attributes or {}).items())
    return {*owners, *(fact for fact in said if fact[1] != "normalisations")}


def written(edit, format, **options):
    """Write the patch over the files. Gives the codes of its losses, and the facts wanted and found."""
    patch = get_format(format).patch(edit)
    for source, text in patch.texts.items():
        source.path.write_bytes(text.encode())
    (record,) = read(edit.reading.source.path, format, **options).records
    text = record.document.text
    assert text == edit.records[0].document.text
    found = facts(text, record.entries[0].annotation)
    return {one.code for one in patch.losses}, facts(text, edit.entries[0].wanted), found
