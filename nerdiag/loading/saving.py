"""Writing a corpus in any format. What the format cannot hold is known before anything is written."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nerdiag.base.atomic import refuse_inputs, replacing
from nerdiag.base.errors import OutputError
from nerdiag.base.notices import Notice
from nerdiag.base.project_suffix import PROJECT_SUFFIX
from nerdiag.base.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.contract import Format, Output
from nerdiag.formats.file_names import file_stems
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.registry import all_formats, get_format

_NEVER_WRITTEN = (".parquet", ".xlsx", ".zip", PROJECT_SUFFIX)


def writable_formats() -> list[Format]:
    return [candidate for candidate in all_formats() if candidate.write]


def save(
    corpus: Corpus,
    path: str | os.PathLike[str],
    format: str = "jsonl",
    *,
    on_losses: Callable[[Sequence[Notice]], None] | None = None,
    **options: Any,
) -> list[Notice]:
    """Write a corpus, and return what the format could not hold. An input file is never replaced.

    Where the format holds one layer and the corpus has several, `path` becomes a folder with a file or
    folder for each. `on_losses` is called before anything is written, and may raise to prevent it.
    The options are `scheme`, `mid_token`, `flat` and `comments`.
    """
    output = render(corpus, format, WriteOptions(**options))
    if on_losses:
        on_losses(output.losses)
    written = write_output(output, Path(path), corpus)
    return [*output.losses, *leftovers(Path(path), written)]


def render(corpus: Corpus, format: str, options: WriteOptions | None = None) -> Output:
    """The files in memory. Only native JSONL can mark a layer as excluded, so the others leave those out."""
    chosen, options = get_format(format), options or WriteOptions()
    if chosen.write is None:
        names = ", ".join(candidate.name for candidate in writable_formats())
        raise OutputError(f"{chosen.title} can be read but not written. Choose from: {names}.")
    losses = []
    if format != "jsonl" and (excluded := corpus.names("excluded")):
        losses.append(Notice("info", "lost-layers", f"Excluded layers are not written: {listing(excluded)}."))
        corpus = corpus.select(layers=[name for name in corpus.names() if name not in excluded])
    if not corpus.layers:
        raise OutputError(
            "There is no layer to write. Check --exclude, or count drafts with --include-drafts."
        )
    if chosen.many_layers or len(corpus.layers) == 1:
        output = chosen.write(corpus, options)
        return Output(output.files, [*losses, *output.losses])
    files = {}
    for index, (layer, name) in enumerate(zip(corpus.layers, file_stems(corpus.names())[0], strict=True)):
        covered = np.unique(corpus.coverage.doc[corpus.coverage.layer == index]).tolist()
        output = chosen.write(corpus.select(layers=[layer.name], documents=covered), options)
        for key, content in output.files.items():
            files[name + (key or chosen.suffixes[0]) if _is_beside(key) else f"{name}/{key}"] = content
        losses += [replace(loss, message=f"{layer.name}: {loss.message}") for loss in output.losses]
    return Output(files, losses)


def _is_beside(key: str) -> bool:
    return not key or (key.startswith(".") and "/" not in key)


def write_output(output: Output, target: Path, corpus: Corpus) -> list[Path]:
    """Every file is written aside first, so a failure leaves what was there. Returns the paths."""
    if target.suffix.lower() in _NEVER_WRITTEN:
        raise OutputError(f"This format is not written as a {target.suffix} file. Choose another suffix.")
    places = {_place(target, key): content for key, content in output.files.items()}
    refuse_inputs([target, *places], (origin.path for origin in corpus.origins))
    if target not in places and any(target in place.parents for place in places) and os.path.isfile(target):  # noqa: PTH113
        raise OutputError(f"This output is a folder of files, but {target} is a file. Choose another name.")
    if target in places and os.path.isdir(target):  # noqa: PTH112
        raise OutputError(f"This output is one file, but {target} is a folder. Give a file name.")
    with ExitStack() as stack:
        for place, content in places.items():
            stack.enter_context(replacing(place)).write_bytes(content)
    return list(places)


def leftovers(target: Path, written: Sequence[Path]) -> list[Notice]:
    """Files of an earlier export would be read back as if they belonged to this one."""
    own, suffixes = set(written), {place.suffix for place in written}
    folders = {place.parent for place in written if target in place.parents}
    others = [path for folder in sorted(folders) for path in sorted(folder.iterdir()) if path not in own]
    names = [str(path.relative_to(target)) for path in others if path.suffix in suffixes and path.is_file()]
    if not names:
        return []
    message = f"It also holds {count(len(names), 'older file')}, which this export lacks: {listing(names)}."
    return [Notice("warning", "older-files", message, str(target))]


def _place(target: Path, key: str) -> Path:
    if _is_beside(key):
        return target.parent / (target.stem + key) if key else target
    if Path(key).is_absolute() or ".." in Path(key).parts:
        raise OutputError(f"The document name '{key}' would lead out of {target}. Rename the document.")
    return target / key
