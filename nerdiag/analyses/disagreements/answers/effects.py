"""Applying an answer: to the versions of a site, or to a span that nobody disputes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from nerdiag.analyses.disagreements import wordforms
from nerdiag.analyses.disagreements.answers.answer import ALONE, ANY, Answer, Edge
from nerdiag.analyses.disagreements.wordforms import MENTION_FEATURES, fold
from nerdiag.corpus.span import Fragment, Span

Version = tuple[Span, ...]


def settle(
    answer: Answer, text: str, versions: Sequence[Version], *, around: Sequence[Span] = ()
) -> Version | None:
    """A site's spans under this answer. None if it does not apply, or if the versions still differ.

    It is also None where the result would need more than the answer says: a cut through a word, or two
    people's edges put together. `around` are the document's spans outside the site; only an answer about
    nesting needs them.
    """
    given = sorted({tuple(sorted(version)) for version in versions})
    if answer.action in ("mark", "omit", "prefer"):
        revised = _choose_marking(answer, text, given, around, alone=sum(map(bool, versions)) == 1)
    elif answer.action == "relabel":
        revised = _choose_label(answer, text, given, around)
    elif answer.action in ("include", "exclude"):
        revised = _choose_edge(answer, text, _choose_edge(answer, text, given, "left"), "right")
    else:
        revised = _choose_division(answer, text, given)
    if len(set(revised)) != 1 or revised == given or _oversteps(answer, text, given, revised[0]):
        return None
    return revised[0]


def _oversteps(answer: Answer, text: str, given: list[Version], result: Version) -> bool:
    if answer.action in ("include", "exclude"):
        # Only named words make it sure that one person's start and another's end enclose a mention.
        return result not in given and any(condition.feature == ANY for condition in answer.conditions)
    disputed = {edge for edge in _edges(result) if any(v and edge not in _edges(v) for v in given)}
    # To divide a word can be the very point, as in "hyper- and hypotension".
    if answer.action == "fragment":
        disputed -= {edge for gap in gaps(result, within_spans=True) for edge in gap}
    elif answer.action == "split":
        disputed -= {start for start, end in gaps(result, within_spans=False) if start == end}
    return any(wordforms.inside_word(text, edge) for edge in disputed)


def _edges(version: Version) -> set[int]:
    return {edge for span in version for fragment in span.fragments for edge in fragment}


def correct(answer: Answer, text: str, span: Span, *, around: Sequence[Span] = ()) -> Version | None:
    """What replaces an undisputed span that breaks the rule. None if it complies or is not concerned.

    Answers that need a second span to act on (mark, join, fragment) correct nothing.
    """
    if answer.action == "omit" and _concerns(answer, text, span, around, binding=True):
        return ()
    if answer.action == "relabel" and answer.label not in (None, span.label):
        concerned = _concerns(answer, text, span, around, binding=True)
        return (replace(span, label=answer.label or span.label),) if concerned else None
    if answer.action in ("include", "exclude"):
        moved = _correct_edge(answer, text, _correct_edge(answer, text, span, "left"), "right")
        return None if moved == span else (moved,)
    if answer.action == "split" and len(span.fragments) == 1:
        return _correct_split(answer, text, span)
    if answer.action == "unfragment" and _divides(answer, text, (span,), binding=True):
        return (replace(span, fragments=((span.start, span.end),)),)
    return None


def _concerns(
    answer: Answer,
    text: str,
    span: Span,
    around: Sequence[Span],
    *,
    binding: bool = False,
    alone: bool = False,
) -> bool:
    """Whether a span meets one of the answer's conditions on mentions."""
    for feature, values in answer.tests(span.label, None, binding):
        if feature == "nested":
            if any(o != span and o.start <= span.start and span.end <= o.end for o in around):
                return True
        elif feature == ALONE:
            if alone:
                return True
        elif feature == ANY or _mention_value(feature, text, span) in values:
            return True
    return False


def _mention_value(feature: str, text: str, span: Span) -> str:
    if feature == "word before":
        return wordforms.word_before(text, span.start)
    if feature == "word after":
        return wordforms.word_after(text, span.end)
    return MENTION_FEATURES[feature](text[span.start : span.end])


def _choose_marking(
    answer: Answer, text: str, given: list[Version], around: Sequence[Span], *, alone: bool
) -> list[Version]:
    if answer.action == "prefer":
        return [v for v in given if any(span.label == answer.label for span in v)] or given
    # Where everyone marked something, only a binding condition may remove it.
    binding = () not in given
    concerned = {
        span
        for v in given
        for span in v
        if _concerns(answer, text, span, around, binding=binding, alone=alone)
    }
    if not concerned:
        return given
    if answer.action == "mark":
        return [version for version in given if version]
    if not binding and len({span.label for version in given for span in version}) == 1:
        return [()]
    return [tuple(span for span in version if span not in concerned) for version in given]


def _choose_label(answer: Answer, text: str, given: list[Version], around: Sequence[Span]) -> list[Version]:
    spans = {span for version in given for span in version}
    # Where nobody gave the new label, only a binding condition may bring it in.
    binding = all(span.label != answer.label for span in spans)
    wrong = {span.label for span in spans if _concerns(answer, text, span, around, binding=binding)}
    return [
        tuple(replace(s, label=answer.label or s.label) if s.label in wrong else s for s in version)
        for version in given
    ]


def _choose_edge(answer: Answer, text: str, given: list[Version], edge: Edge) -> list[Version]:
    """Move each version's edge as far as the answer allows, but only to where some annotator put it."""
    index, outward = (0, -1) if edge == "left" else (-1, 1)
    direction = outward if answer.action == "include" else -outward
    outermost = [version[index] for version in given if version]
    places = sorted({span.fragments[index][index] for span in outermost}, key=lambda p: p * direction)
    target = {place: place for place in places}
    for n, here in reversed(list(enumerate(places))):
        for there in places[n + 1 :]:
            if any(_moves_edge(answer, text, span.label, edge, here, there) for span in outermost):
                target[here] = target[there]
    revised = []
    for version in given:
        spans = list(version)
        if spans:
            spans[index] = _with_edge(spans[index], edge, target[spans[index].fragments[index][index]])
        revised.append(tuple(spans))
    return revised


def _moves_edge(answer: Answer, text: str, label: str, edge: Edge, here: int, there: int) -> bool:
    """Whether the text between two versions of an edge meets one of the answer's conditions.

    An edge moves into a word only by a condition that is about that part of it.
    """
    between = min(here, there), max(here, there)
    words = text[between[0] : between[1]]
    found = {
        ANY: "",
        "phrase": fold(words),
        "phrase shape": wordforms.edge_shape(text, *between),
        "full stop": wordforms.full_stop(text, *between),
        "nearest word": wordforms.last_word(words) if edge == "left" else wordforms.first_word(words),
    }
    met = {feature for feature, values in answer.tests(label, edge, False) if found[feature] in values}
    if met and wordforms.inside_word(text, there):
        return "phrase" in met or (met != {ANY} and len(wordforms.words_of(words)) == 1)
    return bool(met)


def _with_edge(span: Span, edge: Edge, place: int) -> Span:
    fragments = list(span.fragments)
    if edge == "left":
        fragments[0] = (place, fragments[0][1])
    else:
        fragments[-1] = (fragments[-1][0], place)
    return replace(span, fragments=tuple(fragments)) if all(a < b for a, b in fragments) else span


def _correct_edge(answer: Answer, text: str, span: Span, edge: Edge) -> Span:
    """An undisputed span with one edge moved over a phrase that the answer includes or excludes."""
    outward = -1 if edge == "left" else 1
    place = span.start if edge == "left" else span.end
    tests = list(answer.tests(span.label, edge, True))
    phrases = sorted({v for feature, values in tests if feature == "phrase" for v in values}, key=len)[::-1]
    stops = {v for feature, values in tests if feature == "full stop" for v in values}

    def ends(step: int) -> list[int]:
        found = [end for phrase in phrases if (end := _past(text, place, step, phrase)) is not None]
        end = _past(text, place, step, ".")
        stop = end is not None and wordforms.full_stop_at(text, end - (step > 0)) in stops
        return [*found, end] if end is not None and stop else found

    inner = ends(-outward)
    if answer.action == "include":
        outer = ends(outward)
        return _with_edge(span, edge, outer[0]) if outer and not inner else span
    if inner or any(feature == "phrase shape" and wordforms.WHITESPACE in v for feature, v in tests):
        return _with_edge(span, edge, _skip_space(text, inner[0] if inner else place, -outward))
    return span


def _skip_space(text: str, place: int, step: int) -> int:
    while 0 <= (index := place + min(step, 0)) < len(text) and text[index].isspace():
        place += step
    return place


def _past(text: str, place: int, step: int, phrase: str) -> int | None:
    """The far end of `phrase`, if it stands next to `place` on the same line, as whole words."""
    near = _skip_space(text, place, step)
    far = near + step * len(phrase)
    if not 0 <= far <= len(text) or fold(text[min(near, far) : max(near, far)]) != phrase:
        return None
    other_line = "\n" in text[min(place, near) : max(place, near)]
    return None if other_line or wordforms.inside_word(text, far) else far


def gaps(version: Sequence[Span], *, within_spans: bool) -> list[Fragment]:
    """The text between a version's spans, or between the fragments of each."""
    if within_spans:
        return [(a[1], b[0]) for span in version for a, b in pairwise(span.fragments)]
    return [(a.end, b.start) for a, b in pairwise(version)]


def _divides(
    answer: Answer, text: str, version: Version, *, binding: bool = False, labels: Sequence[str] = ()
) -> bool:
    """Whether a version has a gap, between spans or fragments, that meets one of the conditions."""
    between = gaps(version, within_spans=answer.action in ("fragment", "unfragment"))
    return any(
        feature == ANY or wordforms.first_word(text[start:end]) in values
        for start, end in between
        for label in {*labels, *(span.label for span in version)}
        for feature, values in answer.tests(label, None, binding)
    )


def _choose_division(answer: Answer, text: str, given: list[Version]) -> list[Version]:
    if () in given:
        return given
    labels = [span.label for version in given for span in version]
    divided = [version for version in given if _divides(answer, text, version, labels=labels)]
    whole = [version for version in given if version not in divided]
    return (divided if answer.action in ("split", "fragment") else whole) or given


def _correct_split(answer: Answer, text: str, span: Span) -> Version | None:
    separators = {v for f, values in answer.tests(span.label, None, True) if f == "separator" for v in values}
    pieces, start, place = [], span.start, span.start
    for word in wordforms.words_of(span.text_in(text)) if separators else ():
        place = text.index(word, place) + len(word)
        if fold(word) in separators:
            pieces.append((start, place - len(word)))
            start = place
    pieces.append((start, span.end))
    if len(pieces) == 1 or not all(text[a:b].strip() for a, b in pieces):
        return None
    return tuple(Span.at(a, b, span.label).trimmed(text) for a, b in pieces)
