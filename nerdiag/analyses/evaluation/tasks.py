"""Scoring a corpus on either task."""

from collections.abc import Mapping, Sequence
from typing import Any

from nerdiag.analyses.evaluation.comparison import system_names, without_own_work
from nerdiag.analyses.evaluation.gold_name import gold_name
from nerdiag.analyses.evaluation.grounded.analysis import score_grounded
from nerdiag.analyses.evaluation.tuples.analysis import score_tuples
from nerdiag.analyses.evaluation.tuples.result import Task, TaskEvaluation
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, silent
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison, set_roles
from nerdiag.corpus.span_table import NO_DETAILS
from nerdiag.formats.common.role_orders import RoleOrders

_ONLY_FOR = {
    "ie": ("duplicates", "symmetric", "unseen", "train"),
    "gmner": ("types", "iou_inclusive", "box_scale", "boxes"),
}


def task_of(corpus: Corpus, layer: str | None = None) -> Task | None:
    """The task that the regions or links of one layer, or of all, call for."""
    if not (corpus.links or corpus.spans.details):
        return None
    own = corpus.select(layers=[layer]) if layer else corpus
    spans = own.spans
    if any(spans.details[at].regions for at in spans.detail[spans.detail != NO_DETAILS].tolist()):
        return "gmner"
    return "ie" if own.links else None


def given_choices(task: str, choices: Mapping[str, Any]) -> dict[str, Any]:
    """The choices that were made. One that belongs to the other task is refused rather than ignored."""
    given = {name: value for name, value in choices.items() if value or isinstance(value, float)}
    for other, names in _ONLY_FOR.items():
        for name in names:
            if other != task and name in given:
                message = f"--{name.replace('_', '-')} is for --task {other}, not --task {task}."
                raise InputError(message, code="bad-option")
    return given


def evaluate_task(
    corpus: Corpus,
    *,
    task: Task,
    gold: str | None = None,
    systems: Sequence[str] | None = None,
    bootstrap: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
    **choices: Any,
) -> TaskEvaluation:
    """Score the corpus's model layers, or the layers in `systems`, as tuples (`ie`) or as grounded entities.

    Both tasks take `mode`.
    `ie` takes `duplicates`, `symmetric`, `unseen` and `train`; `gmner` takes `types`, `iou_inclusive` and
    `box_scale`.
    """
    given = given_choices(task, choices)
    gold = gold or gold_name(corpus)
    names = system_names(corpus, gold, systems)
    corpus = without_own_work(corpus, gold, names)
    chosen = set_roles(corpus.select(layers=[gold, *names]), {gold: "gold", **dict.fromkeys(names, "model")})
    chosen = for_comparison(RoleOrders.of(chosen).applied(chosen))
    if task == "gmner":
        return score_grounded(chosen, bootstrap=bootstrap, seed=seed, progress=progress, **given)
    return score_tuples(chosen, bootstrap=bootstrap, seed=seed, progress=progress, **given)
