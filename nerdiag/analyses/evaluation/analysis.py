"""`evaluate`: one entry for spans, tuples and grounded entities."""

from typing import TYPE_CHECKING, Any, Literal, overload

from nerdiag.analyses.evaluation.spans.analysis import evaluate_spans
from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.core.errors import InputError
from nerdiag.corpus.corpus import Corpus

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.tuples.result import TaskEvaluation


@overload
def evaluate(corpus: Corpus, *, task: Literal["ner"] = "ner", **options: Any) -> Evaluation: ...
@overload
def evaluate(corpus: Corpus, *, task: Literal["ie", "gmner"], **options: Any) -> "TaskEvaluation": ...
def evaluate(
    corpus: Corpus, *, task: Literal["ner", "ie", "gmner"] = "ner", **options: Any
) -> "Evaluation | TaskEvaluation":
    """Score a corpus's model layers against its gold. `load_systems` makes such a corpus from files.

    The options are those of `evaluate_spans` for `ner`, and of `evaluate_task` for `ie` and `gmner`.
    """
    if task == "ner":
        return evaluate_spans(corpus, **options)
    if task not in ("ie", "gmner"):
        raise InputError(f"There is no task '{task}'. Choose from: ner, ie, gmner.", code="bad-option")
    from nerdiag.analyses.evaluation.tuples.tasks import evaluate_task

    return evaluate_task(corpus, task=task, **options)
