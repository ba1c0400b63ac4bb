"""What `evaluate` scores: gold, the systems' predictions and their training data, opened side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nerdiag.analyses.evaluation.inputs.systems import load_training, load_with_systems, reading_options
from nerdiag.analyses.evaluation.label_history import NOTHING, LabelHistory
from nerdiag.analyses.evaluation.llm.layers import grounded_layers
from nerdiag.api.inputs import (
    NO_CHOICES,
    Opened,
    is_one_project,
    open_beside,
    open_inputs,
    open_project,
    refuse_merged_layers,
)
from nerdiag.api.options import Source, is_path
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.joining import with_layers_of
from nerdiag.loading.added.names import path_names
from nerdiag.loading.input_choices import asking_only_for
from nerdiag.loading.load import load_with
from nerdiag.loading.options import LoadOptions


@dataclass(frozen=True)
class Systems:
    """`corpus` has the gold and the models, and `name` is the dataset's.

    `options` are those that the added files were read with. `has_command` is False where the inputs' paths
    and flags would not open the same. `gold_input` is gold's path and how to read it, if it was given so.
    """

    corpus: Corpus
    name: str
    train: Corpus | None
    options: LoadOptions
    has_command: bool
    gold_input: tuple[str, LoadOptions] | None = None


def open_systems(
    gold: Source,
    predictions: Sequence[Source],
    options: LoadOptions,
    progress: Progress,
    *,
    inherits_repair: bool,
    train: Sequence[Source] = (),
    annotators: Sequence[Source] = (),
    **added: Any,
) -> Systems:
    """Added files go through the label changes of whatever is open: the gold, or else the annotators' work.

    `added` has the `task`, and the `llm`, `grounding` and `boxes` that go with it.
    """
    if options.plan and is_path(gold):
        # The plan is gold's. Its choices about labels reach the added files as a project's do.
        gold, options = open_inputs(gold, LoadOptions(plan=options.plan)), replace(options, plan=None)
    name, own, lender = "", _opened([gold]), _opened(annotators)
    base = own or lender
    history = _history(base) if base else NOTHING
    if own and own.project and own.options != NO_CHOICES:
        # The project's history must come before the choices on top of it, for the added files too.
        own, options = open_project(own), own.options if options == NO_CHOICES else options
    elif base and options == base.options:
        options = LoadOptions(repair=options.repair)
    if inherits_repair:
        options = replace(options, repair=history.options.repair)
    gold_input = None
    if own:
        gold, name = _with_gold(own, options), next(iter(own.paths), "")
    elif is_path(gold):
        name = str(gold)
        reading = replace(reading_options(options), layout=options.layout)
        gold_input = name, reading
        with asking_only_for([gold]):
            gold = history.on_spans(load_with([gold], reading)) if base else gold
    corpus = _joined(
        gold, predictions, () if lender else annotators, options, history, portion(progress, 0, 0.8), **added
    )
    corpus = with_layers_of(corpus, lender.corpus) if lender else corpus
    training = _training(train, options, history, portion(progress, 0.8, 1)) if train else None
    if training and added["task"] != "ner":
        from nerdiag.analyses.evaluation.inputs.tuple_systems import with_types_mapped

        training = with_types_mapped(training, options.map)
    has_command = all(_reopens(each, is_gold=each is own) for each in (own, lender) if each)
    return Systems(corpus, Path(name).stem, training, options, has_command, gold_input)


def _opened(sources: Sequence[Source]) -> Opened | None:
    if len(sources) == 1 and isinstance(sources[0], Opened):
        return sources[0]
    return open_project(tuple(sources)) if is_one_project(sources) else None


def _history(opened: Opened) -> LabelHistory:
    return opened.history or LabelHistory.of(opened.options, opened.corpus.declared_schema)


def _with_gold(opened: Opened, options: LoadOptions) -> Corpus:
    """A project gives its layers, with its adjudicated gold unless a layer is gold already."""
    corpus = replace(opened.corpus, origins=tuple(opened.origins))
    if not opened.project:
        return corpus
    from nerdiag.corpus.edits import set_roles
    from nerdiag.corpus.gold_sources import is_own_gold
    from nerdiag.project.outcomes.gold_layer import with_adjudicated_gold

    refuse_merged_layers(corpus, options)
    # The project's own gold, come back from a tool, may be older than its decisions.
    own = [name for name in corpus.names("gold") if is_own_gold(corpus, name)]
    is_derived = own == corpus.names("gold") and (not own or opened.adjudication().ledger.decisions)
    if options.gold or not is_derived or len(corpus.names("annotator")) < 2:
        return corpus
    return with_adjudicated_gold(set_roles(corpus, dict.fromkeys(own, "excluded")), opened.adjudication())


def _joined(
    gold: Any,
    predictions: Sequence[Any],
    annotators: Sequence[Any],
    options: LoadOptions,
    history: LabelHistory,
    progress: Progress,
    *,
    task: Any,
    llm: Sequence[Any],
    grounding: Any,
    boxes: str | None,
) -> Corpus:
    in_files = all(map(is_path, llm))
    if isinstance(gold, Corpus) and llm and in_files:
        # Answers that have since joined the dataset are not scored twice.
        joined = set(gold.names("model")).intersection(grounded_layers(gold))
        llm = [
            path
            for path, name in zip(llm, path_names(list(map(Path, llm))), strict=True)
            if name not in joined
        ]
    if task == "ner" and not annotators and isinstance(gold, Corpus) and (gold.links or gold.spans.details):
        from nerdiag.analyses.evaluation.inputs.tuple_systems import task_for

        task = task_for(gold, list(filter(is_path, predictions)), list(filter(is_path, llm))) or task
    if task == "ner":
        return load_with_systems(
            gold,
            predictions,
            options,
            progress,
            annotators=annotators,
            llm=llm,
            grounding=grounding,
            inherited=history,
        )
    if not in_files:
        raise InputError("Give answers with tuples or boxes as files or folders.", code="bad-option")
    from nerdiag.analyses.evaluation.inputs.tuple_systems import load_for_task

    folder = Path(boxes) if boxes else None
    return load_for_task(task, gold, predictions, options, progress, llm=llm, boxes=folder, inherited=history)


def _training(
    train: Sequence[Any], options: LoadOptions, history: LabelHistory, progress: Progress
) -> Corpus:
    if not (is_one_project(train) or isinstance(train[0], Opened)):
        return load_training(train, options, progress, history)
    return open_beside(tuple(train), options.without_layer_choices(), history, progress).corpus


def _reopens(opened: Opened, *, is_gold: bool) -> bool:
    """Whether `evaluate` opens it again from its paths, although load flags hold for the added files too."""
    if opened.project:
        return opened.options == NO_CHOICES
    options, corpus = opened.options, opened.corpus
    if reading_options(options) != LoadOptions(repair=options.repair):
        return False
    if is_gold:
        return len(opened.paths) == 1
    return options == options.without_layer_choices() and corpus.names() == corpus.names("annotator")
