"""`nerdiag suspects`."""

from pathlib import Path
from typing import Annotated

import typer

from nerdiag.base.atomic import refuse_inputs
from nerdiag.base.progress import portion
from nerdiag.cli.console import progress_bar
from nerdiag.cli.inputs import Paths, read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.loading.options import LoadOptions


@with_delivery
@with_load_options
def command(
    paths: Paths,
    *,
    train: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="More labelled data to learn from. Repeatable.")
    ] = None,
    layer: Annotated[
        str | None, typer.Option(metavar="NAME", help="The layer to examine, if there are several.")
    ] = None,
    probabilities: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Your model's probabilities: a token column, and one for each tag."
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Add a Hugging Face encoder, by hub name (downloads it) or folder."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed for the cross-validation folds.")] = 0,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """Rank likely label errors, each with a fix and a reason."""
    from nerdiag.checks.suspects.analysis import suspects
    from nerdiag.checks.suspects.probabilities import read_probabilities
    from nerdiag.reports.content.suspects import suspects_report

    if probabilities and delivery.report_path:
        refuse_inputs(delivery.report_path, [probabilities])
    with progress_bar() as progress:
        corpus = delivery.prepare(read_inputs(paths, options, portion(progress, 0.0, 0.03)))
        layer = layer and delivery.renamed.get(layer, layer)
        shared = options.without_layer_choices()
        more = delivery.prepare(read_inputs(train, shared, portion(progress, 0.03, 0.05))) if train else None
        result = suspects(
            corpus,
            layer=layer,
            train=more,
            probabilities=read_probabilities(probabilities) if probabilities else None,
            encoder=encoder,
            seed=seed,
            progress=portion(progress, 0.05, 1.0),
        )
    delivery.emit(lambda: suspects_report(result), result.to_json, result.notices, {"seed": seed})
