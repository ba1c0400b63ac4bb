"""`nerdiag evaluate --task ie` and `--task gmner`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nerdiag.analyses.evaluation.inputs.systems import load_training
from nerdiag.analyses.evaluation.tuples.inputs import load_for_task, with_types_mapped
from nerdiag.analyses.evaluation.tuples.result import Task
from nerdiag.analyses.evaluation.tuples.tasks import evaluate_task, given_choices
from nerdiag.cli.console import progress_bar
from nerdiag.cli.output import Delivery
from nerdiag.cli.projects import gold_for_scoring
from nerdiag.core.progress import portion
from nerdiag.loading.options import LoadOptions
from nerdiag.reports.content.grounded import grounded_report
from nerdiag.reports.content.tuples import tuples_report


def run(
    gold: str,
    predictions: Sequence[str],
    *,
    task: Task,
    options: LoadOptions,
    delivery: Delivery,
    llm: Sequence[str],
    bootstrap: int,
    seed: int,
    **choices: Any,
) -> None:
    given = given_choices(task, choices)
    boxes, train = given.pop("boxes", None), given.pop("train", None)
    with progress_bar() as progress:
        source, inherited, options = gold_for_scoring(gold, options)
        step = portion(progress, 0.1, 0.6)
        corpus = delivery.prepare(
            load_for_task(task, source, predictions, options, step, llm=llm, boxes=boxes, inherited=inherited)
        )
        if train:
            given["train"] = with_types_mapped(
                load_training(train, options, portion(progress, 0.6, 0.7), inherited), options.map
            )
            delivery.cite(given["train"].origins)
        step = portion(progress, 0.7, 1)
        result = evaluate_task(corpus, task=task, bootstrap=bootstrap, seed=seed, progress=step, **given)
    report = grounded_report if task == "gmner" else tuples_report
    settings = {**options.to_json(), "task": task, "bootstrap": bootstrap, "seed": seed}
    dataset = Path(gold).stem
    delivery.emit(lambda: report(result, dataset), result.to_json, result.notices, settings)
