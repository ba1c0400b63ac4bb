"""The survey: a plan for the inputs, the corpus that it gives, and the questions that remain."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.questions import Question
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Role
from nerdiag.loading.assembly import assemble
from nerdiag.loading.files import ReadFile, passed_over, read_files
from nerdiag.loading.flags import load_flags
from nerdiag.loading.layers import found_roles
from nerdiag.loading.layout import Layout
from nerdiag.loading.memory.inputs import name_as_given
from nerdiag.loading.memory.tag_lists import TagLists, tag_list_inputs
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import Input, Walker
from nerdiag.loading.plan import LeftOut, Plan, PlannedInput
from nerdiag.loading.returned_copies import without_answer
from nerdiag.loading.survey.document_unit import settle_document_unit, unit_not_followed
from nerdiag.loading.survey.doubts.people import people_questions
from nerdiag.loading.survey.doubts.registry import CHECKS
from nerdiag.loading.survey.earlier import attribute_new, kept_roles, revisit
from nerdiag.loading.survey.earlier_answers import follow_roles
from nerdiag.loading.survey.proposal import Proposal
from nerdiag.loading.survey.unread_documents import settle_unread

# These steer the survey. The plan holds what came of them.
_SURVEY_OPTIONS = ("plan", "layout", "one_annotator", "skip", "accept", "only_for", "format", "document_unit")


@dataclass(frozen=True)
class Survey:
    """While there are `questions`, the plan and the corpus are only the likeliest reading.

    Data in memory has no plan.
    """

    corpus: Corpus
    plan: Plan | None = None
    questions: tuple[Question, ...] = ()


def survey(
    inputs: Sequence[Input | TagLists],
    options: LoadOptions,
    progress: Progress = silent,
    *,
    borrowed: bool = False,
    earlier: Plan | None = None,
) -> Survey:
    """Propose how to read the inputs, and check the proposal. Files of an `earlier` plan keep theirs."""
    unread: list[Notice] = []
    assumed: list[Notice] = []
    layout = None if options.layout is None else Layout(options.layout)
    walker = Walker(options, unread, layout=layout, defers_texts=True)
    given = [one for one in inputs if isinstance(one, Input)]
    if earlier:
        revisit(walker, given, earlier)
    try:
        files = read_files(given, walker, portion(progress, 0, 0.6))
    except InputError as error:
        error.questions = open_questions(error.questions, options)
        raise
    progress("Finding annotators", 0.6)
    in_memory = [file for file in files if file.found.input.source]
    found = attribute_new([file for file in files if not file.found.input.source], options, assumed)
    if options.document_unit is None:
        settle_document_unit(found.files, assumed)
    else:
        assumed += unit_not_followed(found.files, options.document_unit)
    files = _with_tag_lists([*found.files, *in_memory], inputs, walker, assumed)
    unread += [*found.left_out, *passed_over(walker, files)]
    options = follow_roles(files, [*walker.skipped, *walker.unmatched], options, assumed)
    roles = kept_roles(found_roles(files), earlier) if earlier else found_roles(files)
    plan = (
        _plan(given, files, roles, options, unread, walker.rework) if len(files) == len(found.files) else None
    )
    corpus = assemble(
        files,
        roles,
        options,
        assumed,
        unread,
        portion(progress, 0.7, 1),
        borrowed=borrowed,
        review=settle_unread,
    )
    # Whose work an update is, and on which documents, is settled.
    doubtful = [file for file in found.files if not file.newer and (file.authors or not file.returners)]
    proposal = Proposal(doubtful, corpus, options, found.spare)
    asked = [
        # How a file is read comes first, since that may change the names that the other answers cite.
        *_commonest_first([question for file in found.files for question in file.reading.questions]),
        *people_questions(proposal),
        *(question for check in CHECKS if doubtful for question in check(proposal)),
    ]
    of_files = [question for file in found.files for question in file.reading.questions]
    asked = _about_new_files(asked, of_files, proposal, roles) if earlier else asked
    questions = open_questions(asked, options)
    # The other questions may be about files that will not be read.
    questions = tuple(one for one in questions if one.code == "layout") or questions
    return Survey(corpus, plan and replace(plan, open_questions=[q.message for q in questions]), questions)


def open_questions(asked: Iterable[Question], options: LoadOptions) -> tuple[Question, ...]:
    """The first of each code that the user has not accepted, with the flags for its choices."""
    first: dict[str, Question] = {}
    for question in asked:
        if question.code not in options.accept and question.code not in first:
            choices = tuple(replace(one, flags=load_flags(one.options)) for one in question.choices)
            first[question.code] = replace(question, choices=choices)
    return tuple(first.values())


def _commonest_first(asked: Sequence[Question]) -> list[Question]:
    """Within each code. An answer holds for all files, so a stray file must not set the choices."""
    choices = [repr([choice.options for choice in question.choices]) for question in asked]
    times = Counter(choices)
    codes = list(dict.fromkeys(question.code for question in asked))
    order = sorted(range(len(asked)), key=lambda at: (codes.index(asked[at].code), -times[choices[at]]))
    return [asked[at] for at in order]


def _about_new_files(
    asked: list[Question], own: list[Question], proposal: Proposal, roles: Mapping[str, Role]
) -> list[Question]:
    """Less what the planned files raise by themselves, since the user has accepted their reading."""
    known = [file for file in proposal.files if file.found.planned]
    if not known or not asked:
        return asked
    if len(known) == len(proposal.files):
        return [question for question in asked if question in own]
    options = proposal.options
    for file in known:
        file.follow_plan()
    corpus = assemble(known, roles, options, (), (), silent, borrowed=True)
    accepted = {question.code for check in CHECKS for question in check(Proposal(known, corpus, options))}
    return [question for question in asked if question in own or question.code not in accepted]


def _with_tag_lists(
    files: list[ReadFile], inputs: Sequence[Input | TagLists], walker: Walker, notices: list[Notice]
) -> list[ReadFile]:
    """All files in the order of the inputs. Tags alone are read last, as they take another layer's tokens."""
    name_as_given(files)
    position = {one: index for index, one in enumerate(inputs)}
    if lists := [one for one in inputs if isinstance(one, TagLists)]:
        placed = tag_list_inputs(lists, files, walker.options, notices)
        position |= {new: position[old] for new, old in zip(placed, lists, strict=True)}
        files += read_files(placed, walker, silent, files[0].reading.roles if files else None)
        name_as_given(files)
    return sorted(files, key=lambda file: position[file.found.input])


def _plan(
    inputs: Sequence[Input],
    files: Sequence[ReadFile],
    roles: Mapping[str, Role],
    options: LoadOptions,
    unread: Sequence[Notice],
    rework: Mapping[str, str],
) -> Plan:
    planned = [
        PlannedInput(str(given.path), given.name, [f.as_planned() for f in files if f.found.input is given])
        for given in inputs
    ]
    left_out = [LeftOut(n.file, str(n.message), n.code, n.file_left_out) for n in unread if n.file]
    kept = {name: value for name, value in options.to_json().items() if name not in _SURVEY_OPTIONS}
    return Plan(planned, roles, without_answer(LoadOptions.from_json(kept)), left_out, rework=rework)
