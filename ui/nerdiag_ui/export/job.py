"""From a page's offer and the dialog's choices to a report that says where it came from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from nerdiag.core.atomic import refuse_inputs
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress
from nerdiag.reports.model import Report
from nerdiag.reports.output import ExportOptions
from nerdiag.reports.privacy import Privacy
from nerdiag.reports.provenance import Provenance
from nerdiag_ui.export.provenance import cite
from nerdiag_ui.pages.page import Export
from nerdiag_ui.shell.session import Session
from nerdiag_ui.shell.writing import write_in_task


@dataclass(frozen=True)
class ExportChoices:
    filtered: bool = False
    anonymise: bool = False
    leave_out_text: bool = False
    sections: tuple[str, ...] | None = None
    notes: bool = False

    def flags(self) -> list[str]:
        sections = [] if self.sections is None else ["--sections", ",".join(self.sections)]
        ticks = {"--anonymise": self.anonymise, "--no-text": self.leave_out_text, "--notes": self.notes}
        return [*sections, *(flag for flag, ticked in ticks.items() if ticked)]


class Job:
    """Builds each version of one export once. The dialog is modal, so the session stands still."""

    def __init__(self, session: Session, offer: Export) -> None:
        self._session, self._offer = session, offer
        self._built: dict[tuple[bool, bool], Report] = {}

    def builder(self, choices: ExportChoices) -> Callable[[Progress], Report]:
        """Ask on the UI thread, and call what it gives in the background."""
        offer = self._offer
        build = offer.build if choices.filtered else offer.build_all or offer.build
        if choices.notes and offer.with_notes:
            build = offer.with_notes
        return partial(self._report, build, choices.filtered, choices.notes)

    def options(self, choices: ExportChoices) -> ExportOptions:
        return ExportOptions(
            sections=choices.sections, privacy=Privacy(choices.anonymise, choices.leave_out_text)
        )

    def write(self, report: Report, choices: ExportChoices, path: Path, progress: Progress) -> list[Notice]:
        provenance = report.provenance
        refuse_inputs(path, (each.path for each in provenance.inputs))
        if command := provenance.command:
            # A command that ends in a flag of its own takes the file there.
            target = [str(path)] if command[-1] == "--card" else ["-o", str(path)]
            provenance = replace(provenance, command=[*command, *target, *choices.flags()])
        return write_in_task(
            replace(report, provenance=provenance), path, self.options(choices), progress=progress
        )

    def _report(
        self,
        build: Callable[[Progress], Report],
        filtered: bool,
        notes: bool,
        progress: Progress,
    ) -> Report:
        if (filtered, notes) not in self._built:
            report, offer, corpus = build(progress), self._offer, self._session.corpus
            report = report.drawn_from(corpus) if corpus else report
            command = [*offer.command, *(offer.filter_flags if filtered else ())]
            sayable = offer.command and (offer.filter_flags or not filtered)
            own, cited = report.provenance, cite(self._session, command if sayable else ())
            provenance = Provenance(
                own.inputs or cited.inputs, {**cited.settings, **own.settings}, own.command or cited.command
            )
            self._built[filtered, notes] = replace(report, provenance=provenance)
        return self._built[filtered, notes]
