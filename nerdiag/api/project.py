"""`nerdiag.Project`: adjudication from a script or a notebook."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np

from nerdiag.api.attribute_site import (
    AttributeSite,
    checked_value,
    open_attribute_sites,
    place_named,
    place_of_site,
)
from nerdiag.api.document_status import DocumentStatus
from nerdiag.api.inputs import is_one_project, open_inputs
from nerdiag.api.link_site import LinkSite, checked_links
from nerdiag.api.options import InputOptions, Source, is_path
from nerdiag.api.project_agenda import ProjectAgenda
from nerdiag.api.pull import Pulled, logins_of, pull_again, pulled_among
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.project_suffix import PROJECT_SUFFIX, is_project
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Link, Span, Spans
from nerdiag.loading.returned_copies import without_answer
from nerdiag.project import actions, link_actions
from nerdiag.project.alike import with_alike
from nerdiag.project.checks.estimate import Estimate, NoEstimate, estimate
from nerdiag.project.checks.sample import Population, checked_population, draw, unchecked
from nerdiag.project.document_links import DocumentLinks
from nerdiag.project.documents import actions as on_document
from nerdiag.project.documents.progress import DocumentProgress
from nerdiag.project.file.sources import Sources
from nerdiag.project.opinions.answers_file import read_answers
from nerdiag.project.opinions.taking import take_answers
from nerdiag.project.outcomes.gold import OpenSites, consensus_of, derive_gold
from nerdiag.project.project import ProjectFile, create_project
from nerdiag.project.records import Opinion, Place, Step
from nerdiag.project.reload.revisions import Missing
from nerdiag.project.reload.summary import describe_reload
from nerdiag.project.state import AdjudicationState
from nerdiag.project.suggestions import SiteSuggestions, earlier_decisions, site_suggestions
from nerdiag.project.values.actions import decide_value

# `next_site` learns from the first n decisions, with n rounded down to this many binary digits: from each
# of the first 16, and then whenever their number has grown by 6 to 12%. A refit takes far longer than a
# decision. Since n depends on the log alone, the same project always gives the same next site.
_REFIT_BITS = 4


@dataclass(frozen=True, repr=False)
class Site:
    """A stretch of text on which the annotators disagree.

    Attributes:
        document: The document's id.
        start: Where the first disputed span starts, in characters of `text`.
        end: Where the last one ends.
        text: The whole text of the document.
        spans: What each annotator who read this text gave here. An empty tuple means "no entity".
        suggestion: The spans that the consensus model would choose.
        confidence: The model's probability that the suggestion is exactly right.
    """

    document: str
    start: int
    end: int
    text: str
    spans: Mapping[str, Spans] = field(hash=False)
    suggestion: Spans
    confidence: float
    _place: Place

    def __repr__(self) -> str:
        words, suggested = (
            quote(self.text[self.start : self.end]),
            actions.describe(self.suggestion, self.text),
        )
        where = f"{self.document} {self.start}–{self.end}"
        return f"<Site {words} in {where}: suggested {suggested} ({self.confidence:.2f})>"


class Project:
    """A project file, in which sites are decided one by one. Get one from `create` or `open`.

    Each step is on disk when its method returns, and each method first takes in what the window or another
    script has added to the file. The analyses take a project as their input: `nerdiag.agree(project)`.

    Example:
        with nerdiag.Project.create("work.nerdiag", "annotators/") as project:
            while site := project.next_site():
                project.decide(site, site.suggestion)
            nerdiag.save(project.gold(), "gold.jsonl", "jsonl")
    """

    def __init__(self, file: ProjectFile) -> None:
        self._file = file
        self._agenda = ProjectAgenda(file)
        self._learnt_from: object = None
        self._suggestions: SiteSuggestions | None = None

    @classmethod
    def create(
        cls, path: str | os.PathLike[str], *inputs: Source, progress: Progress = silent, **load_options: Any
    ) -> Self:
        """Make a project from the annotators' work, and open it.

        Args:
            path: The file to write, ending in `.nerdiag`. An existing file is never replaced.
            *inputs: What `nerdiag.load` takes: files, folders, zips, a `Corpus` or objects in memory.
            progress: Called with the current stage and the share that is done.
            **load_options: As for `nerdiag.load`. The project keeps them for `reload`.
        """
        if not is_path(path) or not is_project(Path(path)):
            message = f"Give the project's own file first, with a name that ends in {PROJECT_SUFFIX}."
            raise InputError(message, code="bad-option")
        opened = open_inputs(inputs, InputOptions.of(**load_options), portion(progress, 0, 0.8))
        paths = () if opened.project else opened.paths
        create_project(Path(path), opened.corpus, paths, opened.options, opened.plan)
        return cls.open(path, progress=portion(progress, 0.8, 1))

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, progress: Progress = silent) -> Self:
        """Open a project that a script, the window or `nerdiag convert` has made.

        Args:
            path: The `.nerdiag` file.
            progress: Called with the current stage and the share that is done.
        """
        return cls(ProjectFile.open(Path(path).absolute(), progress=progress))

    @property
    def path(self) -> Path:
        """The project's file."""
        return self._file.path

    @property
    def agenda(self) -> ProjectAgenda:
        """The questions for a guideline meeting: pick, order, reword, merge, dismiss and answer them."""
        return self._agenda

    def next_site(self, *, progress: Progress = silent) -> Site | None:
        """The open site whose answer should help most, or None once every site of spans is decided.

        That is the doubt about its suggestion, and what its answer would teach about other open sites.
        Deferred sites come last. The first call trains the consensus model, which then learns from the
        decisions.

        Args:
            progress: Called while the model is trained.
        """
        state = self._current()
        if not len(waiting := state.open_sites):
            return None
        suggested = self._suggested(state, progress)
        number = waiting[np.lexsort((-suggested.usefulness[waiting], state.status[waiting]))[0]]
        return _site(state, int(number), suggested)

    def open_sites(self, *, progress: Progress = silent) -> list[Site]:
        """Every site of spans that has no decision, in the order of the documents.

        Args:
            progress: Called while the model is trained.
        """
        state = self._current()
        suggested = self._suggested(state, progress)
        return [_site(state, number, suggested) for number in state.open_sites.tolist()]

    def decide(self, site: Site, spans: Iterable[Span], alike: bool = False) -> None:
        """Settle a site. Deciding it again replaces the earlier decision.

        Args:
            site: A site from `next_site`, `open_sites` or `check_sample`.
            spans: What gold holds in place of the disputed spans, with offsets into `site.text`: an
                annotator's version, the suggestion, spans of your own, or `[]` for "no entity".
            alike: Whether the same step also settles the open sites where the same words were given the
                same versions. It passes over deferred and flagged sites, a rule's exceptions, finished
                documents, check samples, and places where the answer would not fit or would overlap gold.

        Raises:
            InputError: If a span is not within the text, or the site has changed since `next_site` gave it.
        """
        if not isinstance(site, Site):
            raise InputError(f"Give a site from next_site(), not {type(site).__name__}.", code="bad-site")
        state, place = self._current(), site._place
        if not (
            place.document in state.corpus.document_index
            and state.inputs.text(place.document) == site.text
            and state.inputs.rows_of(place.document, place.spans[0])
            and state.inputs.place_of(place.document, place.spans[0]) == place
            and state.inputs.versions(place) == site.spans
        ):
            raise InputError(
                f"The site at {site.start}–{site.end} in document {site.document} has changed since "
                "next_site() gave it, or belongs to another project. Ask for the next site again.",
                code="stale-site",
            )
        step = actions.decide(state, place, _checked(spans, site))
        self._file.commit(with_alike(state, step) if alike else step)

    def check_sample(
        self,
        n: int | None = None,
        seed: int | None = None,
        *,
        of: Population = "sites",
        progress: Progress = silent,
    ) -> list[Site]:
        """Draw sites at random from those that nobody decided one by one. Decide each, then call `estimate`.

        The draw is a step, and replaces any earlier sample. Judge each site without its suggestion.

        Args:
            n: How many, or all if there are fewer. By default 60 sites, or 100 unanimous spans.
            seed: The same seed draws the same sample from the same work. By default each draw is new.
            of: "unanimous" draws spans that everyone gave. Each has its span as `suggestion`.
            progress: Called while the model is trained.
        """
        step = draw(state := self._current(), of, n, seed)
        if step and of == "sites":
            # First, so that cancelling the training leaves the earlier sample in place.
            self._suggested(state, progress)
        return self.unchecked_sites(of=of) if self._take(step) else []

    def unchecked_sites(self, *, of: Population = "sites", progress: Progress = silent) -> list[Site]:
        """The sites of the check sample that are still to be decided, also after the project was closed.

        Args:
            of: As for `check_sample`.
            progress: Called while the model is trained.
        """
        state, found = self._current(), []
        places = unchecked(state, checked_population(of))
        suggested = self._suggested(state, progress) if places and of == "sites" else None
        for place in places:
            where = place.document, place.start, place.end, state.inputs.text(place.document)
            spans, confidence = place.spans, 1.0
            if suggested and (number := state.inputs.site_of(place)) is not None:
                spans, confidence = suggested.spans[number], float(suggested.confidence[number])
            found.append(Site(*where, state.inputs.versions(place), spans, confidence, place))
        return found

    def estimate(self, *, of: Population = "sites", progress: Progress = silent) -> Estimate:
        """The share of all sites that `gold(open_sites="consensus")` has right, with its 95% interval.

        It follows the decisions made after the check. Those made one by one count as right.

        Args:
            of: "unanimous" gives the share of the unanimous spans instead.
            progress: Called while the model is trained.

        Raises:
            InputError: If there is no check sample, or it is unfinished or out of date.
        """
        state = self._current()
        found = estimate(state, checked_population(of), partial(consensus_of, state, progress=progress))
        if isinstance(found, NoEstimate):
            keyword = f"of={of!r}" * (of != "sites")
            call = "unchecked_sites" if found.code == "sample-unfinished" else "check_sample"
            raise InputError(f"{found.reason} Decide each of {call}({keyword}) first.", code=found.code)
        return found

    def link_sites(self) -> list[LinkSite]:
        """The open disputes about relations, events and triplets, in the order of the documents."""
        state, found = self._current(), []
        for place in link_actions.open_link_places(state):
            if place.subject == "links":
                site, text = state.inputs.link_sites[place], state.inputs.text(place.document)
                found.append(LinkSite(place.document, text, site.kind, site.links, site.majority, place))
        return found

    def decide_links(self, site: LinkSite, links: Iterable[Link]) -> None:
        """Settle a dispute about links. Deciding it again replaces the earlier decision.

        Args:
            site: One of `link_sites`.
            links: An annotator's version, links of your own between gold spans, or `[]` for "no link".

        Raises:
            InputError: If a link is unsound, or the site has changed since `link_sites` gave it.
        """
        if not isinstance(site, LinkSite):
            raise InputError(f"Give a site from link_sites(), not {type(site).__name__}.", code="bad-site")
        state = self._current()
        found = state.inputs.link_sites.get(site._place)
        if not found or (found.links, state.inputs.text(site.document)) != (site.links, site.text):
            message = f"This site in document {site.document} has changed. Ask for link_sites() again."
            raise InputError(message, code="stale-site")
        self._file.commit(link_actions.decide_links(state, site._place, checked_links(links)))

    def links(self, document: str) -> list[Link]:
        """A document's undisputed and decided links, on the spans that gold has so far.

        Args:
            document: Its id.
        """
        here = DocumentLinks(self._with_document(document), document)
        return sorted(
            {link for place in here.places if not here.is_open(place) for link in here.standing(place)}
        )

    def edit_links(self, document: str, *, add: Iterable[Link] = (), remove: Iterable[Link] = ()) -> None:
        """Add links that nobody gave, or remove undisputed ones. Both together replace a link, in one step.

        Args:
            document: Its id.
            add: Links between gold spans. An event's trigger may lie anywhere in the text.
            remove: Some of `links(document)`.
        """
        state = self._with_document(document)
        step = link_actions.edit_links(state, document, add=checked_links(add), remove=checked_links(remove))
        self._take(step if step.decisions else None)

    def attribute_sites(self) -> list[AttributeSite]:
        """The open disputes about attributes, linking ids and document labels, in document order.

        Those of a span or link that was decided away need no answer, and are left out.
        """
        return open_attribute_sites(self._current())

    def decide_attribute(
        self,
        site: AttributeSite | str,
        value: Any,
        *,
        name: str | None = None,
        owner: Span | Link | None = None,
    ) -> None:
        """Settle one attribute. Once any site of an attribute is decided, its open sites stop `gold`.

        Args:
            site: A site from `attribute_sites`. Or a document's id, to set a value that nobody disputes.
            value: Any value, also one that nobody gave; a list for several; or None for unset.
            name: With a document's id, the attribute's name.
            owner: With a document's id, the span or link in gold. Leave it out for a document label.

        Raises:
            InputError: If there is no such attribute or owner, or the site has changed since it was given.

        Example:
            for site in project.attribute_sites():
                project.decide_attribute(site, site.values.get("kim"))
            project.decide_attribute("d1", "Q585", name="kb_id", owner=nerdiag.Span.at(9, 13, "LOC"))
        """
        state = self._current()
        place = (
            place_of_site(state, site)
            if isinstance(site, AttributeSite)
            else place_named(state, site, name, owner)
        )
        self._file.commit(decide_value(state, place, checked_value(value)))

    def flag(self, site: Site | LinkSite | AttributeSite, note: str = "", *, defer: bool = True) -> None:
        """Flag a site, so that `ask` sends it.

        Args:
            site: From `next_site`, `link_sites` or `attribute_sites`.
            note: Replaces the site's note, unless it is empty.
            defer: Whether to defer it too, so that `next_site` goes on to the others.
        """
        if not isinstance(note, str):
            raise InputError(f"A note is text, not {type(note).__name__}.", code="bad-option")
        state = self._current()
        changes: dict[str, Any] = {"flagged": True, "deferred": defer, "note": note.strip()}
        changes = {name: value for name, value in changes.items() if value}
        self._file.commit(actions.set_remark(state, _standing_place(state, site), **changes))

    def ask(self, path: str | os.PathLike[str], *, notes: bool = False, message: str = "") -> list[str]:
        """Write the flagged sites as one web page, in which a colleague gives a second opinion.

        Args:
            path: The `.html` file to write. It holds the text around each site, and names no annotator.
            notes: Whether to show your note on each site.
            message: A few words for the top of the page.

        Returns:
            Sentences on what the page holds and leaves out.
        """
        from nerdiag.reports.question_page import write_question_page

        self._current()
        return write_question_page(self._file, Path(path), notes=notes, message=message).sentences

    def take_answers(self, *paths: str | os.PathLike[str]) -> list[str]:
        """Take in the files that the page of `ask` saves, as one step. Gold does not change.

        Args:
            *paths: One file or several. At each site, a person's latest answer holds.

        Returns:
            Sentences on what was taken, and on answers whose sites have changed or gone.

        Raises:
            InputError: If a file is damaged or belongs to another project. Nothing is then taken.
        """
        self._current()
        taken = take_answers(self._file, [read_answers(Path(path)) for path in paths])
        self._take(taken.step)
        return taken.sentences

    def opinions(self, site: Site | LinkSite | AttributeSite) -> tuple[Opinion, ...]:
        """The second opinions on a site, each with its `author`, `comment` and `spans`, `links` or `value`.

        Args:
            site: From `next_site`, `link_sites` or `attribute_sites`.

        Returns:
            One for each person who answered. Its `spans` is None where they were not sure.
        """
        state = self._current()
        return state.remark(_standing_place(state, site)).opinions

    def documents(self) -> list[DocumentStatus]:
        """Every document, with its number of open sites and whether it is finished."""
        state = self._current()
        progress, ids = DocumentProgress(state), state.corpus.document_index
        columns = (column.tolist() for column in (progress.sites, progress.waiting, progress.finished))
        return list(map(DocumentStatus, ids, *columns))

    def accept(self, document: str, annotator: str | None = None, *, progress: Progress = silent) -> int:
        """Settle a document's open sites in one step, but for deferred ones and those of a check sample.

        Args:
            document: Its id.
            annotator: Whose version to take, wherever they read the text. By default spans take the
                suggestion, and links and attributes the version of a majority, where there is one.
            progress: Called while the model is trained.

        Returns:
            The number of the document's sites that are still open.
        """
        state = self._with_document(document)
        names = state.inputs.sites.corpus.names()
        if annotator is not None and annotator not in names:
            message = f"The project has no annotator {annotator!r}. Choose from: {listing(names, 8)}."
            raise InputError(message, code="bad-option")
        suggests = annotator is None and len(state.inputs.sites_in(document))
        source = self._suggested(state, progress).spans if suggests else annotator or ()
        accepted = on_document.accept_in(state, document, source)
        self._take(accepted.step() if accepted.decisions else None)
        return accepted.left

    def finish(self, document: str, finished: bool = True) -> None:
        """Mark a document as finished. Rules and bulk steps then leave it alone.

        Args:
            document: Its id.
            finished: False takes the mark off again.

        Raises:
            InputError: If it has open sites. Decide them first, or `accept` a version for them.
        """
        state = self._with_document(document)
        if bool(finished) != (document in state.ledger.finished):
            self._take(on_document.finish(state, document) if finished else on_document.unfinish(document))

    def undo(self) -> bool:
        """Take back the last step, wherever it was taken. Returns False if there is none."""
        return self._take(actions.undo(self._current()))

    def redo(self) -> bool:
        """Take the last undone step again. Returns False if there is none."""
        return self._take(actions.redo(self._current()))

    def reload(
        self,
        *inputs: Source,
        missing: Missing | None = None,
        pull: bool = True,
        token: str | None = None,
        progress: Progress = silent,
        **load_options: Any,
    ) -> list[str]:
        """Read the annotators' files again, as one step. Decisions follow the spans that they were about.

        Files that the project knows are read as before, and only new ones are surveyed.

        Args:
            *inputs: Other files or objects to read instead. A project made in memory needs them.
            missing: "keep" or "drop": what becomes of work that the files no longer hold. By default it
                is kept, unless it may have come back under another name, which raises `InputError`.
            pull: Whether files that came from `nerdiag.pull` are first fetched again. `inputs` never are.
            token: As for `nerdiag.pull`.
            progress: Called with the current stage and the share that is done.
            **load_options: As for `nerdiag.load`, added to those that the project keeps: the `options` of
                a question's choice, or `texts` for files that hold only offsets.

        Returns:
            Sentences on what changed, as the window shows them.

        Raises:
            InputError: With `questions`, if new files can be read in more than one way.
            ServerError: If a pulled file cannot be fetched again. The project is then as it was.
        """
        self._current()
        file, before = self._file, self._file.snapshot
        given: tuple[Any, ...] = inputs or tuple(file.sources.paths)
        added = InputOptions.of(**load_options).loading
        if not given and not added.plan:
            message = "This project was not made from files. Give the annotations again: reload(annotations)."
            raise InputError(message, code="no-files")
        options = file.sources.options.adding({name: getattr(added, name) for name in load_options})
        if added.plan:
            given, options = inputs, added
        fetched: list[str] = []
        if pull and not inputs and not added.plan and (files := self._pulled()):
            fetched = list(map(str, pull_again(files, logins_of(token), portion(progress, 0, 0.5))))
            progress = portion(progress, 0.5, 1)
        if all(map(is_path, given)) and not is_one_project(given):
            sources = Sources(list(map(os.fspath, given)), options)
            revision = file.plan_reload(sources, missing=missing, progress=progress)
        else:
            loaded = open_inputs(given, options, portion(progress, 0, 0.5)).corpus
            revision = file.plan_import(loaded, missing=missing, progress=portion(progress, 0.5, 1))
            revision = replace(revision, sources=Sources((), without_answer(options)))
        file.revise(revision)
        return fetched + describe_reload(before, revision, dropping=missing == "drop")

    def gold(
        self,
        open_sites: OpenSites = "stop",
        *,
        single: bool = True,
        finished: bool = False,
        origins: bool = True,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Corpus:
        """The gold standard, as `nerdiag merge PROJECT` and the window export it: one layer, `gold`.

        Args:
            open_sites: What becomes of undecided sites. "stop" raises `InputError`; "consensus" takes the
                suggestion; "vote" keeps the spans of a majority; "omit" marks nothing there;
                "skip-documents" leaves their documents out.
            single: Whether to include text that only one annotator covers.
            finished: Whether to take only the documents that are marked as finished.
            origins: Whether each span gets the attribute `origin`, and each document's annotation the
                `value_origins`, as in an export to JSONL.
            seed: For the consensus model's folds.
            progress: Called with the current stage and the share that is done.
        """
        return derive_gold(
            self._current(),
            open_sites=open_sites,
            single=single,
            finished=finished,
            with_origins=origins,
            seed=seed,
            progress=progress,
        ).corpus

    def close(self) -> None:
        """Check once more that the file still holds the work. There is nothing left to save."""
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    def __fspath__(self) -> str:
        """This is what lets a project stand wherever its path can."""
        return str(self.path)

    def __repr__(self) -> str:
        state = self._file.adjudication
        sites, annotators = len(state.status), len(state.corpus.names("annotator"))
        decided = f"{sites - len(state.open_sites):,} of {count(sites, 'site')} decided"
        return f"<Project {self.path.name}: {count(annotators, 'annotator')}, {decided}>"

    def _current(self) -> AdjudicationState:
        self._file.catch_up()
        return self._file.adjudication

    def _pulled(self) -> list[Pulled]:
        return pulled_among(self._file.sources.paths, self._file.snapshot.origins)

    def _with_document(self, document: str) -> AdjudicationState:
        state = self._current()
        if not isinstance(document, str) or document not in state.corpus.document_index:
            raise InputError(f"The project has no document with the id {document!r}.", code="bad-option")
        return state

    def _take(self, step: Step | None) -> bool:
        if step:
            self._file.commit(step)
        return step is not None

    def _suggested(self, state: AdjudicationState, progress: Progress) -> SiteSuggestions:
        known = state.inputs, earlier_decisions(state.ledger.teaching, _REFIT_BITS)
        if self._suggestions is None or self._learnt_from != known:
            self._suggestions, self._learnt_from = site_suggestions(*known, progress), known
        return self._suggestions


def _site(state: AdjudicationState, number: int, suggested: SiteSuggestions) -> Site:
    place = state.inputs.site_place(number)
    where = place.document, place.start, place.end, state.inputs.text(place.document)
    confidence = float(suggested.confidence[number])
    return Site(*where, state.inputs.versions(place), suggested.spans[number], confidence, place)


def _standing_place(state: AdjudicationState, site: Site | LinkSite | AttributeSite) -> Place:
    if not isinstance(site, Site | LinkSite | AttributeSite):
        raise InputError(f"Give one of the project's sites, not {type(site).__name__}.", code="bad-site")
    inputs, place = state.inputs, site._place
    if place.document in state.corpus.document_index and inputs.text(place.document) == site.text:
        if (number := inputs.site_of(place)) is not None and inputs.site_place(number) == place:
            return place
        if place in (inputs.link_sites if isinstance(site, LinkSite) else inputs.values.sites):
            return place
    message = (
        f"This site in document {site.document} has changed, or belongs to another project. Get it again."
    )
    raise InputError(message, code="stale-site")


def _checked(spans: Iterable[Span], site: Site) -> list[Span]:
    """The spans, with plain integers for offsets that came from NumPy."""
    wanted = 'Give a list of spans, such as [nerdiag.Span.at(0, 3, "PER")], or [] for no entity.'
    if isinstance(spans, Mapping | str) or not isinstance(spans, Iterable):
        raise InputError(f"{wanted} This is a {type(spans).__name__}.", code="bad-span")
    checked = []
    for span in spans:
        if not isinstance(span, Span):
            raise InputError(f"{wanted} This one holds a {type(span).__name__}.", code="bad-span")
        if not isinstance(span.label, str) or not span.label.strip():
            raise InputError(f"A span needs a label, and {span.label!r} is none.", code="bad-span")
        for start, end in span.fragments:
            if not all(isinstance(edge, Integral) for edge in (start, end)) or not 0 <= start < end <= len(
                site.text
            ):
                raise InputError(
                    f"A span cannot run from {start!r} to {end!r}. Give whole numbers, the smaller first, "
                    f"within the {count(len(site.text), 'character')} of document {site.document}.",
                    code="bad-span",
                )
        checked.append(
            replace(span, fragments=tuple((int(start), int(end)) for start, end in span.fragments))
        )
    return checked
