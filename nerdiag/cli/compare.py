"""`nerdiag compare`: two rounds of annotation side by side."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import bootstrap_option, seed_option, width_option
from nerdiag.cli.inputs import is_one_project, read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus


@click.command()
@click.argument(
    "rounds", nargs=-1, metavar="[BEFORE AFTER]", help="One folder, file, zip or project for each round."
)
@click.option("--before", multiple=True, metavar="PATH", help="Part of the earlier round; repeat it.")
@click.option("--after", multiple=True, metavar="PATH", help="Part of the later round; repeat it.")
@width_option
@bootstrap_option
@seed_option()
@with_load_options
@with_delivery
def command(
    rounds: Sequence[str],
    before: Sequence[str],
    after: Sequence[str],
    width: float,
    bootstrap: int,
    seed: int,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """Test whether agreement changed between two rounds."""
    from nerdiag.analyses.agreement.diagnosis.rounds import compare
    from nerdiag.reports.content.rounds import rounds_report

    if len(rounds) == 2 and not (before or after):
        before, after = rounds[:1], rounds[1:]
    elif rounds or not (before and after):
        raise InputError("Give two paths, BEFORE and AFTER, or else give each path with --before or --after.")
    with progress_bar() as progress:
        earlier = delivery.prepare(_earlier(before, after, options, portion(progress, 0, 0.2)))
        later = delivery.prepare(read_inputs(after, options, portion(progress, 0.2, 0.4)))
        result = compare(
            earlier, later, bootstrap=bootstrap, seed=seed, width=width, progress=portion(progress, 0.4, 1)
        )
    settings = {**options.to_json(), "bootstrap": bootstrap, "seed": seed}
    delivery.emit(lambda: rounds_report(result), result.to_json, result.notices, settings)


def _earlier(
    before: Sequence[str], after: Sequence[str], options: LoadOptions, progress: Progress
) -> "Corpus":
    """Before a project, the round gets that project's choices first, and then the flags."""
    from nerdiag.analyses.evaluation.inputs.systems import reading_options
    from nerdiag.loading.load import apply_choices
    from nerdiag.project.earlier_round import read_earlier_round
    from nerdiag.project.project import ProjectFile, project_origin

    if not is_one_project(after):
        return read_inputs(before, options, progress, borrowed=True)
    with ProjectFile.open(Path(after[0]), read_only=True) as project:
        kept, setup = project.sources.options, project.adjudication.ledger.config
    both = LoadOptions.from_json(kept.to_json() | reading_options(options).to_json())
    corpus = apply_choices(read_earlier_round(before, both, setup, progress), options, borrowed=True)
    own = [project_origin(before[0])] if is_one_project(before) else []
    return replace(corpus, origins=(*corpus.origins, *own))
