"""Writing a file so that a failure leaves the previous one whole."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nerdiag.base.errors import OutputError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a scratch path beside `target`, and move it into place if the block succeeds."""
    scratch = target.parent / f".{secrets.token_hex(6)}{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise OutputError(
            f"Cannot write {target}: {error.strerror or error}. Choose another place, or free some space."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(target: Path, content: bytes) -> None:
    with replacing(target) as scratch:
        scratch.write_bytes(content)


def refuse_inputs(target: Path, inputs: Iterable[str | Path]) -> None:
    """Stop an output from replacing a file that was read."""
    if target.is_file() and any(Path(path).is_file() and target.samefile(path) for path in inputs):
        raise OutputError(
            f"{target} is one of the inputs, which nerdiag never overwrites. Choose another name."
        )
