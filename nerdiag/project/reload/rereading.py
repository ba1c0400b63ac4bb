"""Reading a project's files again: those that it knows as before, and new ones by a survey."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerdiag.core.progress import Progress, portion
from nerdiag.corpus.corpus import Corpus
from nerdiag.loading.load import examine, settled
from nerdiag.loading.options import FILE_OPTIONS
from nerdiag.loading.plan import Plan, PlannedFile
from nerdiag.loading.returned_copies import without_answer
from nerdiag.loading.survey.earlier import with_absent_files
from nerdiag.project.file.sources import Sources
from nerdiag.project.reload.recovered_plan import recovered_plan


def reread(sources: Sources, stored: Corpus, before: Sources, progress: Progress) -> tuple[Corpus, Sources]:
    """What `sources` now hold, and the same with their new plan. `stored` was read from those `before`.

    A read option that has changed is about the new files alone, or about all if none is new.
    """
    if sources.options.plan:
        found = settled(examine(sources.paths, sources.options, progress))
        assert found.plan is not None
        return found.corpus, Sources.of(found.plan.paths, sources.options, found.plan, found.corpus)
    earlier = before.plan
    if earlier is None:
        earlier = recovered_plan(stored, before.paths, before.options, portion(progress, 0, 0.5))
        progress = portion(progress, 0.5, 1)
    now, was = vars(sources.options), vars(before.options)
    changed = {name: now[name] for name in FILE_OPTIONS if now[name] != was[name]}
    found = settled(examine(sources.paths, sources.options, progress, earlier=_reopened(earlier, stored)))
    plan = found.plan
    assert plan is not None
    if changed and (new := _paths(plan) - _paths(earlier)):
        unchanged = {name: was[name] for name in changed}
        plan = plan.with_file_options(lambda file, path: {**file.options, **(changed if path in new else {})})
        plan = replace(plan, options=replace(plan.options, **unchanged))
        sources = replace(sources, options=replace(sources.options, **unchanged))
    elif changed:
        plan = plan.with_file_options(
            lambda file, _: {k: v for k, v in file.options.items() if k not in changed}
        )
        found = settled(examine(sources.paths, sources.options, progress, earlier=plan))
        plan = found.plan or plan
    return found.corpus, Sources(
        sources.paths, without_answer(sources.options), with_absent_files(plan, earlier)
    )


def _reopened(plan: Plan, stored: Corpus) -> Plan:
    """Without the encodings of files that have changed, since an editor may have saved them in another."""
    contents = {origin.sha256 for origin in stored.origins}

    def options_of(file: PlannedFile, path: Path) -> Mapping[str, Any]:
        with suppress(OSError):
            if "encoding" in file.options and hashlib.sha256(path.read_bytes()).hexdigest() not in contents:
                return {name: value for name, value in file.options.items() if name != "encoding"}
        return file.options

    return plan.with_file_options(options_of)


def _paths(plan: Plan) -> set[Path]:
    return {
        top / file.path for one in plan.inputs for top in [Path(one.path).resolve()] for file in one.files
    }
