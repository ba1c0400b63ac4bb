"""What to do about a pattern: change the guideline, or talk to those who stand against the team."""

from collections.abc import Sequence

from nerdiag.analyses.disagreements.patterns.pattern import Pattern, Stance
from nerdiag.core.messages import Message
from nerdiag.core.wording import person_listing

# "A few people" are at most this share of those who met the question.
_FEW = 1 / 3
# The rest of the team agrees if it takes one side this often.
_UNITED = 0.8
# And if, of those with enough choices, hardly any take that side less often than this.
_OF_ONE_MIND, _ENOUGH_TO_JUDGE, _STRAGGLERS = 0.7, 5, 0.1
# Nobody is named for fewer choices against the team.
_LEAST_CHOICES = 3
_NAMED = 4


def what_to_do(pattern: Pattern) -> str:
    if not pattern.people:
        return "The team is split or wavers: settle it in the guideline."
    return Message(
        "Agree on it with {}: the rest of the team is of one mind.", person_listing(pattern.people, _NAMED)
    )


def majority_side(stances: Sequence[Stance]) -> int:
    """The side, 0 or 1, to which more annotators lean. On a tie, the one that was taken more often."""
    people = sum((s.first > s.second) - (s.first < s.second) for s in stances)
    return int((people, sum(s.first - s.second for s in stances)) < (0, 0))


def people_against(stances: Sequence[Stance], in_disputes: Sequence[Stance]) -> tuple[str, ...]:
    """The dissenters, unless they are a camp: too many to name, with a fair part of all choices."""
    side, few = majority_side(stances), dissenters_anywhere(stances, in_disputes)
    along = sum(s.second if side else s.first for s in stances)
    is_camp = len(few) > _NAMED and along < _UNITED * sum(s.first + s.second for s in stances)
    return () if is_camp else few


def dissenters_anywhere(stances: Sequence[Stance], in_disputes: Sequence[Stance]) -> tuple[str, ...]:
    """The dissenters wherever the question arose, or else where it was disputed."""
    side = majority_side(stances)
    return dissenters(stances, side) or dissenters(in_disputes, side)


def dissenters(stances: Sequence[Stance], side: int) -> tuple[str, ...]:
    """The few who mostly go against a team that agrees on `side`. Empty if the team is split or wavers."""
    choices = {s.annotator: (s.second, s.first) if side else (s.first, s.second) for s in stances}
    few = [name for name, (along, against) in choices.items() if against >= max(along, _LEAST_CHOICES)]
    rest = [pair for name, pair in choices.items() if name not in few]
    united = sum(along for along, _ in rest) >= _UNITED * sum(map(sum, rest))
    # A busy colleague who agrees must not hide another who is of two minds.
    judged = [along / (along + against) for along, against in rest if along + against >= _ENOUGH_TO_JUDGE]
    united &= sum(share < _OF_ONE_MIND for share in judged) <= _STRAGGLERS * len(judged)
    if not united or len(few) > _FEW * len(choices):
        return ()
    return tuple(sorted(few, key=lambda name: (-choices[name][1], name)))
