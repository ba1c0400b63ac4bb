"""The `compare` job: whether agreement changed from round to round."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from nerdiag.api.inputs import Opened, is_one_project, open_inputs, project_path
from nerdiag.api.jobs import cite
from nerdiag.api.options import (
    InputOptions,
    Source,
    as_sources,
    bootstrap_option,
    is_path,
    option,
    seed_option,
    width_option,
)
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.messages import free_text
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import score
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.rounds.analysis import Rounds
    from nerdiag.analyses.rounds.questions import DatedQuestion, DatedRule, Fate
    from nerdiag.analyses.rounds.trend import Trend
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.reports.model import Report


@dataclass(frozen=True, kw_only=True)
class CompareOptions(InputOptions):
    """Each input is a round, and stands between any `before` and `after`. With `by`, they are one corpus."""

    before: tuple[Source, ...] = option((), "Part of the first round; repeat it.", "PATH")
    after: tuple[Source, ...] = option((), "Part of the last round; repeat it.", "PATH")
    by: str | None = option(
        None,
        "Divide one corpus into rounds: date, day, week, month, folder, batch:N, FIELD or week:FIELD.",
        "HOW",
    )
    width: float = width_option()
    bootstrap: int = bootstrap_option()
    seed: int = seed_option()


@dataclass(frozen=True, eq=False, repr=False)
class CompareResult(Result):
    analysis: "Rounds"

    trend: ClassVar["Trend"]
    questions: ClassVar[tuple["Fate", ...]]
    rules: ClassVar[tuple["Fate", ...]]
    labels: ClassVar["pd.DataFrame"]
    patterns: ClassVar["pd.DataFrame"]

    def __repr__(self) -> str:
        before, after = (score(each.measures["f1_exact"].value) for each in (self.before, self.after))
        return f"<Rounds: exact F1 from {before} to {after}>"

    def _report(self) -> "Report":
        from nerdiag.reports.content.rounds import rounds_report

        return rounds_report(self.analysis)


def run(inputs: Source, options: CompareOptions, progress: Progress = silent) -> CompareResult:
    from nerdiag.analyses.rounds.analysis import compare

    given, step = as_sources(inputs), portion(progress, 0, 0.3)
    if len(given) == 2 and not (options.before or options.after or options.by):
        given, options = (), replace(options, before=given[:1], after=given[1:])
    rounds = _rounds(given, options)
    try:
        read, corpora, parts = _read(rounds, options, options.by, step)
    except InputError as error:
        # A folder that is no corpus with folders in its ids may hold a corpus in each of its folders.
        if options.by != "folder" or len(rounds := _folders(given)) < 2:
            raise
        like = given[0] if isinstance(given[0], Opened) else None
        try:
            read, corpora, parts = _read(rounds, options, None, step, like)
        except InputError as second:
            raise (second if error.code == "bad-rounds" else error) from None
    dated = [
        _dated(sources, number if read[1:] else None, read[-1], is_last=number == len(read) - 1)
        for number, sources in enumerate(rounds)
    ]
    parts["rules"] = [rule for rules, _, _ in dated for rule in rules]
    parts["answered"] = [question for _, questions, _ in dated for question in questions]
    parts["revised"] = {id: text for _, _, revised in dated for id, text in revised.items()}
    resampling: dict[str, Any] = {"bootstrap": options.bootstrap, "seed": options.seed}
    step = portion(progress, 0.3, 1)
    result = compare(*corpora, **parts, **resampling, width=options.width, progress=step)
    # A command has no way to give several paths for a round in the middle.
    if not options.by:
        given = tuple((one,) if isinstance(one, Opened) and len(one.paths) != 1 else one for one in given)
    settings = read[-1].options.to_json() | resampling | ({"by": options.by} if options.by else {})
    return CompareResult(result, cite("compare", given, options, read, **settings))


def ways_to_divide(opened: Opened, progress: Progress = silent) -> list[str]:
    """The values of `by` that suit a corpus."""
    from nerdiag.analyses.rounds import division

    ways = opened.memo("ways to divide", lambda: division.ways_to_divide(opened.corpus))
    return ["folder", *ways] if "folder" not in ways and _has_round_folders(opened) else ways


def _has_round_folders(opened: Opened) -> bool:
    """Whether the open folder holds folders that are neither one person's nor one document's."""
    from nerdiag.analyses.rounds.counts import MIN_UNITS
    from nerdiag.analyses.rounds.division import MOST_ROUNDS

    folders = {Path(str(path)).name for (path,) in _folders((opened,))}
    if not opened.plan or not 2 <= len(folders) <= min(MOST_ROUNDS, len(opened.corpus.documents) / MIN_UNITS):
        return False
    people: dict[str, set[str]] = defaultdict(set)
    for file in opened.plan.inputs[0].files:
        people[file.path.partition("/")[0]].update(file.layers.values())
    # A file that names its own annotators has none in the plan.
    return people.keys() == folders and all(len(own) != 1 for own in people.values())


def _rounds(given: tuple[Source, ...], options: CompareOptions) -> list[tuple[Source, ...]]:
    """The sources of each round, or of the one corpus that is to be divided."""
    if options.by:
        if options.before or options.after or not given:
            raise InputError("--by divides one corpus: give its paths, and no --before or --after.")
        return [given]
    rounds = [own for own in (options.before, *map(as_sources, given), options.after) if own]
    if len(rounds) < 2 or bool(options.before) != bool(options.after):
        raise InputError(
            "Give a path for each round, or each path with --before or --after, or one corpus with --by."
        )
    return rounds


def _folders(given: tuple[Source, ...]) -> list[tuple[Source, ...]]:
    """Each folder within the one that is given, as a round."""
    from nerdiag.analyses.rounds.division import folders_in_order

    paths = [Path(path) for one in given for path in _paths_of(one)]
    if len(paths) != 1:
        return []
    names = sorted(own.name for own in paths[0].glob("*/") if not own.name.startswith((".", "__")))
    return [(str(paths[0] / name),) for name in folders_in_order(names)]


def _read(
    rounds: Sequence[tuple[Source, ...]],
    options: CompareOptions,
    by: str | None,
    progress: Progress,
    like: Opened | None = None,
) -> tuple[list[Opened], list["Corpus"], dict[str, Any]]:
    """What was opened, the rounds' corpora, and what else `compare` is to know of them."""
    from nerdiag.analyses.rounds.division import divide

    read = _open_rounds(rounds, options, progress, like)
    if not by:
        return read, [each.corpus for each in read], {"names": _names(rounds)}
    whole, division = read[0].corpus, divide(read[0].corpus, by)
    corpora = [whole.select(documents=own) for own in division.documents]
    return read, corpora, {"names": division.names, "whole": whole, "notes": division.notes}


def _open_rounds(
    rounds: Sequence[tuple[Source, ...]], options: CompareOptions, progress: Progress, like: Opened | None
) -> list[Opened]:
    """Rounds that are the folders of an open corpus, `like`, get the choices that it was opened with."""
    from nerdiag.loading.input_choices import asking_only_for

    share = 1 / len(rounds)
    with asking_only_for(rounds[-1] if len(rounds) > 1 else ()):
        step = portion(progress, 0, share)
        last = _earlier(rounds[-1], like, step) if like else open_inputs(rounds[-1], options, step)
    read = []
    for number, sources in enumerate(rounds[:-1], 1):
        with asking_only_for(sources):
            step = portion(progress, number * share, (number + 1) * share)
            read.append(_earlier(sources, like or last, step))
    return [*read, last]


def _names(rounds: Sequence[tuple[Source, ...]]) -> list[str]:
    """The last part of each round's path, or the folder above where those are alike, or else its number."""
    from nerdiag.analyses.rounds.division import round_name

    paths = [[Path(path).absolute() for one in own for path in _paths_of(one)] for own in rounds]
    for name_of in (lambda path: path.name, lambda path: path.parent.name):
        found = [list(dict.fromkeys(map(name_of, own))) for own in paths]
        names = [f"{own[0]} and {len(own) - 1} more" if own[1:] else "".join(own) for own in found]
        if len(set(filter(None, names))) == len(list(filter(None, names))):
            return [round_name(name, n) if name else f"round {n}" for n, name in enumerate(names, 1)]
    return []


def _paths_of(source: Any) -> Sequence[str]:
    return source.paths if isinstance(source, Opened) else [source] if is_path(source) else []


def _dated(
    sources: tuple[Source, ...], number: int | None, last: Opened, *, is_last: bool
) -> tuple[list["DatedRule"], list["DatedQuestion"], dict[str, str | None]]:
    """The rules, and the answered and the revised questions, about spans of a round that is a project.

    They are given in the labels of the last round.
    """
    if not is_one_project(sources):
        return [], [], {}
    from nerdiag.analyses.disagreements.answers.answer import Answer
    from nerdiag.analyses.rounds.questions import DatedQuestion, DatedRule, Moment
    from nerdiag.project.project import read_dates, read_ledger
    from nerdiag.project.rules import rule_id

    path = project_path(sources)
    ledger, changes = read_ledger(path, {}), () if is_last or not last.config else last.config.label_changes
    dates = {name: Moment(*date, number) for name, date in read_dates(path).items()}

    def restated(rule: object) -> Answer | None:
        answer = rule if isinstance(rule, Answer) else None
        for mapping in (*({old: new} for old, new in changes), last.options.map):
            answer = answer and answer.relabelled(mapping)
        return answer

    questions, source = [], dict[str, str]()
    revised: dict[str, str | None] = {}
    for id, item in ledger.agenda.items():
        if item.dismissed:
            revised |= dict.fromkeys(asked.id for asked in item.asked)
        elif item.wording:
            # Merged questions keep a row each, so the wording goes to the first.
            revised[item.asked[0].id] = free_text(item.wording)
        if not item.answer:
            continue
        names = [name for name in map(rule_id, item.answer.rules) if name in ledger.rules]
        # An answer whose rules were all withdrawn no longer stands.
        for name in names[:1] if item.answer.rules else [id]:
            for asked in item.asked:
                source |= {rule_id(rule): asked.id for option in asked.options for rule in option.rules}
                sides = (restated(rule) for option in asked.options[:2] for rule in option.rules)
                questions.append(DatedQuestion(asked.id, asked.text, tuple(filter(None, sides)), dates[name]))
    rules = [
        DatedRule(source.get(name), answer, dates[name])
        for name, rule in ledger.rules.items()
        if (answer := restated(rule.answer))
    ]
    return rules, questions, revised


def _earlier(sources: tuple[Source, ...], later: Opened, progress: Progress) -> Opened:
    """All rounds must get the same choices, or a trim or a merge of labels would pass for progress.

    Before a project, the round gets that project's choices first, and then the options.
    """
    if not (later.history and (ledger := later.ledger())):
        return open_inputs(sources, replace(later.options, plan=None), progress, borrowed=True)
    from nerdiag.analyses.evaluation.inputs.systems import reading_options
    from nerdiag.project.inputs import configured

    both = LoadOptions.from_json(later.history.options.to_json() | reading_options(later.options).to_json())
    earlier = open_inputs(sources, both, progress, borrowed=True)
    corpus = replace(configured(earlier.corpus, ledger.config), origins=tuple(earlier.origins))
    return open_inputs(corpus, later.options, borrowed=True)
