"""`nerdiag compare`: two rounds of annotation side by side."""

from typing import Annotated

import typer

from nerdiag.base.errors import InputError
from nerdiag.base.progress import portion
from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import Bootstrap, Seed, Width
from nerdiag.cli.inputs import read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.loading.options import LoadOptions


@with_delivery
@with_load_options
def command(
    rounds: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BEFORE AFTER]", help="One folder, file, zip or project for each round."),
    ] = None,
    *,
    options: LoadOptions,
    delivery: Delivery,
    before: Annotated[
        list[str] | None,
        typer.Option("--before", metavar="PATH", help="Part of the earlier round; repeat it."),
    ] = None,
    after: Annotated[
        list[str] | None, typer.Option("--after", metavar="PATH", help="Part of the later round; repeat it.")
    ] = None,
    width: Width = 0.05,
    bootstrap: Bootstrap = 1000,
    seed: Seed = 0,
) -> None:
    """Test whether agreement changed between two rounds."""
    from nerdiag.diagnosis.rounds import compare
    from nerdiag.reports.content.rounds import rounds_report

    if rounds and len(rounds) == 2 and not (before or after):
        before, after = rounds[:1], rounds[1:]
    elif rounds or not (before and after):
        raise InputError("Give two paths, BEFORE and AFTER, or else give each path with --before or --after.")
    with progress_bar() as progress:
        earlier = delivery.prepare(read_inputs(before, options, portion(progress, 0, 0.2), borrowed=True))
        later = delivery.prepare(read_inputs(after, options, portion(progress, 0.2, 0.4)))
        result = compare(
            earlier, later, bootstrap=bootstrap, seed=seed, width=width, progress=portion(progress, 0.4, 1)
        )
    settings = {**options.to_json(), "bootstrap": bootstrap, "seed": seed}
    delivery.emit(lambda: rounds_report(result), result.to_json, result.notices, settings)
