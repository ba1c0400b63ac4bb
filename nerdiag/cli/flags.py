"""Flags that several commands take, and the means to declare and read them."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


class WholeNumber(click.IntRange):
    """Also `3.0`, as a script may write it."""

    name = "whole number"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        value = re.sub(r"\.0+$", "", str(value))
        return super().convert(value, param, ctx)


class _Target(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "-":
            self.fail("nerdiag cannot write this to standard output. Name a file or folder.", param, ctx)
        return super().convert(value, param, ctx)


SOURCE = click.Path(path_type=Path)
TARGET = _Target(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
no_text_option = click.option("--no-text", is_flag=True, help="Leave out the documents' words.")
bootstrap_option = click.option(
    "--bootstrap",
    type=WholeNumber(0),
    default=1000,
    help="Replicates behind each interval; 0 for none.",
)
width_option = click.option(
    "--width", default=0.05, help="Say how many more documents an F1 interval this wide needs."
)


def seed_option(purpose: str = "resampling") -> Decorator:
    return click.option("--seed", type=WholeNumber(0), default=0, help=f"Seed for {purpose}.")


def target_option(description: str = "The file or folder to write.") -> Decorator:
    return click.option("-o", "--output", "target", type=TARGET, required=True, help=description)


def comma_separated(entries: Iterable[str]) -> list[str]:
    return [name.strip() for entry in entries for name in entry.split(",") if name.strip()]
