"""The flags of the commands that write annotations."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from nerdiag.formats.options import MidToken, OutputScheme, scheme_name

BY_SUFFIX = {".jsonl": "jsonl", ".conll": "conll", ".csv": "csv", ".spacy": "spacy", ".nerdiag": "project"}


def _scheme(given: str) -> str:
    if (name := scheme_name(given)) not in get_args(OutputScheme):
        raise typer.BadParameter(f"'{given}' is not one of {', '.join(get_args(OutputScheme))}.")
    return name


Target = Annotated[Path, typer.Option("-o", "--output", help="The file or folder to write.")]
SchemeFlag = Annotated[
    OutputScheme,
    typer.Option(
        parser=_scheme, metavar="|".join(get_args(OutputScheme)), help="The tag scheme to write; bio is iob2."
    ),
]
MidTokenFlag = Annotated[MidToken, typer.Option(help="What to do with a span edge inside a token.")]
FlatFlag = Annotated[bool, typer.Option("--flat", help="Write one tag column, and list the spans lost.")]
CommentsFlag = Annotated[
    bool, typer.Option("--comments", help="CoNLL: keep ids in # lines, which some trainers cannot read.")
]
