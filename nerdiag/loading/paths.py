"""From the paths that a user gives to files, each with the format that will read it."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import composed, is_clutter, spellings
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, tracked
from nerdiag.core.project_suffix import is_project
from nerdiag.formats.common.compression import unpacked_name
from nerdiag.formats.common.contract import NOT_ON_TEXT, Format
from nerdiag.formats.common.source import Place, Source, child_of
from nerdiag.formats.common.workbooks import is_workbook
from nerdiag.formats.registry import formats_for, get_format
from nerdiag.loading.layout import Layout
from nerdiag.loading.options import FILE_OPTIONS, LoadOptions
from nerdiag.loading.plan import PlannedFile
from nerdiag.loading.splits import stem_of

PathLike = str | os.PathLike[str]

# A zip that a format rates this highly is one export. Any other is opened like a folder.
_CLAIMS_A_ZIP = 0.5
# After this many files of one format in a folder, that format is tried first.
_SIBLINGS = 3
# brat's rating of a file in which it has seen a span.
_SURELY_STANDOFF = 0.9
_SKIPPED_FOLDERS = {"__pycache__", "node_modules"}
_NUMBER = re.compile(r"(\d+)")
_NOT_DATA = re.compile(
    r"(?!.*\.(ann|jsonl|conll|xmi|tsv|iob2?|bio|spacy)$)"
    r"(readme|licen[cs]e|copying|citation|notice|changelog)([._-].*)?|.*~"
    r"|cache-[0-9a-f]{16}.*\.arrow"
    r"|.*\.(md|rst|pdf|docx?|html?|png|jpe?g|gif|svg|webp|py|ipynb|sh|conf|cfg|ini|toml|ya?ml|dtd|log|bak"
    r"|nerdiag(-\w+)?)",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Input:
    """One argument: a path, and the name and split that the user gave it.

    Data in memory has a `source` and a `format`, and its `path` is only what to call it. If it came as
    rows of tokens, `words` has those.
    """

    path: Path
    name: str | None = None
    split: str | None = None
    source: Source | None = None
    format: Format | None = None
    words: Sequence[Sequence[object]] = ()

    @cached_property
    def absolute(self) -> Path:
        return Path(os.path.abspath(self.path))  # noqa: PTH100 (links keep the names the user sees)

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The folders from the root to it, and then its name without a suffix."""
        path = self.absolute
        name = path.name if os.path.isdir(path) else stem_of(path.name)  # noqa: PTH112 (never raises)
        return tuple(map(composed, (*path.parts[1:-1], name)))


@dataclass(eq=False)
class FoundFile:
    """A file under an input. `parts` lead from the input to it, and are empty if it is the input.

    `planned` is set where a plan already says how to read it.
    """

    source: Source
    input: Input
    parts: tuple[str, ...]
    zip: Source | None = None
    format: Format | None = None
    rating: float = 0
    planned: PlannedFile | None = None

    def __post_init__(self) -> None:
        self.parts = tuple(map(composed, (*self.parts[:-1], *map(unpacked_name, self.parts[-1:]))))

    @cached_property
    def relative(self) -> str:
        """Its path from the input on, through any zips. It is empty if it is the input."""
        top = str(self.input.path)
        inside = self.source.name.removeprefix(top if top != "." else "") if self.parts else ""
        return inside.replace(os.sep, "/").lstrip("/")

    @cached_property
    def path(self) -> tuple[str, ...]:
        """The folders and zips from the root to it, and its name."""
        return tuple(map(composed, (*self.input.absolute.parts[1:], *filter(None, self.relative.split("/")))))

    def fit(self, layout: Layout) -> dict[str, str] | None:
        """What a layout says about it, or None if it does not match."""
        return layout.match(self.path, min(len(self.input.absolute.parts), len(self.path)) - 1)

    @property
    def outermost(self) -> Source:
        """The file on disk that this one is, or lies in."""
        return self.zip or self.source


def is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def parse_input(given: PathLike) -> Input:
    """`NAME=PATH`, unless a file has that very name."""
    text = os.fspath(given)
    name, equals, rest = text.partition("=")
    if equals and name.strip() and rest and isinstance(given, str) and not os.path.lexists(text):
        return Input(Path(os.path.expanduser(rest)), name.strip())  # noqa: PTH111 (never raises)
    return Input(Path(text))


def parse_inputs(paths: Sequence[PathLike]) -> list[Input]:
    """An input for each path. A brat text stands for its `.ann`, so that `*` opens a brat folder."""
    inputs = [parse_input(path) for path in paths]
    named = {given.path for given in inputs}
    kept = []
    for given in inputs:
        standoff = given.path.with_suffix(".ann") if given.path.suffix == ".txt" else None
        if standoff and os.path.isfile(standoff):  # noqa: PTH113 (never raises)
            kept += [] if standoff in named else [Input(standoff, given.name)]
        elif given.path.suffix != ".conf" or len(inputs) == 1:
            kept.append(given)
    return kept or inputs


def natural_order(name: str) -> list[str]:
    """A sort key under which `doc2` comes before `doc10`."""
    name = composed(name)
    return [part.zfill(30) if part.isdigit() else part for part in _NUMBER.split(name.lower())] + ["", name]


def path_order(path: str) -> list[list[str]]:
    return [natural_order(part) for part in path.split("/")]


def ends_like(path: str, pattern: str) -> bool:
    """Whether a path, or a folder above it, ends as the shell pattern says, or in those very letters."""
    path, pattern = (composed(one.replace(os.sep, "/")) for one in (f"/{path}/", pattern))
    pattern = pattern.strip("/")
    return f"/{pattern}/" in path or fnmatch(path, f"*/{pattern}/*")


@dataclass
class Walker:
    """Lists the files under each input and finds their formats. `errors` say why some were left out.

    `skipped` are those that the user left out, and `unmatched` those outside the `layout`. Files
    that are in `known` keep what it says. `settle` gives the options that one file needs besides the user's.
    `stays_out` is set on a later reading of the same inputs, and says why a file was left out before.
    `rework` is as in a plan. With `defers_texts`, files that may be mere texts stay `unrated` until
    `rate_rest`, which `read_files` calls.
    """

    options: LoadOptions
    notices: list[Notice]
    errors: list[InputError] = field(default_factory=list)
    skipped: list[FoundFile] = field(default_factory=list)
    known: Mapping[Input, Mapping[str, PlannedFile]] = field(default_factory=dict)
    settle: Callable[[FoundFile], Mapping[str, Any]] = lambda file: {}
    layout: Layout | None = None
    unmatched: list[FoundFile] = field(default_factory=list)
    stays_out: Callable[[FoundFile], Notice | None] | None = None
    rework: dict[str, str] = field(default_factory=dict)
    defers_texts: bool = False
    chosen: Format | None = field(init=False)
    unrated: list[FoundFile] = field(default_factory=list)
    _siblings: dict[object, list[FoundFile]] = field(default_factory=dict)
    _texts: set[tuple[Input, tuple[str, ...]]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.chosen = get_format(self.options.format) if self.options.format else None

    @cached_property
    def for_known(self) -> LoadOptions:
        """The options for known files. On a later reading, they lack the answers about new ones."""
        kept = {k: v for k, v in self.options.to_json().items() if not (self.stays_out and k in FILE_OPTIONS)}
        return LoadOptions.from_json(kept)

    def files(self, given: Input) -> list[FoundFile]:
        """Every file that may hold annotations, not yet identified."""
        if given.source:
            return [FoundFile(given.source, given, (), format=given.format)]
        path = given.path
        try:
            is_folder, is_file = path.is_dir(), path.is_file()
        except (OSError, ValueError):
            is_folder = is_file = False
        if is_folder:
            return list(self._in_folder(given, path, (), set()))
        if not is_file:
            raise InputError(
                "There is no such file or folder. Check the path.", file=str(path), code="not-found"
            )
        if is_project(path):
            message = "This is a project, which holds its own copy of the annotations. Open it by itself."
            raise InputError(message, file=str(path), code="project-among-files")
        return [FoundFile(Source(path, self.options.encoding), given, ())]

    def _in_folder(
        self, given: Input, folder: Path, parts: tuple[str, ...], above: set[Path]
    ) -> Iterator[FoundFile]:
        if (real := folder.resolve()) in above:
            return
        try:
            with os.scandir(folder) as listing:
                entries = [
                    (entry.name, entry.is_dir(), entry.is_file(), _is_lost(entry)) for entry in listing
                ]
        except OSError as error:
            cause = f"Cannot read this folder: {error.strerror}."
            self.leave_out(InputError(cause, file=str(folder), code="unreadable"), whole_input=not parts)
            return
        listed: dict[str, Path] = {}
        for name, is_folder, is_file, is_lost in sorted(entries, key=lambda entry: natural_order(entry[0])):
            if is_folder and not _is_hidden(name):
                yield from self._in_folder(given, folder / name, (*parts, name), above | {real})
            elif (is_file or is_lost) and _may_be_data(name):
                path = folder / name
                if is_file:
                    listed[name] = path
                yield FoundFile(Source(path, self.options.encoding, listed=listed), given, (*parts, name))

    def identified(self, found: FoundFile) -> list[FoundFile]:
        """The file with its format, if any; or the files inside it, if it is a zip that no format claims."""
        skip = () if found.format else self.options.skip
        if skip and any(ends_like(found.relative or found.source.name, pattern) for pattern in skip):
            self.skipped.append(found)
            return []
        known = self.known.get(found.input)
        if known and (planned := next(filter(None, map(known.get, spellings(found.relative))), None)):
            return [_as_planned(found, planned, self.for_known)]
        if self.stays_out and (reason := self.stays_out(found)):
            self.notices.append(reason)
            return []
        if found.format or (found.input, found.parts) in self._texts:
            return [found]
        try:
            is_zip = found.source.is_zip and not is_workbook(found.source)
            root = found.source.archive if is_zip else None
            is_named = found.input.name and not found.parts
            fits = not self.layout or is_named or found.fit(self.layout) is not None
            if fits and self.defers_texts and self._may_be_a_text(found):
                self.unrated.append(found)
            elif fits:
                self._rate(found)
            elif root is None:
                self.unmatched.append(found)
                return []
            if root is None or found.rating >= _CLAIMS_A_ZIP:
                return [found]
            return [inner for member in self._in_zip(found, root) for inner in self.identified(member)]
        except InputError as error:
            self.leave_out(error, whole_input=not found.parts)
            return []

    def _may_be_a_text(self, found: FoundFile) -> bool:
        source = found.source
        if not found.parts or source.suffix not in ("", ".txt") or self.chosen or self.options.fields:
            return False
        return not source.is_zip and not source.head.lstrip().startswith(("<", "{", "[", "#"))

    def rate_rest(
        self, progress: Progress, is_taken: Callable[[FoundFile], bool] = lambda file: False
    ) -> None:
        """Find the formats of the `unrated` files, except those that were read as another's text."""
        for found in tracked(list(filterfalse(is_taken, self.unrated)), progress, "Detecting formats"):
            self._rate(found)
        self.unrated.clear()

    def _rate(self, found: FoundFile) -> None:
        # After a few siblings of one format, a file that it rates as highly is not shown to the others.
        siblings = self._siblings.setdefault((found.input, found.parts[:-1], found.source.suffix), [])
        usual = siblings[0] if len(siblings) >= _SIBLINGS and not found.source.is_zip else None
        if usual and usual.format and (fit := rating(usual.format, found.source)) >= usual.rating:
            found.format, found.rating = usual.format, fit
        else:
            packing = ".xlsx" if is_workbook(found.source) else ".zip" if found.source.is_zip else None
            for candidate in [self.chosen] if self.chosen else formats_for(found.source):
                fits = packing is None or packing in candidate.suffixes
                fits = fits and found.rating < candidate.highest_rating(found.source)
                if fits and (fit := rating(candidate, found.source)) > found.rating:
                    found.format, found.rating = candidate, fit
            if siblings and siblings[0].format is not found.format:
                siblings.clear()
            siblings.append(found)
        if self.options.fields and not self.options.format:
            from nerdiag.formats.mapped.recognition import has_fields

            if has_fields(found.source, self.options.fields, claimed=bool(found.format)):
                found.format, found.rating = get_format("mapped"), 1
        found.source.companions.clear()
        if self.chosen and (not found.parts or found.source.suffix in self.chosen.suffixes):
            found.format = self.chosen
        if found.parts and found.format and found.format.name == "brat" and found.rating >= _SURELY_STANDOFF:
            # Its text is read with it. Showing running text to every sniffer would take most of the time.
            self._texts.add((found.input, (*found.parts[:-1], f"{found.source.stem}.txt")))

    def _in_zip(self, found: FoundFile, root: zipfile.Path) -> Iterator[FoundFile]:
        outer = (*found.parts[:-1], found.source.stem) if found.parts else ()
        for name in sorted({member.filename for member in root.root.infolist()}, key=path_order):
            *folders, last = parts = re.split(r"[/\\]", name)
            if ".." in parts or name.startswith(("/", "\\")):
                cause = f"Its member '{name}' has a path that leads out of the zip."
                self.leave_out(InputError(cause, file=found.source.name, code="bad-zip"))
            elif last and _may_be_data(last) and not any(_is_hidden(part) for part in folders if part != "."):
                source = Source(zipfile.Path(root.root, name), self.options.encoding)
                inner = (part for part in parts if part not in ("", "."))
                yield FoundFile(source, found.input, (*outer, *inner), found.outermost)

    def leave_out(self, error: InputError, *, whole_input: bool = False) -> None:
        """Note a bad file and go on, unless it is a `whole_input` or the user asked for strictness."""
        if error.code == NOT_ON_TEXT and not whole_input:
            self.notices.append(Notice("info", error.code, error.message, error.file))
            return
        if whole_input or self.options.strict or error.questions:
            raise error
        self.errors.append(error)
        self.notices.append(left_out_notice(error, error.code))


def planned_files(given: Input, files: Sequence[PlannedFile], options: LoadOptions) -> list[FoundFile]:
    """The files of one input that a plan names. One that is missing is an error."""
    zips: dict[str, Source] = {}
    found = []
    for file in sorted(files, key=lambda file: path_order(file.path)):
        place: Place = given.path
        outermost, parts = None, tuple[str, ...]()
        for name in filter(None, file.path.split("/")):
            if place.is_file():
                packed = zips.setdefault(str(place), Source(place))
                outermost, place = outermost or packed, packed.archive
                parts = (*parts[:-1], packed.stem) if parts else ()
            place, parts = child_of(place, name), (*parts, name)
        if not (place.exists() and place.is_file()):
            message = "The plan names this file, but it is not there. Run `nerdiag inspect` for a new plan."
            raise InputError(message, file=str(place), code="not-found")
        found.append(_as_planned(FoundFile(Source(place), given, parts, outermost), file, options))
    return found


def _as_planned(found: FoundFile, planned: PlannedFile, options: LoadOptions) -> FoundFile:
    source = Source(found.source.path, options.encoding or planned.options.get("encoding"))
    return replace(found, source=source, format=get_format(planned.format), rating=1, planned=planned)


def left_out_notice(error: InputError, code: str) -> Notice:
    said = f"{error.message} The file was left out."
    return Notice("error", code, said, error.file, error.line, file_left_out=True, cause=error.message)


def rating(candidate: Format, source: Source) -> float:
    """How sure a format is that the source is its own, from 0 to 1."""
    try:
        return candidate.sniff(source)
    except Exception:
        # Every sniffer sees every file, and one that trips over foreign data has not recognised it.
        return 0


def _is_lost(entry: os.DirEntry[str]) -> bool:
    """A link that leads nowhere is reported as unreadable."""
    return entry.is_symlink() and not Path(entry).exists()


def _is_hidden(name: str) -> bool:
    return is_clutter(name) or name in _SKIPPED_FOLDERS


def _may_be_data(name: str) -> bool:
    return not is_clutter(name) and not _NOT_DATA.fullmatch(unpacked_name(name))
