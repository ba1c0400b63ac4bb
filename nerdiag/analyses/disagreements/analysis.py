"""Every disagreement of a corpus, classified, with the patterns that point at the guideline."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nerdiag.analyses.disagreements.attributes.disputes import AttributeDisputes, find_attribute_disputes
from nerdiag.analyses.disagreements.habit_gain import f1_without_habit
from nerdiag.analyses.disagreements.links import LinkSites, find_link_sites
from nerdiag.analyses.disagreements.mentions import NOTHING, Mentions, Responses
from nerdiag.analyses.disagreements.patterns.blanks import Blanks
from nerdiag.analyses.disagreements.patterns.lapses import Lapse, f1_without_lapses, find_lapses
from nerdiag.analyses.disagreements.patterns.pattern import Pattern
from nerdiag.analyses.disagreements.patterns.pooled_f1 import PooledF1
from nerdiag.analyses.disagreements.site_table import site_columns, sites_to_json, with_own_spans
from nerdiag.analyses.disagreements.sites import Sites, find_sites
from nerdiag.analyses.disagreements.surfaces import KINDS, SURFACES, Surfaces, count_span_pairs, find_surfaces
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, message_frame
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count, listing, score
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison
from nerdiag.corpus.stand_ins import NO_TEXT

if TYPE_CHECKING:
    import pandas as pd

_WORD_PATTERNS = f"The search for patterns in the words {NO_TEXT}."
_PATTERN_COLUMNS = ["id", "description", "reason", "sites", "evidence", "topic", "documents", "f1_if_settled"]


@dataclass(frozen=True, eq=False, repr=False)
class Disagreements:
    """The sites of a corpus and their patterns.

    `sites` has one row for each site of `grouping`: document, start, end, text, kind, surface, differences,
    detail, words, labels, pattern, reason and evidence. The last three are None outside a pattern.
    `patterns` has one row for each of `ranked`, questions before broad patterns. `f1_exact` is the
    pooled exact F1, or None if no span lies in shared text.
    """

    grouping: Sites
    sites: "pd.DataFrame"
    patterns: "pd.DataFrame"
    ranked: tuple[Pattern, ...]
    f1_exact: float | None
    notices: tuple[Notice, ...]
    _mentions: Mentions
    _surfaces: Surfaces

    def __repr__(self) -> str:
        return f"<Disagreements: {len(self.grouping)} sites, {len(self.ranked)} patterns>"

    @property
    def unanimous(self) -> int:
        return self.grouping.unanimous

    @cached_property
    def lapses(self) -> tuple[Lapse, ...]:
        """What single annotators often overlook or mislabel, outside every pattern."""
        return find_lapses(self._mentions, (self.sites["kind"] == "schema").to_numpy())

    def f1_without_lapses(self, lapses: Collection[Lapse]) -> float:
        """Exact F1 if, in these lapses, the annotator had given what their colleagues gave."""
        return f1_without_lapses(self._f1, lapses)

    def f1_without_habit(self, pattern: Pattern) -> float:
        """Exact F1 if the pattern's `people` had given the team's answer."""
        return f1_without_habit(self._f1, pattern)

    @cached_property
    def _f1(self) -> PooledF1:
        return PooledF1.of(self._mentions)

    @cached_property
    def links(self) -> LinkSites:
        """The disputes about links and image regions."""
        return find_link_sites(self.grouping)

    @cached_property
    def attributes(self) -> AttributeDisputes:
        """The disputes about attributes and document labels."""
        return find_attribute_disputes(self.grouping.corpus)

    @cached_property
    def counts(self) -> dict[str, int]:
        """Sites by kind."""
        return self.count_by("kind")

    @cached_property
    def surfaces(self) -> dict[str, int]:
        """Sites by surface, the schema sites included."""
        return self.count_by("surface")

    def count_by(self, column: str, sites: Ints | None = None) -> dict[str, int]:
        """The sites, or only the given ones, by `kind` or by `surface`."""
        found = (self.sites[column] if sites is None else self.sites[column].iloc[sites]).value_counts()
        return {name: int(found.get(name, 0)) for name in (KINDS if column == "kind" else SURFACES)}

    @property
    def conclusion(self) -> str:
        """The result in a sentence or two."""
        total, schema = len(self.grouping), sum(len(pattern.sites) for pattern in self.ranked)
        if self.f1_exact is None and self.grouping.corpus.document_labels:
            return "No span lies in text that two annotators read, so only document labels are compared."
        if self.f1_exact is None:
            return "No span lies in text that two annotators read, so there is nothing to compare."
        if not total:
            return f"The annotators disagree on no span: {count(self.unanimous, 'is', 'are')} unanimous."
        opening = f"The annotators disagree in {count(total, 'place')}"
        if not self.ranked and self.grouping.corpus.lacks_text:
            return f"{opening}. The search for questions that recur {NO_TEXT}."
        if not self.ranked:
            return f"{opening}. No question recurs often enough to point at the guideline."
        questions = [pattern for pattern in self.ranked if not pattern.is_broad]
        broad = len(self.ranked) - len(questions)
        patterns = count_patterns([one.is_broad for one in self.ranked])
        found = f"{opening}, of which {schema:,} ({schema / total:.0%}) come down to {patterns}."
        if not questions:
            return f"{found} No single question would settle {'them' if broad > 1 else 'it'}."
        return (
            f"{found} Settling the first{' question' * bool(broad)} would take "
            f"exact F1 from {score(self.f1_exact)} to {score(questions[0].f1_if_settled)}."
        )

    def pattern(self, id: str) -> Pattern:
        for pattern in self.ranked:
            if pattern.id == id:
                return pattern
        raise _unknown("pattern", id, [pattern.id for pattern in self.ranked])

    def select(
        self,
        *,
        kind: str | None = None,
        surface: str | None = None,
        label: str | None = None,
        label_pair: tuple[str | None, str | None] | None = None,
        annotator: str | None = None,
        pair: tuple[str, str] | None = None,
        pattern: str | None = None,
        document: str | None = None,
        text: str | None = None,
    ) -> Ints:
        """The numbers of the sites that pass every given filter, in document order.

        `label`: someone gave it there. `label_pair`: one annotator gave one label and another the other, in
        either order; None stands for no span. `annotator`: they cover the site and did not give its single
        most common version. `pair`: both cover it and differ. `text`: the site contains it, in any case.
        """
        sites, corpus = self.grouping, self.grouping.corpus
        keep = np.ones(len(sites), dtype=np.bool_)
        for column, value, known in (("kind", kind, KINDS), ("surface", surface, SURFACES)):
            if value is not None:
                if value not in known:
                    raise _unknown(column, value, known)
                keep &= (self.sites[column] == value).to_numpy()
        if label is not None:
            rows = sites.rows[corpus.spans.label[sites.rows] == self._label_code(label)]
            keep &= self._among(sites.site_of_row[rows])
        if label_pair is not None:
            x, y = (self._label_code(name) for name in label_pair)
            site, first, second = self._surfaces.label_pairs
            keep &= self._among(site[((first == x) & (second == y)) | ((first == y) & (second == x))])
        if annotator is not None:
            own = self._responses.layer == corpus.layer_index(annotator)
            keep &= self._among(self._responses.site[own & self._outvoted])
        if pair is not None:
            a, b = (self._versions_of(name) for name in pair)
            keep &= (a != b) & (np.minimum(a, b) >= NOTHING)
        if pattern is not None:
            keep &= self._among(self.pattern(pattern).sites)
        if document is not None:
            if document not in corpus.document_index:
                raise _unknown("document", document, corpus.document_index)
            keep &= sites.doc == corpus.document_index[document]
        if text:
            sought = text.casefold()
            keep &= np.array([sought in words for words in self._folded_texts], dtype=np.bool_)
        return np.flatnonzero(keep)

    def with_kinds(self, kinds: Mapping[int, str]) -> "Disagreements":
        """With an adjudicator's own kinds for some sites, whose reason becomes `manual`.

        A site that is overruled leaves its pattern. The pattern's evidence and F1 stay as measured.
        """
        for kind in sorted(set(kinds.values()) - set(KINDS)):
            raise _unknown("kind", kind, KINDS)
        table, overruled = self.sites.copy(), [site for site, kind in kinds.items() if kind != "schema"]
        table.loc[list(kinds), "kind"] = list(kinds.values())
        table.loc[list(kinds), "reason"] = "manual"
        table.loc[overruled, ["pattern", "evidence"]] = None
        kept = []
        for pattern in self.ranked:
            sites = np.setdiff1d(pattern.sites, overruled)
            kept.append(replace(pattern, sites=sites, documents=len(np.unique(self.grouping.doc[sites]))))
        ranked = tuple(sorted((p for p in kept if len(p.sites)), key=lambda p: p.rank))
        return replace(self, sites=table, patterns=_pattern_table(ranked), ranked=ranked)

    def span_pairs(self, a: str, b: str) -> dict[str, int]:
        """Two annotators' overlapping spans by `type`, `boundary` and `both`, and those `missing`."""
        return count_span_pairs(self.grouping, self.select(pair=(a, b)), a, b)

    def to_json(self, sites: Ints | None = None) -> dict[str, Any]:
        """With `sites`, only those are listed and counted, with the patterns that they belong to."""
        data = self.lazy_json(sites)
        return data | {"sites": list(map(with_own_spans, data["sites"]))}

    def lazy_json(self, sites: Ints | None = None) -> dict[str, Any]:
        """`to_json`, with an iterator in place of the list of sites."""
        numbers = np.arange(len(self.grouping)) if sites is None else sites
        chosen = self._among(numbers)
        return {
            "annotators": self.grouping.corpus.names(),
            "counts": self.count_by("kind", sites),
            "surfaces": self.count_by("surface", sites),
            "unanimous": self.unanimous,
            "f1_exact": self.f1_exact,
            "sites": sites_to_json(self._mentions, self.sites, numbers),
            "patterns": [pattern.to_json() for pattern in self.patterns_in(sites)],
            "lapses": [lapse.to_json() for lapse in self.lapses if chosen[lapse.sites].any()],
            **({"patterns_reason": _WORD_PATTERNS} if self.grouping.corpus.lacks_text else {}),
            **({"links": self.links.to_json()} if self.links.undisputed and sites is None else {}),
            "notices": [notice.to_json() for notice in self.notices],
        }

    def patterns_in(self, sites: Ints | None) -> list[Pattern]:
        """The patterns that hold any of these sites, in rank order. None stands for all sites."""
        if sites is None:
            return list(self.ranked)
        chosen = self._among(sites)
        return [pattern for pattern in self.ranked if chosen[pattern.sites].any()]

    @property
    def _responses(self) -> Responses:
        return self._mentions.responses

    def _among(self, numbers: Ints) -> Mask:
        return np.bincount(numbers, minlength=len(self.grouping)) > 0

    def _label_code(self, label: str | None) -> int:
        labels = self.grouping.corpus.labels
        if label is not None and label not in labels:
            raise _unknown("label", label, labels)
        return NOTHING if label is None else labels.index(label)

    def _versions_of(self, annotator: str) -> Ints:
        """An annotator's version in each site, and less than NOTHING where they do not cover it."""
        own = self._responses.layer == self.grouping.corpus.layer_index(annotator)
        versions = np.full(len(self.grouping), NOTHING - 1)
        versions[self._responses.site[own]] = self._responses.version[own]
        return versions

    @cached_property
    def _outvoted(self) -> Mask:
        responses, most = self._responses, np.zeros(len(self.grouping), dtype=np.int64)
        np.maximum.at(most, responses.site, responses.support)
        leading = responses.support == most[responses.site]
        tied: Mask = np.bincount(responses.site[leading], minlength=len(most)) > most
        outvoted: Mask = ~leading | tied[responses.site]
        return outvoted

    @cached_property
    def _folded_texts(self) -> list[str]:
        return [words.casefold() for words in self.sites["text"].tolist()]


def disagreements(corpus: Corpus, *, progress: Progress = silent) -> Disagreements:
    """Find every site, and class it as boundary, type, missing or schema.

    A site is schema when it belongs to a pattern: a question on which the annotators differ far more often
    than their slips explain. Only layers with the role of annotator take part, and there must be two.
    Whitespace at the edges of spans is trimmed, unless the corpus's `trim` is False.
    """
    import pandas as pd

    from nerdiag.analyses.disagreements.patterns.search import find_patterns

    names = corpus.names("annotator")
    if len(names) < 2:
        raise InputError(
            f"Finding disagreements needs two annotators, but the input has {listing(names) or 'none'}"
            f"{' only' if names else ''}. Add another annotator's files, or name them as NAME=PATH.",
            code="too-few-annotators",
        )
    progress("Finding sites", 0.0)
    corpus = for_comparison(corpus)
    sites = find_sites(corpus)
    mentions = Mentions.of(sites)
    progress("Comparing versions", 0.1)
    surfaces = find_surfaces(mentions)
    f1 = PooledF1.of(mentions)
    blanks = Blanks.of(mentions)
    ranked = find_patterns(mentions, blanks, f1, portion(progress, 0.25, 0.95)) if len(sites) else ()
    progress("Listing sites", 0.95)
    table = pd.DataFrame(site_columns(sites, surfaces, ranked), dtype=object).astype(
        {"start": int, "end": int}
    )
    patterns = _pattern_table(ranked)
    notices = corpus.notices + _coverage_notices(sites) + blanks.notices()
    if corpus.lacks_text:
        notices += (Notice("info", "patterns-need-text", Message(_WORD_PATTERNS)),)
    return Disagreements(sites, table, patterns, ranked, f1.value, notices, mentions, surfaces)


def count_patterns(is_broad: Collection[bool]) -> str:
    """Such as `3 questions for the guideline and 1 broad habit`."""
    broad = sum(is_broad)
    questions = [f"{count(len(is_broad) - broad, 'question')} for the guideline"] * (broad < len(is_broad))
    return " and ".join(questions + [count(broad, "broad habit")] * bool(broad))


def _pattern_table(ranked: Collection[Pattern]) -> "pd.DataFrame":
    return message_frame(
        [pattern.to_json() for pattern in ranked], _PATTERN_COLUMNS, "description", "evidence"
    )


def _coverage_notices(sites: Sites) -> tuple[Notice, ...]:
    docs, _ = sites.corpus.coverage.assignments
    if not (docs[1:] == docs[:-1]).any():
        message = (
            "The annotators have no shared documents, so they can neither agree nor disagree. "
            "Check that their files hold the same texts."
        )
        return (Notice("warning", "no-shared-documents", Message(message)),)
    if sites.single:
        message = f"Not compared, because only one annotator read that text: {count(sites.single, 'span')}."
        return (Notice("info", "singly-annotated", Message(message)),)
    return ()


def _unknown(what: str, value: str, known: Collection[str]) -> InputError:
    choices = f"Choose from: {listing(list(known), 12)}." if known else f"No {what} was found."
    return InputError(f"There is no {what} '{value}'. {choices}", code=f"unknown-{what}")
