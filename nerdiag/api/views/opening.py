"""The preview of an import: what the files hold, and the choices about how to read them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nerdiag.api.inputs import Opened, open_inputs
from nerdiag.api.options import InputOptions
from nerdiag.core.progress import Progress
from nerdiag.core.wording import listing
from nerdiag.corpus.schema import Schema
from nerdiag.formats.registry import format_names, get_format
from nerdiag.loading.labels import label_counts, proposed_merges
from nerdiag.loading.layers import ROLE_OPTIONS
from nerdiag.loading.schema_file import write_schema

OPTION_OF_ROLE = {role: option for option, role in ROLE_OPTIONS.items()}
"""The load option that lists the layers with each role."""


@dataclass(frozen=True)
class Survey:
    """The files as they were found, the label merges to propose, and the titles of their formats."""

    opened: Opened
    merges: Mapping[str, str]
    formats: str


def as_found(options: InputOptions) -> InputOptions:
    """The options without those that rename, merge or leave out layers and labels."""
    edits = (*ROLE_OPTIONS, "rename", "map", "labels")
    return InputOptions(**{name: value for name, value in options.chosen().items() if name not in edits})


def survey(paths: Sequence[str], options: InputOptions, progress: Progress) -> Survey:
    opened = open_inputs(tuple(paths), as_found(options), progress)
    corpus = opened.corpus
    formats = [get_format(name).title for name in dict.fromkeys(origin.format for origin in corpus.origins)]
    return Survey(opened, proposed_merges(label_counts(corpus), corpus.schema), listing(formats))


def allowed_values(option: str) -> Sequence[str]:
    """The values that a load option can take, or none if it is free text."""
    return format_names() if option == "format" else InputOptions.flags()[option].choices


def save_schema(schema: Schema, path: Path) -> None:
    write_schema(schema, path)
