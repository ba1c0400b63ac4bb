"""An open project. A step changes what is on screen only after it is on disk."""

import getpass
import hashlib
import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nerdiag.adjudication.inputs import Inputs, configured
from nerdiag.adjudication.ledger import Ledger
from nerdiag.adjudication.records import Step
from nerdiag.adjudication.revising.revisions import Revision, take_import
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.atomic import replacing
from nerdiag.base.collecting import rare_collections
from nerdiag.base.errors import OutputError
from nerdiag.base.progress import Progress, portion, silent, tracked
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Origin
from nerdiag.corpus.edits import for_comparison
from nerdiag.evaluation.inherited import Inherited
from nerdiag.loading.load import load_with
from nerdiag.loading.options import LoadOptions
from nerdiag.project.snapshot import corpus_from_parts, corpus_to_parts
from nerdiag.project.sources import Sources, with_absolute_origins, with_relative_origins
from nerdiag.project.step_json import step_from_json, step_to_json
from nerdiag.project.store import LogEntry, ProjectChanged, Store, encode


class Project:
    """Read the state from `bench`, make a step from it, and `commit` that.

    A step that changes labels, roles or the import replaces `bench` with a new object. Such a step, and
    its undo, take as long as finding the sites does.
    """

    snapshot: Corpus
    sources: Sources
    bench: Workbench
    _snapshot_number: int

    def __init__(self, store: Store, progress: Progress = silent) -> None:
        self._store = store
        self.path = store.path
        self.author = _login_name()
        self._replay(progress)

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False, progress: Progress = silent) -> "Project":
        store = Store(Path(path), read_only=read_only)
        try:
            return cls(store, progress)
        except BaseException:
            store.close()
            raise

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    def commit(self, step: Step) -> None:
        """Write a step and apply it. If this raises, the step was not taken.

        After `ProjectChanged`, `bench` is a new object that shows what the other window did.
        """
        slow, step = self.is_slow(step), self._append(step)
        if slow:
            self.bench.ledger.apply(step)
            self._rebuild(self.bench.ledger)
        else:
            self.bench.apply(step)

    def revise(self, revision: Revision, sources: Sources | None = None) -> None:
        """Take a change of labels, roles or schema, or a reload together with the `sources` that it read."""
        if revision.entries != self._entries:
            # It would leave the later decisions behind, on offsets and labels that no longer hold.
            raise ProjectChanged(
                "The project has changed since this step was worked out, so it was not taken. Repeat it."
            )
        setup, sources = revision.step.setup, (sources or self.sources).trimming(self.sources.options.trim)
        stored = None
        if setup and setup.snapshot != self._snapshot_number:
            stored = setup.snapshot, _snapshot_parts(revision.snapshot, sources, self.path)
        step = self._append(revision.step, stored)
        self.bench.ledger.apply(step)
        self._snapshot_number = self.bench.ledger.setup.snapshot
        self.snapshot, self.sources = revision.snapshot, sources
        self.bench = Workbench(revision.inputs, self.bench.ledger)

    def plan_reload(self, sources: Sources | None = None, *, progress: Progress = silent) -> Revision:
        """Read the annotators' files again, or other ones in their place. Nothing changes until `revise`."""
        sources = sources or self.sources
        return self.plan_import(
            load_with(sources.paths, sources.options, portion(progress, 0, 0.5)),
            progress=portion(progress, 0.5, 1),
        )

    def plan_import(self, loaded: Corpus, *, progress: Progress = silent) -> Revision:
        trim = self.sources.options.trim if loaded.trim is None else loaded.trim
        loaded = replace(for_comparison(loaded, trim), trim=trim)
        return take_import(
            self.bench, self.snapshot, loaded, self._store.last_snapshot() + 1, progress=progress
        )

    def is_slow(self, step: Step) -> bool:
        """Whether committing this step, which may be an undo or a redo, has to find the sites again."""
        return self.bench.ledger.effect_of(step).setup is not None

    def inherited(self) -> Inherited:
        """What its labels have been through, and those of files that are set beside it must."""
        return Inherited.of(
            self.sources.options, self.snapshot.declared_schema, self.bench.ledger.setup.label_changes
        )

    def origin(self) -> Origin:
        """The project file as it now stands, for a report to cite."""
        return project_origin(self.path)

    def history(self) -> list[tuple[LogEntry, Step]]:
        """The whole log, oldest first, undos and redos included."""
        with self._store.reading():
            return [(entry, _step_of(entry)) for entry in self._store.entries()]

    def recall(self, key: str) -> Any:
        """What `remember` stored, or None."""
        return self._store.memo(key)

    def remember(self, key: str, value: Any) -> None:
        """Keep a JSON value that is no decision, such as where the user stopped."""
        self._store.set_memo(key, value)

    def _append(self, step: Step, snapshot: tuple[int, Mapping[str, bytes]] | None = None) -> Step:
        """Returns the step as a later opening will read it, with who took it and when."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        signed = {
            place: made and (made if made.time else replace(made, author=self.author, time=time))
            for place, made in step.decisions.items()
        }
        body = encode(step_to_json(replace(step, decisions=signed))).decode()
        summary = step.summary.encode(errors="replace").decode()
        entry = LogEntry(self._entries + 1, time, self.author, step.action, summary, body)
        stored = _step_of(entry)
        try:
            self._store.append(entry, snapshot)
        except ProjectChanged:
            self._replay(silent)
            raise
        self._entries += 1
        return stored

    @rare_collections()
    def _replay(self, progress: Progress) -> None:
        entries = self._store.entries()
        with self._store.reading():
            ledger = _ledger_of(entries, portion(progress, 0, 0.5))
            progress("Finding sites", 0.5)
            self._snapshot_number = 0
            self._rebuild(ledger)
        self._entries = len(entries)
        progress("Finding sites", 1)

    def _rebuild(self, ledger: Ledger) -> None:
        if ledger.setup.snapshot != self._snapshot_number:
            self.snapshot, self.sources = _read_snapshot(self._store, ledger.setup.snapshot)
            self._snapshot_number = ledger.setup.snapshot
        self.bench = Workbench(Inputs(configured(self.snapshot, ledger.setup)), ledger)


def create_project(path: Path, corpus: Corpus, paths: Sequence[str | Path], options: LoadOptions) -> None:
    """Write a new project. An existing file is never replaced: it may hold days of decisions."""
    if path.exists():
        raise OutputError(
            f"{path} already exists, and a new project never replaces a file. Choose another name."
        )
    sources = Sources([str(given) for given in paths], options).trimming(corpus.trim is not False)
    parts = _snapshot_parts(for_comparison(corpus, sources.options.trim), sources, path)
    with replacing(path) as scratch:
        try:
            Store.create(scratch, parts)
        except sqlite3.Error as error:
            raise OSError(str(error)) from error


def read_corpus(path: Path) -> Corpus:
    """A project's layers, with its changes of labels and roles."""
    return read_with_choices(path)[0]


@rare_collections()
def read_with_choices(path: Path) -> tuple[Corpus, Inherited]:
    with closing(Store(Path(path), read_only=True)) as store, store.reading():
        setup = _ledger_of(store.entries(), silent).setup
        snapshot, sources = _read_snapshot(store, setup.snapshot)
    return configured(snapshot, setup), Inherited.of(
        sources.options, snapshot.declared_schema, setup.label_changes
    )


def _ledger_of(entries: Sequence[LogEntry], progress: Progress) -> Ledger:
    ledger = Ledger()
    for entry in tracked(entries, progress, "Reading decisions"):
        ledger.apply(_step_of(entry))
    return ledger


def _read_snapshot(store: Store, number: int) -> tuple[Corpus, Sources]:
    with store.reading():
        parts, folder = store.snapshot(number), store.path.parent
        corpus = with_absolute_origins(corpus_from_parts(parts), folder)
        sources = Sources.from_bytes(parts["sources"], folder)
        return replace(corpus, trim=sources.options.trim), sources


def _snapshot_parts(corpus: Corpus, sources: Sources, path: Path) -> dict[str, bytes]:
    return {
        **corpus_to_parts(with_relative_origins(corpus, path.parent)),
        "sources": sources.to_bytes(path.parent),
    }


def _step_of(entry: LogEntry) -> Step:
    return step_from_json(entry.action, entry.summary, json.loads(entry.body))


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return ""


def project_origin(path: str | Path) -> Origin:
    with Path(path).open("rb") as file:
        return Origin(str(path), "project", hashlib.file_digest(file, "sha256").hexdigest())
