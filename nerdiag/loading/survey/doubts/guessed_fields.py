"""Signs that a reader guessed the wrong field or column for the labels or the offsets."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from nerdiag.core.errors import InputError
from nerdiag.core.questions import Choice, Question, accepting
from nerdiag.core.unicode_patterns import unicode_pattern
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.span import Span
from nerdiag.corpus.tokenizer import UNSPACED_SCRIPTS
from nerdiag.formats.common.contract import Record
from nerdiag.formats.common.offsets import Unit
from nerdiag.loading.files import ReadFile
from nerdiag.loading.survey.proposal import Proposal

_SAMPLED_SPANS = 500
# Fewer spans than this may well have a label each, and fewer numbers than this may be a tool's label ids.
_MANY_LABELS = 20
_NEARLY_ALL = 0.8
# A few spans may all be word parts on purpose.
_FEWEST_CUTS = 5
_UNITS: dict[Unit, str] = {"codepoints": "characters", "utf16": "UTF-16 units", "bytes": "bytes"}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_MARKUP = re.compile(r"""</?\w+[^<>]*>|=["']|^[\[{]\s*["'{\[]""")
# Korean has spaces, but its particles are written onto the names.
_INSIDE_WORD = rf"(?V1)[[\p{{L}}\p{{N}}]--[{UNSPACED_SCRIPTS}\p{{Hangul}}]]{{2}}"


def odd_labels(proposal: Proposal) -> Iterator[Question]:
    """Labels that are markup, or many numbers, or nearly all different."""
    files = [] if proposal.options.label_field else _guessed(proposal, "label", "label_field", "tag_columns")
    corpus, names = proposal.corpus, {name for file in files for name in file.layers.values()}
    # One layer's, since colleagues repeat one another's labels whatever those are.
    layer = next((index for index, name in enumerate(corpus.names()) if name in names), -1)
    codes = corpus.spans.label[corpus.spans.layer == layer][:_SAMPLED_SPANS]
    labels = Counter(corpus.labels[code] for code in codes.tolist())
    many = len(labels) >= _MANY_LABELS
    if 2 * sum(uses for label, uses in labels.items() if _MARKUP.search(label)) > labels.total():
        fault = "look like markup"
    elif many and all(map(_NUMBER.fullmatch, labels)):
        fault = "are numbers"
    elif many and len(labels) >= _NEARLY_ALL * labels.total():
        fault = "are nearly all different"
    else:
        return
    shown = listing([quote(one, 30) for one in labels], 3)
    yield Question(
        "odd-labels",
        f"The labels in {files[0].found.source.name} {fault}: {shown}. "
        "If they are in another field or column, name it. Are these the labels?",
        (*_skipping(proposal, files), accepting("odd-labels", "Yes, these are the labels.")),
    )


def cut_words(proposal: Proposal) -> Iterator[Question]:
    """Most spans begin or end inside a word."""
    files = [] if proposal.options.offsets else _guessed(proposal, "start")
    spans = _sample(record for file in files for record in file.records)
    cuts = _cuts(spans)
    if len(cuts) < _FEWEST_CUTS or 2 * len(cuts) <= len(spans):
        return
    better = [
        Choice(f"No. The offsets count {title}.", {"offsets": unit})
        for unit, title in _UNITS.items()
        if (other := _sample_counting(files[0], unit)) and 2 * len(_cuts(other)) <= len(other)
    ]
    yield Question(
        "cut-words",
        f"In {files[0].found.source.name}, {len(cuts):,} of {count(len(spans), 'span')} begin or end inside "
        f"a word, such as {quote(cuts[0])}. If the offsets or the text are in other fields, name those. "
        "Were parts of words marked?",
        (*better, accepting("cut-words", "Yes. Keep the spans as they are."), *_skipping(proposal, files)),
    )


def _guessed(proposal: Proposal, role: str, *options: str) -> list[ReadFile]:
    """The files whose reader chose the field for a role, or one of these options, by itself."""
    unchosen = {name for name in options if not getattr(proposal.options, name)}
    return [
        file
        for file in proposal.files
        if not unchosen.isdisjoint(file.reading.settled)
        or (_has_field(file, role) and role not in proposal.options.fields)
    ]


def _has_field(file: ReadFile, role: str) -> bool:
    if role not in (fields := file.reading.settled.get("fields", {})):
        return False
    # Its package is slow to import, and only a file that it has read gets this far.
    from nerdiag.formats.mapped.roles import NONE

    return bool(fields[role] != NONE)


def _sample(records: Iterator[Record]) -> list[tuple[str, Span]]:
    """The first spans, each with its text."""
    spans = (
        (r.document.text, span) for r in records for entry in r.entries for span in entry.annotation.spans
    )
    return list(islice(spans, _SAMPLED_SPANS))


def _sample_counting(file: ReadFile, unit: Unit) -> list[tuple[str, Span]]:
    reading = replace(file.reading, notices=[], settled={}, questions=[], shared={})
    try:
        return _sample(iter(file.format.read(reading.counting(unit))))
    except InputError:
        return []


def _cuts(spans: Sequence[tuple[str, Span]]) -> list[str]:
    return [
        span.text_in(text)
        for text, span in spans
        if any(
            edge and unicode_pattern(_INSIDE_WORD).match(text, edge - 1) for edge in (span.start, span.end)
        )
    ]


def _skipping(proposal: Proposal, files: Sequence[ReadFile]) -> list[Choice]:
    """A stray file among files that needed no guess is likelier to be no annotation file at all."""
    if len(files) > 1 or len(proposal.files) == 1:
        return []
    found = files[0].found
    return [Choice("No. Leave this file out.", {"skip": (found.relative or found.source.path.name,)})]
