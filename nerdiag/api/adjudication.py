"""The long jobs behind the window's Adjudicate page and Project menu.

None of them writes to a project. Each reads the decisions from the project's file, which always has them
all, and returns what the window shows before it takes the step itself.
"""

import pickle
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from nerdiag.analyses.disagreements.analysis import Disagreements
from nerdiag.analyses.disagreements.answers.link_answer import LinkAnswer
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.api import log, write_back
from nerdiag.api.convert import SOURCE
from nerdiag.api.disagreements import measured
from nerdiag.api.inputs import Opened, project_path
from nerdiag.api.merge import MergeOptions, project_gold
from nerdiag.api.paged_list import PagedList
from nerdiag.core.errors import InputError, OutputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, tracked
from nerdiag.core.wording import listing
from nerdiag.corpus.arrays import Ints, Mask
from nerdiag.corpus.document import Role
from nerdiag.corpus.repeats import further_copies
from nerdiag.corpus.schema import Schema
from nerdiag.formats.registry import get_format
from nerdiag.loading.labels import label_counts
from nerdiag.loading.output import hides_splits, render, writable_formats, write_output
from nerdiag.loading.paths import parse_input
from nerdiag.loading.schema_file import read_schema
from nerdiag.loading.writeback.wishes import Wish
from nerdiag.project import rules
from nerdiag.project.checks.account import Account
from nerdiag.project.checks.estimate import Estimate, NoEstimate, estimate
from nerdiag.project.checks.sample import NOUNS
from nerdiag.project.documents.actions import Accepted, Source, accept_in
from nerdiag.project.documents.search import documents_with
from nerdiag.project.file.sources import Sources
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.link_rules import preview_link_rule
from nerdiag.project.outcomes.changes import list_changes
from nerdiag.project.outcomes.gold import consensus_of
from nerdiag.project.project import ProjectFile
from nerdiag.project.records import Place, RuleAnswer
from nerdiag.project.reload import revisions
from nerdiag.project.reload.colleague import ColleagueWork, compare_with
from nerdiag.project.reload.summary import describe_reload
from nerdiag.project.rules import BulkPreview
from nerdiag.project.suggestions import SiteSuggestions, site_suggestions
from nerdiag.project.values.rules import preview_value_rule, preview_values
from nerdiag.reports.content.gold_trace import trace_report, values_report
from nerdiag.reports.model import Column, Report, Section, Table
from nerdiag.reports.output import rendered
from nerdiag.reports.privacy import Privacy, redacted

# Sites and suggestions


@dataclass(frozen=True)
class FoundSites:
    """`inputs` is None for a project, which has its own. `found` is None with fewer than two annotators."""

    inputs: IndexedInputs | None
    found: Disagreements | None


def find_sites(opened: Opened, progress: Progress) -> FoundSites:
    """The places to adjudicate, and their kinds and patterns."""
    found = measured(opened, progress) if len(opened.corpus.names("annotator")) > 1 else None
    if inputs := None if opened.project else opened.indexed():
        _ = inputs.disputes  # Numbered here, so that the window does not wait for it.
    return FoundSites(inputs, found)


def suggest(opened: Opened, progress: Progress) -> SiteSuggestions:
    """The consensus model's suggestions, given the decisions so far."""
    inputs, ledger = opened.indexed(), opened.ledger()
    latest = site_suggestions(inputs, ledger.teaching if ledger else {}, progress)
    return replace(latest, spans=PagedList(latest.spans))


def estimates(opened: Opened, progress: Progress) -> list[Estimate | NoEstimate]:
    """What the check samples say about gold with the consensus at its open sites."""
    state = opened.adjudication()
    return [estimate(state, of, partial(consensus_of, state, progress=progress)) for of in NOUNS]


# Rules and bulk steps


def preview_rule(opened: Opened, answer: RuleAnswer, progress: Progress) -> BulkPreview:
    """What a rule would settle, the undisputed spans that break it, and the decisions that differ from it."""
    if isinstance(answer, LinkAnswer):
        return paged(preview_link_rule(opened.adjudication(), answer, progress=progress))
    if isinstance(answer, ValueAnswer):
        return paged(preview_value_rule(opened.adjudication(), answer, progress=progress))
    return paged(rules.preview_rule(opened.adjudication(), answer, progress=progress))


def preview_bulk(
    opened: Opened, sites: Ints, source: str | SiteSuggestions | None, minimum: float, progress: Progress
) -> BulkPreview:
    """What would be accepted at the open ones among `sites`.

    `source` is an annotator's name, suggestions with a confidence of at least `minimum`, or None for the
    majority.
    """
    state, listed = opened.adjudication(), tracked(sites.tolist(), progress, "Listing sites")
    if source is None:
        return paged(rules.preview_majority(state, listed))
    if isinstance(source, str):
        return paged(rules.preview_annotator(state, source, listed))
    return paged(rules.preview_suggestions(state, source.spans, source.confidence, minimum, listed))


def preview_bulk_values(
    opened: Opened, places: Sequence[Place], name: str | None, progress: Progress
) -> BulkPreview:
    """What these sites of attributes would get: one annotator's values, or with None the majority's."""
    return paged(preview_values(opened.adjudication(), tracked(places, progress, "Listing sites"), name))


def preview_document(opened: Opened, document: str, source: Source, progress: Progress) -> Accepted:
    """What a document's open sites would get: an annotator's version, the suggestions, or nothing."""
    return accept_in(opened.adjudication(), document, source)


def search_documents(opened: Opened, words: str, progress: Progress) -> Mask:
    """For each document, whether its id or its text holds these words."""
    return documents_with(opened.corpus, words, progress)


def paged(preview: BulkPreview) -> BulkPreview:
    changes, breaches, kept = map(PagedList, (preview.changes, preview.breaches, preview.kept))
    return replace(preview, changes=changes, breaches=breaches, kept=kept)


def compare_copy(opened: Opened, copy: Path, progress: Progress) -> ColleagueWork:
    """What a colleague's copy of the project adds to ours, and where it conflicts."""
    with ProjectFile.open(copy, read_only=True, progress=portion(progress, 0, 0.5)) as theirs:
        return compare_with(opened.adjudication(), theirs.adjudication, progress=portion(progress, 0.5, 1))


# Changes of the inputs


@dataclass(frozen=True)
class RevisionPreview:
    """A planned change of a project's inputs, and its effect in sentences.

    The revision holds a whole corpus, so it stays `pickled` until it is taken. The rest is about a reload:
    whose work is `missing`, the `notices` of the reading, and the number of
    spans that are `padded` with whitespace and of documents that are `textless`.
    """

    lines: Sequence[str]
    pickled: bytes
    missing: str = ""
    notices: Sequence[Notice] = ()
    padded: int = 0
    textless: int = 0

    def take(self, project: ProjectFile) -> None:
        project.revise(pickle.loads(self.pickled))


def plan_reload(
    opened: Opened, sources: Sources, missing: Literal["keep", "drop"] | None, blind: bool, progress: Progress
) -> RevisionPreview:
    """Read `sources` in place of the last import. With `blind`, nobody is named for changing a span."""
    project = _reopened(opened)
    revision = project.plan_reload(sources, missing=missing, progress=progress)
    lines = describe_reload(project.snapshot, revision, dropping=missing == "drop", blind=blind)
    textless = int(revision.snapshot.textless.sum())
    notices, padded = revision.snapshot.notices, len(revision.snapshot.padded)
    return RevisionPreview(lines, _pickled(revision), revision.missing, notices, padded, textless)


def plan_label(opened: Opened, old: str, new: str | None, progress: Progress) -> RevisionPreview:
    """Rename a label, merge it into another, or with None drop it."""
    project = _reopened(opened)
    return _described(
        revisions.change_label(project.adjudication, project.snapshot, old, new, progress=progress)
    )


def plan_role(opened: Opened, name: str, role: Role, progress: Progress) -> RevisionPreview:
    """Give a layer another role."""
    project = _reopened(opened)
    return _described(
        revisions.change_role(project.adjudication, project.snapshot, name, role, progress=progress)
    )


def plan_schema(opened: Opened, schema: Schema, progress: Progress) -> RevisionPreview:
    """Replace the schema."""
    project = _reopened(opened)
    revision = revisions.change_schema(project.adjudication, project.snapshot, schema, progress=progress)
    lines = ["No span changes. The audit lists those that break the schema, and deciding one gets a warning."]
    if outside := [f"{name} ({n:,})" for name, n in label_uses(opened).items() if not schema.knows(name)]:
        lines.append(f"⚠ In use, but not in this schema: {listing(outside, 8)}.")
    return RevisionPreview(lines, _pickled(revision))


def input_paths(opened: Opened) -> list[Path]:
    """The open files and folders, without the annotators' names that may stand before them. It is quick."""
    return [parse_input(given).path.absolute() for given in opened.paths]


def label_uses(opened: Opened) -> dict[str, int]:
    """The number of spans with each label. It is quick."""
    return label_counts(opened.corpus)


def load_schema(path: str, progress: Progress) -> Schema:
    return read_schema(Path(path))


def _reopened(opened: Opened) -> ProjectFile:
    """A revision starts from the stored import, which only the file has."""
    return ProjectFile.open(project_path(opened), read_only=True)


def _pickled(revision: revisions.Revision) -> bytes:
    """Without its copy of every decision, and without what measuring its effect has cached on the corpus."""
    snapshot, inputs = replace(revision.snapshot), IndexedInputs(replace(revision.inputs.corpus))
    transferred = replace(revision.transferred, decisions={})
    return pickle.dumps(replace(revision, snapshot=snapshot, inputs=inputs, transferred=transferred))


def _described(revision: revisions.Revision) -> RevisionPreview:
    return RevisionPreview([f"{revision.step.summary}.", *revision.effect], _pickled(revision))


def read_log(opened: Opened, blind: bool, progress: Progress) -> Report:
    """The `log` job's report. With `blind`, the annotators have pseudonyms."""
    report = log.run(opened, log.LogOptions(), progress).report()
    return redacted(report, Privacy(anonymise=blind, within_team=True))


# Gold


@dataclass(frozen=True)
class GoldPreview:
    """What an export would write. `origins` counts the spans by origin, and `losses` are the format's.

    `suffix` is the one that the file should have, or None where the format writes a folder. `value_origins`
    counts the values of attributes and document labels. `written_back` says what becomes of the inputs, and
    `refusal` why they cannot be written back. `repeats` counts the further copies of spans.
    """

    documents: int
    origins: dict[str, int]
    notices: Sequence[Notice]
    losses: Sequence[Notice]
    suffix: str | None
    value_origins: dict[str, int]
    account: Account | None
    written_back: Sequence[str] = ()
    refusal: str = ""
    repeats: int = 0


def gold_formats() -> dict[str, str]:
    """The title of each format that can be written, by name."""
    return {each.name: each.title for each in writable_formats()}


def preview_gold(opened: Opened, options: MergeOptions, progress: Progress) -> GoldPreview:
    """Gold as the `merge` job derives it for a project. Without one, every site is open."""
    to = options.to or "jsonl"
    gold = project_gold(opened, options, portion(progress, 0, 0.6 if to == SOURCE else 0.9))
    origins, values = Counter(gold.trace["origin"]), Counter(value.origin for value in gold.values)
    documents = len(gold.corpus.documents)
    preview = GoldPreview(documents, dict(origins), gold.notices, (), None, dict(values), gold.account)
    if len((spans := gold.corpus.spans).details):
        preview = replace(preview, repeats=further_copies(spans.spans(slice(0, len(spans)))))
    if to == SOURCE:
        try:
            copy = write_back.written_back(opened, Wish(gold=gold.corpus), None, portion(progress, 0.6, 0.9))
            return replace(preview, losses=copy.losses, written_back=write_back.in_words(copy))
        except (InputError, OutputError) as error:
            return replace(preview, refusal=re.sub(r"(?<=\.) [^.]*--to \S+[^.]*\.$", "", str(error)))
    progress("Trying the format", 0.9)
    output = render(gold.corpus, to, options.writing, "gold/" if hides_splits(gold.corpus, to) else None)
    suffix = get_format(to).suffixes[0] if "" in output.files else None
    return replace(preview, losses=output.losses, suffix=suffix)


def write_gold(
    opened: Opened, options: MergeOptions, target: Path, trace: bool, changes: bool, progress: Progress
) -> list[Notice]:
    """Write what `preview_gold` showed, with the tables of origins and of changes beside it if asked.

    Such a table from an earlier export is removed otherwise, since it would no longer describe the gold.
    """
    to = options.to or "jsonl"
    gold = project_gold(opened, options, portion(progress, 0, 0.8))
    progress("Writing gold", 0.8)
    beside: dict[Path, bytes | None] = {
        target.with_name(f"{target.stem}-trace.csv"): _csv(trace_report(gold)) if trace else None,
        target.with_name(f"{target.stem}-trace-values.csv"): _csv(values_report(gold))
        if trace and gold.values
        else None,
        target.with_name(f"{target.stem}-changes.csv"): _csv(_changes_report(opened)) if changes else None,
    }
    if to == SOURCE:
        copy = write_back.written_back(opened, Wish(gold=gold.corpus), target, portion(progress, 0.8, 1))
        return copy.write(target, beside)
    return write_output(render(gold.corpus, to, options.writing, target), target, gold.corpus, beside)


def _changes_report(opened: Opened) -> Report:
    changes = list_changes(opened.adjudication())
    table = Table("Changes", changes, [Column(key, key) for key in changes.columns], csv=True)
    return Report("Changes", [Section("changes", "Changes", [table])])


def _csv(report: Report) -> bytes:
    return rendered(report, ".csv")[0]
