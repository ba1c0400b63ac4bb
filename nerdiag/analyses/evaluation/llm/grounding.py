"""Finding each entity that an answer names in the text that it was asked about."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Indel

from nerdiag.analyses.evaluation.llm.parser import NamedEntity, Parsed
from nerdiag.analyses.evaluation.llm.terms import Policy
from nerdiag.corpus.span import Fragment, Span
from nerdiag.formats.common.quoted_entities import occurrences


@dataclass
class Grounded:
    """`failures` counts mentions. A surplus mention lists a string more often than the text has it."""

    spans: list[Span] = field(default_factory=list)
    unplaced: list[NamedEntity] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)


def places(text: str, words: str) -> list[Fragment]:
    """Where the words stand. Tokenised text has spaces that a model leaves out, as in `5 - month`."""
    found = occurrences(text, words)
    letters = "".join(words.split())
    if found or not letters or len(letters) > len(text):
        return found
    return [match.span() for match in re.finditer(r"\s*".join(map(re.escape, letters)), text)]


def ground(text: str, parsed: Parsed, policy: Policy = "first") -> Grounded:
    result = Grounded()
    moved = _mover(parsed.copy, text) if parsed.copy is not None and parsed.mentions else None
    waiting: dict[tuple[str, str], list[NamedEntity]] = defaultdict(list)
    for mention in parsed.mentions:
        place = _stated_place(text, mention, moved)
        if moved is None and mention.start is not None:
            result.failures["with_offsets"] += 1
            result.failures["offsets"] += place is None
        if place is None:
            waiting[" ".join((mention.text or "").split()), mention.label].append(mention)
        elif (span := Span((place,), mention.label)) in result.spans:
            result.unplaced.append(NamedEntity(span.text_in(text), mention.label))
            result.failures["surplus"] += 1
        else:
            result.spans.append(span)
    for words, label in sorted(waiting, key=lambda key: -len(key[0])):
        _search(text, words, label, waiting[words, label], policy, result)
    return result


def _stated_place(
    text: str, mention: NamedEntity, moved: Callable[[int, int], Fragment | None] | None
) -> Fragment | None:
    if mention.start is None or mention.end is None:
        return None
    place = moved(mention.start, mention.end) if moved else (mention.start, mention.end)
    if place is None or not 0 <= place[0] < place[1] <= len(text):
        return None
    words = text[slice(*place)]
    if mention.text is None or words == mention.text:
        return place
    return place if moved and "".join(words.split()) == "".join(mention.text.split()) else None


def _mover(copy: str, text: str) -> Callable[[int, int], Fragment | None]:
    """From a range of the model's copy to the source, by aligning their characters other than spaces."""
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
    found = places(text, words)
    if not found:
        result.unplaced += mentions
        result.failures["not_in_source"] += len(mentions) if words else 0
        return
    unused = [place for place in found if Span((place,), label) not in result.spans]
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
        result.spans.append(Span((place,), label))
    if policy == "all":
        result.spans += [Span((place,), label) for place in free]
