"""The project file's SQLite tables, and reading or writing all of them at once."""

import hashlib
import json
import sqlite3
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from nerdiag.core.atomic import replacing
from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import windows_cause

FORMAT_VERSION = 2
_APPLICATION_ID = 0x4E524447  # "NRDG"
# In SQLite's header: its magic string, the user version at byte 60, and the application id at byte 68.
_HEADER = struct.Struct(">16s44xI4xI")
# Another program's step holds the lock for milliseconds, and its reload for about a second.
_SECONDS_TO_WAIT_FOR_A_LOCK = 3
# SQLite's names for failures that say nothing of the file's content.
_OUT_OF_REACH = ("SQLITE_CANTOPEN", "SQLITE_IOERR")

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


@dataclass(frozen=True, slots=True)
class LogEntry:
    """One step, as a row of the log."""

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
        return zlib.crc32(json.dumps(self.row, separators=(",", ":")).encode())


@dataclass
class StoredRows:
    """Rows of a project file: log entries, each snapshot's compressed parts, and memos as JSON."""

    entries: list[LogEntry] = field(default_factory=list)
    snapshots: dict[int, Mapping[str, bytes]] = field(default_factory=dict)
    memos: dict[str, str] = field(default_factory=dict)

    def continues(self, earlier: "StoredRows") -> bool:
        """Whether these rows hold all the steps and snapshots of `earlier`, and perhaps later ones."""
        return self.entries[: len(earlier.entries)] == earlier.entries and all(
            self.snapshots.get(number) == parts for number, parts in earlier.snapshots.items()
        )

    @property
    def sha256(self) -> str:
        """Of the snapshots and the log. Memos are left out, since merely looking at a project writes them."""
        digest = hashlib.sha256()
        for number, parts in sorted(self.snapshots.items()):
            for name, content in sorted(parts.items()):
                digest.update(json.dumps([number, name, len(content)]).encode() + content)
        for entry in self.entries:
            digest.update(json.dumps(entry.row).encode())
        return digest.hexdigest()

    def extend(self, new: "StoredRows") -> None:
        self.entries += new.entries
        self.snapshots |= new.snapshots
        self.memos |= new.memos


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    """Even a reader opens the file for writing where it may, so that a crashed write is rolled back."""
    # Slashes are escaped too, since SQLite refuses the host in the URI of a Windows network share.
    uri = f"file:{quote(bytes(path.resolve()), safe='')}?mode={mode}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, timeout=_SECONDS_TO_WAIT_FOR_A_LOCK)


def read_file(path: Path) -> StoredRows:
    """All of the file's rows.

    They are read from a copy in memory, which SQLite makes in one call. Reading the file row by row would
    keep it locked, and another process's next decision waiting, for as long as this one is busy.
    """

    def stop_if_locked(status: int, *pages: int) -> None:
        if status == sqlite3.SQLITE_BUSY:
            raise _refusal(path, "project-busy", "Another program is writing to the project.", "Try again.")

    check_header(path)
    with as_damage(path), closing(connect(path)) as file, closing(sqlite3.connect(":memory:")) as copy:
        file.backup(copy, progress=stop_if_locked)
        return select_rows(copy)


def write_file(path: Path, rows: StoredRows) -> None:
    with replacing(path) as scratch:
        try:
            with closing(connect(scratch, "rwc")) as connection:
                connection.executescript(f"BEGIN;{_TABLES}")
                insert_rows(connection, rows)
                connection.execute("COMMIT")
        except sqlite3.Error as error:
            raise OSError(str(error)) from error


def select_rows(connection: sqlite3.Connection) -> StoredRows:
    """Everything in the file. Raises `ValueError` if it is damaged."""
    (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise ValueError(verdict.splitlines()[-1])
    entries = []
    for number, (*row, checksum) in enumerate(connection.execute("SELECT * FROM log ORDER BY number"), 1):
        entries.append(entry := LogEntry(*row))
        if entry.number != number or entry.checksum != checksum:
            raise ValueError(f"entry {number} of its log is not as it was written")
    snapshots: dict[int, dict[str, bytes]] = {}
    for number, part, content in connection.execute("SELECT id, part, content FROM snapshot"):
        snapshots.setdefault(number, {})[part] = content
    return StoredRows(entries, dict(snapshots), dict(connection.execute("SELECT key, value FROM memo")))


def insert_rows(connection: sqlite3.Connection, rows: StoredRows) -> None:
    parts = ((number, *part) for number, own in rows.snapshots.items() for part in own.items())
    entries = ((*entry.row, entry.checksum) for entry in rows.entries)
    connection.executemany("INSERT INTO snapshot VALUES (?, ?, ?)", parts)
    connection.executemany("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)", entries)
    connection.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", rows.memos.items())


def check_header(path: Path) -> int:
    """The format version. It is in the first bytes, so a file that we cannot use is never opened."""
    try:
        with path.open("rb") as file:
            magic, version, application = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size, b"\0"))
    except OSError as error:
        message = f"Cannot read it: {windows_cause(error, path) or error.strerror}."
        raise InputError(message, file=str(path), code="unreadable") from error
    if magic != b"SQLite format 3\0" or application != _APPLICATION_ID:
        raise _refusal(path, "not-a-project", "This is not a nerdiag project, or its start is damaged.")
    if version > FORMAT_VERSION:
        problem = (
            f"A newer nerdiag wrote this project (format {version}; this one reads up to {FORMAT_VERSION})."
        )
        raise _refusal(path, "newer-project", problem, "Update nerdiag to open it.")
    return int(version)


@contextmanager
def as_damage(path: Path) -> Iterator[None]:
    """Whatever goes wrong in making sense of the file's content means that it is damaged."""
    try:
        yield
    except (sqlite3.Error, zlib.error, ValueError, LookupError, TypeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(_OUT_OF_REACH):
            remedy = "Close any program that holds it, or copy it to this computer's own disk."
            raise _refusal(path, "unreadable", f"Cannot read it: {error}.", remedy) from error
        raise _refusal(path, "damaged-project", f"The project is damaged ({error}).") from error


def _refusal(path: Path, code: str, problem: str, remedy: str = "Open a backup of it instead.") -> InputError:
    return InputError(f"{problem} The file was left untouched. {remedy}", file=str(path), code=code)
