"""The conditions under which a question may arise, and every opportunity for each."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nerdiag.analyses.disagreements import wordforms
from nerdiag.analyses.disagreements.answers.answer import ANY
from nerdiag.analyses.disagreements.answers.effects import gaps
from nerdiag.analyses.disagreements.patterns.facets import Facet
from nerdiag.analyses.disagreements.patterns.lexicon import ACRONYMS, word_class
from nerdiag.analyses.disagreements.patterns.words import (
    LONGEST_PHRASE,
    NO_CODE,
    WordIndex,
    encode,
    encode_ranges,
    slices,
)
from nerdiag.analyses.disagreements.wordforms import MENTION_FEATURES, WHITESPACE, WORD_PART, fold
from nerdiag.corpus.arrays import Floats, Ints, Mask, expand_ranges, run_starts, sort_order, sums

SPECIFIC = ("text", "phrase", "separator")
"""Features that name the very words in question."""
ACCIDENTAL = ("last 3 letters", "last 2 letters", "word before", "word after", "length")
"""Features that often fit by accident, so that they need more evidence."""
UNKNOWN_SIDE = -1

# Two mentions with at most this many words between them could have been marked as one.
_LONGEST_SEPARATOR = 2
_SWEPT_UP = " .,;:。，、"
# Stands for that full stop among the phrases. Those are in lower case, so it is none of them.
_ABBREVIATION_STOP = "ABBREVIATION"


@dataclass(frozen=True, eq=False)
class Feature:
    """One property of mentions, such as their last word. A condition is that it has one of `values`.

    * `mention` and `code` list the opportunities, with the value at each. `side` is what the annotators chose
      there, if they agreed.
    * `of_dispute` is each dispute's value, or NO_CODE.
    * `any_label` allows a condition that names no label.
    * `chance` is the share of slips that would meet the condition, where it is a kind of slip and not a kind
      of place.
    * `unmarked` (word shapes × values) counts the words that nobody marked.
    * `skipped` is (code, start, end) for the unmarked occurrences of strings, in text order.
    """

    name: str
    values: list[str]
    mention: Ints
    code: Ints
    of_dispute: Ints
    side: Ints | None = None
    any_label: bool = True
    chance: float = 1.0
    unmarked: Floats | None = None
    skipped: tuple[Ints, Ints, Ints] | None = None


@dataclass(frozen=True, eq=False)
class FeatureSource:
    """Builds the features of each facet. What several of them need is computed once."""

    words: WordIndex

    def of(self, facet: Facet) -> list[Feature]:
        """A facet's features, the more telling first."""
        everywhere = np.arange(len(facet.mentions))
        general = Feature(ANY, [""], everywhere, 0 * everywhere, 0 * facet.site, any_label=False)
        if facet.name in ("left", "right"):
            return [self._phrases(facet), *self._edge_shapes(facet), general, self._nearest_words(facet)]
        if facet.name == "split":
            return [self._separators(facet), general]
        if facet.name == "fragments":
            broken = np.flatnonzero(facet.mentions.broken)
            general = replace(general, mention=broken, code=0 * broken, side=0 * broken, any_label=True)
            return [self._separators(facet), general]
        features = []
        for name, (values, code, of_word) in self._mention_codes.items():
            # The features that every mention has share their arrays.
            known = np.flatnonzero(code != NO_CODE) if NO_CODE in code else everywhere
            own = code if known is everywhere else code[known]
            open_to_all = facet.name == "marking" and name not in (ANY, "text")
            feature = Feature(name, values, known, own, code[facet.site], any_label=open_to_all)
            features.append(self._with_unmarked(feature, of_word) if facet.name == "marking" else feature)
        return features

    def disputed_words(self, facet: Facet, disputes: Ints) -> list[str]:
        """The words in question in each dispute: those at the disputed edge, or else the mention."""
        mentions, site = facet.mentions, facet.site[disputes]
        if facet.name in ("left", "right"):
            start, end = facet.edge_range[0][disputes], facet.edge_range[1][disputes]
        elif facet.name in ("split", "fragments"):
            start, end = mentions.outer_start[site], mentions.outer_end[site]
        else:
            start, end = mentions.start[site], mentions.end[site]
        return list(slices(self.words.text, start, end))

    def class_of(self, facet: Facet, words: str) -> str | None:
        """The open class of the words in question, by a word list or by how the corpus writes them."""
        acronym = facet.name in ("marking", "label") and self.words.is_acronym(fold(words))
        return word_class(words, facet.name) or (ACRONYMS if acronym else None)

    def cuts_word(self, facet: Facet, disputes: Ints) -> Mask:
        """Which of these disputes are about an edge that lies inside a word."""
        if facet.name not in ("left", "right"):
            return np.zeros(len(disputes), dtype=np.bool_)
        start, end = (self.words.inside_word(edge[disputes]) for edge in facet.edge_range)
        return start | end

    def ends_abbreviation(self, facet: Facet) -> Mask:
        """Which disputes are about trailing text that starts with the full stop of an abbreviation."""
        if facet.name != "right":
            return np.zeros(len(facet.site), dtype=np.bool_)
        return self._abbreviations(facet.edge_range[0])

    def _abbreviations(self, position: Ints) -> Mask:
        kinds = (wordforms.full_stop_at(self.words.text, place) for place in position.tolist())
        return np.array([kind == wordforms.ABBREVIATION for kind in kinds], dtype=np.bool_)

    @cached_property
    def strings(self) -> tuple[list[str], Ints]:
        """The distinct strings of the mentions as written, and the code of each mention."""
        return encode_ranges(self.words.letters, self.words.mentions.start, self.words.mentions.end)

    @cached_property
    def string_code(self) -> Ints:
        """A code for each mention's string, whatever its case, and whatever punctuation it swept up."""
        values, code, _ = self._mention_codes["text"]
        used, index = np.unique(code, return_inverse=True)
        bare: Ints = encode(values[n].rstrip(_SWEPT_UP) or values[n] for n in used.tolist())[1][index]
        return bare

    @property
    def shape_code(self) -> Ints:
        """A code for each mention's shape, such as lower case."""
        return self._mention_codes["shape"][1]

    @cached_property
    def extent(self) -> tuple[Ints, Ints]:
        """The words `[first, stop)` that any version of each mention touches."""
        return self.words.touched(self.words.mentions.outer_start, self.words.mentions.outer_end)

    @cached_property
    def divisible(self) -> Mask:
        """Mentions of several words: only these can be cut short or split by a slip."""
        first, stop = self.extent
        mentions, words = self.words.mentions, self.words
        # A running count of the spaces between words tells whether a mention has one inside.
        spaces = np.concatenate(([0], np.cumsum(words.start[1:] > words.end[:-1])))
        spaced = spaces[np.maximum(stop - 1, first)] > spaces[first]
        shapes, shape = self.word_shapes
        uncased = np.array([name == "uncased" for name in shapes])[shape[first]]
        several: Mask = spaced | (
            (stop - first > 1) & (uncased | (np.arange(len(mentions)) < len(mentions.sites)))
        )
        return several

    @cached_property
    def word_shapes(self) -> tuple[list[str], Ints]:
        """The distinct shapes, and the code of each word of the text."""
        shapes, codes = self._vocabulary_shapes
        return shapes, codes[self.words.form]

    @cached_property
    def _vocabulary_shapes(self) -> tuple[list[str], Ints]:
        return encode(map(wordforms.shape, self.words.vocabulary))

    @cached_property
    def _mention_codes(self) -> dict[str, tuple[list[str], Ints, Ints | None]]:
        """For each feature: its values, each mention's code, and each vocabulary entry's, if it has one."""
        words, mentions = self.words, self.words.mentions
        strings, string = self.strings
        coded: dict[str, tuple[list[str], Ints, Ints | None]] = {}
        text_values, text_code = encode([*map(fold, strings), *words.folded_vocabulary])
        for name, feature in MENTION_FEATURES.items():
            if name == "text":
                values, codes = text_values, text_code
            elif name in wordforms.ENDINGS:
                size = wordforms.ENDINGS[name]
                values, codes = encode([text[-size:] for text in text_values])
                codes = codes[text_code]
            elif name == "length":
                values, codes = encode(map(feature, strings))
            else:
                values, codes = encode([*map(feature, strings), *self._of_vocabulary(name)])
            coded[name] = values, codes[string], None if name == "length" else codes[len(strings) :]
        text = coded.pop("text")
        first, stop = words.touched(mentions.start, mentions.end)
        return {
            "text": text,
            "nested": ([""], np.where(mentions.nested, 0, NO_CODE), None),
            ANY: ([""], 0 * string, None),
            **coded,
            "word before": (words.folded[0], words.neighbour(first, -1), None),
            "word after": (words.folded[0], words.neighbour(stop - 1, 1), None),
        }

    def _of_vocabulary(self, name: str) -> list[str]:
        """A feature of each entry of the vocabulary, from what is known of it already."""
        if name == "shape":
            shapes, codes = self._vocabulary_shapes
            return [shapes[code] for code in codes.tolist()]
        feature, entries = (
            MENTION_FEATURES[name],
            zip(self.words.vocabulary, self.words.folded_vocabulary, strict=True),
        )
        # A plain word is its own first and last.
        return [folded if word.isascii() and word.isalnum() else feature(word) for word, folded in entries]

    def _with_unmarked(self, feature: Feature, of_word: Ints | None) -> Feature:
        """The feature with its counts for the text that nobody marked, where a stray span can land."""
        words, (shapes, shape) = self.words, self.word_shapes
        word, size = words.unmarked, len(feature.values)
        if feature.name == "nested":
            return feature
        if feature.name == "text":
            word, code, end = self._unmarked_strings(feature)
            feature = replace(feature, skipped=(code, words.start[word], end))
        elif feature.name in ("word before", "word after"):
            code = words.neighbour(word, -1 if feature.name == "word before" else 1)
        elif of_word is not None:
            # Each entry of the vocabulary stands for all its occurrences.
            cell = self._vocabulary_shapes[1] * size + of_word
            counts = sums(cell, words.times_unmarked, len(shapes) * size)
            return replace(feature, unmarked=counts.reshape(len(shapes), size))
        else:
            everything = np.bincount(shape[word], minlength=len(shapes)).astype(np.float64)
            return replace(feature, unmarked=np.tile(everything[:, None], size))
        times = np.bincount(shape[word] * size + code, minlength=len(shapes) * size)
        return replace(feature, unmarked=times.reshape(len(shapes), size).astype(np.float64))

    def _unmarked_strings(self, feature: Feature) -> tuple[Ints, Ints, Ints]:
        """(first word, code, end) for the unmarked occurrences of each string that is disputed twice."""
        words, (folded, word_code) = self.words, self.words.folded
        recurring = np.flatnonzero(np.bincount(feature.of_dispute) > 1).tolist()
        codes = [code for code in recurring if 0 < len(feature.values[code]) <= LONGEST_PHRASE]
        phrases = [feature.values[code] for code in codes]
        openers = set(map(wordforms.first_word, phrases))
        word = words.unmarked[np.array([value in openers for value in folded])[word_code[words.unmarked]]]
        index, phrase, end = words.find(phrases, words.start[word], 1, whole=True)
        # Those at one position are found in order of length.
        order = sort_order(index)
        return word[index[order]], np.array(codes, dtype=np.int64)[phrase[order]], end[order]

    def _edges(self, facet: Facet) -> tuple[int, Ints, Ints]:
        """The outward direction of an edge, and each mention's outermost and innermost version of it."""
        mentions = facet.mentions
        if facet.name == "left":
            step, outer, inner = -1, mentions.outer_start, mentions.outer_start.copy()
            np.maximum.at(inner, facet.site, facet.edge_range[1])
        else:
            step, outer, inner = 1, mentions.outer_end, mentions.outer_end.copy()
            np.minimum.at(inner, facet.site, facet.edge_range[0])
        return step, outer, inner

    def _phrases(self, facet: Facet) -> Feature:
        """The feature of the exact words that an edge includes or leaves out.

        Its opportunities are wherever those words stand just inside or just outside an edge.
        """
        words, mentions = self.words, facet.mentions
        edge_texts = [fold(edge_text) for edge_text in slices(words.text, *facet.edge_range)]
        for dispute in np.flatnonzero(self.ends_abbreviation(facet)).tolist():
            edge_texts[dispute] = _ABBREVIATION_STOP if edge_texts[dispute] == "." else ""
        times = Counter(edge_texts)
        recurring = {p for p, n in times.items() if n > 1 and 0 < len(p) <= LONGEST_PHRASE}
        stops = {".", _ABBREVIATION_STOP} if facet.name == "right" else set()
        phrases = sorted(recurring | stops if recurring & stops else recurring)
        codes = {phrase: code for code, phrase in enumerate(phrases)}
        of_dispute = np.array([codes.get(edge_text, NO_CODE) for edge_text in edge_texts], dtype=np.int64)
        cuts_word = words.inside_word(facet.edge_range[0]) | words.inside_word(facet.edge_range[1])
        partial = np.isin(np.arange(len(phrases)), of_dispute[cuts_word])

        step, outer, inner = self._edges(facet)
        # First the mentions that hold a phrase at this edge, and then those that have one beside it.
        held, phrase, far = words.find(phrases, words.skip_space(outer, -step), -step)
        fits = (mentions.outer_start[held] < far) & (far < mentions.outer_end[held])
        fits &= partial[phrase] | ~words.inside_word(far)
        beside, other, beyond = words.find(phrases, words.skip_space(inner, step), step)
        whole = partial[other] | ~words.inside_word(beyond)
        for code, position in ((phrase, far), (other, beyond - 1)) if recurring & stops else ():
            at = np.flatnonzero(code == codes["."])
            code[at[self._abbreviations(position[at])]] = codes[_ABBREVIATION_STOP]
        return _feature(
            "phrase", phrases, facet, of_dispute, (held[fits], phrase[fits]), (beside[whole], other[whole])
        )

    def _edge_shapes(self, facet: Facet) -> list[Feature]:
        """Two features of disputed edge text: whether it is whitespace or part of a word, and its shape."""
        words, (shapes, shape) = self.words, self.word_shapes
        ranges = zip(*(edge.tolist() for edge in facet.edge_range), strict=True)
        found = [wordforms.edge_shape(words.text, start, end) for start, end in ranges]
        slips, everywhere = [WHITESPACE, WORD_PART], np.arange(len(facet.mentions))
        of_slip = np.array([slips.index(name) if name in slips else NO_CODE for name in found])
        of_word = np.array([shapes.index(name) if name in shapes else NO_CODE for name in found])

        first, stop = self.extent
        step, own = (-1, first) if facet.name == "left" else (1, stop - 1)
        outside = np.clip(own + step, 0, len(shape) - 1)
        reachable, several = words.line[outside] == words.line[own], np.flatnonzero(stop - first > 1)
        places = (
            np.concatenate((several, everywhere[reachable])),
            shape[np.concatenate((own[several], outside[reachable]))],
        )
        by_word = _feature("phrase shape", shapes, facet, np.where(of_slip < 0, of_word, NO_CODE), places)
        anywhere = np.tile(everywhere, 2), np.repeat([0, 1], len(everywhere))
        # Whitespace or a few letters can go astray at any edge, so they must outnumber the other slips.
        by_slip = Feature("phrase shape", slips, *anywhere, of_slip, chance=2 / 3)
        return [by_slip, replace(by_word, side=None)]

    def _nearest_words(self, facet: Facet) -> Feature:
        """The feature of the word, such as "of", that joins a longer disputed phrase to the mention."""
        words, (values, code), (first, stop) = self.words, self.words.folded, self.extent
        low, high = words.touched(*facet.edge_range)
        left = facet.name == "left"
        of_dispute = np.where(high - low > 1, code[high - 1 if left else low], NO_CODE)
        mention, word = expand_ranges(first - 1, stop - 1) if left else expand_ranges(first + 1, stop + 1)
        return replace(_feature("nearest word", values, facet, of_dispute, (mention, code[word])), side=None)

    def _separators(self, facet: Facet) -> Feature:
        """The feature of the first word in a gap between spans or fragments.

        Its opportunities are the mentions that hold that word, and neighbouring mentions that it separates.
        """
        words, (values, code), (first, stop) = self.words, self.words.folded, self.extent
        mentions, codes = facet.mentions, {value: index for index, value in enumerate(values)}
        of_dispute = []
        for site, response in zip(facet.site.tolist(), facet.example[0].tolist(), strict=True):
            version = tuple(mentions.sites.corpus.spans.spans(mentions.responses.rows_of(response)))
            start, end = gaps(version, within_spans=facet.name == "fragments")[0]
            of_dispute.append(
                codes.get(wordforms.first_word(mentions.sites.text_of(site)[start:end]), NO_CODE)
            )

        holder, word = expand_ranges(first + 1, stop - 1)
        spaced = np.flatnonzero(self.divisible)
        holding = np.concatenate((holder, spaced)), np.concatenate((code[word], 0 * spaced))
        order = np.lexsort((stop, first))
        before, after = order[:-1], order[1:]
        gap = first[after] - stop[before]
        near = (
            (gap >= 0)
            & (gap <= _LONGEST_SEPARATOR)
            & (words.line[first[after]] == words.line[stop[before] - 1])
        )
        near &= (mentions.label[before] == mentions.label[after]) & (facet.name == "split")
        separated = before[near], np.where(gap[near] > 0, code[stop[before[near]]], 0)
        feature = _feature("separator", values, facet, np.array(of_dispute), separated, holding)
        if feature.side is not None:
            feature.side[mentions.broken[feature.mention]] = 0 if facet.name == "fragments" else UNKNOWN_SIDE
        return feature


def _feature(
    name: str, values: list[str], facet: Facet, of_dispute: Ints, *sides: tuple[Ints, Ints]
) -> Feature:
    """A feature from the (mention, code) opportunities on each side. Each dispute is an opportunity too."""
    known = of_dispute != NO_CODE
    parts = [*sides, (facet.site[known], of_dispute[known])]
    mention, code = (np.concatenate(column) for column in zip(*parts, strict=True))
    side = np.repeat([*range(len(sides)), UNKNOWN_SIDE], [len(part[0]) for part in parts])
    key = mention * len(values) + code
    order = sort_order(key)
    kept = order[run_starts(key[order])]
    return Feature(name, values, mention[kept], code[kept], of_dispute, side[kept])
