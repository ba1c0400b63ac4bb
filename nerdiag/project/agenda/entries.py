"""The stored agenda, set beside the questions that the annotators' work raises now."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from nerdiag.analyses.disagreements.analysis import count_patterns
from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, joined
from nerdiag.core.wording import count, listing, points, quote
from nerdiag.corpus.attributes import Attribute
from nerdiag.project.agenda.questions import Question
from nerdiag.project.ledger import Ledger
from nerdiag.project.records import AgendaItem, Asked, Option, Rule, RuleAnswer, Subject, subject_of
from nerdiag.project.rules import rule_id

_VALUE_SIDES = {
    "unset": "only some annotators set {name}, leave it unset",
    "set": "only some annotators set {name}, use the value that they gave",
    "the higher": "annotators rate {name} differently, use the higher value",
    "the lower": "annotators rate {name} differently, use the lower value",
    "included": "annotators differ only on whether {member} belongs in {name}, include it",
    "left out": "annotators differ only on whether {member} belongs in {name}, leave it out",
}


@dataclass(frozen=True, eq=False)
class Entry:
    """One question as the lead sees it, stored or not. `live` is empty once it no longer arises.

    `answer` is the one in force, whether it was recorded here or its rule was made elsewhere.
    """

    id: str
    item: AgendaItem
    live: tuple[Question, ...]
    answer: Option | None

    @property
    def text(self) -> str:
        return self.item.wording or self.item.asked[0].text

    @property
    def subject(self) -> Subject:
        rules = (rule for option in self.options for rule in option.rules)
        return self.live[0].subject if self.live else next(map(subject_of, rules), "spans")

    @property
    def options(self) -> list[Option]:
        return _options(self.item.asked)

    @property
    def majority(self) -> Option | None:
        """What most annotators do."""
        titles = [question.sides[question.majority] for question in self.live[:1]]
        return next((option for option in self.options if option.title in titles), None)

    @property
    def is_tied(self) -> bool:
        """Whether as many annotators lean each way, so that `majority` is only a place to start."""
        stances = self.live[0].stances if self.live else ()
        return not sum((one.first > one.second) - (one.first < one.second) for one in stances)

    @property
    def is_broad(self) -> bool:
        """It stops being so once the lead has put it in their own words."""
        return not self.item.wording and any(question.is_broad for question in self.live[:1])

    @property
    def sites(self) -> list[int]:
        return sorted({site for question in self.live for site in question.sites})

    def question_at(self, site: int) -> Question:
        return next(question for question in self.live if site in question.sites)

    @property
    def figures(self) -> str:
        """`48 places · +3.1 points`. The gains of merged questions add up only roughly."""
        if not self.live:
            return "No longer found"
        places = "Broad habit · " * self.is_broad + count(len(self.sites), "place")
        if not (changes := [question.f1 for question in self.live if question.f1]):
            return places
        now = changes[0][0]
        after = min(changes[0][1] + sum(settled - now for _, settled in changes[1:]), 1)
        return f"{places} · {'about ' * (len(changes) > 1)}{points(now, after)}"


class Agenda:
    """`entries` has every question once: those that arise, in their rank, and then those that are gone."""

    def __init__(self, ledger: Ledger | None, questions: Sequence[Question]) -> None:
        self.stored: Mapping[str, AgendaItem] = dict(ledger.agenda) if ledger else {}
        self.rules: Mapping[str, Rule] = ledger.rules if ledger else {}
        self._questions = {question.asked.id: question for question in questions}
        taken = {asked.id for item in self.stored.values() for asked in item.asked}
        # An id may name a label, so after a renaming only the answers tell that it is the same question.
        self._free = {_gist(q.asked): q for q in questions if q.asked.id not in taken and q.asked.options}
        stored = [self._stored_entry(id, item) for id, item in self.stored.items()]
        home = {question.asked.id: entry for entry in stored for question in entry.live}
        ranked = [
            home.get(q.asked.id) or self._entry(q.asked.id, AgendaItem((q.asked,), q.examples), [q])
            for q in questions
        ]
        self.entries = list(dict.fromkeys([*ranked, *stored]))

    @property
    def listed(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.item.dismissed]

    @property
    def picked(self) -> list[Entry]:
        """Those on the agenda, in its order."""
        own = (entry for entry in self.listed if entry.item.position)
        return sorted(own, key=lambda entry: (entry.item.position, entry.id))

    @property
    def dismissed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.item.dismissed]

    def in_words(self, sites: int) -> str:
        """How many of this number of sites of spans come down to the listed questions."""
        own = [entry for entry in self.listed if entry.live and entry.subject == "spans"]
        opening = f"The annotators disagree in {count(sites, 'place')}"
        if not own:
            return f"{opening}."
        places, answered = sum(len(entry.sites) for entry in own), sum(bool(entry.answer) for entry in own)
        questions = count_patterns([entry.is_broad for entry in own])
        so_far = f", {answered:,} answered" * bool(answered)
        return f"{opening}, of which {places:,} ({places / sites:.0%}) come down to {questions}{so_far}."

    def find(self, id: str | None) -> Entry | None:
        """By its own id, or by that of a pattern that it holds."""
        holding = (e for e in self.entries if id == e.id or any(id == asked.id for asked in e.item.asked))
        return next(holding, None)

    def __getitem__(self, id: str) -> Entry:
        if entry := self.find(id):
            return entry
        raise InputError(f"There is no question {id!r}. List the questions again.", code="unknown-question")

    def _stored_entry(self, id: str, item: AgendaItem) -> Entry:
        now = [self._questions.get(one.id) or self._free.pop(_gist(one), None) for one in item.asked]
        asked = tuple(new.asked if new else old for old, new in zip(item.asked, now, strict=True))
        return self._entry(id, replace(item, asked=asked), filter(None, now), item.asked)

    def _entry(
        self, id: str, item: AgendaItem, live: Iterable[Question], earlier: Sequence[Asked] = ()
    ) -> Entry:
        answer, options = item.answer, _options(earlier) + _options(item.asked)
        if not answer or (answer.rules and not any(map(self._in_force, answer.rules))):
            answer = next((one for one in options if all(map(self._in_force, one.rules))), None)
        return Entry(id, item, tuple(live), answer)

    def _in_force(self, rule: RuleAnswer) -> bool:
        return bool(self.rules) and rule_id(rule) in self.rules


def statement(option: Option) -> str:
    """What an answer says. A side with a rule for each pair of values is said in one sentence."""
    values = [rule for rule in option.rules if isinstance(rule, ValueAnswer)]
    is_long = len(values) > 1 or any(len(value) > 1 for rule in values for value in rule.among)
    if not (is_long and option.title in _VALUE_SIDES):
        return joined(" ", [rule.message for rule in option.rules]) or option.title
    members = {item for rule in values for item in set(rule.among[0]) ^ set(rule.among[-1])}
    side = Message(
        _VALUE_SIDES[option.title],
        name=listing(list(dict.fromkeys(Attribute(rule.name).cited for rule in values))),
        member=listing([quote(item, kind="free") for item in sorted(members)]),
    )
    return Message("For {}, where {}.", listing(list(dict.fromkeys(rule.scope for rule in values))), side)


def _options(asked: Sequence[Asked]) -> list[Option]:
    """Merged questions share the answers that have the same title."""
    rules: dict[str, list[RuleAnswer]] = {}
    for option in (option for one in asked for option in one.options):
        rules.setdefault(option.title, []).extend(option.rules)
    return [Option(title, tuple(own)) for title, own in rules.items()]


def _gist(asked: Asked) -> Hashable:
    rules = (rule for option in asked.options for rule in option.rules)
    return frozenset(
        (rule.action, frozenset(rule.conditions), rule.label) if isinstance(rule, Answer) else rule_id(rule)
        for rule in rules
    )
