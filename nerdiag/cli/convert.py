"""`nerdiag convert`: any format to any."""

from typing import Annotated

import typer

from nerdiag.base.errors import InputError
from nerdiag.base.wording import count
from nerdiag.cli.console import print_json, progress_bar, warn
from nerdiag.cli.flags import Json
from nerdiag.cli.inputs import Paths, read_inputs, with_load_options
from nerdiag.cli.write_flags import BY_SUFFIX, CommentsFlag, FlatFlag, MidTokenFlag, SchemeFlag, Target
from nerdiag.formats.options import WriteOptions
from nerdiag.loading.options import LoadOptions


@with_load_options
def command(
    paths: Paths,
    options: LoadOptions,
    target: Target,
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="jsonl, conll, brat, project or another. By default, by suffix."),
    ] = None,
    scheme: SchemeFlag = "iob2",
    mid_token: MidTokenFlag = "split",
    flat: FlatFlag = False,
    comments: CommentsFlag = False,
    as_json: Json = False,
) -> None:
    """Convert annotations to another format, or to a project."""
    from nerdiag.loading.saving import leftovers, render, write_output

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
        output = render(
            corpus, to, WriteOptions(scheme=scheme, mid_token=mid_token, flat=flat, comments=comments)
        )
        warn(losses := output.losses)
        files = write_output(output, target, corpus)
        warn(older := leftovers(target, files))
        losses = [*losses, *older]
    if as_json:
        notices = [notice.to_json() for notice in (*corpus.notices, *losses)]
        summary = {"format": to, "documents": len(corpus.documents), "layers": corpus.names()}
        print_json({**summary, "files": list(map(str, files)), "notices": notices})
    else:
        read = f"{count(len(corpus.documents), 'document')} and {count(len(corpus.layers), 'layer')}"
        typer.echo(f"Read {read}. Wrote {count(len(files), 'file')} as {to}: {target}")
