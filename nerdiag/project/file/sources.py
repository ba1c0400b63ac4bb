"""Where an import came from, kept so that it can be repeated."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nerdiag.core.errors import InputError
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import parse_input
from nerdiag.loading.plan import Plan
from nerdiag.loading.plan_file import located_options, parse_plan, plan_text, relative_path, stored_options
from nerdiag.loading.returned_copies import without_answer
from nerdiag.loading.survey.earlier import with_omissions
from nerdiag.project.file.store import encode


@dataclass(frozen=True)
class Sources:
    """The paths as they were given, each perhaps as NAME=PATH, and every choice from the preview.

    `plan` says how each file was read. Data in memory has none, nor has a project of the first release.
    """

    paths: Sequence[str]
    options: LoadOptions
    plan: Plan | None = None

    @classmethod
    def of(
        cls, paths: Sequence[str | Path], options: LoadOptions, plan: Plan | None, read: Corpus
    ) -> "Sources":
        """Those that gave the corpus. A plan file among the options is taken in, and not needed again."""
        if options.plan and plan:
            options, plan = plan.options, with_omissions(_as_carried_out(plan), read.origins)
        options = without_answer(options) if plan and paths else options
        return cls([str(given) for given in paths], replace(options, plan=None), plan if paths else None)

    def trimming(self, otherwise: bool | None) -> "Sources":
        """With `otherwise` as the choice about edge whitespace, unless one was made."""
        if self.options.trim is not None:
            return self
        return replace(self, options=replace(self.options, trim=otherwise))

    def to_bytes(self, folder: Path) -> bytes:
        """Paths are stored relative to the project's folder, so that both can move together."""
        stored: dict[str, object] = {
            "paths": [
                [given.name, relative_path(given.path, folder)] for given in map(parse_input, self.paths)
            ],
            "options": stored_options(self.options.to_json(), folder),
        }
        return encode(stored | ({"plan": plan_text(self.plan, folder)} if self.plan else {}))

    @classmethod
    def from_bytes(cls, content: bytes, folder: Path) -> "Sources":
        stored = json.loads(content)
        # A project that stored no choice has its decisions on untrimmed spans.
        options = LoadOptions.from_json(
            {"trim": False, **located_options(stored["options"], folder.resolve())}
        )
        paths = [(f"{name}=" if name else "") + _absolute(path, folder) for name, path in stored["paths"]]
        # A plan that this version cannot read must not keep anyone from their decisions.
        with suppress(KeyError, InputError):
            return cls(paths, options, parse_plan(stored["plan"], folder.resolve(), "the project's plan"))
        return cls(paths, options)


def _as_carried_out(plan: Plan) -> Plan:
    """A plan file's general options go before those of its files. On a reload, they come after."""
    general = plan.options.to_json()
    return plan.with_file_options(lambda file, _: {k: v for k, v in file.options.items() if k not in general})


def with_relative_origins(corpus: Corpus, folder: Path) -> Corpus:
    return replace(
        corpus, origins=tuple(replace(o, path=relative_path(o.path, folder)) for o in corpus.origins)
    )


def with_absolute_origins(corpus: Corpus, folder: Path) -> Corpus:
    """So that an export knows the inputs, which it must not replace, from any working directory."""
    return replace(corpus, origins=tuple(replace(o, path=_absolute(o.path, folder)) for o in corpus.origins))


def _absolute(path: str, folder: Path) -> str:
    return str((folder.resolve() / path).resolve())
