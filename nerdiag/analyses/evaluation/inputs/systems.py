"""Gold, predictions and training data, from their files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nerdiag.analyses.evaluation.answer_terms import Policy
from nerdiag.analyses.evaluation.gold_name import gold_name
from nerdiag.analyses.evaluation.inputs.added_layers import attach
from nerdiag.analyses.evaluation.inputs.tags_alone import holds_tags_alone, tags_as_gold
from nerdiag.analyses.evaluation.inputs.unplaced import with_strays_relabelled
from nerdiag.analyses.evaluation.label_history import NOTHING, LabelHistory
from nerdiag.analyses.evaluation.llm.answers import holds_answers
from nerdiag.analyses.evaluation.llm.layers import attach_answers
from nerdiag.analyses.matching import overlaps
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import set_roles
from nerdiag.loading.added.layers import named_data
from nerdiag.loading.assembly import apply_choices
from nerdiag.loading.documents.parallel import RawTags
from nerdiag.loading.input_choices import asking_only_for
from nerdiag.loading.load import load_with
from nerdiag.loading.memory.inputs import names_layers
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import PathLike, is_path, parse_input

_UNNAMED_COLUMNS = ["annotator1", "annotator2"]
# Inner levels lie within the outer one but for slips, while a model also marks what gold does not.
_NESTED_SHARE = 0.9


def load_with_systems(
    gold: Any,
    predictions: Sequence[Any],
    options: LoadOptions,
    progress: Progress = silent,
    *,
    annotators: Sequence[Any] = (),
    llm: Sequence[Any] = (),
    grounding: Policy = "first",
    inherited: LabelHistory = NOTHING,
) -> Corpus:
    """Gold and the systems as one corpus with gold's documents. Each input is a path, a corpus or data.

    Exactly one layer of the result is gold. Choices about layers and labels apply to all the inputs.

    Before them, the added files go through what an open `gold` has been through: `inherited`.
    """
    paths = [each for each in predictions if is_path(each)]
    llm = [*llm, *filter(holds_answers, paths)]
    predictions = [each for each in predictions if not (is_path(each) and each in filter(is_path, llm))]
    share = 1 / (1 + len(predictions) + len(annotators))
    reading = reading_options(options)
    alone = not predictions and not llm
    # A column file given alone must hold the predictions too, so its columns are not nesting levels.
    for_gold = replace(reading, columns=options.columns or "annotators") if alone else reading
    # The roles decide whose text the others' spans move to.
    found_as = {new: old for old, new in options.rename.items()}
    for_gold = replace(
        for_gold,
        layout=options.layout,
        gold=tuple(found_as.get(name, name) for name in options.gold),
        model=tuple(found_as.get(name, name) for name in options.model),
    )
    if options.trim is False:
        inherited = replace(inherited, options=replace(inherited.options, trim=False))
    progress("Reading gold", 0)
    if isinstance(gold, Corpus):
        corpus = inherited.on_open(gold)
    elif not is_path(gold):
        # Read together, since tags alone take their tokens from any layer, and gold's -100 masks them all.
        data = [each for each in predictions if not is_path(each)]
        corpus, predictions = _read_data(gold, data, reading), list(filter(is_path, predictions))
    elif not options.format and holds_tags_alone(parse_input(gold).path):
        corpus = tags_as_gold(parse_input(gold).path, reading, alone=alone)
    else:
        own = parse_input(gold).path.resolve() in {parse_input(each).path.resolve() for each in paths}
        with asking_only_for([gold]):
            corpus = _read_gold(gold, for_gold, portion(progress, 0, share), holds_predictions=own)
        if own and corpus.names("gold") and corpus.names("model"):
            # They are read again as predictions, and would be scored twice.
            corpus = corpus.select(layers=[n for n in corpus.names() if n not in corpus.names("model")])
    corpus = replace(
        corpus, notices=tuple(n for n in corpus.notices if n.code not in ("layer-role", "layer-absent"))
    )
    if not options.gold:
        corpus = _with_gold(corpus, options, alone=alone)
    middle = share * (1 + len(predictions))
    corpus = attach(corpus, predictions, "model", reading, portion(progress, share, middle), inherited)
    corpus = attach(corpus, annotators, "annotator", reading, portion(progress, middle, 1), inherited)
    if options.gold:
        corpus = set_roles(corpus, dict.fromkeys(corpus.names("gold"), "excluded"))
    if options != reading:
        corpus = with_strays_relabelled(apply_choices(corpus, options), options)
    return attach_answers(
        corpus, gold_name(corpus), llm, grounding, options, portion(progress, 1, 1), inherited
    )


def load_training(
    paths: Sequence[Any],
    options: LoadOptions,
    progress: Progress = silent,
    inherited: LabelHistory = NOTHING,
) -> Corpus:
    """Training data, with the same choices about labels as the data that is scored."""
    chosen = replace(options.without_layer_choices(), tag_columns=())
    with asking_only_for(paths):
        corpus = load_with(paths, chosen if inherited == NOTHING else reading_options(chosen), progress)
    if inherited != NOTHING:
        corpus = apply_choices(inherited.on_added(corpus), chosen)
    return replace(corpus, notices=tuple(n for n in corpus.notices if n.code != "layer-role"))


def reading_options(options: LoadOptions) -> LoadOptions:
    """The options that say how to read files, without the choices about layers and labels."""
    about_layers: dict[str, Any] = dict.fromkeys(("gold", "model", "exclude", "as_annotator", "labels"), ())
    about_layers |= {"span_layer": None, "layers_apart": options.wants_span_layers}
    return replace(options, **about_layers, rename={}, map={}, trim=None, schema=None, plan=None, layout=None)


def _read_data(gold: Any, predictions: Sequence[Any], options: LoadOptions) -> Corpus:
    systems = named_data(predictions, "predicted", taken=list(gold) if names_layers(gold) else ["gold"])
    own = gold if names_layers(gold) else {"gold": gold}
    corpus = load_with([own, *filter(None, [systems])], replace(options, model=tuple(systems)), borrowed=True)
    models = [name for name in corpus.names() if name.partition("/")[0] in systems or name in systems]
    corpus = set_roles(corpus, dict.fromkeys(models, "model"))
    docs, layers = corpus.coverage.assignments
    is_model = np.isin(layers, list(map(corpus.layer_index, models)))
    if models and not np.isin(docs[is_model], docs[~is_model]).any():
        raise InputError("The predictions have no text in common with the gold.", code="no-shared-documents")
    return corpus


def _read_gold(
    path: PathLike, options: LoadOptions, progress: Progress, *, holds_predictions: bool
) -> Corpus:
    """The gold file, with two tag columns kept apart unless they are plainly nesting levels.

    A poor model's column is so unlike gold's that it passes for a nesting level, and would become gold.
    """
    corpus = load_with([path], options, progress, borrowed=True)
    tags = corpus.annotation_meta
    if isinstance(tags, RawTags) and tags.columns == 1 and not options.columns:
        # Scoring only asks the raw tags how many levels gold has.
        corpus = replace(corpus, annotation_meta={})
    if len(corpus.layers) > 1 or all(notice.code != "columns-assumed" for notice in corpus.notices):
        return corpus
    apart = load_with([path], replace(options, columns="annotators"), borrowed=True)
    if apart.names() != _UNNAMED_COLUMNS or _is_nested(apart):
        return corpus
    first, second = (set(apart.spans.label[apart.spans.layer == layer].tolist()) for layer in (0, 1))
    return apart if holds_predictions or not second or first & second else corpus


def _is_nested(columns: Corpus) -> bool:
    """Whether nearly every span of the second layer lies on one of the first."""
    inner = columns.spans.layer == 1
    touching = np.zeros_like(inner)
    touching[np.concatenate(overlaps(columns)[:2])] = True
    return bool(inner.any() and touching[inner].mean() >= _NESTED_SHARE)


def _with_gold(corpus: Corpus, options: LoadOptions, *, alone: bool) -> Corpus:
    if corpus.names() == _UNNAMED_COLUMNS:
        first, second = corpus.layers
        layers = (
            replace(first, name="gold", role="gold"),
            replace(second, name="predicted", role="model" if alone else "excluded"),
        )
        message = (
            "Of the gold file's two tag columns, the first was taken for gold and the second for "
            "predictions. If they are nesting levels, use --columns levels."
        )
        notices = [notice for notice in corpus.notices if notice.code != "columns-assumed"]
        return replace(corpus, layers=layers, notices=(*notices, Notice("info", "gold-column", message)))
    if len(corpus.layers) == 1:
        return set_roles(corpus, {corpus.layers[0].name: "gold"})
    named = {*options.model, *options.exclude}
    candidates = corpus.select(layers=[name for name in corpus.names() if name not in named])
    return set_roles(corpus, {gold_name(candidates): "gold"})
