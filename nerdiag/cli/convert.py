"""`nerdiag convert`: any format to any."""

from collections.abc import Sequence
from pathlib import Path

import click

from nerdiag.cli.console import print_json, progress_bar, warn
from nerdiag.cli.flags import json_option, target_option
from nerdiag.cli.inputs import paths_argument, read_inputs, with_load_options
from nerdiag.cli.write_flags import BY_SUFFIX, with_write_options
from nerdiag.core.errors import InputError
from nerdiag.core.wording import count
from nerdiag.formats.options import WriteOptions
from nerdiag.loading.options import LoadOptions


@click.command()
@paths_argument
@target_option()
@click.option("--to", metavar="FORMAT", help="jsonl, conll, brat, project or another. By default, by suffix.")
@with_write_options
@json_option
@with_load_options
def command(
    paths: Sequence[str],
    target: Path,
    to: str | None,
    writing: WriteOptions,
    as_json: bool,
    options: LoadOptions,
) -> None:
    """Convert annotations to another format, or to a project."""
    from nerdiag.loading.output import placed, render, write_output

    to = to or BY_SUFFIX.get(target.suffix.lower())
    if to is None:
        raise InputError("Say which format to write, as in --to jsonl.", code="bad-option")
    with progress_bar() as progress:
        corpus = read_inputs(paths, options, progress)
    warn(corpus.notices)
    if to == "project":
        from nerdiag.project.project import create_project

        create_project(target, corpus, paths, options)
        losses, files = [], [target]
    else:
        output = render(corpus, to, writing)
        warn(losses := output.losses)
        warn(older := write_output(output, target, corpus))
        losses, files = [*losses, *older], list(placed(output, target))
    if as_json:
        notices = [notice.to_json() for notice in (*corpus.notices, *losses)]
        summary = {"format": to, "documents": len(corpus.documents), "layers": corpus.names()}
        print_json({**summary, "files": list(map(str, files)), "notices": notices})
    else:
        read = f"{count(len(corpus.documents), 'document')} and {count(len(corpus.layers), 'layer')}"
        click.echo(f"Read {read}. Wrote {count(len(files), 'file')} as {to}: {target}")
