"""`nerdiag subwords`."""

from typing import Annotated

import typer

from nerdiag.base.errors import InputError
from nerdiag.cli.console import progress_bar
from nerdiag.cli.inputs import read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.loading.options import LoadOptions


@with_delivery
@with_load_options
def command(
    paths: Annotated[list[str], typer.Argument(help="The dataset.")],
    tokenizer: Annotated[
        str, typer.Option(help="A tokenizer.json, or a model's name on the Hugging Face hub.")
    ],
    max_length: Annotated[int, typer.Option(min=1, help="The model's longest input, in pieces.")] = 512,
    sentence: Annotated[int, typer.Option(min=1, help="The sentence to show, from 1.")] = 1,
    *,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """Show the pieces and labels that a transformer gets, and count the entities that break."""
    from nerdiag.checks.dataset import Dataset
    from nerdiag.checks.inputs import main_layer
    from nerdiag.checks.preparing.subwords import load_tokenizer, subwords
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
