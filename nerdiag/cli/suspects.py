"""`nerdiag suspects`."""

from collections.abc import Sequence
from pathlib import Path

import click

from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import SOURCE, seed_option
from nerdiag.cli.inputs import inherited_from, paths_argument, read_beside, read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.core.atomic import refuse_inputs
from nerdiag.core.progress import portion
from nerdiag.loading.options import LoadOptions


@click.command()
@paths_argument
@click.option("--train", multiple=True, metavar="PATH", help="More labelled data to learn from. Repeatable.")
@click.option("--layer", metavar="NAME", help="The layer to examine, if there are several.")
@click.option(
    "--probabilities",
    type=SOURCE,
    metavar="FILE",
    help="Your model's probabilities: a token column, and one for each tag.",
)
@click.option(
    "--encoder", metavar="NAME", help="Add a Hugging Face encoder, by hub name (downloads it) or folder."
)
@seed_option("the cross-validation folds")
@with_load_options
@with_delivery
def command(
    paths: Sequence[str],
    train: Sequence[str],
    layer: str | None,
    probabilities: Path | None,
    encoder: str | None,
    seed: int,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """Rank likely label errors, each with a fix and a reason."""
    from nerdiag.analyses.evaluation.inputs.label_history import LabelHistory
    from nerdiag.analyses.suspects.analysis import suspects
    from nerdiag.analyses.suspects.probabilities import read_probabilities, relabelled
    from nerdiag.reports.content.suspects import suspects_report

    if probabilities and delivery.report_path:
        refuse_inputs(delivery.report_path, [probabilities])
    with progress_bar() as progress:
        corpus = delivery.prepare(read_inputs(paths, options, portion(progress, 0.0, 0.03)))

        inherited, more, table = inherited_from(paths), None, None
        if train:
            shared = options.without_layer_choices()
            more = delivery.prepare(read_beside(train, shared, inherited, portion(progress, 0.03, 0.05)))
        if probabilities:
            table = relabelled(read_probabilities(probabilities), inherited.label)
            table = relabelled(table, LabelHistory.of(options, corpus.declared_schema).label)
        result = suspects(
            corpus,
            layer=layer,
            train=more,
            probabilities=table,
            encoder=encoder,
            seed=seed,
            progress=portion(progress, 0.05, 1.0),
        )
    delivery.emit(lambda: suspects_report(result), result.to_json, result.notices, {"seed": seed})
