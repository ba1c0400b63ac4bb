"""The TOML file of thresholds and gates for pipelines."""

import tomllib
from pathlib import Path
from typing import Any

import click

from nerdiag.cli.flags import SOURCE
from nerdiag.core.errors import InputError

config_option = click.option("--config", type=SOURCE, help="A TOML file of thresholds and gates.")


def read_config(path: Path | None, command: str) -> Any:
    """The command's own table, which is empty where the file has none."""
    if path is None:
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")).get(command, {})
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", file=str(path), code="unreadable") from error
    except ValueError as error:
        raise InputError(f"This is not valid TOML: {error}.", file=str(path), code="bad-config") from error
