"""What an adjudicator may favour, as features whose weights the choice model learns from their decisions.

An option's *role* says how it stands to the others of its site: empty, the longest, or shorter. A site's
*form* is the roles and labels of its versions, such as "PER against nothing", whatever the words.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from nerdiag.analyses.consensus.site_options import SiteOptions, below_best, softmax
from nerdiag.corpus.arrays import Floats, Ints, expand_ranges, run_ids, sort_order, sums
from nerdiag.corpus.span import Spans
from nerdiag.corpus.words import Words, numbered

# A feature's scale is the prior standard deviation of what decisions add to the log-odds through it.
_SPREAD = 0.5
_EVIDENCE_SPREAD = 0.15
# Shared among a site's readers: one of two annotators may be far the better, but one of a crowd decides less.
_ANNOTATOR_SPREAD = 3.0
# As a share of the default scores, which may mislead.
_TRUST_SPREAD = 0.25
# Where every version is wrong, it is nearly always wrong again.
_UNLISTED_DISPUTE_SPREAD = 3.0
# An annotator's care comes and goes, so it is also learnt for overlapping stretches of this many characters.
_STRETCH = 1000


@dataclass(frozen=True, eq=False)
class Preferences:
    """The features of the sites' options, which have these `spans` and `default` scores."""

    options: SiteOptions
    spans: list[Spans]
    default: Floats
    disputes: Ints

    def of_options(self, evidence: Floats) -> sparse.csr_array:
        """Options × features: the evidence, the dispute, the form, the annotators, and the spans' words."""
        site, role, answer, every = self._site, self._role, self.answer, np.arange(len(self.spans))
        doc, form = self.options.sites.doc[site], _keys(self._form[site], self._kind)
        behind = below_best(self.default, self._bounds)
        keys = [answer, _keys(answer, doc), form, _keys(form, doc), _keys(role, self._length[site])]
        return sparse.hstack(
            [
                sparse.csr_array(np.column_stack((evidence * _EVIDENCE_SPREAD, behind * _TRUST_SPREAD))),
                *(self._columns(every, key) for key in keys),
                *self._of_supporters(form),
                self.options.members[: len(every)] @ self._of_candidates(),
            ],
            format="csr",
        )

    def of_unlisted(self, evidence: Floats) -> sparse.csr_array:
        """Features of an answer that is no option. Each site has two rows, and the first is empty."""
        sites, chance = self.options.sites, softmax(self.default, self._bounds)
        entropy = -sums(self._site, chance * np.log(chance + 1e-300), len(sites))
        versions = sums(self._site, self._given, len(sites))
        overlooked = self._given[self._bounds[:-1]]
        measures = [np.full(len(sites), 2.0), entropy, np.log(versions / 2), overlooked, np.log(self._length)]
        measures += [_standardised(sums(self._site, chance * kind, len(sites))) for kind in evidence.T]
        rows, height = 2 * np.arange(len(sites)) + 1, 2 * len(sites)
        blocks = [_columns(rows, 0 * rows, _SPREAD * measure, height) for measure in measures]
        blocks += [_columns(rows, key, _SPREAD, height) for key in (self._form, sites.doc)]
        blocks.append(_columns(rows, self.disputes, _UNLISTED_DISPUTE_SPREAD, height))
        if not sites.corpus.lacks_text:
            first, stop = (edge[: len(sites)] for edge in self.options.extents)
            edges = first - 1, first, stop - 1, stop
            blocks += [_columns(rows, self._words(tokens), _SPREAD, height) for tokens in edges]
            # The mention may go on where nobody marked it.
            for outer, inner in (edges[:2], edges[:1:-1]):
                looks = _keys(self._cases(outer), self._cases(inner))
                blocks.append(_columns(rows, looks, 2 * _SPREAD, height))
                blocks.append(
                    _columns(rows, 0 * rows, 2 * _SPREAD * self._joined(np.minimum(outer, inner)), height)
                )
        return sparse.hstack(blocks, format="csr")

    @cached_property
    def answer(self) -> Ints:
        """For each option, a number that it shares with the same option at other sites of its dispute."""
        origins = self.options.sites.start[self._site].tolist()
        shapes = numbered(
            tuple((span.label, *(edge - at for part in span.fragments for edge in part)) for span in spans)
            for spans, at in zip(self.spans, origins, strict=True)
        )[0]
        return _keys(self.disputes[self._site], shapes)

    def _of_supporters(self, form: Ints) -> list[sparse.csr_array]:
        options = self.options
        option, response = (side[options.supporters[0] < len(self.spans)] for side in options.supporters)
        who, site, role = options.response_layer[response], self._site[option], self._role[option]
        doc, readers = options.sites.doc[site], np.diff(options.response_bounds)[site]
        # However many annotators back an option, together they count like one.
        scale = _SPREAD / np.sqrt(options.support[option])
        contexts = [(), (role,), (role, self._length[site]), (form[option],), (doc,), (doc, role)]
        contexts += [(doc, (options.sites.start[site] + shift) // _STRETCH) for shift in (0, _STRETCH // 2)]
        return [
            self._columns(option, who, _ANNOTATOR_SPREAD / readers),
            *(self._columns(option, _keys(who, *context), scale) for context in contexts),
        ]

    def _of_candidates(self) -> sparse.csr_array:
        options = self.options
        corpus, spans = options.sites.corpus, options.candidates
        keys = [spans.label]
        if not corpus.lacks_text:
            inner = [self._words(tokens) for tokens in (spans.first, spans.stop - 1)]
            outer = [self._words(tokens) for tokens in (spans.first - 1, spans.stop)]
            string = _keys(*inner, spans.stop - spans.first)
            document = corpus.spans.doc[options.candidate_row]
            keys += [string, _keys(string, spans.label), _keys(string, spans.label, document), *inner, *outer]
            keys += [_keys(inner[1], spans.label), _keys(self._cases(spans.first), spans.label)]
            keys += [self._cases(tokens) for tokens in (spans.first - 1, spans.stop)]
        blocks = [_columns(np.arange(len(spans)), key, _SPREAD, len(spans)) for key in keys]
        voted = _keys(options.response_layer[options.vote_response], spans.label[options.vote_candidate])
        blocks.append(_columns(options.vote_candidate, voted, _SPREAD, len(spans)))
        return sparse.hstack(blocks, format="csr")

    def _words(self, tokens: Ints) -> Ints:
        return self._text.lowered[0][self._text.form.take(tokens, mode="clip")]

    def _cases(self, tokens: Ints) -> Ints:
        return self._case_of_form[self._text.form.take(tokens, mode="clip")]

    def _joined(self, tokens: Ints) -> Floats:
        """Whether each token and the next are two words that stand together in somebody's span."""
        spans, width = self.options.candidates, len(self._text.forms)
        inside = expand_ranges(spans.first, spans.stop - 1)[1]
        asked, marked = (self._words(at) * width + self._words(at + 1) for at in (tokens, inside))
        return np.isin(asked, marked).astype(np.float64)

    @cached_property
    def _text(self) -> Words:
        return Words.of(self.options.sites.corpus)

    @cached_property
    def _case_of_form(self) -> Ints:
        """Capitalised, in capitals, in lower case, or no word."""
        cases = ((form[:1].isupper(), form.isupper(), form[:1].isalpha()) for form in self._text.forms)
        return numbered(cases)[0]

    def _columns(self, options: Ints, keys: Ints, scale: Floats | float = _SPREAD) -> sparse.csr_array:
        return _columns(options, keys, scale, len(self.spans))

    @cached_property
    def _bounds(self) -> Ints:
        return self.options.option_bounds[: len(self.disputes) + 1]

    @cached_property
    def _site(self) -> Ints:
        return self.options.option_item[: len(self.spans)]

    @cached_property
    def _given(self) -> Floats:
        return (self.options.support[: len(self.spans)] > 0).astype(np.float64)

    @cached_property
    def _length(self) -> Ints:
        """Of each site: one word, two, or more."""
        first, stop = self.options.extents
        return (stop - first)[: len(self.disputes)].clip(1, 3)

    @cached_property
    def _role(self) -> Ints:
        """0 is empty, 1 as long as every version that is not, 2 the longest of several, and 3 shorter."""
        size = np.array([sum(span.length for span in spans) for spans in self.spans])
        longest = np.maximum.reduceat(size * self._given, self._bounds[:-1])[self._site]
        shorter = (size > 0) & (size < longest)
        varied = np.bincount(self._site, shorter * self._given)[self._site] > 0
        return np.select([size == 0, shorter, varied], [0, 3, 2], 1)

    @cached_property
    def _kind(self) -> Ints:
        """Each option's role and labels."""
        return _keys(self._role, numbered(tuple(span.label for span in spans) for spans in self.spans)[0])

    @cached_property
    def _form(self) -> Ints:
        kinds = np.where(self._given > 0, self._kind, -1).tolist()
        return numbered(frozenset(kinds[a:b]) - {-1} for a, b in pairwise(self._bounds.tolist()))[0]


def _standardised(values: Floats) -> Floats:
    return (values - float(values.mean())) / (float(values.std()) + 1e-3)


def _keys(*columns: Ints) -> Ints:
    """Equal rows get equal numbers, from 0."""
    order, keys = sort_order(*columns), np.empty(len(columns[0]), dtype=np.int64)
    keys[order] = run_ids(*(column[order] for column in columns))
    return keys


def _columns(rows: Ints, keys: Ints, scale: Floats | float, height: int) -> sparse.csr_array:
    """One column for each key, with `scale` in its rows."""
    return sparse.csr_array((np.ones(len(rows)) * scale, (rows, keys)), (height, int(keys.max()) + 1))
