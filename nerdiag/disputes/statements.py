"""Conditions and answers in words, and the answers that one decision suggests."""

from collections.abc import Iterator, Sequence

from nerdiag.base.wording import listing, quote
from nerdiag.disputes import wordforms
from nerdiag.disputes.answers import ANY, Action, Answer, Condition, Edge, Version, gaps
from nerdiag.disputes.wordforms import fold

EDGE_NAMES = {"left": "leading", "right": "trailing"}
_MENTIONS = {
    "length": "mentions of {}",
    "last word": "mentions that end in {}",
    "first word": "mentions that start with {}",
    "last 3 letters": "mentions that end in {}",
    "last 2 letters": "mentions that end in {}",
    "word before": "mentions after {}",
    "word after": "mentions before {}",
    "nested": "mentions inside other spans",
    ANY: "any disputed mention",
}
_SHAPES = {
    "all capitals": "{} in capitals",
    "capitalised": "capitalised {}",
    "lower case": "lower-case {}",
    "number": "{} that start with a number",
    "uncased": "{} in an uncased script",
}
_STATEMENTS: dict[Action, str] = {
    "mark": "Mark as {labels}: {where}.",
    "omit": "Do not mark as {labels}: {where}.",
    "relabel": "Use {label}, not {labels}, for {where}.",
    "prefer": "Use {label} wherever an annotator gave it.",
    "include": "In {labels} spans, include {where}.",
    "exclude": "In {labels} spans, leave out {where}.",
    "split": "Split {labels} spans at {where}.",
    "join": "Keep {labels} spans whole across {where}.",
    "fragment": "Mark {labels} spans in fragments, skipping {where}.",
    "unfragment": "Keep {labels} spans in one piece across {where}.",
}


def describe(condition: Condition) -> str:
    """A condition as a noun phrase, without its label."""
    feature, value = condition.feature, condition.value
    if condition.edge:
        return f"{EDGE_NAMES[condition.edge]} {_describe_stake(condition)}"
    if feature == "text":
        return quote(value)
    if feature == "separator":
        return quote(value) if value else "a space"
    if feature == "shape":
        return _SHAPES[value].format("mentions") if value in _SHAPES else f"mentions that start with {value}"
    if feature in ("word before", "word after") and value == wordforms.LINE_EDGE:
        return f"mentions that {'start' if feature == 'word before' else 'end'} a line"
    shown = value if feature == "length" else quote(f"-{value}" if feature.endswith("letters") else value)
    return _MENTIONS[feature].format(shown)


def _describe_stake(condition: Condition) -> str:
    if condition.feature == "phrase":
        return quote(condition.value)
    if condition.feature == "nearest word":
        return (
            f"phrases that {'end in' if condition.edge == 'left' else 'start with'} {quote(condition.value)}"
        )
    if condition.feature == "phrase shape":
        return _SHAPES.get(condition.value, condition.value).format("words")
    return "words that are in dispute"


def answer_of(action: Action, conditions: Sequence[Condition], label: str | None = None) -> Answer:
    """An answer with its statement."""
    labels = sorted({c.label for c in conditions if c.label is not None} - {label})
    general = [condition for condition in conditions if condition.feature == ANY]
    places = list(dict.fromkeys(describe(c) for c in conditions if c.feature != ANY))
    if general and all(condition.firm for condition in general):
        where = "every mention"
    elif general and action in ("split", "join", "fragment", "unfragment"):
        where = "any disputed gap"
    elif general:
        where = describe(general[0]) + (f", such as {listing(places[:3])}" if places else "")
    else:
        where = listing(places, 6)
    everywhere = any(condition.label is None for condition in conditions)
    names = ("an entity" if action in ("mark", "omit") else "all") if everywhere else listing(labels)
    statement = _STATEMENTS[action].format(label=label, labels=names, where=where)
    return Answer(action, tuple(conditions), statement, label)


def possible_answers(text: str, versions: Sequence[Version], chosen: Version) -> Iterator[Answer]:
    """Answers, from narrow to wide, that point from the rejected versions towards the chosen one."""
    for rejected in sorted(set(versions) - {chosen}):
        if not rejected or not chosen:
            for span in chosen or rejected:
                for condition in _mention_conditions(text[span.start : span.end], span.label):
                    yield answer_of("mark" if chosen else "omit", [condition])
            continue
        if rejected[0].label != chosen[0].label:
            for condition in _mention_conditions(
                text[rejected[0].start : rejected[0].end], rejected[0].label
            ):
                yield answer_of("relabel", [condition], chosen[0].label)
        yield from _edge_answers(text, rejected, chosen)
        yield from _division_answers(text, rejected, chosen)


def _mention_conditions(words: str, label: str) -> Iterator[Condition]:
    yield Condition(label, "text", fold(words), firm=True)
    if len(wordforms.words_of(words)) > 1:
        yield Condition(label, "last word", wordforms.last_word(words))
    if wordforms.shape(words) not in ("capitalised", "uncased"):
        yield Condition(label, "shape", wordforms.shape(words))
    yield Condition(label)


def _edge_answers(text: str, rejected: Version, chosen: Version) -> Iterator[Answer]:
    moves: dict[Edge, tuple[int, int]] = {
        "left": (chosen[0].start, rejected[0].start),
        "right": (rejected[-1].end, chosen[-1].end),
    }
    stakes = {edge: text[min(move) : max(move)] for edge, move in moves.items() if move[0] != move[1]}
    if not stakes:
        return
    action: Action = "include" if all(a <= b for a, b in moves.values()) else "exclude"
    label = chosen[0].label
    for scope in (label, None):
        yield answer_of(action, [_stake_condition(scope, edge, words) for edge, words in stakes.items()])
    shapes = {edge: wordforms.stake_shape(text, *sorted(moves[edge])) for edge in stakes}
    yield answer_of(action, [Condition(label, "phrase shape", shapes[edge], edge) for edge in stakes])
    yield answer_of(action, [Condition(label, edge=edge) for edge in stakes])


def _stake_condition(label: str | None, edge: Edge, words: str) -> Condition:
    if words.isspace():
        return Condition(label, "phrase shape", wordforms.WHITESPACE, edge, firm=True)
    return Condition(label, "phrase", fold(words), edge, firm=True)


def _division_answers(text: str, rejected: Version, chosen: Version) -> Iterator[Answer]:
    actions: list[tuple[Action, Version, bool]] = [
        ("split", chosen, False),
        ("join", rejected, False),
        ("fragment", chosen, True),
        ("unfragment", rejected, True),
    ]
    for action, version, within_spans in actions:
        for start, end in gaps(version, within_spans=within_spans)[:1]:
            label, separator = chosen[0].label, wordforms.first_word(text[start:end])
            yield answer_of(action, [Condition(label, "separator", separator, firm=True)])
            yield answer_of(action, [Condition(None, "separator", separator, firm=True)])
            yield answer_of(action, [Condition(label)])
