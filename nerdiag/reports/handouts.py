"""A file for each annotator: feedback sheets and rework packages."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from nerdiag.adjudication.outcomes.feedback import Standard, feedback
from nerdiag.adjudication.outcomes.rework import Rework, rework, tasks_by_annotator
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.atomic import refuse_inputs
from nerdiag.base.notices import Notice
from nerdiag.base.progress import Progress, portion, silent, tracked
from nerdiag.formats.file_names import file_stems
from nerdiag.formats.registry import get_format
from nerdiag.loading.saving import save
from nerdiag.reports.content.feedback import feedback_report
from nerdiag.reports.content.rework import rework_notes
from nerdiag.reports.model import Report
from nerdiag.reports.privacy.aliases import Aliases, people_in
from nerdiag.reports.provenance import Provenance
from nerdiag.reports.writing import ExportOptions, write_report

Written = tuple[list[Path], list[Notice]]

_FLAG_ADVICE = re.compile(r"(?<=\.) --.*")
# Formats that nerdiag only reads, and the one that their tool imports.
_IMPORTED_AS = {"inception": "webanno", "cas-json": "xmi", "bioc-json": "bioc"}


def write_feedback(
    bench: Workbench,
    folder: Path,
    provenance: Provenance,
    *,
    suffix: str = ".html",
    leave_out_text: bool = False,
    progress: Progress = silent,
) -> Written:
    standard, paths, notices = Standard.of(bench), [], []
    for name, stem in tracked(
        _file_stems(bench.corpus.names("annotator")).items(), progress, "Writing feedback"
    ):
        report = replace(feedback_report(feedback(standard, name)), provenance=provenance)
        paths.append(folder / f"{stem}{suffix}")
        notices += _write_for(name, bench, report, paths[-1], leave_out_text)
    return paths, notices


def write_rework(
    bench: Workbench,
    folder: Path,
    provenance: Provenance,
    *,
    to: str | None = None,
    progress: Progress = silent,
) -> Written:
    """A folder for each annotator who has something to redo: their documents, and a page of notes.

    The page is there because many formats hold no notes, and none holds one on a span that was removed.
    """
    paths: list[Path] = []
    notices: list[Notice] = []
    losses: dict[tuple[str, str], dict[str, Notice]] = defaultdict(dict)
    stems, tasks = (
        _file_stems(bench.corpus.names("annotator")),
        tasks_by_annotator(bench, portion(progress, 0, 0.1)),
    )
    for name in tracked(tasks, portion(progress, 0.1, 1), "Writing rework"):
        package, stem = rework(bench, name, tasks[name]), stems[name]
        chosen = get_format(to or _own_format(package, notices))
        paths.append(folder / stem)
        for loss in save(package.corpus, paths[-1] / f"{stem}{chosen.suffixes[0]}", chosen.name):
            losses[chosen.name, loss.code].setdefault(name, loss)
        report = replace(rework_notes(bench, package), provenance=provenance)
        notices += _write_for(name, bench, report, paths[-1] / "notes.html", leave_out_text=False)
    if not paths:
        notices.append(
            Notice("info", "no-rework", "No rule or flag touches anyone's work, so nothing was written.")
        )
    return paths, notices + [_said_once(alike) for alike in losses.values()]


def _said_once(by_annotator: Mapping[str, Notice]) -> Notice:
    """One kind of loss in all the packages. A writer's own flags are no remedy here."""
    name, first = next(iter(by_annotator.items()))
    where = f"{name}'s package"
    if len(by_annotator) > 1:
        where += f", and likewise in {len(by_annotator) - 1:,} more"
    return replace(first, message=f"{_FLAG_ADVICE.sub('', first.message).removesuffix('.')} (in {where}).")


def _write_for(name: str, bench: Workbench, report: Report, path: Path, leave_out_text: bool) -> list[Notice]:
    """Colleagues' names would otherwise show in the paths and the command that a report cites."""
    refuse_inputs(path, (origin.path for origin in bench.corpus.origins))
    colleagues = Aliases()
    colleagues.add(
        other for other in (*people_in(bench.corpus), *bench.corpus.names("model")) if other != name
    )
    options = ExportOptions(
        renamed=colleagues.names,
        leave_out_text=leave_out_text,
        documents=[document.id for document in bench.corpus.documents],
    )
    return write_report(report, path, options)


def _own_format(package: Rework, notices: list[Notice]) -> str:
    read_as = str(package.corpus.layers[0].meta.get("format", "jsonl"))
    chosen = _IMPORTED_AS.get(read_as, read_as)
    if get_format(chosen).write:
        return chosen
    message = (
        f"nerdiag cannot write {get_format(chosen).title}, so {package.annotator} gets native JSONL. --to "
        "chooses another."
    )
    notices.append(Notice("warning", "other-format", message))
    return "jsonl"


def _file_stems(names: Sequence[str]) -> dict[str, str]:
    return dict(zip(names, file_stems(names)[0], strict=True))
