"""`--to source`: a copy of the inputs in which only the changed annotations differ."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nerdiag.api.inputs import Opened
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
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
        return Originals(plan, origins, changes, options.labels, options.span_layer)
    return Originals(plan, origins, changes)


def _label_choices(options: LoadOptions) -> object:
    return options.map, options.schema, options.labels


def written_back(opened: Opened, wish: Wish, target: Path | None, progress: Progress) -> Copy:
    """The copy, not yet written. A `target` that will not do is refused before the work."""
    originals = originals_of(opened, portion(progress, 0, 0.1))
    if target:
        Tree(originals.plan_as_read).refuse(target)
    wish = replace(wish, roles={layer.name: layer.role for layer in opened.corpus.layers})
    return copy_of(originals, wish, portion(progress, 0.1, 1))


def written_back_together(wishes: Sequence[tuple[Opened, Wish]], target: Path, progress: Progress) -> Copy:
    """One copy of inputs that were opened apart, such as splits."""
    steps = [portion(progress, n / len(wishes), (n + 1) / len(wishes)) for n in range(len(wishes))]
    copies = [written_back(*own, target, step) for own, step in zip(wishes, steps, strict=True)]
    tree = Tree.around([copy.tree for copy in copies])
    files: dict[Path, bytes | Path] = {}
    for copy in copies:
        for path, content in copy.files.items():
            if not isinstance(files.get(place := (copy.tree.root / path).relative_to(tree.root)), bytes):
                files[place] = content
    return replace(
        copies[0],
        tree=tree,
        files=files,
        read=[path for copy in copies for path in copy.read],
        spans={kind: sum(copy.spans[kind] for copy in copies) for kind in copies[0].spans},
        losses=[loss for copy in copies for loss in copy.losses],
        read_back=[notice for copy in copies for notice in copy.read_back],
    )


def summary(copy: Copy, target: Path) -> str:
    return "\n".join([f"Wrote back {count(len(copy.placed(target)), 'file')}: {target}", *in_words(copy)])


def in_words(copy: Copy) -> list[str]:
    """Where gold goes, and what differs from the inputs."""
    spans = listing([f"{number:,} {kind}" for kind, number in copy.spans.items() if number])
    changed = f"Changed: {count(len(copy.changed), 'file')}.{f' Spans: {spans}.' * bool(spans)}"
    return [*_gold_in_words(copy), changed if copy.changed else "Nothing differs from the inputs."]


def _gold_in_words(copy: Copy) -> list[str]:
    gold = copy.gold
    places = [f"into the layer {name} ({count(number, 'document')})" for name, number in gold.layers.items()]
    places += [f"beside the annotators' work ({count(gold.beside, 'document')})"] * bool(gold.beside)
    said, names = [f"Gold goes {listing(places)}."] * bool(places), listing(list(gold.copies), 8)
    if len(gold.copies) > 1:
        where = f" in {count(gold.in_copies, 'document')}" * bool(places)
        said.append(
            f"The files have no place for gold{where}, so the work of {names} is itself corrected to gold, "
            "over the text that each covers. There the copy no longer shows who marked what."
        )
    elif names:
        said.append(f"The work of {names} is corrected to gold ({count(gold.in_copies, 'document')}).")
    if older := list(gold.superseded):
        said.append(
            "Older work that a newer file replaces is not corrected, so the copies of "
            f"{count(len(older), 'file')} cannot be taken as gold: {listing(older, 3)}. "
            "Take gold from the newer files, or export it in another format."
        )
    if gold.left_out:
        said.append(f"Without gold, and left as before: {count(gold.left_out, 'document')}.")
    return said


def counts(copy: Copy, target: Path) -> dict[str, Any]:
    found = {
        "changed_files": [str(target / path) for path in copy.changed],
        "changed_spans": dict(copy.spans),
    }
    return found | ({"superseded_files": list(copy.gold.superseded)} if copy.gold.superseded else {})


def save_back(
    corpus: Corpus, opened: Opened, target: Path, on_losses: Callable[[Sequence[Notice]], None] | None
) -> list[Notice]:
    """Write a corpus into a copy of the files that `opened` has just read, and that it was made from."""
    if opened.plan is None and not opened.project:
        message = "To write a corpus back, name the files or project that it came from: source=PATH."
        raise InputError(message, code="no-source")
    own = {Path(origin.path).resolve() for origin in opened.corpus.origins if origin.format != "project"}
    refuse_changed([origin for origin in corpus.origins if Path(origin.path).resolve() in own])
    copy = written_back(opened, _wish_for(corpus, opened), target, silent)
    if on_losses:
        on_losses(copy.losses)
    return [*copy.losses, *copy.write(target)]


def _wish_for(corpus: Corpus, opened: Opened) -> Wish:
    """A layer that the inputs have is corrected. A gold one that they lack goes where they keep gold."""
    known, merged = opened.corpus.names(), corpus.names() == corpus.names("gold") == ["gold"]
    # What `merge` gives is named gold, whatever layers the inputs have.
    gold = [name for name in corpus.names("gold") if name not in known or (merged and known != ["gold"])]
    own = [name for name in corpus.names() if name not in gold]
    if strangers := [*gold[1:], *(name for name in own if name not in known)]:
        message = (
            f"The files have no place for {listing(strangers)}. They can take one gold layer, and changes to "
            f"{listing(known, 12)}."
        )
        raise InputError(message, code="unknown-layer")
    return Wish(corpus.select(layers=own) if own else None, corpus.select(layers=gold) if gold else None)
