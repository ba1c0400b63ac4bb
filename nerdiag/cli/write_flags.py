"""The flags of the commands that write annotations."""

from pathlib import Path
from typing import Annotated

import typer

from nerdiag.formats.options import MidToken, OutputScheme

BY_SUFFIX = {".jsonl": "jsonl", ".conll": "conll", ".csv": "csv", ".spacy": "spacy", ".nerdiag": "project"}

Target = Annotated[Path, typer.Option("-o", "--output", help="The file or folder to write.")]
SchemeFlag = Annotated[OutputScheme, typer.Option(help="The tag scheme to write.")]
MidTokenFlag = Annotated[MidToken, typer.Option(help="What to do with a span edge inside a token.")]
FlatFlag = Annotated[bool, typer.Option("--flat", help="Write one tag column, and list the spans lost.")]
CommentsFlag = Annotated[
    bool, typer.Option("--comments", help="CoNLL: keep ids in # lines, which some trainers cannot read.")
]
