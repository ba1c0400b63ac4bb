"""`nerdiag audit`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import click

from nerdiag.cli.config import config_option, read_config
from nerdiag.cli.console import progress_bar, warn
from nerdiag.cli.flags import (
    TARGET,
)
from nerdiag.cli.inputs import inherited_from, is_one_project, read_beside, read_project, with_load_options
from nerdiag.cli.output import GATE_FAILED, Delivery, with_delivery
from nerdiag.cli.projects import gold_so_far
from nerdiag.core.errors import InputError
from nerdiag.core.progress import portion
from nerdiag.loading.options import LoadOptions


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", help="Files, folders, a zip or a project.")
@click.option("--train", metavar="PATH", help="The training split.")
@click.option("--dev", metavar="PATH", help="The development split.")
@click.option("--test", metavar="PATH", help="The test split.")
@click.option(
    "--fail-on",
    type=click.Choice(["info", "warning", "error"]),
    help="Exit with 1 on a finding this severe or worse, or 2 if a file was left out or no span was read.",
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
    from nerdiag.analyses.audit.analysis import audit
    from nerdiag.analyses.audit.inputs import main_layer, with_predictions
    from nerdiag.analyses.audit.measures.systems import model_scores
    from nerdiag.analyses.audit.registry import CHECKS
    from nerdiag.analyses.audit.settings import Settings
    from nerdiag.cli.gates import require_measured
    from nerdiag.loading.files import left_out
    from nerdiag.reports.content.audit import audit_report
    from nerdiag.reports.content.dataset_card import dataset_card

    settings = Settings.from_table(
        read_config(config, "audit"), [check.name for check in CHECKS], str(config)
    )
    given = {"corpus": paths, "train": train and [train], "dev": dev and [dev], "test": test and [test]}
    sources = {name: own for name, own in given.items() if own}
    if adjudicated and not any(map(is_one_project, sources.values())):
        raise InputError("--adjudicated needs one .nerdiag project as the input.", code="bad-option")
    with progress_bar() as progress:
        reading = portion(progress, 0, 0.2)
        # Of several projects, the one that is tested on says what the labels are.
        inherited = inherited_from(*reversed(sources.values()))
        corpora = {
            name: delivery.prepare(
                gold_so_far(own, options, reading)
                if adjudicated and is_one_project(own)
                else read_beside(own, options, inherited, reading)
            )
            for name, own in sources.items()
        }
        scores, notices = None, [notice for corpus in corpora.values() for notice in corpus.notices]
        if predictions and corpora:
            tested = corpora[list(corpora)[-1]]
            systems = with_predictions(tested, predictions, options, reading, inherited)
            notices += left_out(systems.notices)
            delivery.cite(systems.origins)
            warn(notice for notice in systems.notices if notice not in tested.notices)
            scores = model_scores(replace(systems, trim=tested.trim), main_layer(tested))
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
    if not (severity := fail_on or settings.fail_on):
        return
    failing = result.failing(severity)
    if adjudicated:
        projects = filter(is_one_project, sources.values())
        notices += [notice for own in projects for notice in read_project(own[0], {})[0].notices]
    # A span that was refused for its offsets is a finding, which the settings may accept.
    notices = [notice for notice in notices if notice.code != "offset-outside-text"]
    models = result.corpus.names("model")
    checked = [split for name, split in result.splits.items() if name not in models] or result.splits.values()
    nothing = None if any(split.spans for split in checked) else "no span was read"
    require_measured(notices, nothing, passed=not failing)
    if failing:
        click.echo(f"Failed: {', '.join(finding.check.name for finding in failing)}.", err=True)
        sys.exit(GATE_FAILED)
