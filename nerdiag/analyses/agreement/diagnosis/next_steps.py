"""The three things to do next: those that would raise agreement most."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.agreement.diagnosis import gains
from nerdiag.analyses.agreement.diagnosis.findings import Evidence
from nerdiag.analyses.agreement.diagnosis.label_families import LabelFamilies
from nerdiag.analyses.agreement.diagnosis.open_questions import OpenQuestion, Questions
from nerdiag.analyses.agreement.diagnosis.profiles import Profiles
from nerdiag.analyses.agreement.diagnosis.weakest_attribute import is_weak, weakest_first
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.core.messages import Message, joined
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing, percent, person, person_listing, points

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements
    from nerdiag.analyses.disagreements.patterns.lapses import Lapse

STEPS = 3
GAIN_NOTE = (
    "Each gain is agreement counted again on your data, with only that one thing put right. "
    "Steps can overlap, so their gains do not add up."
)
# A smaller gain would be shown as none.
_LEAST_GAIN = 0.001
# More people than this who overlook mentions are a matter for the whole team.
_FEW_PEOPLE = 3
# A habit or lapses explain why someone stands apart if they give this share of the gain of leaving them out.
_EXPLAINS = 0.5


@dataclass(frozen=True, slots=True)
class NextStep:
    """Something to do, and agreement `before` and `after` it.

    `measure` is `f1_exact`, or `agreement` for an attribute's own. `assumption` says what was changed to get
    `after`. `evidence` and `sites` are as in a finding. `people` are those whom it concerns, if not
    the team. Steps that share one of their `label_pairs` would repeat each other, so only one is offered.
    """

    code: str
    title: str
    message: str
    before: float
    after: float
    assumption: str
    evidence: Evidence
    sites: Mapping[str, Any] = field(default_factory=dict)
    people: tuple[str, ...] = ()
    label_pairs: frozenset[tuple[str, str]] = frozenset()
    measure: str = "f1_exact"
    lapse: int | None = None
    """The position in `Disagreements.lapses` of the one that the message quotes."""

    @property
    def gain(self) -> float:
        return self.after - self.before

    @property
    def points(self) -> str:
        return points(self.before, self.after)

    @property
    def change(self) -> str:
        return f"{self.before:.1%} to {self.after:.1%}"

    @property
    def outcome(self) -> str:
        what = "agreement" if self.measure == "f1_exact" else "agreement on it"
        return Message("{}, {} would go from {} ({}).", self.assumption, what, self.change, self.points)

    def to_json(self) -> dict[str, Any]:
        keys = "code title message measure before after gain outcome evidence sites people"
        return {key: plain(getattr(self, key)) for key in keys.split()}


def find_next_steps(
    agreement: Agreement, questions: Questions | None, profiles: Profiles, families: LabelFamilies
) -> tuple[NextStep, ...]:
    """Up to three steps, the largest gain first. Labels fill the places that no definite cause takes.

    No step leads back to disputes that the lead has answered or dismissed.
    """
    if agreement.problem:
        return ()
    found, fillers = list(_attributes(agreement, questions)), list[NextStep]()
    if (now := agreement.measures["f1_exact"].value) is not None:
        if questions:
            found += [_question(agreement, questions.disputes, one, now) for one in questions.open]
            found += _lapses(questions.disputes, now)
        broad = [*_outliers(agreement, profiles, now, found), *_families(families, now)]
        found += [step for step in broad if not (questions and questions.cover(step.sites))]
        fillers += _labels(agreement, now)
    chosen: list[NextStep] = []
    for step in _by_gain(found):
        if len(chosen) < STEPS and not any(step.label_pairs & other.label_pairs for other in chosen):
            chosen.append(step)
    asked = [step.sites["pattern"] for step in chosen if "pattern" in step.sites]
    for step in _by_gain(fillers):
        if len(chosen) < STEPS and not (questions and questions.cover(step.sites, asked)):
            chosen.append(step)
    # A gain on one attribute is not in the figure of the verdict, so it never leads.
    return tuple(sorted(chosen, key=lambda step: (step.measure != "f1_exact", -step.gain)))


def _by_gain(steps: list[NextStep]) -> list[NextStep]:
    return sorted((step for step in steps if step.gain >= _LEAST_GAIN), key=lambda step: -step.gain)


def _question(
    agreement: Agreement, disputes: "Disagreements", question: OpenQuestion, now: float
) -> NextStep:
    (pattern, *merged), sites = question.patterns, question.sites
    documents = len(set(disputes.grouping.doc[sites].tolist()))
    where = f"It comes up in {count(len(sites), 'place')} in {count(documents, 'document')}."
    title: str = Message("Settle in the guideline: {}", question.text)
    code, message = "guideline", where
    after, assumption = question.f1_if_settled(now), "If everyone gave the same answer there"
    if merged:
        assumption = "Adding up the gains of the merged questions"
    elif pattern.id.startswith("spelling:"):
        usual, odd = pattern.labels
        code, title = "spelling", f"Fix the spelling of a label: {odd} or {usual}"
        after, assumption = gains.f1_if_merged(agreement, pattern.labels), "With one spelling"
    elif pattern.advice == "person":
        people = person_listing(pattern.people, _FEW_PEOPLE)
        code, title = "habit", Message("Talk to {}: {}", people, question.text)
        message = f"The rest of the team agrees on the answer. {where}"
        after, assumption = disputes.f1_without_habit(pattern), "If they gave the team's answer there"
    # The list of questions shows the gain of settling each, which need not be this step's.
    if (settled := points(now, question.f1_if_settled(now))) != points(now, after):
        counted = "their change alone" if code == "habit" else "every use of the label"
        message += f" The gain counts {counted}; one answer from everyone in these places gives {settled}."
    about_labels = (one for one in question.patterns if one.topic in ("label", "label-set"))
    pairs = frozenset(pair for one in about_labels for pair in _label_pairs(one.labels))
    return NextStep(
        code,
        title,
        message,
        now,
        after,
        assumption,
        "patterns",
        {"pattern": pattern.id},
        () if merged else pattern.people,
        pairs,
    )


def _label_pairs(labels: tuple[str, ...]) -> frozenset[tuple[str, str]]:
    return frozenset((a, b) for a in labels for b in labels if a < b)


def _lapses(disputes: "Disagreements", now: float) -> Iterator[NextStep]:
    """A step for each person's oversights, or one for the team's, and one for each label mistaken."""

    def step(title: str, lapses: list["Lapse"], sites: Mapping[str, Any]) -> NextStep:
        first, *others = lapses
        more = count(sum(lapse.count for lapse in others), "more mention")
        sentences = [first.description, *[f"Other such lapses come to {more}."] * bool(others)]
        if len(disputes.grouping.corpus.layers) == 2:
            sentences.append("With only two readers, check who is right first.")
        message = joined(" ", sentences)
        after, assumption = disputes.f1_without_lapses(lapses), "Without these lapses"
        people = tuple(dict.fromkeys(lapse.annotator for lapse in lapses))
        quoted = disputes.lapses.index(first)
        return NextStep(
            "lapses", title, message, now, after, assumption, "sites", sites, people, lapse=quoted
        )

    overlooked: dict[str, list[Lapse]] = defaultdict(list)
    mislabelled: dict[str, list[Lapse]] = defaultdict(list)
    for lapse in disputes.lapses:
        (overlooked if lapse.instead is None else mislabelled)[lapse.annotator].append(lapse)
    if len(overlooked) > _FEW_PEOPLE:
        everyone = [lapse for lapse in disputes.lapses if lapse.instead is None]
        title = f"Ask {len(overlooked):,} annotators to read more closely"
        yield step(title, everyone, {"kind": "missing"})
    else:
        for name, own in overlooked.items():
            label = {"label": own[0].label} if len(own) == 1 else {}
            title = Message("Talk to {} about overlooked mentions", person(name))
            yield step(title, own, {"kind": "missing", "annotator": name, **label})
    for name, own in mislabelled.items():
        labels = {"label_pair": (own[0].label, own[0].instead)} if len(own) == 1 else {"surface": "type"}
        yield step(
            Message("Talk to {} about mistaken labels", person(name)), own, {"annotator": name, **labels}
        )


def _outliers(
    agreement: Agreement, profiles: Profiles, now: float, others: list[NextStep]
) -> Iterator[NextStep]:
    """Only where no other step says what these people do differently, which would be of more use."""
    flags = [flag for flag in profiles.flags if flag.kind == "outlier"]
    names = [flag.annotators[0] for flag in flags]
    after = gains.f1_without(agreement, names) if names else None
    explained = max((step.gain for step in others if set(step.people) & set(names)), default=0)
    if after is not None and explained < _EXPLAINS * (after - now):
        yield NextStep(
            "outlier",
            Message("Review the work of {}", person_listing(names, _FEW_PEOPLE)),
            flags[0].message,
            now,
            after,
            "Without their work",
            "annotators" if names[1:] else "sites",
            {"annotator": names[0]},
            tuple(names),
        )


def _families(families: LabelFamilies, now: float) -> Iterator[NextStep]:
    for family in families.families:
        a, b, times = families.commonest_in(family)
        yield NextStep(
            "label-family",
            f"Spell out how {listing(family.labels)} differ, or merge them",
            f"One annotator gave {a} and another {b} to the same mention {count(times, 'time')}.",
            now,
            family.f1_if_merged,
            "With them as one label",
            "families",
            {"label_pair": (a, b)},
            label_pairs=_label_pairs(family.labels),
        )


def _attributes(agreement: Agreement, questions: Questions | None) -> Iterator[NextStep]:
    """Attributes have a measure of their own, so beside spans only the weakest competes."""
    ranked = weakest_first([one for one in agreement.by_attribute if one.where_set.items])
    ranked = [one for one in ranked if not (questions and questions.cover_attribute(one.attribute.key))]
    for one in ranked if agreement.without_spans else filter(is_weak, ranked[:1]):
        for a, b, times in one.met.confused[:1].tolist():
            template = "between {} and {}" if a else "on whether to give {}"
            what = Message(template, one.value_name(b), one.value_name(a))
            yield NextStep(
                "weak-attribute",
                Message("Spell out how to choose the {}", one.title),
                Message("Annotators differ most often {} ({}).", what, count(times, "time")),
                one.overall.agreement.value or 0,
                gains.agreement_if_told_apart(one, a, b),
                "Without that one dispute",
                "attributes",
                measure="agreement",
            )


def _labels(agreement: Agreement, now: float) -> Iterator[NextStep]:
    table = agreement.labels[agreement.labels["f1_exact"] < 1]
    for label, spans, f1 in table[["label", "spans", "f1_exact"]].itertuples(index=False):
        yield NextStep(
            "weak-label",
            f"Go through the disputes about {label} together",
            f"Annotators agree on {percent(f1)} of its {count(spans, 'span')}.",
            now,
            gains.f1_if_label_settled(agreement, label),
            "If everyone followed the majority on its spans",
            "labels",
            {"label": label},
        )
