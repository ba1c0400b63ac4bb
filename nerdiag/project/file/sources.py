"""Where an import came from, kept so that it can be repeated."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import parse_input
from nerdiag.project.file.store import encode


@dataclass(frozen=True)
class Sources:
    """The paths as they were given, each perhaps as NAME=PATH, and every choice from the preview."""

    paths: Sequence[str]
    options: LoadOptions

    def trimming(self, otherwise: bool | None) -> "Sources":
        """With `otherwise` as the choice about edge whitespace, unless one was made."""
        if self.options.trim is not None:
            return self
        return replace(self, options=replace(self.options, trim=otherwise))

    def to_bytes(self, folder: Path) -> bytes:
        """Paths are stored relative to the project's folder, so that both can move together."""
        options = self.options.to_json()
        if self.options.schema:
            options["schema"] = _relative(Path(self.options.schema), folder)
        inputs = map(parse_input, self.paths)
        return encode(
            {"paths": [[given.name, _relative(given.path, folder)] for given in inputs], "options": options}
        )

    @classmethod
    def from_bytes(cls, content: bytes, folder: Path) -> "Sources":
        stored = json.loads(content)
        # A project that stored no choice has its decisions on untrimmed spans.
        options = LoadOptions.from_json({"trim": False, **stored["options"]})
        if options.schema:
            options = replace(options, schema=_absolute(str(options.schema), folder))
        paths = [(f"{name}=" if name else "") + _absolute(path, folder) for name, path in stored["paths"]]
        return cls(paths, options)


def with_relative_origins(corpus: Corpus, folder: Path) -> Corpus:
    return replace(
        corpus, origins=tuple(replace(o, path=_relative(Path(o.path), folder)) for o in corpus.origins)
    )


def with_absolute_origins(corpus: Corpus, folder: Path) -> Corpus:
    """So that an export knows the inputs, which it must not replace, from any working directory."""
    return replace(corpus, origins=tuple(replace(o, path=_absolute(o.path, folder)) for o in corpus.origins))


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return path.resolve().as_posix()


def _absolute(path: str, folder: Path) -> str:
    return str((folder.resolve() / path).resolve())
