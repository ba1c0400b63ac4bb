"""Writing a corpus in any format. What the format cannot hold is known before anything is written."""

import os
from collections import defaultdict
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
from nerdiag.loading.splits import SPLITS

_NEVER_WRITTEN = (".parquet", ".xlsx", ".xls", ".ods", ".zip", PROJECT_SUFFIX)
# Whoever opens these sees each document's split. A trainer would take any other file for one split.
_SHOW_SPLITS = ("jsonl", "labelstudio", "doccano", "bioc", "bioc-json")
_NO_SPLIT = "no-split"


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
    folder for each. So it does for span layers, and for splits as `render` says.
    `on_losses` is called before anything is written, and may raise to prevent it.
    Files that only an earlier export to `path` had are removed. The options are `scheme`, `mid_token`,
    `flat`, `comments` and `join_splits`.
    """
    output = render(corpus, format, WriteOptions(**options), path)
    if on_losses:
        on_losses(output.losses)
    return [*output.losses, *write_output(output, Path(path), corpus)]


def render(
    corpus: Corpus,
    format: str,
    options: WriteOptions | None = None,
    target: str | os.PathLike[str] | None = None,
) -> Output:
    """The files that `save` would write to `target`, which is as the user typed it.

    A folder gets a file or folder for each split, and one file that would hide them is refused. Without a
    `target`, splits stay together. Only native JSONL can mark a layer as excluded; others leave it out.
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
    if target is None:
        output = _by_span_layer(corpus, chosen, replace(options, join_splits=True))
    else:
        output = _for_target(corpus, chosen, options, os.fspath(target))
    return Output(output.files, [*losses, *unread_losses(corpus), *unplaced_losses(corpus), *output.losses])


def hides_splits(corpus: Corpus, format: str) -> bool:
    """Whether one file of this format would pass several splits off as one."""
    return format not in _SHOW_SPLITS and len(_splits(corpus)) > 1


def _splits(corpus: Corpus) -> dict[str, list[int]]:
    """The documents of each split. It is empty if no document has one."""
    found = defaultdict(list)
    for doc, document in enumerate(corpus.documents):
        name = document.meta.get("split")
        found[_NO_SPLIT if name in (None, "") else str(name)].append(doc)
    return {} if found.keys() == {_NO_SPLIT} else found


def _for_target(corpus: Corpus, chosen: Format, options: WriteOptions, target: str) -> Output:
    path, splits = Path(target), {} if options.join_splits else _splits(corpus)
    is_folder = target.endswith(("/", os.sep)) or os.path.isdir(target)  # noqa: PTH112 (never raises)
    if len(splits) > 1 and (is_folder or not path.suffix):
        return _by_span_layer(corpus, chosen, options)
    output = _by_span_layer(corpus, chosen, replace(options, join_splits=True))
    if is_folder and "" in output.files:
        name = next(iter(splits), corpus.layers[0].name if len(corpus.layers) == 1 else "annotations")
        return replace(output, files=_gathered({name: output}, chosen).files)
    if len(splits) < 2:
        return output
    if "" not in output.files:
        return _by_span_layer(corpus, chosen, options)
    if hides_splits(corpus, chosen.name):
        raise OutputError(
            f"{path} would mix the splits {listing(list(splits))}, and a model would be trained on all. "
            f"For a file each, give --to {chosen.name} and a folder, such as {path.with_suffix('')}/. "
            "To mix them on purpose, give --join-splits."
        )
    return output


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
    if chosen.many_layers or len(corpus.layers) == 1:
        return _by_split(corpus, chosen, options)
    outputs = {}
    for index, name in enumerate(corpus.names()):
        covered = np.unique(corpus.coverage.doc[corpus.coverage.layer == index]).tolist()
        outputs[name] = _by_split(corpus.select(layers=[name], documents=covered), chosen, options)
    return _gathered(outputs, chosen)


def _by_split(corpus: Corpus, chosen: Format, options: WriteOptions) -> Output:
    assert chosen.write is not None
    if options.join_splits or not (splits := _splits(corpus)):
        return chosen.write(corpus, options)
    parts = {name: corpus.select(documents=docs) for name, docs in splits.items()}
    if chosen.name not in _SHOW_SPLITS:
        parts |= {name: _without_split(part) for name, part in parts.items() if name.lower() in SPLITS}
    outputs = {name: chosen.write(part, options) for name, part in parts.items()}
    # A trainer reads every split with the same columns.
    options = replace(options, tag_columns=max(output.tag_columns for output in outputs.values()))
    for name, output in outputs.items():
        if output.tag_columns < options.tag_columns:
            outputs[name] = chosen.write(parts[name], options)
    # A loss with a count may be the same in each split by chance, and is not their total.
    shared = [one for one in next(iter(outputs.values())).losses if not any(map(str.isdigit, one.message))]
    shared = [one for one in shared if all(one in output.losses for output in outputs.values())]
    for name, output in outputs.items():
        outputs[name] = replace(output, losses=[one for one in output.losses if one not in shared])
    gathered = _gathered(outputs, chosen)
    return Output(gathered.files, [*shared, *gathered.losses])


def _without_split(corpus: Corpus) -> Corpus:
    """Where the file's name says the split, it is not lost with the rest of the metadata."""
    documents = (
        replace(one, meta={key: value for key, value in one.meta.items() if key != "split"})
        for one in corpus.documents
    )
    return replace(corpus, documents=tuple(documents))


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
