"""What the user has added to the page, and the work of scoring it."""

from dataclasses import dataclass
from pathlib import Path

from nerdiag.analyses.evaluation.analysis import evaluate
from nerdiag.analyses.evaluation.inputs.label_history import LabelHistory
from nerdiag.analyses.evaluation.inputs.layer_names import path_names, with_layers_of
from nerdiag.analyses.evaluation.inputs.systems import load_training, load_with_systems
from nerdiag.analyses.evaluation.llm.layers import grounded_layers
from nerdiag.analyses.evaluation.llm.terms import Policy
from nerdiag.analyses.evaluation.spans.conclusions import conclusions
from nerdiag.analyses.evaluation.spans.slices import metadata_fields
from nerdiag.analyses.evaluation.suite import Suite, evaluate_manifest
from nerdiag.analyses.evaluation.tuples.inputs import load_for_task, task_for
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.load import load_with
from nerdiag.loading.options import LoadOptions
from nerdiag.project.outcomes.gold_layer import with_adjudicated_gold
from nerdiag.project.state import AdjudicationState
from nerdiag_resources import demo_folder

_MOST_FIELDS = 8


@dataclass(frozen=True)
class Choices:
    """Without `gold`, the open corpus gives it. A `manifest` stands in for all the paths."""

    gold: str = ""
    predictions: tuple[str, ...] = ()
    llm: tuple[str, ...] = ()
    train: tuple[str, ...] = ()
    manifest: str = ""
    grounding: Policy = "first"
    critical: tuple[str, ...] = ()

    @classmethod
    def of_demo(cls) -> "Choices":
        models = sorted((demo_folder() / "models").glob("*.jsonl"))
        return cls(str(demo_folder() / "reference" / "gold.jsonl"), tuple(map(str, models)))


@dataclass(frozen=True)
class Opened:
    """What the window has open. `adjudication` is given where gold is the project's decisions."""

    corpus: Corpus | None
    title: str
    inherited: LabelHistory
    adjudication: AdjudicationState | None = None


def has_gold(corpus: Corpus) -> bool:
    return bool(corpus.names("gold")) or len(corpus.names("annotator")) == 1


def bucket_fields(corpus: Corpus) -> list[str]:
    return metadata_fields(corpus)[:_MOST_FIELDS]


def score(choices: Choices, opened: Opened, progress: Progress) -> Suite:
    if choices.manifest:
        suite = evaluate_manifest(
            choices.manifest, grounding=choices.grounding, critical=choices.critical, progress=progress
        )
    else:
        suite = _one_dataset(choices, opened, progress)
    # Made here, these tables do not stall the window.
    for result in suite.evaluations.values():
        progress("Listing errors", 1)
        conclusions(result), result.errors, result.buckets, result.diagnoses, result.profile, result.labels
        result.suspects  # noqa: B018
    return suite


def _one_dataset(choices: Choices, opened: Opened, progress: Progress) -> Suite:
    gold = choices.gold or opened.corpus
    assert gold is not None
    if opened.adjudication and isinstance(gold, Corpus):
        gold = with_adjudicated_gold(gold, opened.adjudication)
    inherited = opened.inherited
    options = LoadOptions(repair=inherited.options.repair)
    # Answers that have since joined the dataset are not scored twice.
    joined = set(gold.names("model")).intersection(grounded_layers(gold)) if isinstance(gold, Corpus) else ()
    names = path_names([Path(path) for path in choices.llm])
    llm = [path for path, name in zip(choices.llm, names, strict=True) if name not in joined]
    if isinstance(gold, str):
        gold = inherited.on_spans(load_with([gold], options, portion(progress, 0, 0.2)))
    step = portion(progress, 0.2, 0.5)
    if task := task_for(gold, choices.predictions, llm):
        corpus = load_for_task(task, gold, choices.predictions, options, step, llm=llm, inherited=inherited)
    else:
        corpus = load_with_systems(
            gold,
            choices.predictions,
            options,
            step,
            llm=llm,
            grounding=choices.grounding,
            inherited=inherited,
        )
    if choices.gold and opened.corpus:
        corpus = with_layers_of(corpus, opened.corpus)
    train = (
        load_training(choices.train, options, portion(progress, 0.5, 0.6), inherited)
        if choices.train
        else None
    )
    result = evaluate(
        corpus,
        train=train,
        critical=[label for label in choices.critical if label in corpus.labels],
        by=bucket_fields(corpus),
        repair=options.repair,
        trim=inherited.options.trim,
        progress=portion(progress, 0.6, 1),
    )
    origins = (*corpus.origins, *(train.origins if train else ()))
    return Suite({Path(choices.gold).stem or opened.title: result}, origins=origins, train=train)
