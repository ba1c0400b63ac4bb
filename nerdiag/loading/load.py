"""Opening inputs as one corpus: by a survey, or by a plan."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.garbage_collection import rare_collections
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.questions import Question
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.assembly import apply_choices, assemble
from nerdiag.loading.files import ReadFile, read_files
from nerdiag.loading.input_choices import options_for
from nerdiag.loading.memory.inputs import inputs_of
from nerdiag.loading.options import LoadOptions, flag_name
from nerdiag.loading.paths import Input, Walker, ends_like, is_path, parse_inputs
from nerdiag.loading.plan import Plan
from nerdiag.loading.plan_file import read_plan
from nerdiag.loading.survey.findings import Survey, survey


def load_with(
    paths: Sequence[Any], options: LoadOptions, progress: Progress = silent, *, borrowed: bool = False
) -> Corpus:
    """Open a list of inputs, each a path, data in memory, or a mapping of layer names to either.

    `borrowed` options were chosen for other files, and may name layers that these lack.
    """
    return settled(examine(paths, options, progress, borrowed=borrowed)).corpus


def settled(found: Survey) -> Survey:
    """The survey, unless it has questions: no figure may rest on a doubtful reading."""
    refuse_questions(found.questions, found.corpus.notices)
    return found


def refuse_questions(questions: Sequence[Question], notices: Sequence[Notice]) -> None:
    if questions:
        error = InputError(" ".join(question.message for question in questions), code="questions")
        error.questions, error.notices = questions, notices
        raise error


@rare_collections()
def examine(
    paths: Sequence[Any],
    options: LoadOptions,
    progress: Progress = silent,
    *,
    borrowed: bool = False,
    earlier: Plan | None = None,
) -> Survey:
    """The likeliest reading of the inputs, with its questions. Files of an `earlier` plan keep theirs."""
    if not isinstance(paths, list | tuple):
        paths = [paths]
    if len(paths) == 1 and isinstance(paths[0], Corpus):
        return Survey(apply_choices(paths[0], options, borrowed=borrowed))
    if options.plan:
        plan = _edited(read_plan(Path(options.plan)), paths, options)
        return Survey(carry_out(plan, progress, borrowed=borrowed), plan)
    if not paths:
        raise InputError("Give at least one file, folder or zip.", code="no-files")
    options = options_for(paths, options)
    return survey(inputs_of(paths, options), options, progress, borrowed=borrowed, earlier=earlier)


def carry_out(plan: Plan, progress: Progress = silent, *, borrowed: bool = False) -> Corpus:
    """Read exactly what a plan says. A file of it that is missing or unreadable is an error."""
    unread = [
        Notice("error" if one.lost else "info", one.code, one.reason, one.file, file_left_out=one.lost)
        for one in plan.left_out
    ]
    files = read_planned(plan, unread, portion(progress, 0, 0.7))
    return assemble(files, plan.roles, plan.options, (), unread, portion(progress, 0.7, 1), borrowed=borrowed)


def read_planned(plan: Plan, notices: list[Notice], progress: Progress) -> list[ReadFile]:
    """A plan's files, each with its layers."""
    known = {Input(Path(one.path), one.name): {f.path: f for f in one.files} for one in plan.inputs}
    walker = Walker(plan.options, notices, known=known, rework=dict(plan.rework))
    files = read_files(list(known), walker, progress, only_known=True)
    for file in files:
        file.follow_plan()
    return files


def _edited(plan: Plan, paths: Sequence[Any], options: LoadOptions) -> Plan:
    """The plan with the user's further choices. `paths`, if any, say where its inputs now are."""
    if plan.open_questions:
        message = (
            f"The plan has an open question: {plan.open_questions[0]} Answer it with `nerdiag inspect`, "
            "or correct the plan and delete its open_questions."
        )
        raise InputError(message, file=options.plan, code="bad-plan")
    chosen = options.to_json()
    del chosen["plan"]
    for name in chosen.keys() & {"layout", "one_annotator", "format"}:
        message = f"{flag_name(name)} makes another plan. Give it to `nerdiag inspect`, or leave out --plan."
        raise InputError(message, code="bad-option")
    given = parse_inputs(paths) if all(map(is_path, paths)) else None
    if given is None or len(given) not in (0, len(plan.inputs)):
        message = f"The plan is for {count(len(plan.inputs), 'path')}. Give as many, in its order, or none."
        raise InputError(message, file=options.plan, code="bad-plan")
    inputs = list(plan.inputs)
    # Paths that are the plan's own may come in any order.
    if {one.path.resolve() for one in given} != {Path(one.path).resolve() for one in inputs}:
        inputs = [replace(old, path=str(new.path)) for old, new in zip(inputs, given, strict=False)] or inputs
    inputs = [
        replace(
            one,
            files=[f for f in one.files if not any(ends_like(f.path or one.path, s) for s in options.skip)],
        )
        for one in inputs
    ]
    # A label that the plan merged follows its new name.
    chosen["map"] = {old: options.map.get(new, new) for old, new in plan.options.map.items()} | {
        **options.map
    }
    return replace(plan, inputs=inputs, options=plan.options.adding(chosen))
