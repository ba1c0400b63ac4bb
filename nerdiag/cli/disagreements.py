"""`nerdiag disagreements`: every site, classified, and the questions behind them."""

from collections.abc import Sequence
from typing import Any

import click

from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import seed_option
from nerdiag.cli.inputs import paths_argument, read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.core.progress import portion
from nerdiag.loading.options import LoadOptions

_NO_SPAN = "none"


@click.command()
@paths_argument
@click.option("--kind", metavar="KIND", help="Only boundary, type, missing or schema.")
@click.option("--surface", metavar="KIND", help="Only sites that differ in this way, schema sites included.")
@click.option("--label", metavar="LABEL", help="Only sites with this label.")
@click.option("--label-pair", metavar="X,Y", help=f"Only X against Y; '{_NO_SPAN}' stands for no span.")
@click.option("--annotator", metavar="NAME", help="Only sites where NAME is not with the majority.")
@click.option("--pair", metavar="A,B", help="Only sites where these annotators differ.")
@click.option("--pattern", metavar="ID", help="Only this pattern's sites.")
@click.option("--document", metavar="ID", help="Only sites in this document.")
@click.option("--text", metavar="WORDS", help="Only sites that contain these words.")
@click.option("--suggest", is_flag=True, help="Add the consensus model's suggestion for each site.")
@seed_option()
@with_load_options
@with_delivery
def command(
    paths: Sequence[str],
    kind: str | None,
    surface: str | None,
    label: str | None,
    label_pair: str | None,
    annotator: str | None,
    pair: str | None,
    pattern: str | None,
    document: str | None,
    text: str | None,
    suggest: bool,
    seed: int,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """List and classify disagreements, and find the guideline's gaps."""
    from nerdiag.analyses.disagreements.analysis import disagreements
    from nerdiag.reports.content.disagreements import disagreements_data, disagreements_report

    two_labels, two_names = _two("--label-pair", label_pair), _two("--pair", pair)
    with progress_bar() as progress:
        corpus = delivery.prepare(read_inputs(paths, options, portion(progress, 0, 0.3)))
        result = disagreements(corpus, progress=portion(progress, 0.3, 0.4 if suggest else 1))
        filters: dict[str, Any] = {
            "kind": kind,
            "surface": surface,
            "label": label,
            "label_pair": two_labels
            and tuple(None if n == _NO_SPAN and n not in corpus.labels else n for n in two_labels),
            "annotator": annotator,
            "pair": two_names,
            "pattern": pattern,
            "document": document,
            "text": text,
        }
        filters = {name: value for name, value in filters.items() if value is not None}
        sites = result.select(**filters) if filters else None
        suggestions = None
        if suggest:
            from nerdiag.analyses.consensus.suggestions import suggest as suggest_spans

            suggestions = suggest_spans(result.grouping, seed=seed, progress=portion(progress, 0.4, 1))
    delivery.emit(
        lambda: disagreements_report(result, sites, suggestions=suggestions),
        lambda: disagreements_data(result, sites, suggestions=suggestions),
        result.notices,
        {**options.to_json(), **filters, **({"seed": seed} if suggest else {})},
    )


def _two(flag: str, value: str | None) -> tuple[str, ...] | None:
    if value is None:
        return None
    names = tuple(name.strip() for name in value.split(","))
    if len(names) != 2:
        raise click.BadParameter("Give two names with a comma between them.", param_hint=flag)
    return names
