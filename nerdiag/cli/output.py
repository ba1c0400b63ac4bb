"""The flags that every analysis shares, and where its result goes."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nerdiag.cli.console import print_json, warn
from nerdiag.cli.flags import TARGET, Command, json_option, no_text_option
from nerdiag.core.atomic import refuse_inputs
from nerdiag.core.notices import Notice
from nerdiag.reports.subjects import Subjects

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.corpus.document import Origin
    from nerdiag.reports.model import Report
    from nerdiag.reports.output import ExportOptions
    from nerdiag.reports.provenance import Provenance


ARGUMENTS: ContextVar[Sequence[str]] = ContextVar("arguments", default=())
"""The command line as it was typed, for reports to cite."""

GATE_FAILED = 1


@dataclass
class Delivery:
    """How the user asked to get the result. Pass the corpus through `prepare`, analyse it, then `emit`."""

    as_json: bool = False
    report_path: Path | None = None
    sections: str | None = None
    anonymise: bool = False
    no_text: bool = False
    origins: list["Origin"] = field(default_factory=list)
    subjects: Subjects = field(default_factory=Subjects)

    def cite(self, origins: Iterable["Origin"]) -> None:
        """Note files as inputs: a report lists them, and never replaces one."""
        self.origins = list(dict.fromkeys([*self.origins, *origins]))
        if self.report_path:
            refuse_inputs(self.report_path, (origin.path for origin in self.origins))

    def prepare(self, corpus: "Corpus") -> "Corpus":
        """Note the corpus's files as inputs, and its people and documents for a private report."""
        self.cite(corpus.origins)
        self.subjects += Subjects.of(corpus)
        return corpus

    def emit(
        self,
        build: Callable[[], "Report"],
        data: Callable[[], Mapping[str, Any]],
        notices: Iterable[Notice] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Print the summary or the JSON, and write the report. Only what is needed gets built."""
        private = self.anonymise or self.no_text
        if not private:
            warn(notices)
        if self.as_json and not private and not self.report_path:
            print_json(data())
            return
        from rich.console import Console

        from nerdiag.reports.output import prepared
        from nerdiag.reports.writers.terminal import print_report

        report = build()
        sections = [key.strip() for key in self.sections.split(",")] if self.sections else None
        shown = prepared(self._cited(report, settings), self._options(sections))
        if private:
            warn(shown.notices)
        if self.report_path:
            self.write(report, self.report_path, settings, sections)
        if self.as_json:
            print_json(shown.data)
        else:
            print_report(shown, Console())

    def write(
        self,
        report: "Report",
        path: Path,
        settings: Mapping[str, Any] | None = None,
        sections: Sequence[str] | None = None,
    ) -> None:
        """Write a report with its provenance, and as private as was asked for."""
        from nerdiag.reports.output import write_report

        refuse_inputs(path, (origin.path for origin in self.origins))
        warn(write_report(self._cited(report, settings), path, self._options(sections)))
        click.echo(f"Wrote {path}", err=True)

    def provenance(self, settings: Mapping[str, Any] | None = None) -> "Provenance":
        from nerdiag.reports.provenance import CitedFile, Provenance

        inputs = [CitedFile(origin.path, origin.sha256) for origin in self.origins]
        return Provenance(inputs, settings or {}, ["nerdiag", *ARGUMENTS.get()])

    def _cited(self, report: "Report", settings: Mapping[str, Any] | None) -> "Report":
        return replace(
            report,
            subjects=self.subjects + report.subjects,
            provenance=self.provenance({**report.provenance.settings, **(settings or {})}),
        )

    def _options(self, sections: Sequence[str] | None) -> "ExportOptions":
        from nerdiag.reports.output import ExportOptions
        from nerdiag.reports.privacy import Privacy

        return ExportOptions(sections=sections, privacy=Privacy(self.anonymise, self.no_text))


def with_delivery(command: Command) -> Command:
    """Add the output flags to a command, which gets them as one `delivery: Delivery`."""

    @json_option
    @click.option(
        "-o", "--output", type=TARGET, help="Write a report: .html .xlsx .csv .json .md .tex .svg or .png."
    )
    @click.option("--sections", metavar="A,B", help="Only these sections.")
    @click.option("--anonymise", is_flag=True, help="Replace names and hide paths.")
    @no_text_option
    @functools.wraps(command)
    def run(
        as_json: bool,
        output: Path | None,
        sections: str | None,
        anonymise: bool,
        no_text: bool,
        **others: Any,
    ) -> None:
        if output:
            from nerdiag.reports.output import check_extension

            check_extension(output)
        command(delivery=Delivery(as_json, output, sections, anonymise, no_text), **others)

    return run
