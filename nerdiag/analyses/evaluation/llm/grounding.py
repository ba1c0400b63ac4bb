"""Finding each entity that an answer names in the text that it was asked about."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Indel

from nerdiag.analyses.evaluation.answer_terms import Policy
from nerdiag.analyses.evaluation.llm.entities import NamedEntity, ParsedAnswer
from nerdiag.corpus.span import Fragment, Span
from nerdiag.formats.common.quoted_entities import occurrences


@dataclass
class Grounded:
    """The `spans` that an answer's mentions became, those with no place, and the count of each failure."""

    spans: list[Span] = field(default_factory=list)
    unplaced: list[NamedEntity] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)


def places(text: str, words: str) -> list[Fragment]:
    """Each occurrence of the words in the text, or failing that, of their letters with any spacing.

    Tokenised text has spaces that a model leaves out, as in `5 - month`.
    """
    found = occurrences(text, words)
    letters = "".join(words.split())
    if found or not letters or len(letters) > len(text):
        return found
    return [match.span() for match in re.finditer(r"\s*".join(map(re.escape, letters)), text)]


def ground(text: str, parsed: ParsedAnswer, policy: Policy = "first") -> Grounded:
    """Give each mention a span: by its markup or offsets if they fit, or else by searching the text.

    Longer strings are searched for first, so that shorter ones can avoid them.
    """
    result = Grounded()
    to_source = _offset_map(parsed.copy, text) if parsed.copy is not None and parsed.mentions else None
    waiting: dict[tuple[str, str], list[NamedEntity]] = defaultdict(list)
    for mention in parsed.mentions:
        place = _stated_place(text, mention, to_source)
        if to_source is None and mention.start is not None:
            result.failures["with_offsets"] += 1
            result.failures["offsets"] += place is None
        if place is None:
            waiting[" ".join((mention.text or "").split()), mention.label].append(mention)
        elif (span := Span((place,), mention.label, score=mention.score)) in result.spans:
            result.unplaced.append(NamedEntity(span.text_in(text), mention.label))
            result.failures["surplus"] += 1
        else:
            result.spans.append(span)
    for words, label in sorted(waiting, key=lambda key: -len(key[0])):
        _search(text, words, label, waiting[words, label], policy, result)
    return result


def _stated_place(
    text: str, mention: NamedEntity, to_source: Callable[[int, int], Fragment | None] | None
) -> Fragment | None:
    """The range of the text that a mention's offsets give, or None if its words are not there."""
    if mention.start is None or mention.end is None:
        return None
    place = to_source(mention.start, mention.end) if to_source else (mention.start, mention.end)
    if place is None or not 0 <= place[0] < place[1] <= len(text):
        return None
    words = text[slice(*place)]
    if mention.text is None or words == mention.text:
        return place
    return place if to_source and "".join(words.split()) == "".join(mention.text.split()) else None


def _offset_map(copy: str, text: str) -> Callable[[int, int], Fragment | None]:
    """A function from a range of the model's marked-up copy to the same range of the text, or None.

    It aligns the two by their characters other than spaces.
    """
    ours, theirs = ([at for at, letter in enumerate(each) if not letter.isspace()] for each in (copy, text))
    blocks = Indel.opcodes("".join(copy[at] for at in ours), "".join(text[at] for at in theirs))
    place = {
        ours[block.a + step]: theirs[block.b + step]
        for block in blocks.as_matching_blocks()
        for step in range(block.size)
    }
    return lambda start, end: (
        (place[start], place[end - 1] + 1) if start in place and end - 1 in place else None
    )


def _search(
    text: str, words: str, label: str, mentions: Sequence[NamedEntity], policy: Policy, result: Grounded
) -> None:
    """Place the mentions of one string and label on its occurrences, adding them to `result`."""
    found = places(text, words)
    if not found:
        result.unplaced += mentions
        result.failures["not_in_source"] += len(mentions) if words else 0
        return
    unused = [place for place in found if Span((place,), label) not in result.spans]
    # The occurrences that are not inside a longer entity come first.
    free = [
        (start, end)
        for start, end in unused
        if not any(s.start <= start and end <= s.end and s.length > end - start for s in result.spans)
    ]
    result.failures["ambiguous"] += len(mentions) if len(unused) > len(mentions) else 0
    for mention in mentions:
        if not unused:
            result.unplaced.append(mention)
            result.failures["surplus"] += 1
            continue
        # Wrong offsets are seldom far off.
        near = mention.start or 0
        place = min(free or unused, key=lambda candidate: abs(candidate[0] - near))
        unused, free = ([each for each in side if each != place] for side in (unused, free))
        result.spans.append(Span((place,), label, score=mention.score))
    if policy == "all":
        result.spans += [Span((place,), label, score=mentions[0].score) for place in free]
