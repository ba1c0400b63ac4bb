"""`--to source`: a copy of the inputs in which only the changed annotations differ."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerdiag.api.inputs import Opened
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion
from nerdiag.core.wording import count, listing
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.schema_file import read_schema
from nerdiag.loading.writeback.copies import Copy, copy_of
from nerdiag.loading.writeback.originals import Originals, refuse_changed
from nerdiag.loading.writeback.tree import Tree
from nerdiag.loading.writeback.wishes import Wish

__all__ = ["Wish"]


def originals_of(opened: Opened, progress: Progress) -> Originals:
    """The files behind a corpus or a project, with all that was done to their labels since."""
    origins = [origin for origin in opened.corpus.origins if origin.format != "project"]
    plan, changes = opened.plan, list[Mapping[str, str | None]]()
    if opened.project:
        from nerdiag.project.project import read_sources
        from nerdiag.project.reload.recovered_plan import recovered_plan

        snapshot, sources, config = read_sources(opened.project)
        plan, changes = sources.plan, [{old: new} for old, new in config.label_changes]
        if plan is None and sources.paths and origins:
            refuse_changed(origins)
            plan = recovered_plan(snapshot, sources.paths, sources.options, progress)
    if plan is None or not origins:
        message = (
            "These annotations were not read from files, so there are none to write back. Choose a format."
        )
        raise InputError(message, code="no-source")
    if opened.project or _label_choices(opened.options) != _label_choices(plan.options):
        options = opened.options
        changes += options.map, read_schema(Path(options.schema)).aliases if options.schema else {}
    return Originals(plan, origins, changes)


def _label_choices(options: LoadOptions) -> object:
    return options.map, options.schema


def written_back(opened: Opened, wish: Wish, target: Path | None, progress: Progress) -> Copy:
    """The copy, not yet written. A `target` that will not do is refused before the work."""
    originals = originals_of(opened, portion(progress, 0, 0.1))
    if target:
        Tree(originals.plan_as_read).refuse(target)
    wish = replace(wish, roles={layer.name: layer.role for layer in opened.corpus.layers})
    return copy_of(originals, wish, portion(progress, 0.1, 1))


def summary(copy: Copy, target: Path) -> str:
    files = count(len(copy.placed(target)), "file")
    spans = listing([f"{number:,} {kind}" for kind, number in copy.spans.items() if number])
    changed = f"{len(copy.changed):,} changed" if copy.changed else "nothing changed"
    lines = [f"Wrote back {files}, with {changed}: {target}", *[f"Spans: {spans}."] * bool(spans)]
    return "\n".join([*lines, *gold_in_words(copy)])


def gold_in_words(copy: Copy) -> list[str]:
    gold = copy.gold
    if gold.are_annotators and len(gold.layers) > 1:
        return [
            "The files have no place for gold, so each annotator's copy was corrected to it, over the "
            f"text that it covers: {listing(list(gold.layers), 8)}. They no longer show who marked what."
        ]
    places = [f"into the layer {name} ({count(number, 'document')})" for name, number in gold.layers.items()]
    places += [f"beside the annotators' work ({count(gold.beside, 'document')})"] * bool(gold.beside)
    return [f"Gold went {listing(places)}."] * bool(places)


def counts(copy: Copy, target: Path) -> dict[str, Any]:
    return {"changed_files": [str(target / path) for path in copy.changed], "changed_spans": dict(copy.spans)}


def write(copy: Copy, target: Path) -> tuple[list[Path], list[Notice]]:
    return list(copy.placed(target)), [*copy.losses, *copy.write(target)]
