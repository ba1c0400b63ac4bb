"""The flags of the commands that write annotations."""

import functools
from typing import Any, get_args

import click

from nerdiag.cli.flags import Command
from nerdiag.core.project_suffix import PROJECT_SUFFIX
from nerdiag.corpus.tag_options import MidToken, OutputScheme
from nerdiag.formats.options import WriteOptions

BY_SUFFIX = {
    ".jsonl": "jsonl",
    ".conll": "conll",
    ".csv": "csv",
    ".spacy": "spacy",
    PROJECT_SUFFIX: "project",
}


def with_write_options(command: Command) -> Command:
    """Add the writers' flags to a command, which gets them as one `writing: WriteOptions`."""

    @click.option(
        "--scheme",
        default="iob2",
        metavar=f"[{'|'.join(get_args(OutputScheme))}]",
        help="The tag scheme to write; bio is iob2.",
    )
    @click.option(
        "--mid-token",
        type=click.Choice(get_args(MidToken)),
        default="split",
        help="What to do with a span edge inside a token.",
    )
    @click.option("--flat", is_flag=True, help="Write one tag column, and list the spans lost.")
    @click.option(
        "--comments", is_flag=True, help="CoNLL: keep ids in # lines, which some trainers cannot read."
    )
    @functools.wraps(command)
    def run(scheme: OutputScheme, mid_token: MidToken, flat: bool, comments: bool, **others: Any) -> None:
        command(
            writing=WriteOptions(scheme=scheme, mid_token=mid_token, flat=flat, comments=comments), **others
        )

    return run
