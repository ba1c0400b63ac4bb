"""The clearest cases of a pattern, from different documents.

A case is clear if it meets what the description says, and two versions of it differ in just what is asked.
A question shows no other cases.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import inf
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from nerdiag.analyses.disagreements.mentions import Mentions
from nerdiag.analyses.disagreements.patterns.drafts import PatternDraft
from nerdiag.analyses.disagreements.patterns.lexicon import QUOTES, closed_group, is_legible, is_redacted
from nerdiag.analyses.disagreements.patterns.pattern import Example
from nerdiag.analyses.disagreements.wordforms import WHITESPACE, inside_word
from nerdiag.corpus.arrays import Mask
from nerdiag.corpus.span import Span

_FOR_EACH_SIDE = 3
# Only so many sites are looked at, and so many clear ones with the same words.
_SHORTLIST, _PER_STRING = 120, 10
# And at each, so many versions for a side.
_VERSIONS = 3
# The search ends when this many passages have a case with no flaw.
_ENOUGH = 30
_AROUND = 20

_Pair = tuple[int | None, int | None]


class _Case(NamedTuple):
    """A response for each side, and in how many `other_ways` those two differ.

    `blemishes` make it hard to read, and `oddness` counts what sets it apart from the usual dispute.
    """

    site: int
    responses: _Pair
    other_ways: int
    blemishes: int
    oddness: float


def has_clear_case(mentions: Mentions, draft: PatternDraft) -> bool:
    return any(not case.other_ways for case in _shortlist(mentions, draft, _words_at(mentions, draft)))


def clearest_examples(
    mentions: Mentions, draft: PatternDraft
) -> tuple[tuple[Example, ...], tuple[Example, ...]]:
    """For each side. They alternate, so that no passage appears twice where there are enough."""
    shown = _clearest_cases(mentions, draft)
    first, second = (shown[::2], shown[1::2]) if len(shown) > 1 else (shown, shown)
    return _examples(mentions, first, 0), _examples(mentions, second, 1)


def _words_at(mentions: Mentions, draft: PatternDraft) -> Mapping[int, str]:
    if draft.eligible is not None:
        return draft.eligible
    text, sites = mentions.sites.corpus.text, np.unique(mentions.responses.site[draft.response])
    return {site: text[mentions.start[site] : mentions.end[site]] for site in sites.tolist()}


def _turn(featured: Sequence[str], words: str) -> float:
    return featured.index(words) if words in featured else inf


def _shortlist(mentions: Mentions, draft: PatternDraft, words: Mapping[int, str]) -> Iterator[_Case]:
    """The likeliest cases first: legible, typical, on frequent words, and with few versions."""
    responses, text = mentions.responses, mentions.sites.corpus.text
    sites, times, versions = responses.site[draft.response], Counter(words.values()), responses.versions_at
    listed: dict[str, list[int]] = defaultdict(list)
    flawless: set[int] = set()
    looked_at = 0

    def order(site: int) -> tuple[bool, bool, float, int, int, int]:
        masked, own = not is_legible(text[mentions.start[site] : mentions.end[site]]), words[site]
        return (
            masked,
            site not in draft.typical,
            _turn(draft.featured, own),
            -times[own],
            versions[site],
            site,
        )

    for site in sorted(words, key=order):
        own = listed[words[site]]
        if looked_at >= _SHORTLIST or (len(flawless) >= _ENOUGH and words[site] not in draft.featured):
            return
        if len(own) < _PER_STRING and not any(_share_sentence(mentions, site, other) for other in own):
            yield (case := _case(mentions, draft, site, sites == site, words[site]))
            looked_at += 1
            if not (case.other_ways or case.blemishes):
                own.append(site)
                flawless.add(int(mentions.passage[site]))


def _clearest_cases(mentions: Mentions, draft: PatternDraft) -> list[_Case]:
    """Whole and frequent words, where the annotators differ in nothing else, each from another sentence."""
    text, words = mentions.sites.corpus.text, _words_at(mentions, draft)
    times, featured = Counter(words.values()), list(draft.featured)
    found = list(_shortlist(mentions, draft, words))
    found = found if draft.is_broad else [case for case in found if not case.other_ways] or found
    cases = {case.site: case for case in found}
    flaws = {c.site: (c.other_ways + c.blemishes, c.site not in draft.typical) for c in found}

    chosen: list[int] = []
    docs: list[int] = []
    passages: list[int] = []
    strings: list[str] = []
    doc, passage = ({site: int(of[site]) for site in cases} for of in (mentions.sites.doc, mentions.passage))
    # Fewer examples are better than unclear ones.
    tolerated = max(sorted(flaws.values())[:2], default=(0, False))
    left = list(cases)

    # A text that is in the corpus twice makes one example.
    around = {s: text[max(mentions.start[s] - _AROUND, 0) : mentions.end[s] + _AROUND] for s in left}

    def cost(site: int) -> tuple[bool, float, int, int, float]:
        repeats = strings.count(words[site])
        worth = times[words[site]] / (1 + repeats) ** 2 / cases[site].oddness ** 2
        seen = any(around[site] == around[other] for other in chosen)
        return (
            seen,
            _turn(featured, words[site]),
            docs.count(doc[site]),
            passages.count(passage[site]),
            -worth,
        )

    while left and len(chosen) < 2 * _FOR_EACH_SIDE:
        if len(chosen) < 2:
            # Two cases from one sentence may have used up the best ones.
            tolerated = max(tolerated, min(flaws[site] for site in left))
        if not (fit := [site for site in left if flaws[site] <= tolerated]):
            break
        chosen.append(site := min(fit, key=cost))
        left = [other for other in left if other != site and not _share_sentence(mentions, site, other)]
        featured = [string for string in featured if string != words[site]]
        docs.append(doc[site])
        passages.append(passage[site])
        strings.append(words[site])
    return [cases[site] for site in chosen]


def _share_sentence(mentions: Mentions, a: int, b: int) -> bool:
    return mentions.sites.doc[a] == mentions.sites.doc[b] and mentions.sentence_of(a) == mentions.sentence_of(
        b
    )


def _case(mentions: Mentions, draft: PatternDraft, site: int, here: Mask, words: str) -> _Case:
    """The two versions that differ least in anything else, and then have most support. Names break a tie."""
    responses, corpus = mentions.responses, mentions.sites.corpus

    def versions(side: Mask) -> list[int | None]:
        own = draft.response[here & side].tolist()
        own.sort(key=lambda one: (-responses.support[one], corpus.layers[responses.layer[one]].name))
        first: dict[int, int | None] = {}
        for one in own:
            first.setdefault(int(responses.version[one]), one)
        return list(first.values())[:_VERSIONS] or [None]

    pairs = product(versions(draft.first_side), versions(~draft.first_side))
    other_ways, pair = min(
        ((_other_differences(mentions, draft, site, pair), pair) for pair in pairs), key=itemgetter(0)
    )
    marked = np.arange(*responses.site.searchsorted([site, site + 1]))
    marked = marked[responses.size[marked] > 0]
    edges = {*responses.start[marked].tolist(), *responses.end[marked].tolist()}
    masked = is_redacted(words) or not is_legible(corpus.text[mentions.start[site] : mentions.end[site]])
    cut = any(inside_word(corpus.text, edge) for edge in edges)
    other_labels = len(set(responses.label[marked].tolist())) - 1 - (draft.topic == "label")
    clutter = max(responses.versions_at[site] - 1, 1) + max(other_labels, 0)
    # One voice against many may be a slip, and a word in capitals may be a heading.
    votes = [int((here & side).sum()) for side in (draft.first_side, ~draft.first_side)]
    lopsided = abs(votes[0] - votes[1]) / sum(votes)
    capitals = corpus.text[mentions.start[site] : mentions.end[site]].isupper()
    return _Case(site, pair, other_ways, 2 * cut + 4 * masked, clutter + lopsided + 2 * capitals)


def _other_differences(mentions: Mentions, draft: PatternDraft, site: int, pair: _Pair) -> int:
    """In how many ways two versions differ, from each other or from what is usual, beyond the question."""
    responses = mentions.responses
    marked = [one for one in pair if one is not None and responses.size[one]]
    starts, ends = ({int(edge[one]) for one in marked} for edge in (responses.start, responses.end))
    if draft.topic == "split":
        labels = not _has_stated_pieces(mentions, draft, site, marked)
    else:
        labels = draft.topic not in ("label", "label-set") and any(
            responses.label[one] != mentions.label[site] for one in marked
        )
    pieces = draft.topic != "split" and any(responses.size[one] > 1 for one in marked)
    gaps = draft.topic != "fragments" and len({bool(responses.broken[one]) for one in marked}) > 1
    if draft.topic == "edge":
        text = mentions.sites.corpus.text
        # Quotation marks and whitespace are one question at both edges.
        groups = {closed_group(text[min(edge) : max(edge)], "") for edge in (starts, ends) if len(edge) > 1}
        paired = draft.id.startswith("edge:") and groups in ({QUOTES}, {WHITESPACE})
        return labels + pieces + gaps + (len(starts) > 1 and len(ends) > 1 and not paired)
    # Where nothing was marked, a reader is shown the whole site.
    start, end = (
        (mentions.start, mentions.end) if len(marked) > 1 else (mentions.outer_start, mentions.outer_end)
    )
    if draft.topic == "split":
        return labels + gaps + (len(starts) > 1 or len(ends) > 1)
    return labels + pieces + gaps + ((starts, ends) != ({start[site]}, {end[site]}))


def _has_stated_pieces(mentions: Mentions, draft: PatternDraft, site: int, pair: list[int]) -> bool:
    """Whether a divided version and a whole one have the labels that the question names."""
    responses, corpus = mentions.responses, mentions.sites.corpus
    divided, whole = ({span.label for span in corpus.spans.spans(responses.rows_of(one))} for one in pair)
    if draft.pieces is None:
        return divided == whole == {corpus.labels[mentions.label[site]]}
    label, other = draft.pieces
    return whole == {label} and whole < divided and (not other or divided == {label, other})


def _examples(mentions: Mentions, cases: list[_Case], side: int) -> tuple[Example, ...]:
    responses, corpus = mentions.responses, mentions.sites.corpus

    def spans(one: int | None) -> tuple[Span, ...] | None:
        return None if one is None else tuple(corpus.spans.spans(responses.rows_of(one)))

    return tuple(
        Example(
            case.site,
            corpus.layers[responses.layer[one]].name,
            spans(one) or (),
            None if case.other_ways else spans(case.responses[1 - side]),
        )
        for case in cases
        if (one := case.responses[side]) is not None
    )
