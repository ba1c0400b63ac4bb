"""The `fix` job: a copy of the inputs in which the chosen checks' faults are mended."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.audit.settings import Settings
from nerdiag.api.audited import Audited, open_audited, read_settings
from nerdiag.api.datasets import DatasetOptions
from nerdiag.api.jobs import cite
from nerdiag.api.options import InputOptions, Source, config_option, option, output_option
from nerdiag.api.result import Written
from nerdiag.core.errors import InputError, OutputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count, quote

if TYPE_CHECKING:
    from nerdiag.analyses.audit.check import Check
    from nerdiag.analyses.audit.fixing import Change, Fixer, Outcome
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.writeback.wishes import Wish


@dataclass(frozen=True, kw_only=True)
class FixOptions(InputOptions):
    """`settings` stand in for a `config` file."""

    check: tuple[str, ...] = option((), "The checks whose fixes are made. Repeatable.", "NAME,NAME")
    output: str | None = output_option("The folder for the copy.")
    train: tuple[Source, ...] = option((), "The training split.", "PATH")
    dev: tuple[Source, ...] = option((), "The development split.", "PATH")
    test: tuple[Source, ...] = option((), "The test split.", "PATH")
    baseline: str | None = option(None, "A file of accepted places, which stay as they are.", "PATH")
    config: str | None = config_option()
    settings: Settings | None = None


@dataclass(frozen=True, eq=False, repr=False)
class FixResult(Written):
    """`changes` are in the order of the inputs' files and lines. `analysis` is the corpus as it was read."""

    changes: tuple["Change", ...]
    outcomes: tuple["Outcome", ...]

    def __repr__(self) -> str:
        return f"<Fixed: {count(len(self.changes), 'change')}, {count(len(self.files), 'file')}>"

    def lines(self) -> list[str]:
        """Each change as `path:line: …`."""
        from nerdiag.analyses.audit.result import line_of_text

        return [
            line_of_text(one.at, f"{_in_words(self.analysis, one)} [{one.check}]") for one in self.changes
        ]

    def to_json(self) -> dict[str, Any]:
        from nerdiag.analyses.audit.result import location_json

        return {
            "changes": [
                {"check": one.check, "action": one.action, **location_json(self.analysis, one.at)}
                for one in self.changes
            ],
            "checks": [
                {"check": one.check.name, "found": one.found, "changes": one.changes, "left": one.left}
                for one in self.outcomes
            ],
            **super().to_json(),
        }


def check_names() -> list[str]:
    from nerdiag.analyses.audit.registry import CHECKS

    return [check.name for check in CHECKS]


def run(inputs: Source, options: FixOptions, progress: Progress = silent) -> FixResult:
    from nerdiag.analyses.audit.analysis import one_corpus
    from nerdiag.analyses.audit.baseline import Baseline
    from nerdiag.analyses.audit.fixing import Fixer
    from nerdiag.api import write_back

    checks = _chosen(options.check)
    if not options.output:
        raise InputError("Name the folder for the copy with -o.", code="bad-option")
    settings, target = options.settings or read_settings(options.config), Path(options.output)
    baseline = Baseline.read(options.baseline) if options.baseline else None
    given = {"corpus": inputs, "train": options.train, "dev": options.dev, "test": options.test}
    opened = open_audited(given, DatasetOptions().with_loading(options.loading), portion(progress, 0, 0.2))
    corpus = one_corpus(**opened.corpora)
    if not all(part.plan or part.project for part in opened.parts.values()):
        message = (
            "A fix is made in a copy of the files, and data in memory has none. Save it, and give the path."
        )
        raise InputError(message, code="no-source")
    placer = opened.placer(corpus)
    fixer = Fixer(corpus, settings, placer.has_token_rows, baseline)
    outcomes = fixer.run(checks, portion(progress, 0.2, 0.6))
    wishes = list(zip(opened.parts.values(), _wishes(fixer, opened, checks), strict=True))
    try:
        copy = write_back.written_back_together(wishes, target, portion(progress, 0.6, 1))
    except OutputError as error:
        # The advice there is about a flag that this command lacks.
        cause, flag, _ = str(error).partition("--to ")
        if not flag:
            raise
        advice = "Convert the files first, as with `nerdiag convert PATH -o data.jsonl`, and fix that."
        raise OutputError(f"{cause.rpartition('. ')[0]}. {advice}") from error
    outcomes = [fixer.after_mending(one, copy.read_back) for one in outcomes]
    changes = [replace(one, at=placer.placed(one.at)) for one in fixer.changes]
    changes.sort(key=lambda one: (one.at.file or "", one.at.line or 0))
    notices = (*corpus.notices, *_undone(outcomes), *_cautions(fixer), *copy.losses, *copy.write(target))
    done = "\n".join([*map(_summary, outcomes), write_back.summary(copy, target)])
    cited, files = cite("fix", inputs, options, opened.parts.values()), tuple(copy.placed(target))
    counts = write_back.counts(copy, target)
    return FixResult(corpus, cited, files, done, counts, notices, tuple(changes), tuple(outcomes))


def _chosen(names: Sequence[str]) -> list["Check"]:
    from nerdiag.analyses.audit.registry import CHECKS

    if not names:
        message = "Say what to fix, as in --check leakage. `nerdiag audit` names each place's check."
        raise InputError(message, code="bad-option")
    for name in (name for name in names if name not in check_names()):
        near = difflib.get_close_matches(name, check_names(), 1)
        advice = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(check_names())}."
        raise InputError(f"There is no check '{name}'. {advice}", code="bad-option")
    return [check for check in CHECKS if check.name in names]


def _wishes(fixer: "Fixer", opened: Audited, checks: Sequence["Check"]) -> Iterator["Wish"]:
    """One for each part, under its own ids and layer."""
    from nerdiag.analyses.audit.fixing import REPAIRS
    from nerdiag.analyses.audit.inputs import main_layer
    from nerdiag.corpus.document import ids_of
    from nerdiag.loading.writeback.wishes import Wish

    whole, first = fixer.corrected(), 0
    files = {check.name: fixer.to_mend(check) for check in checks if check.name in REPAIRS}
    for part in opened.corpora.values():
        ids, corrected = dict(enumerate(ids_of(part.documents), first)), whole
        if part is not fixer.given:
            layer = part.layers[part.layer_index(main_layer(part))]
            corrected = replace(
                whole.select(documents=list(ids)),
                documents=part.documents,
                layers=(layer,),
                declared_schema=part.declared_schema,
                trim=part.trim,
            )
        yield Wish(
            corrected if len(corrected.coverage.doc) else None,
            dropped=frozenset(ids[doc] for doc in fixer.dropped if doc in ids),
            cut={ids[doc]: own for doc, own in fixer.cut.items() if doc in ids},
            mend_tags=files.get("invalid-tags", frozenset()),
            mend_offsets=files.get("offset-drift", frozenset()),
            keeps_other_labels=True,
        )
        first += len(ids)


def _summary(one: "Outcome") -> str:
    name = one.check.name
    if one.found is None:
        return f"{name}: not run, since it needs {one.check.needs or 'the text'}."
    if not (one.found or one.changes or one.left):
        return f"{name}: nothing found, so nothing to fix."
    left = f"{one.left:,} left: {one.why}" if one.left else "none left"
    return f"{name}: {count(one.found, 'place')} found, {count(one.changes, 'change')} made, {left}."


def _undone(outcomes: Sequence["Outcome"]) -> Iterator[Notice]:
    for one in outcomes:
        if one.found is None:
            yield Notice("warning", "check-not-run", _summary(one))
        elif one.left and not one.changes:
            message = f"{one.check.name} has no fixes to make here. `nerdiag audit --list` shows its places."
            yield Notice("warning", "no-fixes", message)


def _cautions(fixer: "Fixer") -> Iterator[Notice]:
    if conflicts := sum(one.conflicts for one in fixer.changes):
        message = (
            f"{count(conflicts, 'dropped copy', 'dropped copies')} had other spans than the one that stays, "
            "which is only the likelier. The list of changes names both, so check them."
        )
        yield Notice("warning", "conflicting-copies", message)
    if changed := sum(one.at.document in fixer.test for one in fixer.changes):
        message = f"The test split has {count(changed, 'change')}, so earlier scores are not comparable."
        yield Notice("warning", "test-changed", message)


def _in_words(corpus: "Corpus", change: "Change") -> str:
    at = change.at
    if change.action == "mended":
        return f"written as it was read: {at.note}"
    text = corpus.documents[corpus.document_index[at.document or ""]].text
    if change.action.startswith("dropped"):
        return f"dropped {quote(text[at.start : at.end], 60)}: {at.note}"
    sides = (
        ", ".join(f"{quote(span.text_in(text), 60)} {span.label}" for span in spans)
        for spans in (at.spans, at.fix)
        if spans
    )
    return f"{change.action} {' to '.join(sides)}{f' in {at.layer}' * (len(corpus.layers) > 1)}"
