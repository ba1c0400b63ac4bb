"""Steps that change the inputs themselves: labels, roles, the schema, or a new import."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from nerdiag.analyses.attribute_items import find_attribute_sites
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count, listing, quote, score
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Origin, Role
from nerdiag.corpus.edits import rename_layers, trim_spans
from nerdiag.corpus.schema import Schema
from nerdiag.project.checks.sample import outlasts
from nerdiag.project.file.sources import Sources
from nerdiag.project.inputs import IndexedInputs, configured
from nerdiag.project.opinion_wording import describe_lost
from nerdiag.project.records import CorpusConfig, Step
from nerdiag.project.reload.document_matches import with_successors
from nerdiag.project.reload.missing_work import (
    MissingWork,
    describe_missing,
    find_missing,
    with_missing,
)
from nerdiag.project.reload.remap import Remap
from nerdiag.project.reload.transfer import TransferredWork, transfer_work
from nerdiag.project.reload.unsaid_work import with_unsaid
from nerdiag.project.state import AdjudicationState

Missing = Literal["keep", "drop"]
"""What a reload does with work that the files no longer hold."""


@dataclass(frozen=True)
class Revision:
    """A planned change of the inputs: its step, the new inputs, and its effect on the work in sentences.

    `snapshot` is the import before any change of labels or roles. `f1` and `sites` are (before, after), as
    are the attributes' `value_sites`, and `alike_value_sites`, which counts only what was marked alike.
    `entries` is the length of the log that it was planned from.
    `missing` says whose work a reload did not find, and `sources` what it read.
    """

    step: Step
    snapshot: Corpus
    inputs: IndexedInputs
    transferred: TransferredWork
    f1: tuple[float | None, float | None]
    sites: tuple[int, int]
    lost_notes: list[str]
    entries: int
    missing: str = ""
    sources: Sources | None = None
    value_sites: tuple[int, int] = (0, 0)
    alike_value_sites: tuple[int, int] = (0, 0)

    @property
    def effect(self) -> list[str]:
        transferred, gone = self.transferred, "no longer in force, because the words or the label are gone"
        counted = [
            (
                transferred.changed,
                "decision",
                "standing, but marked for another look because the inputs changed",
            ),
            (transferred.by_rule, "new place", "settled by your rules"),
            (transferred.gone, "decision", gone),
            (len(transferred.gone_remarks), "remark", gone),
        ]
        return [
            f"Exact F1 goes from {score(self.f1[0])} to {score(self.f1[1])}.",
            f"Sites go from {self.sites[0]:,} to {self.sites[1]:,}.",
            *self._values,
            *(f"{count(number, noun)} {fate}." for number, noun, fate in counted if number),
            *self._finished,
            *self.lost_notes,
            *["The check sample ends, since it was drawn from other spans. Its decisions stay."]
            * bool(self.step.samples),
            *(f"A rule now reads: {rule.answer.statement}" for rule in transferred.restated),
            *(f"This rule ends: {rule.answer.statement}" for rule in transferred.gone_rules),
        ]

    @property
    def _values(self) -> list[str]:
        every, alike = (
            "from {:,} to {:,}".format(*own) for own in (self.value_sites, self.alike_value_sites)
        )
        if every == alike:
            return [f"Disputes about attributes go {every}."] * any(self.value_sites)
        return [
            f"Disputes about attributes go {alike} on what was marked alike, as Disagreements counts them, "
            f"and {every} with spans whose edges or label differ, as Adjudicate does."
        ]

    @property
    def _finished(self) -> list[str]:
        stay, reopened = len(self.transferred.finished), self.transferred.reopened
        sentences = [f"{count(stay, 'document stays', 'documents stay')} finished."] * bool(stay)
        if reopened:
            documents = count(len(reopened), "finished document is", "finished documents are")
            sentences.append(f"{documents} reopened, because the inputs changed: {listing(reopened, 8)}.")
        return sentences


def change_label(
    adjudication: AdjudicationState,
    snapshot: Corpus,
    old: str,
    new: str | None,
    *,
    progress: Progress = silent,
) -> Revision:
    """Rename a label, merge it into another, or with None drop it."""
    if new is not None and (not new.strip() or new == old):
        raise InputError(f"Give {old} a name that is neither empty nor the same.", code="bad-label")
    config = adjudication.ledger.config
    config = replace(config, label_changes=(*config.label_changes, (old, new)))
    if config.schema is not None:
        config = replace(
            config, schema=Schema.from_json(config.schema).with_label_changed(old, new).to_json()
        )
    if new is None:
        summary = f"Drop the label {old}"
    else:
        summary = f"Merge {old} into {new}" if new in adjudication.corpus.labels else f"Rename {old} to {new}"
    return _revise(adjudication, snapshot, config, Remap(labels={old: new}), "label", summary, progress)


def change_role(
    adjudication: AdjudicationState, snapshot: Corpus, name: str, role: Role, *, progress: Progress = silent
) -> Revision:
    snapshot.layer_index(name)
    config = replace(adjudication.ledger.config, roles={**adjudication.ledger.config.roles, name: role})
    return _revise(
        adjudication, snapshot, config, Remap(), "role", f"Set the role of {name} to {role}", progress
    )


def change_schema(
    adjudication: AdjudicationState, snapshot: Corpus, schema: Schema, *, progress: Progress = silent
) -> Revision:
    config = replace(adjudication.ledger.config, schema=schema.to_json())
    return _revise(adjudication, snapshot, config, Remap(), "schema", "Change the schema", progress)


def take_import(
    adjudication: AdjudicationState,
    previous: Corpus,
    loaded: Corpus,
    number: int,
    *,
    missing: Missing | None = None,
    progress: Progress = silent,
) -> Revision:
    """Move the adjudication from the `previous` import to a fresh one, which is stored under `number`.

    Work that the files no longer hold is kept, unless `missing` is "drop". If it may have come back under
    another name, `missing` must be given.
    """
    if missing not in (None, "keep", "drop"):
        raise InputError(f"missing cannot be '{missing}'. Choose keep or drop.", code="bad-option")
    ledger, loaded = adjudication.ledger, _with_former_name(previous, loaded)
    absent = [] if missing == "drop" else _absent_origins(previous, loaded)
    faulty = missing != "drop" and any(notice.level == "error" for notice in loaded.notices)
    renamed = _renamed_layers(previous, loaded)
    previous = rename_layers(previous, renamed)
    snapshot, remap = with_successors(previous, loaded, ledger.documents, keep_all=bool(absent) or faulty)
    snapshot = with_unsaid(adjudication, previous, snapshot, remap)
    lacking = find_missing(previous, snapshot, remap)
    whose = describe_missing(lacking)
    if lacking and missing != "drop":
        if missing is None:
            _refuse_if_renamed(previous, loaded, lacking)
        message = f"The files no longer hold the work of {whose}. It is kept from the last import."
        snapshot = with_missing(previous, snapshot, lacking)
        snapshot = replace(snapshot, notices=(*snapshot.notices, Notice("warning", "work-kept", message)))
    if len(snapshot.documents) > len(loaded.documents) or lacking:
        whose = whose or listing([Path(origin.path).name for origin in absent])
        snapshot = replace(snapshot, origins=(*snapshot.origins, *absent), trim=loaded.trim)
        snapshot = trim_spans(snapshot) if loaded.trim else snapshot
    remap = replace(remap, annotators=renamed)
    roles = {renamed.get(name, name): role for name, role in ledger.config.roles.items()}
    config = replace(ledger.config, snapshot=number, roles=roles)
    revision = _revise(
        adjudication, snapshot, config, remap, "reload", "Reload the annotators' files", progress
    )
    return replace(revision, missing=whose)


def _with_former_name(previous: Corpus, loaded: Corpus) -> Corpus:
    """Someone who is left alone in a folder is named after that folder, and no longer after their file."""
    if len(loaded.layers) > 1 or loaded.names()[0] in previous.names():
        return loaded
    paths = [Path(origin.path) for origin in loaded.origins]
    former = [
        name for name in previous.names() if paths and all(name in (*p.parent.parts, p.stem) for p in paths)
    ]
    return rename_layers(loaded, {loaded.names()[0]: former[0]}) if len(former) == 1 else loaded


def _absent_origins(previous: Corpus, loaded: Corpus) -> list[Origin]:
    """The files of the last import that were not read now, neither in their place nor in another."""
    paths, contents = {Path(o.path).resolve() for o in loaded.origins}, {o.sha256 for o in loaded.origins}
    return [o for o in previous.origins if o.sha256 not in contents and Path(o.path).resolve() not in paths]


def _refuse_if_renamed(previous: Corpus, loaded: Corpus, lacking: Sequence[MissingWork]) -> None:
    """To keep someone's old work beside their renamed file would count them twice."""
    gone = sorted({item.layer for item in lacking} - set(loaded.names()))
    if gone and (new := [name for name in loaded.names() if name not in previous.names()]):
        raise InputError(
            f"The files no longer hold {listing(gone)}, and now hold {listing(new)}. If a file is only "
            "missing, put it back. If it is the same work under another name, drop the missing work. "
            "Otherwise keep it.",
            code="missing-or-renamed",
        )


def _renamed_layers(previous: Corpus, loaded: Corpus) -> Mapping[str, str]:
    """A layer that comes back under another name, with the very same spans, is the same layer."""

    def by_content(corpus: Corpus, other: Corpus) -> dict[bytes, str]:
        spans, contents = corpus.spans, {}
        for name in set(corpus.names()) - set(other.names()):
            own = spans.layer == corpus.layer_index(name)
            contents[name] = spans.start[own].tobytes() + spans.end[own].tobytes()
        copies = Counter(contents.values())
        return {content: name for name, content in contents.items() if copies[content] == 1}

    arrived = by_content(loaded, previous)
    return {
        name: arrived[content] for content, name in by_content(previous, loaded).items() if content in arrived
    }


def _revise(
    adjudication: AdjudicationState,
    snapshot: Corpus,
    config: CorpusConfig,
    remap: Remap,
    action: str,
    summary: str,
    progress: Progress,
) -> Revision:
    # Opening a project must not wait for pandas and SciPy.
    from nerdiag.analyses.agreement.analysis import agree

    progress("Finding sites", 0)
    entries = adjudication.ledger.entries
    inputs = IndexedInputs(configured(snapshot, config))
    transferred = transfer_work(adjudication, inputs, remap, progress=portion(progress, 0.1, 0.8))
    progress("Measuring the effect", 0.8)
    before, after = (
        agree(side.corpus, bootstrap=0).measures["f1_exact"].value for side in (adjudication, inputs)
    )
    step = transferred.step(adjudication.ledger, action, summary, config)
    old = adjudication.inputs
    if adjudication.ledger.samples and not outlasts(old, inputs):
        step = replace(step, samples=dict.fromkeys(adjudication.ledger.samples))
    lost_notes = [
        f"The note on {quote(old.text(at.document)[at.start : at.end] or at.attribute)} in {at.document} "
        f"was: {remark.note}"
        for at, remark in transferred.gone_remarks.items()
        if remark.note
    ]
    lost_notes += [
        describe_lost(opinion, at, old.text(at.document))
        for at, remark in transferred.gone_remarks.items()
        for opinion in remark.opinions
    ]
    sites = len(old.sites), len(inputs.sites)
    value_sites = len(old.values.sites), len(inputs.values.sites)
    return Revision(
        step,
        snapshot,
        inputs,
        transferred,
        (before, after),
        sites,
        lost_notes,
        entries,
        value_sites=value_sites,
        alike_value_sites=(_alike_value_sites(old), _alike_value_sites(inputs)),
    )


def _alike_value_sites(inputs: IndexedInputs) -> int:
    return len(find_attribute_sites(inputs.sites.corpus, list(inputs.values.attributes.values())))
