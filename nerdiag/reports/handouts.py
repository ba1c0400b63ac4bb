"""A file for each annotator: feedback sheets and rework packages."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from nerdiag.core.exports import write_export
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.common.contract import REWORK_FIELD
from nerdiag.formats.common.file_names import file_stems
from nerdiag.formats.registry import get_format
from nerdiag.loading.output import placed, render
from nerdiag.project.outcomes.feedback import FeedbackReference, feedback
from nerdiag.project.outcomes.rework import Rework, rework, tasks_by_annotator
from nerdiag.project.state import AdjudicationState
from nerdiag.reports.content.feedback import feedback_report
from nerdiag.reports.content.rework import rework_notes
from nerdiag.reports.model import Report
from nerdiag.reports.output import ExportOptions, rendered
from nerdiag.reports.privacy import Privacy
from nerdiag.reports.provenance import Provenance
from nerdiag.reports.subjects import Subjects

Written = tuple[list[Path], list[Notice]]

_SHEET = re.compile(rb'Feedback for |"habits"')
_NOTES = "notes.html"
# Formats that nerdiag only reads, and the one that their tool imports.
_IMPORTED_AS = {"inception": "webanno", "cas-json": "xmi", "bioc-json": "bioc"}
# Their tools keep a document's fields, and no file name. Any other package is known by its name.
_REPEATS_LEFT_OUT = ("repeated-spans", "repeats-not-stored")
_SIGNED = ("labelstudio", "doccano", "prodigy", "jsonl")


def write_feedback(
    adjudication: AdjudicationState,
    folder: Path,
    provenance: Provenance,
    *,
    suffix: str = ".html",
    leave_out_text: bool = False,
    progress: Progress = silent,
) -> Written:
    """Write a sheet for each annotator into `folder`, in the format of `suffix`.

    Returns the files and the notices. With `leave_out_text`, the sheets quote no document.
    """
    standard, files, notices, results = FeedbackReference.of(adjudication), {}, [], []
    for name, stem in tracked(
        _file_stems(adjudication.corpus.names("annotator")).items(), progress, "Writing feedback"
    ):
        report = replace(feedback_report(feedback(standard, name)), provenance=provenance)
        files[folder / f"{stem}{suffix}"], changes = _rendered_for(
            name, adjudication, report, suffix, leave_out_text
        )
        notices += changes
        results.append(report.data)
    notices += write_export(
        "feedback",
        folder,
        files,
        _inputs(adjudication, provenance),
        alike=lambda: filter(_is_sheet, folder.glob(f"[!.]*{suffix}")),
        # The same sheets in another format are not stale.
        edition=repr((results, leave_out_text)).encode(),
    )
    return list(files), notices


def _is_sheet(path: Path) -> bool:
    """A workbook is compressed, so any may be one."""
    return path.is_file() and (path.suffix == ".xlsx" or bool(_SHEET.search(path.read_bytes())))


def write_rework(
    adjudication: AdjudicationState,
    folder: Path,
    provenance: Provenance,
    *,
    to: str | None = None,
    notes: bool = False,
    progress: Progress = silent,
) -> Written:
    """A folder for each annotator who has something to redo: their documents, and a page of notes.

    The page is there because many formats hold no notes, and none holds one on a span that was removed.
    The adjudicator's notes on flagged places go in only with `notes`.
    """
    files: dict[Path, bytes] = {}
    paths: list[Path] = []
    notices: list[Notice] = []
    losses: dict[tuple[str, str], dict[str, Notice]] = defaultdict(dict)
    stems, tasks = (
        _file_stems(adjudication.corpus.names("annotator")),
        tasks_by_annotator(adjudication, portion(progress, 0, 0.1), notes=notes),
    )
    for name in tracked(tasks, portion(progress, 0.1, 1), "Writing rework"):
        package, stem = rework(adjudication, name, tasks[name]), stems[name]
        chosen = get_format(to or _own_format(package, notices))
        paths.append(folder / stem)
        output = render(_signed(package.corpus) if chosen.name in _SIGNED else package.corpus, chosen.name)
        is_one_file = "" in output.files
        files |= placed(output, paths[-1] / (f"{stem}{chosen.suffixes[0]}" if is_one_file else stem))
        for loss in output.losses:
            losses[chosen.name, loss.code].setdefault(name, loss)
        report = replace(rework_notes(adjudication, package), provenance=provenance)
        files[paths[-1] / _NOTES], changes = _rendered_for(
            name, adjudication, report, ".html", leave_out_text=False
        )
        notices += changes

    def alike() -> list[Path]:
        return [path for page in folder.glob(f"*/{_NOTES}") for path in page.parent.rglob("[!.]*")]

    notices += write_export("rework", folder, files, _inputs(adjudication, provenance), alike=alike)
    if paths:
        notices += [one for one in adjudication.corpus.notices if one.code in _REPEATS_LEFT_OUT]
    else:
        notices.append(
            Notice("info", "no-rework", "No rule or flag touches anyone's work, so nothing was written.")
        )
    return paths, notices + [_said_once(alike) for alike in losses.values()]


def _signed(corpus: Corpus) -> Corpus:
    """With whose rework it is on each document, by the name that their files give them."""
    layer = corpus.layers[0]
    mark = {REWORK_FIELD: layer.meta.get("found_as", layer.name)}
    return replace(
        corpus, documents=tuple(replace(one, meta={**one.meta, **mark}) for one in corpus.documents)
    )


def _said_once(by_annotator: Mapping[str, Notice]) -> Notice:
    """One kind of loss in all the packages. A writer's own flags are no remedy here."""
    name, first = next(iter(by_annotator.items()))
    where = f"{name}'s package"
    if len(by_annotator) > 1:
        where += f", and likewise in {len(by_annotator) - 1:,} more"
    return replace(first, message=f"{first.fact.removesuffix('.')} (in {where}).", remedy=None)


def _inputs(adjudication: AdjudicationState, provenance: Provenance) -> list[str]:
    return [
        *(origin.path for origin in adjudication.corpus.origins),
        *(each.path for each in provenance.inputs),
    ]


def _rendered_for(
    name: str, adjudication: AdjudicationState, report: Report, suffix: str, leave_out_text: bool
) -> tuple[bytes, list[Notice]]:
    """Colleagues' names would otherwise show in document ids, and in the paths and command that it cites."""
    known = Subjects.of(adjudication.corpus)
    others = (*known.people, *known.gold, *adjudication.corpus.names("model"))
    colleagues = tuple(other for other in others if other != name)
    report = replace(report, subjects=Subjects(people=colleagues, documents=known.documents))
    return rendered(report, suffix, ExportOptions(privacy=Privacy(True, leave_out_text, within_team=True)))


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
