"""`nerdiag curve`."""

from collections.abc import Sequence

import click

from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import seed_option
from nerdiag.cli.inputs import inherited_from, paths_argument, read_beside, read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.core.errors import InputError
from nerdiag.core.progress import portion
from nerdiag.loading.options import LoadOptions


@click.command()
@paths_argument
@click.option("--test", metavar="PATH", help="Score on this, instead of on held-out documents.")
@click.option("--layer", metavar="NAME", help="The layer to learn from, if there are several.")
@click.option("--times", default="2,4,8", metavar="A,B", help="Multiples of today's size.")
@seed_option()
@with_load_options
@with_delivery
def command(
    paths: Sequence[str],
    test: str | None,
    layer: str | None,
    times: str,
    seed: int,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """Is more annotation worth it? The CPU tagger's learning curve, by label."""
    from nerdiag.analyses.forecasting.curve.analysis import learning_curve
    from nerdiag.reports.content.curve import curve_report

    try:
        factors = [float(factor) for factor in times.split(",")]
    except ValueError as error:
        raise InputError(f"--times takes numbers, such as 2,4,8, not {times!r}.", code="usage") from error
    with progress_bar() as progress:
        corpus = delivery.prepare(read_inputs(paths, options, portion(progress, 0.0, 0.03)))

        shared = options.without_layer_choices()
        scored = (
            delivery.prepare(
                read_beside([test], shared, inherited_from(paths), portion(progress, 0.03, 0.05))
            )
            if test
            else None
        )
        result = learning_curve(
            corpus, layer=layer, test=scored, times=factors, seed=seed, progress=portion(progress, 0.05, 1.0)
        )
    delivery.emit(lambda: curve_report(result), result.to_json, result.notices, {"seed": seed})
