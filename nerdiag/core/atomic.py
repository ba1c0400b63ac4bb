"""Writing a file so that a failure leaves the previous one whole."""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from stat import S_IWRITE

from nerdiag.core.errors import OutputError
from nerdiag.core.file_systems import identity, name_fault, windows_cause

_PAUSES = (0.01, 0.05, 0.15, 0.4)
_FLUSHES_AT_ONCE, _FLUSHES_IN_A_ROW = 64, 16

journal: Path | None = None
"""Where a process that may be killed lists its scratch files, so that `recover` can clear up after it."""


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a scratch path beside `target`, and move it into place if the block succeeds."""
    scratch = _beside(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        _flush(scratch)
        if target.is_file():
            shutil.copymode(target, scratch)
        _move(scratch, target)
    except OSError as error:
        raise _cannot_write(target, error) from error
    finally:
        _discard(scratch)


def write_bytes(target: Path, content: bytes) -> None:
    """Write a file, or leave the previous one as it was."""
    with replacing(target) as scratch:
        scratch.write_bytes(content)


def replace_all(files: Mapping[Path, bytes], remove: Iterable[Path] = ()) -> None:
    """Write some files and remove others. If any of that fails, all are left as they were."""
    old = {path: _beside(path, backup=True) for path in (*files, *remove) if os.path.isfile(path)}  # noqa: PTH113
    if len(files.keys() | old) == len(files) == 1:
        return write_bytes(*next(iter(files.items())))
    new = {path: _beside(path) for path in files}
    with ExitStack() as undo:
        try:
            folders = set()
            for path, scratch in new.items():
                if (folder := os.path.dirname(path)) not in folders:  # noqa: PTH120 (quicker)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    folders.add(folder)
                undo.callback(_discard, scratch)
                scratch.write_bytes(files[path])
            _flush_all(list(new.items()))
            for path in old.keys() & new.keys():
                shutil.copymode(path, new[path])
            for path, aside in old.items():
                undo.callback(_move, _move(path, aside), path)
            for path, scratch in new.items():
                undo.callback(_discard, _move(scratch, path))
        except OSError as error:
            raise _cannot_write(path, error) from error
        undo.pop_all()
    for aside in old.values():
        _discard(aside)
    return None


def _flush(scratch: Path) -> None:
    with scratch.open("rb+", buffering=0) as written:
        os.fsync(written.fileno())


def _flush_all(written: Sequence[tuple[Path, Path]]) -> None:
    """Takes each target with its scratch file. A disk serves many waiting flushes in the time of one."""

    def flush_from(first: int) -> None:
        for target, scratch in written[first : first + _FLUSHES_IN_A_ROW]:
            try:
                _flush(scratch)
            except OSError as error:
                raise _cannot_write(target, error) from error

    if len(written) <= _FLUSHES_IN_A_ROW:
        return flush_from(0)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as pool:
        list(pool.map(flush_from, range(0, len(written), _FLUSHES_IN_A_ROW)))
    return None


def _beside(target: Path, *, backup: bool = False) -> Path:
    if not backup and (fault := name_fault(target)):
        raise OutputError(f"Cannot write {target}: {fault}. Choose another name.")
    scratch = target.parent / f".{os.urandom(6).hex()}{target.suffix}"
    if journal:
        with suppress(OSError), journal.open("a", encoding="utf-8") as lines:
            lines.write(json.dumps([str(scratch), str(target), backup]) + "\n")
    return scratch


def recover(journal: Path) -> None:
    """Remove the scratch files of a process that was killed, and put back the files it had moved aside."""
    with suppress(OSError, ValueError), journal.open(encoding="utf-8") as lines:
        for scratch, target, backup in map(json.loads, lines):
            with suppress(OSError):
                if backup and not Path(target).exists():
                    Path(scratch).replace(target)
                else:
                    Path(scratch).unlink()


def _move(source: Path, target: Path) -> Path:
    """Windows moves no file that is open, and its virus scanner opens each new one for a moment."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(pause)
    return source.replace(target)


def _discard(path: Path) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            path.chmod(S_IWRITE)  # It deletes no file that is read-only.
        path.unlink()


def _cannot_write(target: Path, error: OSError) -> OutputError:
    usual = f"{error.strerror or error}. Choose another place, or free some space"
    return OutputError(f"Cannot write {target}: {windows_cause(error, target) or usual}.")


def refuse_inputs(targets: Path | Iterable[Path], inputs: Iterable[str | Path]) -> None:
    """Stop an output from replacing a file that was read, by whatever name or link."""
    paths = [targets] if isinstance(targets, Path) else targets
    existing = {identity(path): path for path in paths if os.path.isfile(path)}  # noqa: PTH113 (never raises)
    for path in inputs if existing else ():
        if target := existing.get(identity(path)):
            raise OutputError(
                f"{target} is one of the inputs, which nerdiag never overwrites. Choose another name."
            )


def free_path(folder: Path, name: str, suffix: str) -> Path:
    """A path in `folder` that does not exist yet: NAME, or else NAME-2, NAME-3 and so on."""
    paths = (folder / f"{name}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
