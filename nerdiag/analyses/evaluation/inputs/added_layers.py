"""Predictions or annotators' work as more layers of an open corpus."""

from collections.abc import Sequence
from typing import Any

from nerdiag.analyses.evaluation.inputs.tags_alone import add_tags, tag_files
from nerdiag.analyses.evaluation.label_history import NOTHING, LabelHistory
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Role
from nerdiag.corpus.joining import joined
from nerdiag.loading.added.layers import LayerAdder
from nerdiag.loading.added.names import path_names
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import Input, is_path, parse_input


def attach(
    corpus: Corpus,
    sources: Sequence[Any],
    role: Role,
    options: LoadOptions,
    progress: Progress = silent,
    inherited: LabelHistory = NOTHING,
) -> Corpus:
    """Read each path or data as one or more new layers with this role. Only options about reading apply.

    Documents that the corpus lacks are left out with a notice, and a path with none in common is an error.
    """
    names = iter(path_names([parse_input(each).path for each in sources if is_path(each)]))
    adder = LayerAdder(corpus, role, options, set(corpus.names()))
    for index, source in enumerate(sources):
        step = portion(progress, index / len(sources), (index + 1) / len(sources))
        if is_path(source):
            given = parse_input(source)
            step(f"Reading {given.path.name}", 0)
            name = next(names)
            if files := [] if options.format else tag_files(given.path, corpus.labels):
                for file, own in zip(files, path_names(files), strict=True):
                    inner = "/".join(filter(None, [given.name, own]))
                    add_tags(adder, file, inner if len(files) > 1 else given.name or name, step)
            elif not (role == "model" and _added_without_text(adder, given, name)):
                adder.add(given, name, step)
        else:
            adder.add_data(source, step)
    return joined([adder.corpus, *map(inherited.on_added, adder.parts)])


def _added_without_text(adder: LayerAdder, given: Input, path_name: str) -> bool:
    """Some tools write JSON in gold's order or under its ids, and leave the text out."""
    if given.path.suffix.lower() == ".conll":
        return False  # It saves importing the readers below.
    from nerdiag.analyses.evaluation.inputs.textless_predictions import lacks_text, layer_without_text

    if not lacks_text(given.path):
        return False
    name = adder.layer(given.name or path_name).name
    adder.parts += filter(None, [layer_without_text(given.path, name, adder.corpus, adder.options)])
    return True
