"""`nerdiag audit`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from nerdiag.api.audit import AuditOptions, run
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import TARGET, paths_argument, with_options
from nerdiag.cli.output import Delivery, enforce, with_delivery


@click.command()
@paths_argument("Files, folders, a zip or a project.", "[PATH]...")
@click.option("--card", type=TARGET, help="Also write a dataset card, such as CARD.md.")
@with_options(AuditOptions)
@with_delivery
def command(paths: Sequence[str], card: Path | None, options: AuditOptions, delivery: Delivery) -> None:
    result = with_progress(run, paths, options)
    delivery.emit(result)
    if card:
        replace(delivery, sections=None).write(result.card(), card)
    names = ", ".join(finding.check.name for finding in result.failed)
    enforce(result.verdict, [f"Failed: {names}."] if names else [])
