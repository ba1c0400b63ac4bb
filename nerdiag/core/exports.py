"""Writing the files of one export, so that none of an earlier export to the same place stays among them.

Which files nerdiag wrote is recorded in the user's application folder, as digests of their paths and
contents. The export itself holds nothing extra, and the record names nobody.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from nerdiag.core.atomic import refuse_inputs, replace_all, write_bytes
from nerdiag.core.errors import OutputError
from nerdiag.core.file_systems import composed, folded, is_same
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing

Record = dict[str, list[str]]
"""For the digest of each path: the digest of the file, and its edition. A folder has an empty list."""


def write_export(
    kind: str,
    target: Path,
    files: Mapping[Path, bytes],
    inputs: Iterable[str | Path],
    *,
    alike: Callable[[], Iterable[Path]],
    edition: bytes | None = None,
) -> list[Notice]:
    """Write `files`, which lie in or beside `target`, and remove those that only the last such export had.

    `alike` finds the files there that look like this `kind` of export. Where there is no record to tell
    whose they are, they stop it. Earlier files of the same `edition` are still true, and stay.
    """
    import click

    inputs = list(inputs)
    refuse_inputs([target, *files], inputs)
    if target not in files and os.path.isfile(target):  # noqa: PTH113 (never raises)
        raise OutputError(f"This output is a folder of files, but {target} is a file. Choose another name.")
    root = target if all(target in path.parents for path in files) else target.parent
    book = Path(click.get_app_dir("nerdiag"), "exports", _digest(kind.encode() + _real(target)) + ".json")
    record, stamp = _read(book), _digest(edition or os.urandom(16))
    read, new = {_real(Path(path)) for path in inputs}, {folded(str(path)): path for path in files}

    def is_extra(path: Path) -> bool:
        """Neither an input nor about to be replaced, as it would be where names ignore case."""
        twin = new.get(folded(str(path)))
        replaced = path in files or (twin is not None and is_same(twin, path))
        return not replaced and _real(path) not in read

    try:
        known = {path: record[_name(target, path)] for path in _earlier(target, record)}
        stale = [path for path, (_, made) in known.items() if made != stamp and is_extra(path)]
        changed = [path for path in stale if _digest(path.read_bytes()) != known[path][0]]
        suspects = list(alike())
        others = [path for path in suspects if path not in known and path.is_file() and is_extra(path)]
    except OSError as error:
        raise OutputError(f"Cannot look through {root}: {error.strerror}. Choose another place.") from error
    if any(target not in path.parents for path in (*stale, *others)):
        root = target.parent
    if changed:
        raise _refusal(root, changed, "from an earlier export, changed since")
    # Beside a folder that is still empty, they belong to something else.
    if others and not known and target.exists() and not _is_empty(target):
        raise _refusal(root, others, "that may be from an earlier export")
    replace_all(files, remove=stale)
    for folder in sorted({folder for path in stale for folder in _folders(target, path)}, reverse=True):
        with suppress(OSError):
            folder.rmdir()
    now = {path: known[path] for path in known.keys() - stale}
    if record or suspects or list(files) != [target]:
        _keep(book, target, now | {path: [_digest(content), stamp] for path, content in files.items()})
    notices = []
    if stale:
        message = f"Removed {count(len(stale), 'file')} of the earlier export: {_listed(root, stale)}."
        notices.append(Notice("info", "older-files-removed", message, str(root)))
    if others:
        message = f"It also holds {count(len(others), 'file')} not of this export: {_listed(root, others)}."
        notices.append(Notice("warning", "older-files", message, str(root)))
    return notices


def _refusal(root: Path, paths: list[Path], why: str) -> OutputError:
    return OutputError(
        f"{root} holds {count(len(paths), 'file')} {why}: {_listed(root, paths)}. They would be taken for "
        "part of this export, so nothing was written. Move them away, or choose another place."
    )


def _listed(root: Path, paths: Iterable[Path]) -> str:
    return listing(sorted(str(path.relative_to(root)) for path in paths))


def _is_empty(folder: Path) -> bool:
    with suppress(OSError):
        return not any(folder.iterdir())
    return False


def _earlier(target: Path, record: Record) -> Iterator[Path]:
    """The recorded files in and beside `target`."""
    yield from _recorded(target, target, record)
    if _name(target, target.parent) in record:
        yield from _recorded(target, target.parent, record)


def _recorded(target: Path, folder: Path, record: Record) -> Iterator[Path]:
    for path in folder.iterdir() if record and folder.is_dir() else ():
        if (entry := record.get(_name(target, path))) is None or path.is_symlink():
            continue
        if not entry:
            yield from _recorded(target, path, record)
        elif path.is_file():
            yield path


def _read(book: Path) -> Record:
    try:
        return {
            name: [*entry] for name, entry in json.loads(book.read_bytes()).items() if len(entry) in (0, 2)
        }
    except (OSError, ValueError, AttributeError, TypeError):
        return {}


def _keep(book: Path, target: Path, files: Mapping[Path, list[str]]) -> None:
    one_in_each = {os.path.dirname(path): path for path in files}.values()  # noqa: PTH120 (quicker)
    record: Record = {_name(target, folder): [] for path in one_in_each for folder in _folders(target, path)}
    if any(target not in path.parents for path in files):
        record[_name(target, target.parent)] = []
    record |= {_name(target, path): entry for path, entry in files.items()}
    # Without a record, the next export refuses where it would have removed.
    with suppress(OutputError):
        write_bytes(book, json.dumps(record).encode())


def _folders(target: Path, path: Path) -> list[Path]:
    """Those between `target`, or the folder that it is in, and a file."""
    root = target if target in path.parents else target.parent
    return [root / folder for folder in path.relative_to(root).parents[:-1]]


def _name(target: Path, path: Path) -> str:
    """The same whether or not an export has files beside its target."""
    return _digest(os.fsencode(composed(os.path.relpath(path, target))))


def _real(path: Path) -> bytes:
    return os.fsencode(os.path.realpath(path))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
