"""Files that are set beside a dataset, such as its training split, with the dataset's labels."""

from collections.abc import Sequence
from dataclasses import replace

from nerdiag.analyses.evaluation.inputs.label_history import NOTHING, LabelHistory
from nerdiag.analyses.evaluation.inputs.systems import reading_options
from nerdiag.core.progress import Progress
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.load import apply_choices, load_with
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import PathLike


def load_beside(
    paths: Sequence[PathLike], options: LoadOptions, inherited: LabelHistory, progress: Progress
) -> Corpus:
    """What the dataset's project did to its labels comes first, and then `options`."""
    if inherited == NOTHING:
        return load_with(paths, options, progress)
    reading = reading_options(options)
    if reading.repair == LoadOptions().repair:
        reading = replace(reading, repair=inherited.options.repair)
    return apply_choices(with_labels_of(inherited, load_with(paths, reading, progress)), options)


def with_labels_of(inherited: LabelHistory, corpus: Corpus) -> Corpus:
    """The edges stay as given, for the audit to see."""
    corpus = replace(inherited, options=replace(inherited.options, trim=None)).on_spans(corpus)
    if schema := corpus.declared_schema:
        labels = {new: text for old, text in schema.labels.items() if (new := inherited.label(old))}
        aliases = {alias: new for alias, old in schema.aliases.items() if (new := inherited.label(old))}
        corpus = replace(corpus, declared_schema=replace(schema, labels=labels, aliases=aliases))
    return corpus
