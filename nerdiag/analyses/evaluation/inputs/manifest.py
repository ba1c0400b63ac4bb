"""A TOML file that lists many systems' predictions on many datasets."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing
from nerdiag.formats.common.source import Source

_DATASET_KEYS = ("gold", "train", "predictions", "llm")
Field = str | int | float | bool


@dataclass(frozen=True)
class ManifestDataset:
    """Predictions and answers are paths, or "NAME=PATH"."""

    gold: Path
    train: list[Path]
    predictions: list[str | Path]
    llm: list[str | Path]


@dataclass(frozen=True)
class Manifest:
    """`systems` gives each system's fields, such as its architecture or size."""

    datasets: Mapping[str, ManifestDataset]
    systems: Mapping[str, Mapping[str, Field]]
    source: Source


def read_manifest(path: Path) -> Manifest:
    """Paths in it count from its own folder."""
    source = Source(path)

    def refuse(message: str) -> InputError:
        return InputError(message, file=str(path), code="bad-manifest")

    try:
        content = tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise refuse(f"This is not valid TOML: {error}.") from error
    datasets, systems = content.pop("datasets", None), content.pop("systems", {})
    if content or not datasets or not _is_tables(datasets) or not _is_tables(systems):
        raise refuse("Expected [datasets.NAME] tables and, if wanted, [systems.NAME] tables, and no more.")
    for name, fields in systems.items():
        if not all(isinstance(value, Field) for value in fields.values()):
            raise refuse(f"Each field of [systems.{name}] must be one word or number.")
    read = {}
    for name, table in datasets.items():
        if unknown := [key for key in table if key not in _DATASET_KEYS]:
            raise refuse(f"[datasets.{name}] has {listing(unknown)}. Its keys are {listing(_DATASET_KEYS)}.")
        try:
            train = [path.parent / each for each in _as_list(table.get("train", []))]
            predictions, llm = (_systems(table.get(key, []), path.parent) for key in ("predictions", "llm"))
            read[name] = ManifestDataset(path.parent / table["gold"], train, predictions, llm)
        except (TypeError, KeyError) as error:
            raise refuse(
                f'[datasets.{name}] needs gold = "PATH", and paths in quotes for the rest.'
            ) from error
    return Manifest(read, systems, source)


def _is_tables(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(table, dict) for table in value.values())


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _systems(value: Any, folder: Path) -> list[str | Path]:
    if isinstance(value, dict):
        # The first equals sign divides NAME=PATH.
        if any("=" in name for name in value):
            raise TypeError(value)
        return [f"{name}={folder / path}" for name, path in value.items()]
    return [folder / path for path in _as_list(value)]
