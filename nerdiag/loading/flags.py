"""The flags of the load options."""

from collections.abc import Mapping
from dataclasses import MISSING, fields, replace
from typing import Any

from nerdiag.core.flags import OptionFlag
from nerdiag.loading.options import LoadOptions, flag_name

_FLAGS = {
    "plan": OptionFlag(metavar="PLAN.toml", help="Read exactly what this plan says; see `nerdiag inspect`."),
    "layout": OptionFlag(
        metavar="PATTERN", help='Name the parts of the paths, as in "{annotator}/{document}.ann".'
    ),
    "one_annotator": OptionFlag(help="Everything is one annotator's work."),
    "texts": OptionFlag(metavar="PATH", help="Where the texts are, for files that hold only offsets."),
    "skip": OptionFlag(metavar="PATTERN", help="Leave out files whose path ends like this. Repeatable."),
    "accept": OptionFlag(metavar="CODE", help="Keep the proposed reading for this question. Repeatable."),
    "only_for": OptionFlag(
        metavar="PATH:FLAG=VALUE", help="A layout, role or new name for one input alone. Repeatable."
    ),
    "gold": OptionFlag(metavar="NAME", help="Treat this layer as gold. Repeatable."),
    "model": OptionFlag(metavar="NAME", help="Treat this layer as a model. Repeatable."),
    "exclude": OptionFlag(metavar="NAME", help="Leave this layer out. Repeatable."),
    "as_annotator": OptionFlag(
        metavar="NAME", help="Count a gold or model layer as an annotator. Repeatable."
    ),
    "rename": OptionFlag(
        metavar="OLD=NEW", help="Rename a layer; layers given one name are merged. Repeatable."
    ),
    "drafts": OptionFlag(help="Count unfinished annotations."),
    "empty_unannotated": OptionFlag(
        help="Where the format cannot tell, an empty document was not annotated."
    ),
    "empty_read": OptionFlag(help="Where the format cannot tell, a document without spans was read."),
    "match_ids": OptionFlag(help="Records with one id are one document, however their texts differ."),
    "rework_of": OptionFlag(metavar="NAME", help="Whose rework it is that a tool credits to its importer."),
    "map": OptionFlag(metavar="OLD=NEW", help="Rename or merge a label. Repeatable."),
    "labels": OptionFlag(metavar="A,B", help="Keep only these labels."),
    "triggers_as_spans": OptionFlag(help="Count each event's trigger as a span too."),
    "layers_apart": OptionFlag(help="Read all of a tool's layers of spans, and compare each with itself."),
    "span_layer": OptionFlag(metavar="NAME", help="Keep only this span layer."),
    "schema": OptionFlag(metavar="FILE", help="The labels and span shapes that are allowed, as TOML."),
    "trim": OptionFlag(help="Strip whitespace from the edges of spans. By default, only to compare them."),
    "strict": OptionFlag(help="Refuse a bad record instead of skipping it."),
    "format": OptionFlag(metavar="FORMAT", help="Read this format instead of detecting it."),
    "encoding": OptionFlag(metavar="NAME", help="Read this encoding instead of detecting it."),
    "offsets": OptionFlag(help="What the files' offsets count."),
    "document_unit": OptionFlag(help="What a document is, in files that do not mark them."),
    "columns": OptionFlag(help="What several tag columns are."),
    "empty_cells": OptionFlag(help="What a long run of empty cells in a column of tags is."),
    "token_column": OptionFlag(metavar="N", help="The column of tokens, counting from 1."),
    "tag_columns": OptionFlag(metavar="N,M", help="The columns of tags, counting from 1."),
    "scheme": OptionFlag(help="The files' tag scheme; bio is iob2."),
    "repair": OptionFlag(help="What becomes of an invalid tag sequence."),
    "tag_names": OptionFlag(metavar="A,B", help="The names of numbered tags, in order."),
    "text_field": OptionFlag(metavar="KEY", help="The field that holds the text."),
    "label_field": OptionFlag(metavar="KEY", help="The field that holds the labels."),
    "fields": OptionFlag(metavar="ROLE=FIELD", help="The field that has a role, such as start. Repeatable."),
}

_DECLARED = {option.name: option for option in fields(LoadOptions)}

LOAD_FLAGS = {
    name: replace(
        flag,
        name=flag_name(name),
        declared=_DECLARED[name].type,
        default={} if _DECLARED[name].default is MISSING else _DECLARED[name].default,
    )
    for name, flag in _FLAGS.items()
}
"""By option, in the order of `--help`."""


def load_flags(options: Mapping[str, Any]) -> tuple[str, ...]:
    """The command-line arguments that choose these load options."""
    return tuple(word for name, value in options.items() for word in LOAD_FLAGS[name].write(value))
