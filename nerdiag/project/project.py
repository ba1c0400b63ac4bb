"""An open project file. A step is applied to the state in memory only once it is on disk."""

import getpass
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nerdiag.analyses.disagreements.answers.answer import Answer
from nerdiag.analyses.evaluation.label_history import LabelHistory
from nerdiag.core.atomic import free_path
from nerdiag.core.errors import FileLost, InputError, OutputError
from nerdiag.core.file_systems import is_same
from nerdiag.core.garbage_collection import rare_collections
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Origin
from nerdiag.corpus.edits import for_comparison
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.plan import Plan
from nerdiag.project.file.database import LogEntry, StoredRows, as_damage, read_file, write_file
from nerdiag.project.file.snapshot import corpus_from_parts, corpus_to_parts
from nerdiag.project.file.sources import Sources, with_absolute_origins, with_relative_origins
from nerdiag.project.file.step_json import step_from_json, step_to_json
from nerdiag.project.file.store import ProjectChanged, Store, compressed, encode
from nerdiag.project.inputs import IndexedInputs, configured
from nerdiag.project.ledger import Ledger
from nerdiag.project.records import CorpusConfig, Rule, Step
from nerdiag.project.reload.rereading import reread
from nerdiag.project.reload.revisions import Missing, Revision, take_import
from nerdiag.project.state import AdjudicationState


class ProjectFile:
    """An open project: read the state from `adjudication`, make a step from it, and `commit` that.

    A step that changes labels, roles or the import replaces `adjudication` with a new object. Such a step,
    and its undo, take as long as finding the sites does.
    """

    snapshot: Corpus
    sources: Sources
    adjudication: AdjudicationState
    _snapshot_number: int

    def __init__(self, store: Store, progress: Progress = silent) -> None:
        self._store = store
        self._recovered: Path | None = None
        self._closed = False
        self.author = _login_name()
        self._replay(progress)

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False, progress: Progress = silent) -> "ProjectFile":
        return cls(Store(Path(path), read_only=read_only), progress)

    @property
    def path(self) -> Path:
        return self._store.path

    def close(self) -> None:
        """Look once more whether the file still holds the work, as `check_file` does."""
        was_closed, self._closed = self._closed, True
        if not was_closed and not self._store.read_only and self._entries:
            self.check_file()

    def check_file(self) -> None:
        """If the file was replaced, moved or deleted, go on in a recovered copy, and raise `FileLost`."""
        try:
            with self._recovering():
                self._store.check()
        except FileLost:
            raise
        except OutputError:
            pass  # The file is busy or locked. A step would report that.

    def save_as(self, path: Path) -> None:
        """Write the whole project to another file, and go on there.

        It replaces only an earlier copy of this project, since any other file may hold work. A recovered
        copy that it makes needless is removed.
        """
        rows = self._store.rows
        spare = self._recovered if self._recovered and _holds_all_of(rows, self._recovered) else None
        if path.parent.resolve() != self._store.folder:
            # The sources' paths are stored relative to the project.
            stored = {number: _read_snapshot(self._store, number) for number in rows.snapshots}
            moved = {
                number: compressed(_snapshot_parts(*both, path.parent)) for number, both in stored.items()
            }
            rows = replace(rows, snapshots=dict(moved))
        if path.exists() and not _holds_all_of(rows, path):
            raise OutputError(f"{path} holds work that this project lacks. Choose another name.")
        write_file(path, rows)
        self._store, self._recovered = Store(path), None
        if spare and not is_same(spare, path):
            with suppress(OSError):
                spare.unlink()

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        """If the file turns out to be lost, write a recovered copy: only this process has the work."""
        try:
            yield
        except FileLost as lost:
            outcome = "Your work is not on disk: save the project elsewhere before you close it."
            for folder in filter(Path.is_dir, (self._store.folder, Path.home())):
                with suppress(OutputError):
                    self.save_as(free_path(folder, f"{self.path.stem}-recovered", self.path.suffix))
                    self._recovered = self.path
                    outcome = f"Nothing is lost: all your work is now in {self.path}."
                    break
            raise FileLost(f"{lost} {outcome}") from None

    def __enter__(self) -> "ProjectFile":
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    def commit(self, step: Step) -> None:
        """Write a step and apply it. If this raises, the step was not taken.

        After `ProjectChanged`, `adjudication` is a new object that shows what the other window did.
        After `FileLost`, `path` names the recovered copy, in which the work goes on.
        """
        self._apply(self._append(step))

    def catch_up(self) -> None:
        """Take in the steps that another program has added to the file."""
        self.check_file()
        for entry in self._store.rows.entries[self._entries :]:
            with as_damage(self.path):
                self._apply(_step_of(entry))
            self._entries += 1

    def _apply(self, step: Step) -> None:
        if self.is_slow(step):
            self.adjudication.ledger.apply(step)
            self._rebuild(self.adjudication.ledger)
        else:
            self.adjudication.apply(step)

    def revise(self, revision: Revision) -> None:
        """Take a change of labels, roles or schema, or a reload."""
        if revision.entries != self._entries:
            # It would leave the later decisions behind, on offsets and labels that no longer hold.
            if revision.entries > self._entries:
                self.catch_up()
            raise ProjectChanged(
                "The project has changed since this step was worked out, so it was not taken. Repeat it."
            )
        config = revision.step.config
        sources = (revision.sources or self.sources).trimming(self.sources.options.trim)
        stored = None
        if config and config.snapshot != self._snapshot_number:
            stored = config.snapshot, _snapshot_parts(revision.snapshot, sources, self._store.folder)
        step = self._append(revision.step, stored)
        self.adjudication.ledger.apply(step)
        self._snapshot_number = self.adjudication.ledger.config.snapshot
        self.snapshot, self.sources = revision.snapshot, sources
        self.adjudication = AdjudicationState(revision.inputs, self.adjudication.ledger)

    def plan_reload(
        self, sources: Sources | None = None, *, missing: Missing | None = None, progress: Progress = silent
    ) -> Revision:
        """Read the annotators' files again, or other ones in their place. Nothing changes until `revise`.

        New files may raise questions, as an `InputError`. Their answers go into the options of `sources`.
        """
        step = portion(progress, 0, 0.5)
        loaded, read = reread(sources or self.sources, self.snapshot, self.sources, step)
        revision = self.plan_import(loaded, missing=missing, progress=portion(progress, 0.5, 1))
        return replace(revision, sources=read)

    def plan_import(
        self, loaded: Corpus, *, missing: Missing | None = None, progress: Progress = silent
    ) -> Revision:
        trim = self.sources.options.trim if loaded.trim is None else loaded.trim
        loaded = replace(for_comparison(loaded, trim), trim=trim)
        return take_import(
            self.adjudication,
            self.snapshot,
            loaded,
            max(self._store.rows.snapshots) + 1,
            missing=missing,
            progress=progress,
        )

    def is_slow(self, step: Step) -> bool:
        """Whether committing this step, which may be an undo or a redo, has to find the sites again."""
        return self.adjudication.ledger.effect_of(step).config is not None

    def inherited(self) -> LabelHistory:
        """The project's changes of labels, which files that are compared with it must also undergo."""
        return LabelHistory.of(
            self.sources.options, self.snapshot.declared_schema, self.adjudication.ledger.config.label_changes
        )

    def history(self) -> list[tuple[LogEntry, Step]]:
        """The whole log, oldest first, undos and redos included."""
        return [(entry, _step_of(entry)) for entry in self._store.rows.entries]

    def stored_parts(self, snapshot: int) -> dict[str, bytes]:
        with as_damage(self.path):
            return self._store.snapshot(snapshot)

    def stored_import(self, snapshot: int) -> Corpus:
        """Any of the project's imports, before changes of labels or roles."""
        return _read_snapshot(self._store, snapshot)[0]

    def recall(self, key: str) -> Any:
        """What `remember` stored, or None."""
        with as_damage(self.path):
            return json.loads(self._store.rows.memos.get(key, "null"))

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
            with self._recovering():
                self._store.append(entry, snapshot)
        except ProjectChanged:
            self._replay(silent)
            raise
        self._entries += 1
        return stored

    @rare_collections()
    def _replay(self, progress: Progress) -> None:
        entries = self._store.rows.entries
        with as_damage(self.path):
            ledger = _ledger_of(entries, portion(progress, 0, 0.5))
            progress("Finding sites", 0.5)
            self._snapshot_number = 0
            self._rebuild(ledger)
        self._entries = len(entries)
        progress("Finding sites", 1)

    def _rebuild(self, ledger: Ledger) -> None:
        if ledger.config.snapshot != self._snapshot_number:
            self.snapshot, self.sources = _read_snapshot(self._store, ledger.config.snapshot)
            self._snapshot_number = ledger.config.snapshot
        self.adjudication = AdjudicationState(IndexedInputs(configured(self.snapshot, ledger.config)), ledger)


def create_project(
    path: Path, corpus: Corpus, paths: Sequence[str | Path], options: LoadOptions, plan: Plan | None = None
) -> None:
    """Write a new project. An existing file is never replaced: it may hold days of decisions."""
    if path.exists():
        raise OutputError(
            f"{path} already exists, and a new project never replaces a file. Choose another name."
        )
    sources = Sources.of(paths, options, plan, corpus).trimming(corpus.trim is not False)
    parts = _snapshot_parts(for_comparison(corpus, sources.options.trim), sources, path.parent)
    write_file(path, StoredRows(snapshots={1: compressed(parts)}))


def _holds_all_of(rows: StoredRows, path: Path) -> bool:
    try:
        return rows.continues(read_file(path))
    except InputError:
        return False


@rare_collections()
def read_stored(path: Path) -> tuple[Corpus, LabelHistory, Ledger]:
    """A project's layers, what their labels have been through, and its decisions. No sites are found."""
    store = Store(Path(path), read_only=True)
    with as_damage(store.path):
        ledger = _ledger_of(store.rows.entries, silent)
        snapshot, sources = _read_snapshot(store, ledger.config.snapshot)
    history = LabelHistory.of(sources.options, snapshot.declared_schema, ledger.config.label_changes)
    return configured(snapshot, ledger.config), history, ledger


def read_sources(path: Path) -> tuple[Corpus, Sources, CorpusConfig]:
    """A project's current import, where that came from, and what has been changed about it."""
    store = Store(Path(path), read_only=True)
    with as_damage(store.path):
        config = _ledger_of(store.rows.entries, silent).config
    return *_read_snapshot(store, config.snapshot), config


def read_ledger(path: Path, parsed: dict[LogEntry, Step]) -> Ledger:
    """A project's decisions, without its corpus. Entries that are not yet in `parsed` are added to it."""
    ledger = Ledger()
    with as_damage(path):
        for entry in read_file(path).entries:
            ledger.apply(parsed.get(entry) or parsed.setdefault(entry, _step_of(entry)))
    return ledger


def read_dates(path: Path) -> dict[str, tuple[datetime, frozenset[str]]]:
    """When each rule was made and each item of the agenda was answered, and the ids of the documents then.

    One that was taken back counts from when it was given again.
    """
    store, ledger = Store(Path(path), read_only=True), Ledger()
    made: dict[str, tuple[datetime, int]] = {}
    with as_damage(store.path):
        for entry in store.rows.entries:
            step = _step_of(entry)
            # A change of labels restates a rule under a new id, and it is still the same rule.
            gone = [name for name, rule in step.rules.items() if rule is None and name in ledger.rules]
            restated = {_without_labels(ledger.rules[name]): made[name] for name in gone if step.config}
            now = datetime.fromisoformat(entry.time), ledger.config.snapshot
            for name, rule in step.rules.items():
                if rule and name not in ledger.rules:
                    made[name] = restated.get(_without_labels(rule), now)
            for name, item in step.agenda.items():
                old = ledger.agenda.get(name)
                if item and item.answer and not (old and (old.answer == item.answer or step.config)):
                    made[name] = now
            ledger.apply(step)
    numbers = {number for _, number in made.values()}
    ids = {number: frozenset(_read_snapshot(store, number)[0].document_index) for number in numbers}
    return {name: (time, ids[number]) for name, (time, number) in made.items()}


def _without_labels(rule: Rule) -> object:
    answer = rule.answer
    if not isinstance(answer, Answer):
        return None
    return answer.action, frozenset((c.feature, c.value, c.edge) for c in answer.conditions)


def _ledger_of(entries: Sequence[LogEntry], progress: Progress) -> Ledger:
    ledger = Ledger()
    for entry in tracked(entries, progress, "Reading decisions"):
        ledger.apply(_step_of(entry))
    return ledger


def _read_snapshot(store: Store, number: int) -> tuple[Corpus, Sources]:
    with as_damage(store.path):
        parts, folder = store.snapshot(number), store.folder
        corpus = with_absolute_origins(corpus_from_parts(parts), folder)
        sources = Sources.from_bytes(parts["sources"], folder)
        return replace(corpus, trim=sources.options.trim), sources


def _snapshot_parts(corpus: Corpus, sources: Sources, folder: Path) -> dict[str, bytes]:
    return {
        **corpus_to_parts(with_relative_origins(corpus, folder)),
        "sources": sources.to_bytes(folder),
    }


def _step_of(entry: LogEntry) -> Step:
    return step_from_json(entry.action, entry.summary, json.loads(entry.body))


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return ""


def project_origin(path: str | Path) -> Origin:
    with as_damage(Path(path)):
        return Origin(str(path), "project", read_file(Path(path)).sha256)


def file_state(path: Path) -> bytes:
    """What changes with any write to a project's file. It is quicker to get than the project's checksum."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
