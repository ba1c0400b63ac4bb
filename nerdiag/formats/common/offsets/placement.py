"""Putting raw spans on their text, and reporting each repair.

A span whose quote does not fit moves to a copy of the quote nearby. If there is none, it keeps its offsets
where they cover whole words or resemble the quote, and is otherwise left out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nerdiag.core.questions import Choice
from nerdiag.core.wording import count, quote
from nerdiag.corpus.span import Fragment, Span
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.contract import RawSpan, Reading
from nerdiag.formats.common.offsets.evidence import (
    AnnotatedText,
    Location,
    best_convention,
    candidates,
    fits,
    is_folded,
    odd_edges,
    rival_units,
    words_at,
)
from nerdiag.formats.common.offsets.textless import quoted_convention
from nerdiag.formats.common.offsets.units import PLAIN, OffsetConvention, OffsetMap, Unit

# Within the first distance the nearest copy of a quote is taken; within the second, only a sole copy.
_NEAR, _FAR = 40, 5000
# It takes three misplaced quotes to suggest a common shift, and twenty are enough to find it.
_FEWEST_FOR_SHIFT, _VOTERS = 3, 20
# Fewer quotes that are nowhere to be found may be slips. This many suggest another text.
_FEWEST_FOREIGN = 3
# Low enough for a quote with garbled accents or markup, and above what unrelated words reach.
_SIMILAR_PERCENT = 60


def place(
    reading: Reading, text: str, raws: Sequence[RawSpan], *, unit: Unit = "codepoints"
) -> list[Span | None]:
    """`place_all` for one text by itself, which settles and asks nothing about its file."""
    return place_all(replace(reading, settled={}, questions=[]), [(text, raws)], unit=unit)[0][0]


def place_all(
    reading: Reading,
    texts: Iterable[tuple[str, Sequence[RawSpan]]],
    *,
    unit: Unit = "codepoints",
    declared: bool = False,
) -> list[tuple[list[Span | None], OffsetConvention]]:
    """For each text: its raw spans in code points, or None where one was left out, and how they count.

    `unit` is what the format usually counts; the user's `offsets` option overrides it. Pass a whole file
    at once: its texts decide together how it counts, and one departs from that only on its own evidence.
    A unit that matters is settled. One that the format has `declared` is never asked about.
    """
    given = list(texts)
    if any(is_stand_in(text) for text, _ in given):
        real = iter(
            place_all(
                reading, [one for one in given if not is_stand_in(one[0])], unit=unit, declared=declared
            )
        )
        return [_as_given(reading, *one) if is_stand_in(one[0]) else next(real) for one in given]
    passages = [AnnotatedText(text, raws) for text, raws in given]
    chosen = reading.options.offsets
    usual = OffsetConvention(chosen or unit)
    if all((usual == PLAIN or usual.on(one.traits) == PLAIN) and one.is_as_quoted() for one in passages):
        return [([raw.span for raw in passage.raws], usual) for passage in passages]
    others = candidates(usual, fixed_unit=chosen is not None)
    of_file = best_convention(passages, usual, others, guess=chosen is None)
    if reading.has_own_unit and of_file == usual and not all(one.traits.nfc for one in passages):
        # The unit is certain, but the text may have been saved again with its accents apart.
        of_file = best_convention(passages, usual, [usual._replace(accents="NFC")], guess=True)
    moved: dict[OffsetConvention, list[tuple[RawSpan, str]]] = defaultdict(list)
    placed = []
    is_one_unit = of_file == OffsetConvention(of_file.unit)
    usual = usual_convention(reading, unit)
    for passage in passages:
        convention, locations = of_file, passage.locations(of_file)
        misfits = _misfits(passage, locations)
        if misfits or (passage.traits.astral and chosen is None):
            # A browser's UTF-16 and a script's code points do mix within a project; other drift does not.
            mixed = [of_file._replace(unit="codepoints"), of_file._replace(unit="utf16")]
            convention = best_convention(
                [passage], of_file, others if misfits else mixed, guess=chosen is None
            )
            locations = passage.locations(convention)
            misfits = _misfits(passage, locations)
        is_one_unit &= convention is of_file or convention.on(passage.traits) == of_file.on(passage.traits)
        other = PLAIN if convention == usual else usual
        if convention.on(passage.traits) != other.on(passage.traits):
            rows = enumerate(zip(passage.raws, passage.locations(other), locations, strict=True))
            moved[convention] += [
                (raw, words_at(passage.text, new))
                for index, (raw, old, new) in rows
                if new and new != old and index not in misfits
            ]
        if len(misfits) >= _FEWEST_FOR_SHIFT:
            locations = _shifted_together(reading, passage, locations, misfits)
            misfits = _misfits(passage, locations)
        placed.append((_settle(reading, passage, locations, misfits), convention))
    for convention, spans in moved.items():
        _report_convention(reading, convention, usual, spans)
    if chosen is None and is_one_unit:
        if of_file != usual or any(passage.traits.astral for passage in passages):
            reading.settle(offsets=of_file.unit)
        if not declared and (rivals := rival_units(passages, of_file.unit)):
            _ask_unit(reading, passages, [of_file.unit, *rivals])
    return placed


def usual_convention(reading: Reading, unit: Unit = "codepoints") -> OffsetConvention:
    """The user's choice, or else the format's `unit`. One from the plan was found, and not chosen."""
    chosen = reading.options.offsets
    return OffsetConvention(chosen if chosen and chosen != reading.settled.get("offsets") else unit)


def _ask_unit(reading: Reading, passages: Sequence[AnnotatedText], units: Sequence[Unit]) -> None:
    conventions = [OffsetConvention(unit) for unit in units]
    raw, readings = next(
        (raw, [quote(words_at(passage.text, one or ())) for one in locations])
        for passage in passages
        for raw, *locations in zip(passage.raws, *map(passage.locations, conventions), strict=True)
        if len(set(locations)) > 1
    )
    reading.ask(
        "offset-unit",
        f"The offsets in {reading.source.path.name} fit its texts in {len(units)} ways, which give different "
        f"spans. What does {_named(raw)} cover?",
        *(
            Choice(f"{words}: the offsets {one.describe(PLAIN)}", {"offsets": one.unit})
            for one, words in zip(conventions, readings, strict=True)
        ),
    )


def _as_given(
    reading: Reading, text: str, raws: Sequence[RawSpan]
) -> tuple[list[Span | None], OffsetConvention]:
    """On a stand-in no span is moved, since nothing shows where it should go."""
    passage, convention = AnnotatedText(text, raws), quoted_convention(raws)
    return _settle(reading, passage, passage.locations(convention), set()), convention


def _misfits(passage: AnnotatedText, locations: Sequence[Location]) -> set[int]:
    """The positions of the spans whose quote is not at their location."""
    return {
        index
        for index, (raw, location) in enumerate(zip(passage.raws, locations, strict=True))
        if raw.quote and not fits(passage.text, location, raw.quote)
    }


def _report_convention(
    reading: Reading,
    convention: OffsetConvention,
    usual: OffsetConvention,
    spans: Sequence[tuple[RawSpan, str]],
) -> None:
    if not spans:
        return
    first, words = spans[0]
    quoted = any(raw.quote for raw, _ in spans)
    effect = (
        f"That affects {count(len(spans), 'span')}, such as {_named(first)}, which covers {quote(words)}."
    )
    remedy = "If that is wrong, set the offset unit (--offsets)."
    if convention != usual:
        basis = "The stored quotes show" if quoted else "With no quotes to check, word edges suggest"
        message = f"{basis} that the offsets {convention.describe(usual)}. {effect}"
        reading.note("warning", "offset-drift", message if quoted else f"{message} {remedy}", first.line)
    elif not quoted and reading.options.offsets in (None, reading.settled.get("offsets")):
        message = f"As is usual in this format, the offsets were taken to {convention.describe(usual)}."
        reading.note("info", "offset-unit-assumed", f"{message} {effect} {remedy}", first.line)


def _shifted_together(
    reading: Reading, passage: AnnotatedText, locations: list[Location], misfits: set[int]
) -> list[Location]:
    """Move every span by one amount if nine in ten quotes then fit, as when a heading was added or cut.

    That is safer than moving each to its nearest copy, which for a common word may be the wrong one.
    """
    text, raws = passage.text, passage.raws
    given = [location or raw.span.fragments for raw, location in zip(raws, locations, strict=True)]
    voters = [index for index in sorted(misfits) if given[index]]
    votes = Counter(
        at - given[index][0][0]
        for index in voters[:: len(voters) // _VOTERS + 1]
        for at in _copies(text, raws[index].quote or "", given[index][0][0], _FAR)
    )
    shift = min(votes, key=lambda shift: (-votes[shift], abs(shift)), default=0)
    offset_map = OffsetMap(text, PLAIN)
    shifted = [
        offset_map.fragments(tuple((a + shift, b + shift) for a, b in fragments)) for fragments in given
    ]
    remaining = len(_misfits(passage, shifted))
    if remaining >= len(misfits) or remaining * 10 > sum(bool(raw.quote) for raw in raws):
        return locations
    message = (
        f"The {count(len(raws), 'span')} of this text were all moved by {shift:+}, to where their quotes are."
    )
    reading.note("warning", "offset-moved", message, raws[0].line)
    return shifted


def _settle(
    reading: Reading, passage: AnnotatedText, locations: list[Location], misfits: set[int]
) -> list[Span | None]:
    """The final spans: each misfit is moved to its quote, kept or left out, with a notice."""
    text, raws = passage.text, passage.raws
    in_order = sorted(misfits, key=lambda index: raws[index].span.fragments)
    moves: dict[int, tuple[int, tuple[Fragment, ...]]] = {}
    drift = 0
    for index in in_order:
        if found := _by_quote(text, raws[index], locations[index], drift):
            drift = found[0][0] - (locations[index] or raws[index].span.fragments)[0][0]
            moves[index] = drift, found
    lost = sum(not _is_plausible(text, raws[index], locations[index]) for index in misfits - moves.keys())
    # Spans made on another text meet a common word, or the edges of words, by chance.
    is_foreign = lost >= _FEWEST_FOREIGN and lost * 2 > len(misfits)
    if is_foreign:
        shifts = Counter(shift for shift, _ in moves.values())
        moves = {at: move for at, move in moves.items() if abs(move[0]) <= _NEAR or shifts[move[0]] > 1}
    for index in in_order:
        raw = raws[index]
        if index in moves:
            locations[index] = found = moves[index][1]
            message = (
                f"{_named(raw)} was moved to {_ranges(found)}, where its quote {quote(raw.quote or '')} is."
            )
            reading.note("warning", "offset-moved", f"The span {message}", raw.line)
        else:
            locations[index] = _despite_quote(reading, text, raw, locations[index], is_foreign=is_foreign)
    for index, raw in enumerate(raws):
        if locations[index] is None and index not in misfits:
            _skip_impossible(reading, text, raw)
    return [_moved_to(raw.span, location) for raw, location in zip(raws, locations, strict=True)]


def _moved_to(span: Span, location: Location) -> Span | None:
    if location is None:
        return None
    return span if location == span.fragments else replace(span, fragments=location)


def _by_quote(text: str, raw: RawSpan, location: Location, drift: int) -> Location:
    """Where the quote is, looking first where the drift of the span before would put it."""
    given, words = location or raw.span.fragments, raw.quote or ""
    if not given or not words.strip() or (location and is_folded(words_at(text, location), words)):
        return None
    if len(given) > 1:
        for shift in sorted(range(drift - _NEAR, drift + _NEAR + 1), key=lambda shift: abs(shift - drift)):
            shifted = tuple((start + shift, end + shift) for start, end in given)
            if all(0 <= start < end <= len(text) for start, end in shifted) and fits(text, shifted, words):
                return shifted
        return None
    expected = given[0][0] + drift
    near = {*_copies(text, words, expected, _NEAR), *_copies(text, words, given[0][0], _NEAR)}
    if near:
        start = min(near, key=lambda at: (odd_edges(text, at, at + len(words)), abs(at - expected), at))
        # A copy inside another word is chance, if the offsets themselves cover whole words.
        if not (location and odd_edges(text, start, start + len(words)) > odd_edges(text, *location[0])):
            return ((start, start + len(words)),)
    if location and resembles(text, location, words):
        return None
    far = _copies(text, words, expected, _FAR)
    sole, second = next(far, None), next(far, None)
    return ((sole, sole + len(words)),) if sole is not None and second is None else None


def _copies(text: str, words: str, around: int, distance: int) -> Iterator[int]:
    stop = max(0, around + distance + len(words))
    at = text.find(words, max(0, around - distance), stop)
    while at >= 0:
        yield at
        at = text.find(words, at + 1, stop)


def resembles(text: str, location: tuple[Fragment, ...], words: str) -> bool:
    """Whether the words at a location are the quote, respelt."""
    from rapidfuzz import fuzz

    found = words_at(text, location)
    return fuzz.ratio(found[:200].casefold(), words[:200].casefold()) >= _SIMILAR_PERCENT


def _stands_apart(text: str, start: int, end: int) -> bool:
    """Whole words, for certain. In a script without spaces, any edge looks like that of a word."""
    neighbours = text[max(0, start - 1) : start] + text[end : end + 1]
    return not odd_edges(text, start, end) and not any(map(str.isalnum, neighbours))


def _is_plausible(text: str, raw: RawSpan, location: Location, *, is_foreign: bool = False) -> bool:
    """Whether the offsets cover the quote respelt or, unless the spans are another text's, whole words."""
    if not location:
        return False
    is_whole = not is_foreign and _stands_apart(text, location[0][0], location[-1][1])
    return is_whole or resembles(text, location, raw.quote or "")


def _despite_quote(
    reading: Reading, text: str, raw: RawSpan, location: Location, *, is_foreign: bool
) -> Location:
    """A quote that is nowhere to be found may have been respelt, so plausible offsets are kept."""
    if location is None:
        _skip_impossible(reading, text, raw)
        return None
    words = raw.quote or ""
    message = (
        f"The span {_named(raw)} covers {quote(words_at(text, location))}, but its quote is {quote(words)}"
    )
    if _is_plausible(text, raw, location, is_foreign=is_foreign):
        reading.note("warning", "quote-mismatch", f"{message}. The offsets were kept.", raw.line)
        return location
    reading.skip("quote-mismatch", f"{message}, which is not nearby. Was the text edited since?", raw.line)
    return None


def _skip_impossible(reading: Reading, text: str, raw: RawSpan) -> None:
    fragments = raw.span.fragments
    if not fragments or any(start == end for start, end in fragments):
        code, cause = "empty-span", "is empty"
    elif any(start > end for start, end in fragments):
        code, cause = "offsets-reversed", "ends before it starts"
    elif any(start < 0 or end > len(text) for start, end in fragments):
        size = "" if is_stand_in(text) else f", which has {count(len(text), 'character')}"
        code, cause = "offset-outside-text", f"lies outside the text{size}"
    else:
        code, cause = "offset-inside-character", "starts or ends in the middle of a character"
    reading.skip(code, f"The span {_named(raw)} {cause}.", raw.line)


def _named(raw: RawSpan) -> str:
    return f"{raw.span.label} {_ranges(raw.span.fragments)}"


def _ranges(fragments: Iterable[Fragment]) -> str:
    return ";".join(f"{start}-{end}" for start, end in fragments)
