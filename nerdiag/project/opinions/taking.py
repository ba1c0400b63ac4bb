"""The step that takes answers into a project."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nerdiag.core.errors import InputError
from nerdiag.core.wording import count, listing
from nerdiag.project.opinion_wording import describe_lost
from nerdiag.project.opinions.answers_file import Answers
from nerdiag.project.opinions.editions import state_of_edition
from nerdiag.project.project import ProjectFile
from nerdiag.project.records import Place, Remark, Step
from nerdiag.project.reload.colleague import moved_onto

_FATES = {
    "new": "new",
    "updated": "updated",
    "known": "already here",
    "older": "older than what is here, and passed over",
    "gone": "on words or labels that are gone",
}


@dataclass(frozen=True)
class TakenAnswers:
    """`step` is None if there is nothing new. `places` are all that the answers are about.

    `counts` has the number of answers with each fate.
    """

    step: Step | None
    places: list[Place]
    sentences: list[str]
    counts: dict[str, int]


def take_answers(project: ProjectFile, files: Sequence[Answers]) -> TakenAnswers:
    """At each place, a person's latest answer holds. Gold, flags and notes stay as they are."""
    ours, remarks, sentences = project.adjudication, dict[Place, Remark](), list[str]()
    authors, taken, counts = dict[str, str](), set[tuple[Place, str]](), Counter[str]()
    for answers in files:
        asked = state_of_edition(project, answers.edition)
        if asked is None:
            raise InputError(
                "These answers belong to another project, or to a copy of this one that was reloaded or "
                "relabelled on its own. Take them in the project that the questions came from.",
                file=answers.source,
                code="other-project",
            )
        given = {place: Remark(opinions=(one,)) for place, one in answers.opinions(asked).items()}
        gone: dict[Place, Remark] = {}
        if asked.inputs is not ours.inputs:
            asked.ledger.remarks.update(given)
            moved = moved_onto(ours, asked)
            given, gone = moved.remarks, moved.gone_remarks
        fates, changed = Counter(gone=len(gone)), 0
        for place, (opinion,) in ((place, remark.opinions) for place, remark in given.items()):
            remark = remarks.setdefault(place, ours.remark(place))
            had = next((one for one in remark.opinions if one.person == opinion.person), None)
            if had and had.time >= opinion.time:
                fates["known" if had.time == opinion.time else "older"] += 1
                continue
            fates["updated" if had else "new"] += 1
            changed += opinion.changed
            remarks[place] = replace(remark, opinions=remark.joined(Remark(opinions=(opinion,))).opinions)
            authors.setdefault(opinion.person, opinion.author)
            taken.add((place, opinion.person))
        sentences.append(_outcome(answers.author, fates))
        counts += fates
        if changed:
            sentences.append(
                f"The annotations or the text have changed under {count(changed, 'answer')} since the "
                "questions were sent. Each has moved with its words, and is marked."
            )
        sentences += [
            f"Not taken: {describe_lost(remark.opinions[0], place, asked.inputs.text(place.document))}"
            for place, remark in gone.items()
        ]
    summary = f"Take {count(len(taken), 'second opinion')} from {listing(list(authors.values()))}"
    step = Step(
        "opinions", summary, remarks={at: new for at, new in remarks.items() if new != ours.remark(at)}
    )
    return TakenAnswers(step if taken else None, list(remarks), sentences, {f: counts[f] for f in _FATES})


def _outcome(author: str, fates: Counter[str]) -> str:
    parts = [f"{fates[fate]:,} {words}" for fate, words in _FATES.items() if fates[fate]]
    return f"{count(fates.total(), 'answer')} from {author}{': ' * bool(parts)}{'; '.join(parts)}."
