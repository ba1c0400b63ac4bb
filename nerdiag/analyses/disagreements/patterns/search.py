"""From the disputes of a corpus to a short, ranked list of patterns."""

from dataclasses import replace

import numpy as np

from nerdiag.analyses.disagreements.mentions import Mentions
from nerdiag.analyses.disagreements.patterns.advice import majority_side, people_against
from nerdiag.analyses.disagreements.patterns.blanks import Blanks
from nerdiag.analyses.disagreements.patterns.camps import find_camps
from nerdiag.analyses.disagreements.patterns.candidates import MIN_DISPUTES, count_hypotheses
from nerdiag.analyses.disagreements.patterns.confusions import find_confusions
from nerdiag.analyses.disagreements.patterns.division import divide
from nerdiag.analyses.disagreements.patterns.drafts import PatternDraft, stances_of
from nerdiag.analyses.disagreements.patterns.examples import clearest_examples, has_clear_case
from nerdiag.analyses.disagreements.patterns.facets import Facet, find_facets
from nerdiag.analyses.disagreements.patterns.features import Feature, FeatureSource
from nerdiag.analyses.disagreements.patterns.kinship import families
from nerdiag.analyses.disagreements.patterns.label_set import LabelSet
from nerdiag.analyses.disagreements.patterns.lexicon import is_redacted
from nerdiag.analyses.disagreements.patterns.narrowing import narrow
from nerdiag.analyses.disagreements.patterns.pattern import Pattern
from nerdiag.analyses.disagreements.patterns.pooled_f1 import PooledF1
from nerdiag.analyses.disagreements.patterns.questions import Question, merge_findings
from nerdiag.analyses.disagreements.patterns.sentences import Phrasing
from nerdiag.analyses.disagreements.patterns.significance import AcceptedCandidate, examine
from nerdiag.analyses.disagreements.patterns.tendencies import find_tendencies, tendencies_behind
from nerdiag.analyses.disagreements.patterns.words import WordIndex
from nerdiag.core.messages import Message
from nerdiag.core.progress import Progress, portion, tracked
from nerdiag.corpus.arrays import Ints, Mask

# A split moves an edge too: where larger questions have most of its sites, it asks what they ask.
_OWN_SHARE_OF_SPLIT = 0.4
# A question that arises in only one document is listed if that has this share of all mentions.
_LARGE_DOCUMENT = 0.2
_FEWEST_SENTENCES = 3


def find_patterns(
    mentions: Mentions, blanks: Blanks, f1: PooledF1, progress: Progress
) -> tuple[Pattern, ...]:
    """The patterns of a corpus, by rank.

    Each site goes to one: a pattern about the label set if there is one, and else the largest before
    narrowing. Without the text, only those about the label set can be found.
    """
    free = ~blanks.only_difference
    patterns: list[Pattern] = []

    def add(draft: PatternDraft, goes_with: str | None = None) -> None:
        patterns.append(_finish(draft, f1, goes_with))
        free[patterns[-1].sites] = False

    for draft in LabelSet(mentions).drafts():
        own = free[mentions.responses.site[draft.response]]
        if own.any():
            add(replace(draft, response=draft.response[own], first_side=draft.first_side[own]))
    if not mentions.sites.corpus.lacks_text:
        progress("Reading the words", 0.0)
        source = FeatureSource(WordIndex.of(mentions))
        questions, features = _find_questions(source, blanks, progress)
        for draft in tendencies_behind(questions, list(features), source, free):
            add(draft)
        drafts = _draft_questions(questions, features, source, free.copy(), portion(progress, 0.8, 0.9))
        for draft, leader in tracked(
            _join_kin(drafts, features, source), portion(progress, 0.9, 1.0), "Choosing examples"
        ):
            add(draft, leader)
        for draft in find_tendencies(list(features), source, free):
            if all(pattern.id != draft.id for pattern in patterns):
                add(draft)
    return tuple(sorted(patterns, key=lambda pattern: pattern.rank))


def _find_questions(
    source: FeatureSource, blanks: Blanks, progress: Progress
) -> tuple[list[Question], dict[Facet, list[Feature]]]:
    """The questions that recur, the largest first, and the features of each facet."""
    facets = find_facets(source.words.mentions, blanks.mask)
    features = {
        a: source.of(a) for a in tracked(facets, portion(progress, 0.15, 0.4), "Counting opportunities")
    }
    hypotheses = max(1, sum(count_hypotheses(facet, own) for facet, own in features.items()))
    findings: list[AcceptedCandidate] = []
    for facet in tracked(facets, portion(progress, 0.4, 0.8), "Testing patterns"):
        found = examine(facet, features[facet], source, hypotheses)
        findings += [*found, *find_camps(facet, features[facet], source, found)]
    questions = [part for question in merge_findings(findings, source) for part in divide(question, source)]
    return sorted(questions, key=lambda question: (-len(question.sites), question.id)), features


def _draft_questions(
    questions: list[Question],
    features: dict[Facet, list[Feature]],
    source: FeatureSource,
    free: Mask,
    progress: Progress,
) -> dict[Question, PatternDraft]:
    """The narrowed questions and then the confusions, each at the sites that are still `free`."""
    drafts: dict[Question, PatternDraft] = {}

    def add(phrasing: Phrasing) -> None:
        question = phrasing.question
        if _spans_sentences(source.words.mentions, question.sites):
            draft = phrasing.draft()
            # In a crowd, the few who mix up what the rest agree on have a lapse.
            if not (question.is_confusion and draft.is_broad):
                drafts[question], free[question.sites] = draft, False

    for question in tracked(questions, progress, "Describing patterns"):
        if _is_worth_asking(question, free, source):
            whole = Phrasing(question.at(free), features, source)
            for part in narrow(whole.question, whole.explanation, source):
                if part is whole.question:
                    add(whole)
                elif free[part.sites].any():
                    add(Phrasing(part.at(free), features, source))
    for facet in (facet for facet in features if facet.name == "label"):
        for question in find_confusions(facet, free):
            ids = {question.id, f"{question.id}:rest"} - {known.id for known in drafts}
            if ids and _is_worth_asking(question, free, source):
                add(Phrasing(replace(question.at(free), id=min(ids)), features, source))
    return drafts


def _join_kin(
    drafts: dict[Question, PatternDraft], features: dict[Facet, list[Feature]], source: FeatureSource
) -> list[tuple[PatternDraft, str | None]]:
    """The drafts after merging, each with the id of the question that it goes with, if there is one."""

    def checked(draft: PatternDraft) -> PatternDraft:
        clear = draft.is_broad or has_clear_case(source.words.mentions, draft)
        return draft if clear else draft.as_broad("No place shows this difference alone.")

    asked = [q for q, draft in drafts.items() if draft.topic in ("marking", "label") and not draft.is_broad]
    found: list[tuple[PatternDraft, str | None]] = [
        (checked(draft), None) for question, draft in drafts.items() if question not in asked
    ]
    questions: dict[str | None, str] = {}
    for question, leader in families(asked, source):
        draft = drafts.get(question) or Phrasing(question, features, source).draft()
        if leader in questions:
            why = Message("It goes with a question, and one decision may settle both: {}", questions[leader])
            found.append((draft.as_broad(why), leader))
            continue
        found.append((draft := checked(draft), None))
        if not draft.is_broad:
            questions[draft.id] = draft.description
    return found


def _spans_sentences(mentions: Mentions, sites: Ints) -> bool:
    """Whether the sites lie in more than a sentence or two."""
    if len(np.unique(mentions.sites.doc[sites])) >= _FEWEST_SENTENCES:
        return True
    return len(set(map(mentions.sentence_of, sites.tolist()))) >= _FEWEST_SENTENCES


def _is_worth_asking(question: Question, free: Mask, source: FeatureSource) -> bool:
    """Whether it has enough sites of its own, beyond one document's topic, in words that can be read."""
    sites, mentions = question.sites, question.facet.mentions
    own = sites[free[sites]]
    if len(own) < max(MIN_DISPUTES, _OWN_SHARE_OF_SPLIT * len(sites) * (question.facet.name == "split")):
        return False
    doc, offsets = mentions.sites.doc[own], mentions.sites.corpus.offsets
    if np.ptp(doc) == 0:
        within = offsets.searchsorted(mentions.start, side="right") - 1 == doc[0]
        if within.mean() < _LARGE_DOCUMENT:
            return False
    words = source.disputed_words(question.facet, question.disputes[question.facet])
    return 2 * sum(map(is_redacted, words)) <= len(words)


def _finish(draft: PatternDraft, f1: PooledF1, goes_with: str | None) -> Pattern:
    mentions = f1.mentions
    sites = np.unique(mentions.responses.site[draft.response])
    majority, names = majority_side(draft.stances), mentions.sites.corpus.names()
    in_disputes = stances_of(names, mentions.responses.layer[draft.response], draft.first_side)
    return Pattern(
        draft.id,
        draft.topic,
        draft.description,
        draft.reason,
        draft.evidence,
        draft.labels,
        sites,
        len(np.unique(mentions.sites.doc[sites])),
        draft.sides,
        draft.stances,
        clearest_examples(mentions, draft),
        draft.conditions,
        draft.answers,
        f1.if_settled(draft.response, draft.first_side),
        majority,
        people_against(draft.stances, in_disputes),
        draft.detail,
        draft.is_broad,
        goes_with,
    )
