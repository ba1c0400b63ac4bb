"""`nerdiag audit`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from nerdiag.api.audit import SARIF, AuditOptions, AuditResult, run
from nerdiag.cli.console import warn, with_progress
from nerdiag.cli.flags import TARGET, paths_argument, with_options
from nerdiag.cli.output import Delivery, enforce, list_option, with_delivery

_OF_A_FINDING = 3
_OF_A_FAILED_FINDING = 20


@click.command()
@paths_argument("Files, folders, a zip or a project.", "[PATH]...")
@click.option("--card", type=TARGET, help="Also write a dataset card, such as CARD.md.")
@list_option
@with_options(AuditOptions)
@partial(with_delivery, also=SARIF)
def command(
    paths: Sequence[str], card: Path | None, as_list: bool, options: AuditOptions, delivery: Delivery
) -> None:
    private = delivery.anonymise or delivery.no_text
    if as_list:
        delivery.allow_list()
    result = with_progress(run, paths, replace(options, baseline_words=False) if private else options)
    if (target := delivery.report_path) and target.suffix.lower() == SARIF:
        warn(result.write(target, anonymise=delivery.anonymise, no_text=delivery.no_text))
        click.echo(f"Wrote {target}", err=True)
        delivery = replace(delivery, report_path=None)
    if as_list:
        listed = result.findings if result.verdict is None else result.failed
        delivery.emit_list(result, (line for one in listed if not one.accepted for line in result.lines(one)))
    else:
        delivery.emit(result)
        if not (private or delivery.as_json or delivery.sections) and (lines := list(_first_places(result))):
            click.echo("\n".join(["", click.style("Places", bold=True, underline=True), *lines]))
    if card:
        replace(delivery, sections=None).write(result.card(), card)
    if options.write_baseline:
        click.echo(f"Wrote {options.write_baseline}", err=True)
    if result.baseline and (as_list or delivery.as_json or result.verdict is not None):
        click.echo(result.baseline.in_words, err=True)
    names = ", ".join(finding.check.name for finding in result.failed)
    enforce(result.verdict, [f"Failed: {names}."] if names else [])


def _first_places(result: AuditResult) -> Iterator[str]:
    """Where a gate fails, only what fails it."""
    most, more = _OF_A_FAILED_FINDING if result.failed else _OF_A_FINDING, 0
    for finding in result.failed or result.findings:
        if not finding.accepted:
            yield from result.lines(finding, most)
            more += max(len(finding.new) - most, 0)
    if more:
        yield f"… and {more:,} more: --list prints them all."
