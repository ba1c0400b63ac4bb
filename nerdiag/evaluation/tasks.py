"""`nerdiag.evaluate`, for every task."""

from typing import Any, Literal, overload

from nerdiag.corpus.corpus import Corpus
from nerdiag.evaluation import analysis
from nerdiag.evaluation.result import Evaluation
from nerdiag.evaluation.tuples.result import Task, TaskEvaluation
from nerdiag.evaluation.tuples.running import evaluate_task
from nerdiag.evaluation.tuples.scoring import check_choice


@overload
def evaluate(corpus: Corpus, *, task: Literal["ner"] = "ner", **options: Any) -> Evaluation: ...
@overload
def evaluate(corpus: Corpus, *, task: Task, **options: Any) -> TaskEvaluation: ...
def evaluate(
    corpus: Corpus, *, task: Literal["ner"] | Task = "ner", **options: Any
) -> Evaluation | TaskEvaluation:
    """Score the corpus's model layers against its gold. See `load_systems`.

    Every task takes `gold`, `systems`, `bootstrap`, `seed` and `progress`. Besides:

    - `ner`, spans: `train`, `critical`, `by`, `buckets` and `repair`;
    - `ie`, tuples: `train`, `mode`, `duplicates`, `symmetric` and `unseen`;
    - `gmner`, entities with image regions: `mode`, `types`, `iou_inclusive` and `box_scale`.
    """
    check_choice("--task", task, ("ner", "ie", "gmner"))
    if task == "ner":
        return analysis.evaluate(corpus, **options)
    return evaluate_task(corpus, task=task, **options)
