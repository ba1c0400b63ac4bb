"""The flags that say where a result goes, and the printing and writing itself."""

import functools
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nerdiag.api.gates import Verdict
from nerdiag.api.result import Result
from nerdiag.cli.console import print_json, warn
from nerdiag.cli.flags import TARGET, Command, json_option
from nerdiag.core.atomic import refuse_inputs
from nerdiag.core.errors import InputError

if TYPE_CHECKING:
    from nerdiag.reports.model import Report
    from nerdiag.reports.output import ExportOptions


GATE_FAILED = 1

list_option = click.option(
    "--list", "as_list", is_flag=True, help="Print only the places, each as PATH:LINE: on one line."
)


@dataclass(frozen=True)
class Delivery:
    """How the user asked to get the result."""

    as_json: bool = False
    report_path: Path | None = None
    sections: str | None = None
    anonymise: bool = False
    no_text: bool = False

    def allow_list(self) -> None:
        """Refuse, before any work is done, the flags that `--list` cannot honour."""
        if self.anonymise or self.no_text or self.as_json:
            raise click.UsageError(
                "--list prints paths and words. Leave out --json, --anonymise and --no-text."
            )

    def emit_list(self, result: Result, lines: Iterable[str]) -> None:
        """Print the lines in place of the summary, and write the report."""
        warn(result.notices)
        if self.report_path:
            refuse_inputs(self.report_path, (origin.path for origin in result.citation.origins))
            self.write(result.report(), self.report_path)
        for line in lines:
            click.echo(line)

    def emit(self, result: Result) -> None:
        """Print the summary or the JSON, and write the report. Only what is needed gets built."""
        private = self.anonymise or self.no_text
        if not private:
            warn(result.notices)
        if self.as_json and not private and not self.report_path:
            print_json(result.lazy_json())
            return
        from rich.console import Console

        from nerdiag.reports.output import prepared
        from nerdiag.reports.writers.terminal import print_report

        report = result.report() if self.report_path else result.summary_report()
        if self.as_json and not report.data:
            report = replace(report, data=result.to_json())
        shown = prepared(report, self._options())
        if private:
            warn(shown.notices)
        if self.report_path:
            refuse_inputs(self.report_path, (origin.path for origin in result.citation.origins))
            self.write(report, self.report_path)
        if self.as_json:
            print_json(shown.data)
        else:
            print_report(shown, Console())

    def write(self, report: "Report", path: Path) -> None:
        """Write a report that cites the command as it was typed, as privately as was asked for."""
        from nerdiag.reports.output import write_report

        refuse_inputs(path, (each.path for each in report.provenance.inputs))
        provenance = replace(
            report.provenance, command=["nerdiag", *click.get_current_context().meta["arguments"]]
        )
        warn(write_report(replace(report, provenance=provenance), path, self._options()))
        click.echo(f"Wrote {path}", err=True)

    def _options(self) -> "ExportOptions":
        from nerdiag.reports.output import ExportOptions
        from nerdiag.reports.privacy import Privacy

        sections = [key.strip() for key in self.sections.split(",")] if self.sections else None
        return ExportOptions(sections=sections, privacy=Privacy(self.anonymise, self.no_text))


def with_delivery(command: Command, also: str = "") -> Command:
    """Add the output flags to a command, which gets them as one `delivery: Delivery`.

    `also` is the extension of a format that the command writes itself.
    """
    formats = " ".join(filter(None, [".html .xlsx .csv .json .md .tex", also, ".svg or .png"]))

    @json_option
    @click.option("-o", "--output", type=TARGET, help=f"Write a report: {formats}.")
    @click.option("--sections", metavar="A,B", help="Only these sections.")
    @click.option("--anonymise", is_flag=True, help="Replace names and hide paths.")
    @click.option("--no-text", is_flag=True, help="Leave out the documents' words.")
    @functools.wraps(command)
    def run(
        as_json: bool,
        output: Path | None,
        sections: str | None,
        anonymise: bool,
        no_text: bool,
        **others: Any,
    ) -> None:
        if output and not (also and output.suffix.lower() == also):
            from nerdiag.reports.output import check_extension

            check_extension(output)
        command(delivery=Delivery(as_json, output, sections, anonymise, no_text), **others)

    return run


def enforce(verdict: Verdict | None, lines: Sequence[str]) -> None:
    """Print what a gate found, and end with its exit status."""
    if verdict is None:
        return
    if verdict.refusal:
        raise InputError(verdict.refusal.message, code=verdict.refusal.code)
    for line in lines:
        click.echo(line, err=True)
    if not verdict.passed:
        sys.exit(GATE_FAILED)
