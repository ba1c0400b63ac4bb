"""UIE's predictions: one line for each sentence of the gold, with token offsets, strings or both."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Argument, Kind, Link, Piece, Rejected, Span
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import Malformed, get_dict, get_list, get_name, guarded, json_items
from nerdiag.formats.common.quoted_entities import (
    Part,
    Statement,
    place_statements,
    polarity,
    unplaced,
    unplaced_meta,
    with_repeats,
)
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.token_rows import token_span
from nerdiag.formats.uie import KEYS

_Given = tuple[Kind, str, list[tuple[str, str, Any]]]
"""A kind, a label, and the role, label and place (token indices or words) of each part."""


def read_uie_output(reading: Reading, corpus: Corpus) -> dict[int, Annotation]:
    """The file's predictions as annotations, with line i taken for document i of `corpus`."""
    items = list(json_items(reading))
    if len(items) != len(corpus.documents):
        lines, documents = count(len(items), "readable line"), count(len(corpus.documents), "document")
        sizes = f"It has {lines} and the gold {documents}"
        raise reading.error("lines-differ", f"{sizes}. UIE's predictions go with the gold line by line.")
    annotations = {}
    for doc, (line, item) in enumerate(items):
        with guarded(reading, line):
            unread: dict[str, list[Rejected]] = {"offset": [], "string": []}
            by_offset, by_string = (_given(reading, line, item, *each) for each in unread.items())
            stated = [
                Statement(k, label, tuple(Part(*p[:2], str(p[2])) for p in parts))
                for k, label, parts in by_string
            ]
            text = corpus.documents[doc].text
            if any("offset" in get_dict(item, key, {}) for key in KEYS):
                own = _with_offsets(text, _tokens(corpus, doc), by_offset, stated)
            else:
                own = place_statements(text, stated)
            # The two lists say the same things twice.
            annotations[doc] = replace(own, rejected=[*own.rejected, *max(unread.values(), key=len)])
    return annotations


def _tokens(corpus: Corpus, doc: int) -> list[list[int]]:
    given = corpus.documents[doc].tokens
    tokens: list[list[int]] = (corpus.tokens.in_document(doc) if given is None else given).tolist()
    return tokens


def _given(
    reading: Reading, line: int | None, item: Any, mode: str, rejected: list[Rejected]
) -> list[_Given]:
    """A line's predictions in one `mode`, `offset` or `string`. Unreadable ones are added to `rejected`."""
    found = []
    for key in KEYS:
        for value in get_list(get_dict(item, key, {}), mode, []):
            with rejecting(reading, line, key, value[:1] if isinstance(value, list) else value, rejected):
                given = _parsed(key, value)
                if not all(
                    isinstance(label, str) for label in (given[1], *(n for p in given[2] for n in p[:2]))
                ):
                    raise Malformed("its types should be text.")
                found.append(given)
    return found


def _parsed(key: str, value: Any) -> _Given:
    if key == "entity":
        label, place = value
        return "entity", label, [("entity", label, place)]
    if key == "event":
        label = get_name(value, "type")
        arguments = [(role, UNTYPED, place) for role, place in get_list(value, "roles", [])]
        return "event", label, [("trigger", label, value["trigger"]), *arguments]
    label, head_type, head, tail_type, tail = value
    if (head_type, tail_type) == ("aspect", "opinion"):
        return "triplet", polarity(label), [("aspect", "aspect", head), ("opinion", "opinion", tail)]
    return "relation", label, [("head", head_type, head), ("tail", tail_type, tail)]


def _with_offsets(
    text: str, tokens: Sequence[Sequence[int]], given: Sequence[_Given], stated: Sequence[Statement]
) -> Annotation:
    """An annotation from the predictions with offsets, plus any that are listed only as strings.

    UIE leaves out of its offsets the strings that it cannot find. They are predictions all the same.
    """
    spans, links, rejected = [], [], []
    located: Counter[tuple[str, ...]] = Counter()
    for kind, label, parts in given:
        pieces = tuple(_piece(text, tokens, *part) for part in parts)
        if not all(one.sound for one in pieces):
            rejected.append(Rejected(kind, label, pieces))
            continue
        arguments = tuple(Argument(one.role, Span(one.fragments, one.label)) for one in pieces)
        words = [Part(one.role, one.label, one.words) for one in pieces]
        located.update(_signatures(kind, label, words))
        if kind == "entity":
            spans.append(arguments[0].span)
        else:
            links.append(Link(kind, label, arguments))
    others, charged = [], Counter((one.kind, one.label) for one in rejected)
    for statement in filter(None, (_not_located(one, located) for one in stated)):
        # The words of a prediction whose offsets were rejected are not a second prediction.
        charged[statement.kind, statement.label] -= 1
        others += [statement] * (charged[statement.kind, statement.label] < 0)
    rest = place_statements(text, others)
    ends = [one.span for link in links if link.kind == "triplet" for one in link.arguments]
    meta = unplaced_meta(unplaced(rest))
    return Annotation(
        [*with_repeats([*spans, *rest.spans]), *ends], [*links, *rest.links], meta=meta, rejected=rejected
    )


def _signatures(kind: str, label: str, parts: Sequence[Part]) -> list[tuple[str, ...]]:
    """Keys that match a prediction's string form with its offset form.

    There is one for an entity or a relation, and one for each part of an event. They ignore spaces, on which
    tokenizers disagree.
    """
    each = [(part.role, part.label, "".join(part.words.split())) for part in parts]
    if kind == "event":
        return [(kind, label, *one) for one in each]
    return [(kind, label, *(word for one in each for word in one))]


def _not_located(statement: Statement, located: Counter[tuple[str, ...]]) -> Statement | None:
    """What `located` does not account for in a string prediction, or None. Matched keys are used up."""
    is_new = []
    for signature in _signatures(statement.kind, statement.label, statement.parts):
        is_new.append(located[signature] < 1)
        located[signature] -= 1
    if statement.kind == "event":
        statement = replace(
            statement, parts=tuple(p for p, new in zip(statement.parts, is_new, strict=True) if new)
        )
    return statement if any(is_new) else None


def _piece(text: str, tokens: Sequence[Sequence[int]], role: str, label: str, indices: Any) -> Piece:
    """One part of a prediction, from its token indices. It is not `sound` if they are not in the text."""
    with suppress(Malformed, TypeError):
        span = token_span(indices, label)
        if span.start >= 0 and span.end <= len(tokens):
            placed = Span(tuple((tokens[a][0], tokens[b - 1][1]) for a, b in span.fragments), label)
            return Piece(role, label, placed.text_in(text), placed.fragments, sound=True)
    return Piece(role, label, f"[tokens:{indices}]")
