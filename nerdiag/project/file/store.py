"""An open project file. Its rows are also held in memory, so that losing the file loses no work."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from nerdiag.core.atomic import free_path, write_bytes
from nerdiag.core.errors import FileLost, InputError, OutputError
from nerdiag.core.plain import plain
from nerdiag.project.file import database
from nerdiag.project.file.database import LogEntry, StoredRows

# SQLite's names for a file that holds something else than a project's tables.
_FOREIGN = ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR", "SQLITE_READONLY_DBMOVED")


class ProjectChanged(OutputError):
    """Another window wrote to the project first, so this step was not taken."""


def encode(value: Any) -> bytes:
    """ASCII JSON, which holds any string, even one with half a surrogate pair."""
    return json.dumps(value, separators=(",", ":"), default=_storable).encode()


def _storable(value: Any) -> Any:
    return plain(value) if hasattr(value, "__iter__") or hasattr(value, "tolist") else str(value)


def compressed(parts: Mapping[str, bytes]) -> dict[str, bytes]:
    return {part: zlib.compress(content, 1) for part, content in parts.items()}


class Store:
    """Usable from any thread. A write is on disk when its method returns.

    Each write opens the file afresh. A connection that stayed open would go on writing to a deleted file,
    or mix the pages that it has cached with those of a copy that took the file's place.
    """

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path, self.read_only = path, read_only
        self._file, self.folder = path.absolute(), path.parent.resolve()
        self._lock = threading.RLock()
        self._stamp = _stamp(path)
        self.rows = database.read_file(path)

    def snapshot(self, number: int) -> dict[str, bytes]:
        return {part: zlib.decompress(content) for part, content in self.rows.snapshots[number].items()}

    def append(self, entry: LogEntry, snapshot: tuple[int, Mapping[str, bytes]] | None = None) -> None:
        """Add the entry, with the snapshot that it brings in, unless the log has grown since it was read."""
        self._write(StoredRows([entry], {snapshot[0]: compressed(snapshot[1])} if snapshot else {}))

    def set_memo(self, key: str, value: Any) -> None:
        self._write(StoredRows(memos={key: encode(value).decode()}))

    def check(self) -> None:
        """Raise `FileLost` unless the file still holds all that was written to it."""
        with self._transaction("BEGIN"):
            pass

    def _write(self, new: StoredRows) -> None:
        if self.read_only:
            raise OutputError(f"{self.path} was opened only for reading.")
        # Read before the lock is taken, since closing any handle on a file drops the process's locks on it.
        old = self._old_content() if new.entries else b""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            if new.entries and new.entries[0].number != len(self.rows.entries) + 1:
                raise ProjectChanged(
                    "Another window has changed this project, so this step was not taken. "
                    "Look at the current state, then repeat it if it still applies."
                )
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if new.entries and version < database.FORMAT_VERSION:
                self._keep_copy(old, version)
                # The tables are the same. The number keeps an earlier release from misreading the new steps.
                connection.execute(f"PRAGMA user_version = {database.FORMAT_VERSION}")
            database.insert_rows(connection, new)
            connection.execute("COMMIT")
            self.rows.extend(new)
            self._stamp = _stamp(self._file)

    def _old_content(self) -> bytes:
        """The whole file, if it is in an earlier format."""
        with self._lock, suppress(InputError, OSError):
            if database.check_header(self._file) < database.FORMAT_VERSION:
                return self._file.read_bytes()
        return b""

    def _keep_copy(self, content: bytes, version: int) -> None:
        if not content:
            raise OutputError(f"Cannot copy {self.path} before upgrading it, so this step was not taken.")
        write_bytes(
            free_path(self._file.parent, f"{self._file.stem}-format-{version}", self._file.suffix), content
        )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if not _stamp(self._file):
                raise FileLost(f"{self.path} was moved or deleted while it was open.")
            try:
                with closing(database.connect(self._file)) as connection:
                    # Only a rollback journal keeps the project a single file that is safe to copy.
                    connection.execute("PRAGMA synchronous = EXTRA")
                    connection.execute(begin)
                    self._catch_up(connection)
                    yield connection
            except sqlite3.Error as error:
                if getattr(error, "sqlite_errorname", "").startswith(_FOREIGN):
                    raise self._replaced() from error
                raise OutputError(
                    f"Cannot write to {self.path}: {error}. This step was not taken; all earlier ones "
                    "are safe. Free some space, close any program that holds the file, or make it and its "
                    "folder writable. Then try again."
                ) from error

    def _catch_up(self, connection: sqlite3.Connection) -> None:
        """Take in what another window has added. Any other change to the file means that it was replaced."""
        stamp = _stamp(self._file)
        # File times can be too coarse to show a change, so the last step is always compared.
        last = connection.execute("SELECT * FROM log ORDER BY number DESC LIMIT 1").fetchall()
        if stamp == self._stamp and [LogEntry(*row[:-1]) for row in last] == self.rows.entries[-1:]:
            return
        try:
            found = database.select_rows(connection)
        except (ValueError, TypeError) as error:
            raise self._replaced() from error
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > database.FORMAT_VERSION or not found.continues(self.rows):
            raise self._replaced()
        self.rows, self._stamp = found, stamp

    def _replaced(self) -> FileLost:
        return FileLost(f"{self.path} was replaced by another copy while it was open.")


def _stamp(path: Path) -> tuple[int, ...]:
    """What changes when a file is written or replaced. It is empty if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
