"""The flags that every command takes for opening files, and the opening itself."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nerdiag.cli.flags import Command
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, silent
from nerdiag.core.project_suffix import is_project
from nerdiag.loading.options import COMMA_SEPARATED, LoadOptions, choices, flag

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.inputs.label_history import LabelHistory
    from nerdiag.corpus.corpus import Corpus

paths_argument = click.argument(
    "paths",
    nargs=-1,
    required=True,
    metavar="PATH...",
    help="Files, folders, zips or one project. NAME=PATH names the annotator.",
)

# Each option's placeholder (None for a switch, empty for its choices) and help.
_FLAGS: dict[str, tuple[str | None, str]] = {
    "gold": ("NAME", "Treat this layer as gold. Repeatable."),
    "model": ("NAME", "Treat this layer as a model. Repeatable."),
    "exclude": ("NAME", "Leave this layer out. Repeatable."),
    "as_annotator": ("NAME", "Count a gold or model layer as an annotator. Repeatable."),
    "rename": ("OLD=NEW", "Rename a layer; layers given one name are merged. Repeatable."),
    "drafts": (None, "Count unfinished annotations."),
    "empty_unannotated": (None, "Where the format cannot tell, an empty document was not annotated."),
    "map": ("OLD=NEW", "Rename or merge a label. Repeatable."),
    "labels": ("A,B", "Keep only these labels."),
    "schema": ("FILE", "The labels and span shapes that are allowed, as TOML."),
    "trim": (None, "Strip whitespace from the edges of spans. By default, only to compare them."),
    "strict": (None, "Refuse a bad record instead of skipping it."),
    "format": ("FORMAT", "Read this format instead of detecting it."),
    "encoding": ("NAME", "Read this encoding instead of detecting it."),
    "offsets": ("", "What the files' offsets count."),
    "document_unit": ("", "What a document is, in files that do not mark them."),
    "columns": ("", "What several tag columns are."),
    "token_column": ("N", "The column of tokens, counting from 1."),
    "tag_columns": ("N,M", "The columns of tags, counting from 1."),
    "scheme": ("", "The files' tag scheme; bio is iob2."),
    "repair": ("", "What becomes of an invalid tag sequence."),
    "tag_names": ("A,B", "The names of numbered tags, in order."),
    "text_field": ("KEY", "The field that holds the text."),
    "label_field": ("KEY", "The field that holds the labels."),
}
_REPEATED = ("gold", "model", "exclude", "as_annotator", "rename", "map", *COMMA_SEPARATED)
_PREFIX = "load_"


def with_load_options(command: Command) -> Command:
    """Add every load flag to a command, which gets them as one `options: LoadOptions`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        flags = {name: arguments.pop(_PREFIX + name) for name in _FLAGS}
        given = {name: _value(name, value) for name, value in flags.items() if value is not None}
        command(options=LoadOptions(**given), **arguments)

    decorated: Command = run
    for name, (placeholder, description) in reversed(_FLAGS.items()):
        decorated = click.option(
            "--trim/--no-trim" if name == "trim" else flag(name),
            _PREFIX + name,
            is_flag=placeholder is None,
            **({"default": None} if placeholder is None else {}),
            multiple=name in _REPEATED,
            metavar=placeholder or f"[{'|'.join(choices(name))}]",
            help=description,
        )(decorated)
    return decorated


def was_given(option: str) -> bool:
    """Whether a load flag was typed, even with its default value."""
    return click.get_current_context().params[_PREFIX + option] is not None


def _value(name: str, value: Any) -> Any:
    if name in ("map", "rename"):
        return dict(_assignment(name, item) for item in value)
    if name in COMMA_SEPARATED:
        parts = (part.replace("\\,", ",").strip() for item in value for part in re.split(r"(?<!\\),", item))
        return [_column(name, part) if name == "tag_columns" else part for part in parts if part]
    return _column(name, value) if name == "token_column" else value


def _assignment(name: str, text: str) -> tuple[str, str]:
    old, equals, new = text.rpartition("=")
    if not (old and equals and new):
        raise InputError(f"{flag(name)} takes OLD=NEW, not '{text}'.", code="bad-option")
    return old, new


def _column(name: str, text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,6}", text):
        raise InputError(f"{flag(name)} takes column numbers, not '{text}'.", code="bad-option")
    return int(text)


def is_one_project(paths: Sequence[str | Path]) -> bool:
    return len(paths) == 1 and is_project(paths[0])


def read_inputs(
    paths: Sequence[str | Path], options: LoadOptions, progress: Progress = silent, *, borrowed: bool = False
) -> "Corpus":
    """Open files, or one project. On a project, the choices about layers and labels apply on top."""
    from nerdiag.loading.load import apply_choices, load_with

    if is_one_project(paths):
        return apply_choices(read_project(paths[0], options.rename)[0], options, borrowed=borrowed)
    return load_with(paths, options, progress, borrowed=borrowed)


def inherited_from(*inputs: Sequence[str | Path]) -> "LabelHistory":
    """The choices about labels of the first of these that is a project."""
    from nerdiag.analyses.evaluation.inputs.label_history import NOTHING

    return next((read_project(paths[0], {})[1] for paths in inputs if is_one_project(paths)), NOTHING)


def read_beside(
    paths: Sequence[str | Path], options: LoadOptions, inherited: "LabelHistory", progress: Progress = silent
) -> "Corpus":
    """Like `read_inputs`, for what is set beside a dataset whose labels have been through `inherited`."""
    from nerdiag.analyses.audit.beside import load_beside, with_labels_of
    from nerdiag.loading.load import apply_choices

    if not is_one_project(paths):
        return load_beside(paths, options, inherited, progress)
    corpus, own = read_project(paths[0], options.rename)
    # A second time, the same choices would undo a swap and carry a chain too far.
    if set(own.old_names).isdisjoint(inherited.old_names):
        corpus = with_labels_of(inherited, corpus)
    return apply_choices(corpus, options)


def read_project(path: str | Path, rename: Mapping[str, str]) -> tuple["Corpus", "LabelHistory"]:
    """A project's layers as they are stored, provided that `rename` can be applied to them."""
    from nerdiag.project.project import project_origin, read_with_choices

    corpus, inherited = read_with_choices(Path(path))
    taken: dict[str, str] = {}
    for name in corpus.names():
        if (other := taken.setdefault(rename.get(name, name), name)) != name:
            raise InputError(
                f"--rename cannot merge the layers '{other}' and '{name}' of a project. Give them different "
                "names, or give the annotators' files instead of the project.",
                code="same-name",
            )
    return replace(corpus, origins=(*corpus.origins, project_origin(path))), inherited
