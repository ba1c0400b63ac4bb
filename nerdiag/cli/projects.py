"""Opening a project for a command that only reads it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nerdiag.cli.flags import SOURCE
from nerdiag.cli.inputs import read_project, was_given
from nerdiag.cli.output import Delivery
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress
from nerdiag.core.project_suffix import is_project
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.inputs.label_history import LabelHistory
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.project.project import ProjectFile

project_argument = click.argument("path", type=SOURCE, metavar="PROJECT", help="A .nerdiag file.")


def opened(path: Path, delivery: Delivery, options: LoadOptions | None = None) -> "ProjectFile":
    """The project and the files that it was made from become the report's inputs."""
    from nerdiag.project.project import ProjectFile

    if options and (flags := options.to_flags()):
        raise InputError(
            f"{flags[0]} does not apply to a project's decisions. Make that change in the application."
        )
    project = ProjectFile.open(path, read_only=True)
    delivery.cite([project.origin(), *project.adjudication.corpus.origins])
    return project


def gold_for_scoring(path: str, options: LoadOptions) -> tuple["str | Corpus", "LabelHistory", LoadOptions]:
    """The gold, the choices that added files inherit from it, and the options to read them with.

    A project gives its layers, with its adjudicated gold unless a layer is gold already.
    """
    from nerdiag.analyses.evaluation.inputs.label_history import NOTHING

    if not is_project(path):
        return path, NOTHING, options
    from nerdiag.project.outcomes.gold_layer import with_adjudicated_gold
    from nerdiag.project.project import ProjectFile

    corpus, inherited = read_project(path, options.rename)
    if not (options.gold or corpus.names("gold") or len(corpus.names("annotator")) < 2):
        with ProjectFile.open(Path(path), read_only=True) as project:
            corpus = with_adjudicated_gold(corpus, project.adjudication)
    return (
        corpus,
        inherited,
        options if was_given("repair") else replace(options, repair=inherited.options.repair),
    )


def gold_so_far(paths: Sequence[str], options: LoadOptions, progress: Progress) -> "Corpus":
    from nerdiag.loading.load import apply_choices
    from nerdiag.project.outcomes.gold import derive_gold
    from nerdiag.project.project import ProjectFile

    with ProjectFile.open(Path(paths[0]), read_only=True) as project:
        gold = derive_gold(project.adjudication, open_sites="omit", progress=progress).corpus
        origins = (project.origin(), *project.adjudication.corpus.origins)
    return replace(apply_choices(gold, options), origins=origins)
