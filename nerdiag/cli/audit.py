"""`nerdiag audit`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click

from nerdiag.base.progress import portion
from nerdiag.cli.config import config_option, read_config
from nerdiag.cli.console import progress_bar, warn
from nerdiag.cli.flags import (
    TARGET,
)
from nerdiag.cli.inputs import is_one_project, read_inputs, read_project, with_load_options
from nerdiag.cli.output import GATE_FAILED, Delivery, with_delivery
from nerdiag.cli.projects import gold_so_far
from nerdiag.loading.options import LoadOptions


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", help="Files, folders, a zip or a project.")
@click.option("--train", metavar="PATH", help="The training split.")
@click.option("--dev", metavar="PATH", help="The development split.")
@click.option("--test", metavar="PATH", help="The test split.")
@click.option(
    "--fail-on",
    type=click.Choice(["info", "warning", "error"]),
    help="Exit with 1 on a finding this severe or worse.",
)
@click.option(
    "--predictions",
    multiple=True,
    metavar="PATH",
    help="A system's output on test, for model differentiation. Repeatable.",
)
@click.option("--adjudicated", is_flag=True, help="Audit a project's gold so far; open sites have no span.")
@config_option
@click.option("--card", type=TARGET, help="Also write a dataset card, such as CARD.md.")
@with_load_options
@with_delivery
def command(
    paths: Sequence[str],
    train: str | None,
    dev: str | None,
    test: str | None,
    fail_on: Literal["info", "warning", "error"] | None,
    predictions: Sequence[str],
    adjudicated: bool,
    config: Path | None,
    card: Path | None,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """Statistics of a dataset, and what would hurt a model or inflate its score."""
    from nerdiag.checks.analysis import audit
    from nerdiag.checks.inputs import main_layer, with_predictions
    from nerdiag.checks.measures.systems import model_scores
    from nerdiag.checks.registry import CHECKS
    from nerdiag.checks.settings import Settings
    from nerdiag.evaluation.inherited import NOTHING
    from nerdiag.reports.content.audit import audit_report
    from nerdiag.reports.content.dataset_card import dataset_card

    settings = Settings.from_table(
        read_config(config, "audit"), [check.name for check in CHECKS], str(config)
    )
    given = {"corpus": paths, "train": train and [train], "dev": dev and [dev], "test": test and [test]}
    read = gold_so_far if adjudicated else read_inputs
    with progress_bar() as progress:
        reading = portion(progress, 0, 0.2)
        corpora = {name: delivery.prepare(read(own, options, reading)) for name, own in given.items() if own}
        scores = None
        if predictions and corpora:
            tested, source = corpora[split := list(corpora)[-1]], given[split] or []
            earlier = read_project(source[0], {})[1] if is_one_project(source) else NOTHING
            systems = with_predictions(tested, predictions, options, reading, earlier)
            delivery.cite(systems.origins)
            warn(notice for notice in systems.notices if notice not in tested.notices)
            scores = model_scores(systems, main_layer(tested))
        result = audit(
            corpora.get("corpus"),
            train=corpora.get("train"),
            dev=corpora.get("dev"),
            test=corpora.get("test"),
            settings=settings,
            system_scores=scores,
            progress=portion(progress, 0.2, 1),
        )
    cited = options.to_json() | vars(settings.thresholds)
    delivery.emit(lambda: audit_report(result), result.to_json, result.corpus.notices, cited)
    if card:
        delivery.write(dataset_card(result), card, cited)
    severity = fail_on or settings.fail_on
    if failing := result.failing(severity) if severity else []:
        click.echo(f"Failed: {', '.join(finding.check.name for finding in failing)}.", err=True)
        sys.exit(GATE_FAILED)
