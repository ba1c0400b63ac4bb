"""How likely each span's label is a slip, among the strings that have several."""

from dataclasses import dataclass

import numpy as np

from nerdiag.analyses.audit.tables.context import LIKELY, NOTHING, evidence, neighbour, paired, tally
from nerdiag.analyses.audit.tables.occurrences import longest_matches
from nerdiag.analyses.audit.tables.sentences import Sentences
from nerdiag.analyses.audit.tables.structure import Structure
from nerdiag.corpus.arrays import Floats, Ints, Mask, among, run_starts, sort_order
from nerdiag.corpus.span_layers import span_layer_codes
from nerdiag.corpus.words import Words, numbered

# The cues overlap, so each counts for less than it would alone.
_DAMPING = 0.5
# A lone other sense, such as a firm that has its founder's name, gets this far on numbers alone.
_MARGIN = 0.5
_CLEARLY_MORE = 4
# A word coordinates if this share of the spans on its two sides have one label.
_COORDINATING = 0.7
# Slips repeat on a frequent string too, but they stay under this share of its usual label.
_SENSE_SHARE = 0.1
# Two labels share strings by convention from this many on, if that is this share of the repeated strings
# of the label that has fewer. A string on which both recur counts three times.
_CONVENTION, _CONVENTION_SHARE, _RECURRING = 6, 0.08, 3


@dataclass(frozen=True, eq=False)
class LabelDoubts:
    """`rows` are the spans that have a `rival`: another label that their string has at least as often.

    `odds` are log odds for the rival, from the highest down. They rank, and are not calibrated.
    """

    rows: Ints
    rival: Ints
    odds: Floats

    @classmethod
    def of(
        cls, sentences: Sentences, structure: Structure, string: Ints, strings: list[str]
    ) -> "LabelDoubts":
        words, spans = sentences.words, sentences.words.corpus.spans
        masked = np.array([not any(map(str.isalnum, one)) for one in strings], dtype=np.bool_)[string]
        layer = span_layer_codes(words.corpus.declared_schema, spans).astype(np.int64)
        any_case = paired(layer, numbered(map(str.lower, strings))[0][string] + 1)
        string = paired(layer, string + 1)
        label, doc = spans.label.astype(np.int64), spans.doc.astype(np.int64)
        rows, rival = _rivals(string, label)
        if not len(rows):
            return cls(rows, rival, np.zeros(0))
        own, here = label[rows], paired(doc, string)
        # A sentence that is repeated, such as a sign-off, votes once. Only the text shows that.
        line = np.arange(len(label)) if words.corpus.lacks_text else sentences.text[words.span_sentence]

        def votes(group: Ints, voter: Ints = line) -> tuple[Ints, Ints]:
            """For the rival and for the row's own label, the different voters in the row's group."""
            cast = np.zeros(len(label), dtype=np.int64)
            first = np.unique(paired(paired(group, voter + 1), label + 1), return_index=True)[1]
            cast[first] = label[first] + 1
            return tally(group, cast, rows, rival + 1), tally(group, cast, rows, own + 1)

        rival_here, own_here = votes(here)
        own_here -= 1
        # A document counts once too, since its mentions are one decision.
        rival_elsewhere, own_elsewhere = np.minimum(votes(any_case, doc), votes(any_case))
        rival_elsewhere -= rival_here > 0
        own_elsewhere -= 1
        odds = np.log((np.minimum(rival_elsewhere, 10 * own_elsewhere + 6) + 1) / (2 * own_elsewhere + 1))
        odds += np.log((2 * np.minimum(rival_here, 4) + 1) / (2 * own_here + 1))
        first, stop = words.span_range
        before, after = neighbour(words, first, -1), neighbour(words, stop - 1, 1)
        # The same words on both sides, under the other label, leave little room for another sense.
        same = paired(paired(string, before + 1), after + 1)
        rival_same, own_same = votes(same)
        odds += np.log((4 * np.minimum(rival_same, 2) + 1) / own_same)
        cues = before, after, *_labels_around(words, structure, label)
        context = np.array([evidence(cue, label, string, rows, rival) for cue in cues])
        # A cue that suits the label clears it more surely than one that does not condemns it.
        odds += np.minimum(context, _DAMPING * context).sum(axis=0).clip(max=2)
        odds -= 2 * _shortens_a_name(words, rows)
        # Labels that share no other string have no kind of ambiguity in common, as towns and teams do.
        pair = paired(np.minimum(own, rival), np.maximum(own, rival) + 1)
        odds += 1 / np.bincount(pair[np.unique(paired(pair, string[rows]), return_index=True)[1]])[pair]
        # Of two labels that are both in use, either may be the right one, or both.
        usual, uses = votes(any_case)
        odds -= usual < _CLEARLY_MORE * uses
        in_use = usual < np.where(uses > 1, (_CLEARLY_MORE + 1) * uses, 2)
        odds[in_use] = np.minimum(odds[in_use] - 0.5, LIKELY - 0.5)
        # One sentence with both labels, or a list of like things, shows a sense that was meant.
        meant = tally(paired(string, words.span_sentence + 1), label, rows, rival) > 0
        meant |= _is_listed_with_its_like(words, label)[rows]
        meant |= _is_common_noun(words, rows)
        # So does a label that recurs on its string.
        rival_lines, own_lines = votes(string)
        recurs = own_lines >= np.maximum(2, _SENSE_SHARE * rival_lines)
        meant |= recurs
        # Where one name often has both labels, as a country and its team do, numbers show nothing. It takes
        # two mentions against none in the same document or words, and one in the document or the same phrase.
        phrase = paired(paired(same, neighbour(words, first, -2) + 1), neighbour(words, stop - 1, 2) + 1)
        contradicted = (rival_here + rival_same > 1) & (rival_here + votes(phrase)[0] > 0)
        contradicted &= (own_here == 0) & (own_same == 1)
        weight = np.where(recurs, _RECURRING, meant | (odds < LIKELY)) * ~masked[rows]
        meant |= _is_convention(string, label, rows, rival, pair, weight) & ~contradicted
        odds[meant] = np.minimum(odds[meant], LIKELY - 0.5)
        odds -= _MARGIN
        # A second label on the very same words is deliberate, and masked words are not one string.
        odds[(structure.shapes["stacked"] | masked)[rows]] = -np.inf
        order = np.argsort(-odds, kind="stable")
        return cls(rows[order], rival[order], odds[order])


def _rivals(string: Ints, label: Ints) -> tuple[Ints, Ints]:
    """The spans whose string has another label at least as often, and the commonest such label."""
    every = np.arange(len(label))
    uses = tally(string, label, every, label)
    order = sort_order(string, -uses, label)
    order = order[run_starts(string[order], label[order])]
    top = np.flatnonzero(run_starts(string[order]))
    first, second = (np.zeros(string.max(initial=0) + 1, dtype=np.int64) for _ in range(2))
    first[string[order[top]]], second[string[order[top]]] = order[top], np.roll(order, -1)[top]
    other = np.where(label[first[string]] == label, second[string], first[string])
    rows = np.flatnonzero((string[other] == string) & (label[other] != label) & (uses[other] >= uses))
    return rows, label[other[rows]]


def _is_convention(string: Ints, label: Ints, rows: Ints, rival: Ints, pair: Ints, weight: Ints) -> Mask:
    """Whether each row's `pair` of labels shares many strings. A string has the most `weight` of its rows."""
    order = np.argsort(-weight, kind="stable")
    heaviest = order[np.unique(paired(pair, string[rows])[order], return_index=True)[1]]
    shared = np.bincount(pair[heaviest], weight[heaviest])[pair]
    each = np.unique(paired(string, label + 1), return_index=True)[1]
    repeated = np.bincount(label[each], np.bincount(string)[string[each]] > 1)
    fewer = np.minimum(repeated[label[rows]], repeated[rival])
    found: Mask = shared >= np.maximum(_CONVENTION, _CONVENTION_SHARE * fewer)
    return found


def _labels_around(words: Words, structure: Structure, label: Ints) -> tuple[Ints, Ints, Ints]:
    """The label of the span before and after each in its document, and of one that holds it."""
    doc = words.corpus.spans.doc
    before, after, outer = (np.full(len(label), NOTHING) for _ in range(3))
    before[1:] = np.where(doc[1:] == doc[:-1], label[:-1] + 1, NOTHING)
    after[:-1] = np.where(doc[1:] == doc[:-1], label[1:] + 1, NOTHING)
    outer[structure.inner] = label[structure.outer] + 1
    return before, after, outer


def _is_listed_with_its_like(words: Words, label: Ints) -> Mask:
    """Whether a word such as "and" joins each span to one with its label, and none to one with another."""
    (first, stop), sentence = words.span_range, words.span_sentence
    left = np.flatnonzero((first[1:] == stop[:-1] + 1) & (sentence[1:] == sentence[:-1]))
    joiner, same = words.form[stop[left]], label[left] == label[left + 1]
    joins = np.bincount(joiner, same)[joiner] >= _COORDINATING * np.bincount(joiner)[joiner]
    like, unlike = (
        np.bincount(np.append(pairs, pairs + 1), minlength=len(label)) > 0
        for pairs in (left[joins & same], left[joins & ~same])
    )
    found: Mask = like & ~unlike
    return found


def _is_common_noun(words: Words, rows: Ints) -> Mask:
    """Whether each is lower case in a layer with capitals, and elsewhere no entity, as "the house" can be."""
    texts = words.corpus.span_texts
    if not len(words.form) or all(text == text.lower() for text in texts):
        return np.zeros(len(rows), dtype=np.bool_)
    code, strings = numbered(texts[row] for row in rows.tolist())
    lower = {one: number for number, one in enumerate(strings) if one.islower()}
    return among(code, longest_matches(words, lower)[2])


def _shortens_a_name(words: Words, rows: Ints) -> Mask:
    """Whether each is one word that ends a longer name with its label in its document, as a surname does."""
    spans, (first, stop) = words.corpus.spans, words.span_range
    if not len(words.form):
        return np.zeros(len(rows), dtype=np.bool_)
    last = words.form[(stop - 1).clip(min=0)]
    key = paired(paired(spans.doc.astype(np.int64), spans.label + 1), last + 1)
    found: Mask = (stop - first == 1)[rows] & among(key[rows], key[stop - first > 1])
    return found
