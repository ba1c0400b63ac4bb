"""An earlier round, read as a project reads its own files."""

from collections.abc import Sequence
from pathlib import Path

from nerdiag.core.progress import Progress
from nerdiag.core.project_suffix import is_project
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.load import apply_choices, load_with
from nerdiag.loading.options import LoadOptions
from nerdiag.project.inputs import configured
from nerdiag.project.project import read_corpus
from nerdiag.project.records import CorpusConfig


def read_earlier_round(
    paths: Sequence[str], options: LoadOptions, config: CorpusConfig, progress: Progress
) -> Corpus:
    """Both rounds must get the same choices, or a trim or a merge of labels would pass for progress."""
    if is_project(paths[0]):
        return configured(apply_choices(read_corpus(Path(paths[0])), options, borrowed=True), config)
    return configured(load_with(paths, options, progress, borrowed=True), config)
