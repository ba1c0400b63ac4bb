"""The SQLite file itself: its tables, its integrity, and appending to its log."""

import json
import sqlite3
import struct
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nerdiag.base.errors import InputError, OutputError
from nerdiag.base.plain import plain

FORMAT_VERSION = 1
_APPLICATION_ID = 0x4E524447  # "NRDG"
_HEADER = struct.Struct(">16s44xI4xI")
_SECONDS_TO_WAIT_FOR_A_LOCK = 3
_PIECE = 1 << 16

_TABLES = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE snapshot (
    id INTEGER NOT NULL, part TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (id, part)
);
CREATE TABLE log (
    number INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, action TEXT NOT NULL,
    summary TEXT NOT NULL, body TEXT NOT NULL, checksum INTEGER NOT NULL
);
CREATE TABLE memo (key TEXT PRIMARY KEY, value TEXT NOT NULL);
""" + "".join(
    f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb} ON {table} "
    "BEGIN SELECT RAISE(ABORT, 'append only'); END;"
    for table in ("snapshot", "log")
    for verb in ("update", "delete")
)


class ProjectChanged(OutputError):
    """Another window wrote to the project first, so this step was not taken."""


@dataclass(frozen=True, slots=True)
class LogEntry:
    number: int
    time: str
    author: str
    action: str
    summary: str
    body: str

    @property
    def row(self) -> tuple[int, str, str, str, str, str]:
        return self.number, self.time, self.author, self.action, self.summary, self.body

    @property
    def checksum(self) -> int:
        return zlib.crc32(encode(self.row))


def encode(value: Any) -> bytes:
    """ASCII JSON, which holds any string, even one with half a surrogate pair."""
    return json.dumps(value, separators=(",", ":"), default=_storable).encode()


def encode_list(items: Iterable[Any]) -> bytes:
    """As `encode` would, but item by item: one long call into `json` keeps every other thread waiting."""
    return b"".join([b"[", b",".join(map(encode, items)), b"]"])


def decode(content: bytes) -> Any:
    """The hook is Python code, at which other threads get their turns."""
    return json.loads(content, object_hook=lambda value: value)


def _storable(value: Any) -> Any:
    return plain(value) if hasattr(value, "__iter__") or hasattr(value, "tolist") else str(value)


class Store:
    """One connection, usable from any thread. A write is on disk when its method returns."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._check_header()
        with self.reading():
            # Even to read, the file opens for writing where it may, so that a crashed write is rolled back.
            self._connection = _connect(f"{path.resolve().as_uri()}?mode=rw")
            try:
                self._connection.execute(f"PRAGMA query_only = {int(read_only)}")
                (verdict,) = self._connection.execute("PRAGMA quick_check(1)").fetchone()
                if verdict != "ok":
                    raise ValueError(verdict.splitlines()[-1])
                # Only a rollback journal keeps the project a single file that is safe to copy.
                self._connection.execute("PRAGMA synchronous = EXTRA")
            except BaseException:
                self._connection.close()
                raise

    @staticmethod
    def create(path: Path, snapshot: Mapping[str, bytes]) -> None:
        """Write a new file at a scratch path."""
        connection = _connect(path.resolve().as_uri())
        try:
            connection.executescript(f"BEGIN;{_TABLES}")
            _insert_snapshot(connection, 1, snapshot)
            connection.execute("COMMIT")
        finally:
            connection.close()

    def _check_header(self) -> None:
        """Judge the file by its first bytes, so that one we cannot use is never opened as a database."""
        try:
            with self.path.open("rb") as file:
                magic, version, application = _HEADER.unpack(
                    file.read(_HEADER.size).ljust(_HEADER.size, b"\0")
                )
        except OSError as error:
            raise InputError(
                f"Cannot read it: {error.strerror}.", file=str(self.path), code="unreadable"
            ) from error
        if magic != b"SQLite format 3\0" or application != _APPLICATION_ID:
            raise self._refusal("not-a-project", "This is not a nerdiag project, or its start is damaged.")
        if version > FORMAT_VERSION:
            problem = (
                f"A newer nerdiag wrote this project (format {version}; this one reads up to "
                f"{FORMAT_VERSION})."
            )
            raise self._refusal("newer-project", problem, "Update nerdiag to open it.")

    def _refusal(self, code: str, problem: str, remedy: str = "Open a backup of it instead.") -> InputError:
        return InputError(f"{problem} The file was left untouched. {remedy}", file=str(self.path), code=code)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Whatever goes wrong in making sense of the file's content means that it is damaged."""
        try:
            with self._lock:
                yield
        except (sqlite3.Error, zlib.error, ValueError, LookupError, TypeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                raise self._refusal(
                    "project-busy", "Another program is writing to the project.", "Try again."
                ) from error
            raise self._refusal("damaged-project", f"The project is damaged ({error}).") from error

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection.execute("BEGIN IMMEDIATE")
                try:
                    yield self._connection
                    self._connection.execute("COMMIT")
                finally:
                    self._connection.rollback()
            except sqlite3.Error as error:
                raise OutputError(
                    f"Cannot write to {self.path}: {error}. This step was not taken; all earlier ones "
                    "are safe. Free some space or make the file and its folder writable, then try again."
                ) from error

    def entries(self) -> list[LogEntry]:
        with self.reading():
            entries = []
            rows = self._connection.execute("SELECT * FROM log ORDER BY number")
            for expected, (*row, checksum) in enumerate(rows.fetchall(), 1):
                entries.append(LogEntry(*row))
                if entries[-1].number != expected or entries[-1].checksum != checksum:
                    raise ValueError(f"entry {expected} of its log is not as it was written")
            return entries

    def append(self, entry: LogEntry, snapshot: tuple[int, Mapping[str, bytes]] | None = None) -> None:
        """Add the entry, with the snapshot that it brings in, unless the log has grown since it was read."""
        with self._writing() as connection:
            if connection.execute("SELECT 1 FROM log WHERE number >= ?", (entry.number,)).fetchone():
                raise ProjectChanged(
                    "Another window has changed this project, so this step was not taken. "
                    "Look at the current state, then repeat it if it still applies."
                )
            if snapshot:
                _insert_snapshot(connection, *snapshot)
            connection.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)", (*entry.row, entry.checksum))

    def last_snapshot(self) -> int:
        with self.reading():
            return int(self._connection.execute("SELECT max(id) FROM snapshot").fetchone()[0])

    def snapshot(self, identifier: int) -> dict[str, bytes]:
        with self.reading():
            rows = self._connection.execute("SELECT part, content FROM snapshot WHERE id = ?", (identifier,))
            return {part: _inflated(content) for part, content in rows.fetchall()}

    def memo(self, key: str) -> Any:
        with self.reading():
            row = self._connection.execute("SELECT value FROM memo WHERE key = ?", (key,)).fetchone()
            return row and json.loads(row[0])

    def set_memo(self, key: str, value: Any) -> None:
        with self._writing() as connection:
            connection.execute("INSERT OR REPLACE INTO memo VALUES (?, ?)", (key, encode(value).decode()))

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, uri=True, isolation_level=None, check_same_thread=False, timeout=_SECONDS_TO_WAIT_FOR_A_LOCK
    )


def _inflated(content: bytes) -> bytes:
    """`zlib.decompress` keeps other threads waiting while it joins its output, and `bytes.join` does not."""
    stream = zlib.decompressobj()
    pieces = [stream.decompress(content[first : first + _PIECE]) for first in range(0, len(content), _PIECE)]
    if not stream.eof:
        raise ValueError("a part of its snapshot is cut short")
    return b"".join(pieces)


def _insert_snapshot(connection: sqlite3.Connection, identifier: int, parts: Mapping[str, bytes]) -> None:
    rows = ((identifier, part, zlib.compress(content, 1)) for part, content in parts.items())
    connection.executemany("INSERT INTO snapshot VALUES (?, ?, ?)", rows)
