"""`nerdiag subwords`."""

from collections.abc import Sequence

import click

from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import WholeNumber
from nerdiag.cli.inputs import read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.core.errors import InputError
from nerdiag.loading.options import LoadOptions


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", help="The dataset.")
@click.option(
    "--tokenizer",
    required=True,
    metavar="NAME",
    help="A tokenizer.json, or a model's name on the Hugging Face hub.",
)
@click.option(
    "--max-length",
    type=WholeNumber(1),
    default=512,
    help="The model's longest input, in pieces.",
)
@click.option("--sentence", type=WholeNumber(1), default=1, help="The sentence to show, from 1.")
@with_load_options
@with_delivery
def command(
    paths: Sequence[str],
    tokenizer: str,
    max_length: int,
    sentence: int,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """Show the pieces and labels that a transformer gets, and count the entities that break."""
    from nerdiag.analyses.audit.dataset import Dataset
    from nerdiag.analyses.audit.inputs import main_layer
    from nerdiag.analyses.audit.subwords import load_tokenizer, subwords
    from nerdiag.reports.content.subwords import subwords_report

    with progress_bar() as progress:
        corpus = delivery.prepare(read_inputs(paths, options, progress))
        data = Dataset.of(corpus, main_layer(corpus))
        if sentence > len(data.corpus.sentences):
            raise InputError(f"There is no sentence {sentence}; the last is {len(data.corpus.sentences)}.")
        result = subwords(data, load_tokenizer(tokenizer), max_length=max_length, progress=progress)
    report = subwords_report(result, sentence - 1)
    delivery.emit(
        lambda: report, lambda: report.data, corpus.notices, {"tokenizer": tokenizer, **options.to_json()}
    )
