"""Pushing a project's gold and rework onto the tasks that it was pulled from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from nerdiag.api.inputs import Opened, open_project
from nerdiag.api.options import Options, Source, option, seed_option
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import count

if TYPE_CHECKING:
    from nerdiag.api.pull import Logins, Pulled
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.writeback.originals import Originals
    from nerdiag.servers.changes import Change
    from nerdiag.servers.pushing import ProjectPush


@dataclass(frozen=True, kw_only=True)
class PushOptions(Options):
    only: Literal["gold", "rework"] | None = option(None, "Push this, and leave the other as it is.")
    open_sites: Literal["skip-documents", "vote", "consensus"] = option(
        "skip-documents", "What becomes of open sites."
    )
    no_single: bool = option(False, "Put no gold on tasks that only one annotator did.")
    finished: bool = option(False, "Put gold only on the documents that are marked as finished.")
    incomplete: bool = option(False, "Put gold also on tasks that wait for annotators. It counts as one.")
    notes: bool = option(False, "Send your note on each flagged place with the rework.")
    seed: int = seed_option("the consensus model's folds")


@dataclass(frozen=True, repr=False)
class Push:
    """What a push would do or, once it `is_done`, what it did. Printing it says so in words."""

    projects: Sequence["ProjectPush"]
    notes: Sequence[str] = ()

    @property
    def is_done(self) -> bool:
        return all(one.is_done for one in self.projects)

    @property
    def writes(self) -> bool:
        """Whether anything differs on the server."""
        return any(one.writes for one in self.projects)

    @property
    def changes(self) -> list["Change"]:
        """Each has a `task`, an `annotator` (None for gold), a `verb`, and a refusal's `reason`."""
        return [change for one in self.projects for change in one.changes]

    def __repr__(self) -> str:
        from nerdiag.servers.changes import WAITING

        lines = []
        for one in self.projects:
            lines += [f"{'Pushed' if one.is_done else 'Push'} to {one.heading}:"]
            lines += [f"  {line}" for line in (*one.effects, *one.refusals, *one.notes)]
        if not self.is_done and any(one.reason == WAITING for one in self.changes):
            lines.append("--incomplete puts gold also on tasks that wait for annotators.")
        return "\n".join([*lines, *self.notes, *["There is nothing to push."] * (not self.writes)])


def plan(project: Source, options: PushOptions, logins: "Logins", progress: Progress = silent) -> Push:
    """Nothing is written."""
    from nerdiag.api.pull import login_for
    from nerdiag.servers import pushing
    from nerdiag.servers.labelstudio import signed_in
    from nerdiag.servers.wishes import Wishes

    opened = open_project(project)
    files, originals = _targets(opened)
    gold, notes = _gold(opened, options, portion(progress, 0, 0.2))
    rework = None if options.only == "gold" else _rework(opened, options)
    projects = []
    for number, file in enumerate(files):
        step = portion(portion(progress, 0.2, 1), number / len(files), (number + 1) / len(files))
        login = login_for(file.address.server, logins)
        with signed_in(file.address, login, step) as client:
            tasks = client.tasks(drafts=False)
            config = str(client.project.get("label_config") or "")
            wishes = Wishes(tasks, config, file.path, originals, opened.corpus)
            if gold is not None:
                wishes.add_gold(gold, incomplete=options.incomplete)
            if rework is not None:
                wishes.add_rework(rework)
            projects.append(pushing.plan(client, tasks, wishes.wanted, [*wishes.notes, *client.warnings]))
    return Push(projects, notes)


def send(push: Push, logins: "Logins", progress: Progress = silent) -> Push:
    """Do what was planned. It may be run again after any failure."""
    from nerdiag.api.pull import login_for
    from nerdiag.servers.labelstudio import signed_in
    from nerdiag.servers.pushing import carry_out

    done = []
    for one in push.projects:
        with signed_in(one.address, login_for(one.address.server, logins), progress) as client:
            done.append(carry_out(client, one))
    return Push(done, push.notes)


def _targets(opened: Opened) -> tuple[list["Pulled"], "Originals"]:
    from nerdiag.api.pull import pulled_among
    from nerdiag.api.write_back import originals_of
    from nerdiag.servers.logins import LABEL_STUDIO
    from nerdiag.servers.pulling import require_known

    paths = [origin.path for origin in opened.corpus.origins if origin.format == "labelstudio"]
    files = [file for file in pulled_among(paths) if file.tool == LABEL_STUDIO]
    originals = originals_of(opened, silent) if files else None
    inputs = originals.plan.inputs if originals else ()
    planned = {Path(one.path, file.path).resolve() for one in inputs for file in one.files}
    if not originals or not (files := [file for file in files if file.path in planned]):
        raise InputError(
            "None of its files is one that was pulled from Label Studio, so there are no tasks to push to. "
            "Pull the project, and reload from that file. For other tools, export gold and rework as files.",
            file=str(opened.project),
            code="not-pulled",
        )
    for file in files:
        require_known(file)
    return files, originals


def _gold(opened: Opened, options: PushOptions, progress: Progress) -> tuple["Corpus | None", list[str]]:
    from nerdiag.project.outcomes.gold import derive_gold, export_status

    if options.only == "rework":
        return None, []
    state = opened.adjudication()
    gold = derive_gold(
        state,
        open_sites=options.open_sites,
        single=not options.no_single,
        finished=options.finished,
        seed=options.seed,
        progress=progress,
    )
    status = export_status(state, finished=options.finished)
    sites, documents = count(status.open, "open site"), count(len(status.open_documents), "document")
    said = f"No gold goes to {documents} with {sites}."
    if options.open_sites != "skip-documents":
        said = f"Gold takes the {options.open_sites} at {sites} in {documents}."
    warnings = [notice.message for notice in gold.omissions.notices() if notice.level != "info"]
    return gold.corpus, [said] * bool(status.open) + warnings


def _rework(opened: Opened, options: PushOptions) -> dict[str, "Corpus"]:
    from nerdiag.project.outcomes.rework import rework, tasks_by_annotator

    state = opened.adjudication()
    due = tasks_by_annotator(state, notes=options.notes)
    return {name: rework(state, name, items).corpus for name, items in due.items()}
