"""`nerdiag disagreements`: every site, classified, and the questions behind them."""

from typing import Annotated, Any

import typer

from nerdiag.base.progress import portion
from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import Seed, option
from nerdiag.cli.inputs import Paths, read_inputs, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.loading.options import LoadOptions

_NO_SPAN = "none"


@with_delivery
@with_load_options
def command(
    paths: Paths,
    *,
    options: LoadOptions,
    delivery: Delivery,
    kind: Annotated[str | None, option("--kind", "KIND", "Only boundary, type, missing or schema.")] = None,
    surface: Annotated[
        str | None, option("--surface", "KIND", "Only sites that differ in this way, schema sites included.")
    ] = None,
    label: Annotated[str | None, option("--label", "LABEL", "Only sites with this label.")] = None,
    label_pair: Annotated[
        str | None, option("--label-pair", "X,Y", f"Only X against Y; '{_NO_SPAN}' stands for no span.")
    ] = None,
    annotator: Annotated[
        str | None, option("--annotator", "NAME", "Only sites where NAME is not with the majority.")
    ] = None,
    pair: Annotated[str | None, option("--pair", "A,B", "Only sites where these annotators differ.")] = None,
    pattern: Annotated[str | None, option("--pattern", "ID", "Only this pattern's sites.")] = None,
    document: Annotated[str | None, option("--document", "ID", "Only sites in this document.")] = None,
    text: Annotated[str | None, option("--text", "WORDS", "Only sites that contain these words.")] = None,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Add the consensus model's suggestion for each site.")
    ] = False,
    seed: Seed = 0,
) -> None:
    """List and classify disagreements, and find the guideline's gaps."""
    from nerdiag.disputes.analysis import disagreements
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
            "annotator": annotator and delivery.renamed.get(annotator, annotator),
            "pair": two_names and tuple(delivery.renamed.get(name, name) for name in two_names),
            "pattern": pattern,
            "document": document,
            "text": text,
        }
        filters = {name: value for name, value in filters.items() if value is not None}
        sites = result.select(**filters) if filters else None
        suggestions = None
        if suggest:
            from nerdiag.adjudication.consensus.suggest import suggest as suggest_spans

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
        raise typer.BadParameter("Give two names with a comma between them.", param_hint=flag)
    return names
