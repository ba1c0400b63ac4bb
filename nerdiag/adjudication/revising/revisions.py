"""Steps that change the inputs themselves: labels, roles, the schema, or a new import."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from nerdiag.adjudication.inputs import Inputs, configured
from nerdiag.adjudication.records import Place, Setup, Step
from nerdiag.adjudication.revising.carrying import Carried, carry
from nerdiag.adjudication.revising.moving import Mover
from nerdiag.adjudication.revising.successors import with_successors
from nerdiag.adjudication.workbench import Workbench
from nerdiag.base.errors import InputError
from nerdiag.base.progress import Progress, portion, silent
from nerdiag.base.wording import count, quote, score
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Role
from nerdiag.corpus.schema import Schema


@dataclass(frozen=True)
class Revision:
    """A step that is worked out but not yet taken, and its effect for the user to see first.

    `snapshot` is the import before any change of labels or roles. `f1` is (before, after). `entries` is the
    length of the log that it was worked out from.
    """

    step: Step
    snapshot: Corpus
    before: Inputs
    inputs: Inputs
    carried: Carried
    f1: tuple[float | None, float | None]
    entries: int

    @property
    def sites(self) -> tuple[int, int]:
        return len(self.before.sites), len(self.inputs.sites)

    @property
    def effect(self) -> list[str]:
        carried, gone = self.carried, "no longer in force, because the words or the label are gone"
        counted = [
            (carried.changed, "decision", "standing, but marked for another look because the inputs changed"),
            (carried.by_rule, "new place", "settled by your rules"),
            (carried.gone, "decision", gone),
            (len(carried.gone_marks), "remark", gone),
        ]
        return [
            f"Exact F1 goes from {score(self.f1[0])} to {score(self.f1[1])}.",
            f"Sites go from {self.sites[0]:,} to {self.sites[1]:,}.",
            *(f"{count(number, noun)} {fate}." for number, noun, fate in counted if number),
            *(self._cite(place, mark.note) for place, mark in carried.gone_marks.items() if mark.note),
            *(f"A rule now reads: {rule.answer.statement}" for rule in carried.restated),
            *(f"This rule ends: {rule.answer.statement}" for rule in carried.gone_rules),
        ]

    def _cite(self, place: Place, note: str) -> str:
        words = self.before.text(place.document)[place.start : place.end]
        return f"The note on {quote(words)} in {place.document} was: {note}"


def change_label(
    bench: Workbench, snapshot: Corpus, old: str, new: str | None, *, progress: Progress = silent
) -> Revision:
    """Rename a label, merge it into another, or with None drop it."""
    if new is not None and (not new.strip() or new == old):
        raise InputError(f"Give {old} a name that is neither empty nor the same.", code="bad-label")
    setup = bench.ledger.setup
    setup = replace(setup, label_changes=(*setup.label_changes, (old, new)))
    if setup.schema is not None:
        setup = replace(setup, schema=Schema(**setup.schema).with_label_changed(old, new).to_json())
    if new is None:
        summary = f"Drop the label {old}"
    else:
        summary = f"Merge {old} into {new}" if new in bench.corpus.labels else f"Rename {old} to {new}"
    return _revise(bench, snapshot, setup, Mover(labels={old: new}), "label", summary, progress)


def change_role(
    bench: Workbench, snapshot: Corpus, name: str, role: Role, *, progress: Progress = silent
) -> Revision:
    snapshot.layer_index(name)
    setup = replace(bench.ledger.setup, roles={**bench.ledger.setup.roles, name: role})
    return _revise(bench, snapshot, setup, Mover(), "role", f"Set the role of {name} to {role}", progress)


def change_schema(
    bench: Workbench, snapshot: Corpus, schema: Schema, *, progress: Progress = silent
) -> Revision:
    setup = replace(bench.ledger.setup, schema=schema.to_json())
    return _revise(bench, snapshot, setup, Mover(), "schema", "Change the schema", progress)


def take_import(
    bench: Workbench, previous: Corpus, loaded: Corpus, number: int, *, progress: Progress = silent
) -> Revision:
    """Move the adjudication from the `previous` import to a fresh one, which is stored under `number`."""
    ledger = bench.ledger
    snapshot, mover = with_successors(previous, loaded, ledger.documents)
    mover = replace(mover, annotators=_renamed_layers(previous, snapshot))
    roles = {mover.annotators.get(name, name): role for name, role in ledger.setup.roles.items()}
    setup = replace(ledger.setup, snapshot=number, roles=roles)
    return _revise(bench, snapshot, setup, mover, "reload", "Reload the annotators' files", progress)


def _renamed_layers(previous: Corpus, loaded: Corpus) -> Mapping[str, str]:
    """A layer that comes back under another name, with the very same spans, is the same layer."""

    def by_content(corpus: Corpus, other: Corpus) -> dict[bytes, str]:
        spans, contents = corpus.spans, {}
        for name in set(corpus.names()) - set(other.names()):
            own = spans.layer == corpus.layer_index(name)
            contents[name] = spans.start[own].tobytes() + spans.end[own].tobytes()
        copies = Counter(contents.values())
        return {content: name for name, content in contents.items() if copies[content] == 1}

    arrived = by_content(loaded, previous)
    return {
        name: arrived[content] for content, name in by_content(previous, loaded).items() if content in arrived
    }


def _revise(
    bench: Workbench,
    snapshot: Corpus,
    setup: Setup,
    mover: Mover,
    action: str,
    summary: str,
    progress: Progress,
) -> Revision:
    # Opening a project must not wait for pandas and SciPy.
    from nerdiag.agreement.analysis import agree

    progress("Finding sites", 0)
    entries = bench.ledger.entries
    inputs = Inputs(configured(snapshot, setup))
    carried = carry(bench, inputs, mover, progress=portion(progress, 0.1, 0.8))
    progress("Measuring the effect", 0.8)
    before, after = (agree(side.corpus, bootstrap=0).measures["f1_exact"].value for side in (bench, inputs))
    step = carried.step(bench.ledger, action, summary, setup)
    return Revision(step, snapshot, bench.inputs, inputs, carried, (before, after), entries)
