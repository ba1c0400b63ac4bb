"""Writing a corpus in any format. What the format cannot hold is known before anything is written."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nerdiag.core.errors import OutputError
from nerdiag.core.exports import write_export
from nerdiag.core.notices import Notice
from nerdiag.core.project_suffix import PROJECT_SUFFIX
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span_layers import only_span_layer, span_layer_alone, span_layers_of
from nerdiag.formats.common.contract import Format, Output
from nerdiag.formats.common.file_names import file_stems
from nerdiag.formats.common.losses import loss, unplaced_losses, unread_losses
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.registry import all_formats, get_format

_NEVER_WRITTEN = (".parquet", ".xlsx", ".xls", ".ods", ".zip", PROJECT_SUFFIX)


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
    folder for each. So it does for span layers.
    `on_losses` is called before anything is written, and may raise to prevent it.
    Files that only an earlier export to `path` had are removed. The options are `scheme`, `mid_token`,
    `flat` and `comments`.
    """
    output = render(corpus, format, WriteOptions(**options))
    if on_losses:
        on_losses(output.losses)
    return [*output.losses, *write_output(output, Path(path), corpus)]


def render(corpus: Corpus, format: str, options: WriteOptions | None = None) -> Output:
    """The files that `save` would write.

    Only native JSONL can mark a layer as excluded; others leave it out.
    """
    chosen, options = get_format(format), options or WriteOptions()
    if chosen.write is None:
        names = ", ".join(candidate.name for candidate in writable_formats())
        raise OutputError(f"{chosen.title} can be read but not written. Choose from: {names}.")
    losses = []
    if corpus.lacks_text:
        lacking = count(int(corpus.textless.sum()), "document")
        if not chosen.offsets_alone:
            names = ", ".join(candidate.name for candidate in writable_formats() if candidate.offsets_alone)
            raise OutputError(
                f"{chosen.title} holds the text, which the files lack for {lacking}. Say where it is with "
                f"--texts, or choose a format that holds offsets alone: {names}."
            )
        losses.append(Notice("info", "offsets-alone", f"Only offsets and quotes are written for {lacking}."))
    if format != "jsonl" and (excluded := corpus.names("excluded")):
        losses.append(Notice("info", "lost-layers", f"Excluded layers are not written: {listing(excluded)}."))
        corpus = corpus.select(layers=[name for name in corpus.names() if name not in excluded])
    if not corpus.layers:
        raise OutputError(
            "There is no layer to write. Check --exclude, or count drafts with --include-drafts."
        )
    output = _by_span_layer(corpus, chosen, options)
    return Output(output.files, [*losses, *unread_losses(corpus), *unplaced_losses(corpus), *output.losses])


def _by_span_layer(corpus: Corpus, chosen: Format, options: WriteOptions) -> Output:
    names = span_layers_of(corpus)
    if chosen.span_layers or len(names) < 2:
        return _by_layer(corpus, chosen, options)
    parts = {name: span_layer_alone(corpus, name) for name in names}
    output = _gathered({name: _by_layer(part, chosen, options) for name, part in parts.items()}, chosen)
    kept = {
        (key, link)
        for name in names
        for key, own in only_span_layer(corpus, name).links.items()
        for link in own
    }
    if lost := sum((key, link) not in kept for key, own in corpus.links.items() for link in own):
        message = f"Each span layer is written apart: {count(lost, 'link')} between two will be left out."
        output.losses.append(loss("links-across-layers", message))
    return output


def _by_layer(corpus: Corpus, chosen: Format, options: WriteOptions) -> Output:
    assert chosen.write is not None
    if chosen.many_layers or len(corpus.layers) == 1:
        return chosen.write(corpus, options)
    outputs = {}
    for index, name in enumerate(corpus.names()):
        covered = np.unique(corpus.coverage.doc[corpus.coverage.layer == index]).tolist()
        outputs[name] = chosen.write(corpus.select(layers=[name], documents=covered), options)
    return _gathered(outputs, chosen)


def _gathered(outputs: Mapping[str, Output], chosen: Format) -> Output:
    """A folder with a file or folder for each name."""
    files, losses = {}, []
    for (name, output), stem in zip(outputs.items(), file_stems(list(outputs))[0], strict=True):
        for key, content in output.files.items():
            files[stem + (key or chosen.suffixes[0]) if _is_beside(key) else f"{stem}/{key}"] = content
        losses += [replace(one, message=f"{name}: {one.message}") for one in output.losses]
    return Output(files, losses)


def _is_beside(key: str) -> bool:
    return not key or (key.startswith(".") and "/" not in key)


def write_output(
    output: Output, target: Path, corpus: Corpus, beside: Mapping[Path, bytes | None] | None = None
) -> list[Notice]:
    """Write rendered files. A failure leaves what was there.

    `beside` has the output's side tables, with None for one that is not wanted.
    """
    files, tables = placed(output, target), beside or {}
    return write_export(
        "annotations",
        target,
        files | {path: content for path, content in tables.items() if content is not None},
        (origin.path for origin in corpus.origins),
        alike=lambda: (*_alike(target, files), *tables),
    )


def placed(output: Output, target: Path) -> dict[Path, bytes]:
    """Where each of the files goes."""
    if target.suffix.lower() in _NEVER_WRITTEN:
        raise OutputError(f"This format is not written as a {target.suffix} file. Choose another suffix.")
    files = {_place(target, key): content for key, content in output.files.items()}
    if target in files and os.path.isdir(target):  # noqa: PTH112
        raise OutputError(f"This output is one file, but {target} is a folder. Give a file name.")
    return files


def _alike(target: Path, files: Collection[Path]) -> Iterator[Path]:
    """The files in a folder that would be read back as further documents or layers of this output."""
    if target in files or not target.is_dir():
        return
    names, used = {path.name for path in files}, {target, *(path.parent for path in files)}
    suffixes = {path.suffix for path in files} - {".conf", ".dtd"}
    for folder in (target, *(path for path in target.iterdir() if path.is_dir())):
        found = [path for path in folder.glob("[!.]*") if path.suffix in suffixes]
        if folder in used or any(path.name in names for path in found):
            # A text is a brat document only with its `.ann`.
            yield from (path for path in found if path.suffix != ".txt" or path.with_suffix(".ann").exists())


def _place(target: Path, key: str) -> Path:
    if _is_beside(key):
        return target.parent / (target.stem + key) if key else target
    if (inside := Path(key)).is_absolute() or ".." in inside.parts:
        raise OutputError(f"The document name '{key}' would lead out of {target}. Rename the document.")
    return target / inside
