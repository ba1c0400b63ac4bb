"""The files of a project export, and whose work each is."""

import re
import zipfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from nerdiag.core.file_systems import is_clutter
from nerdiag.formats.common.source import Place, Source, folder_of

WORK_FOLDERS = ("annotation", "curation")
SERIALISED_FOLDERS = ("annotation_ser", "curation_ser")
_FOLDERS = (*WORK_FOLDERS, *SERIALISED_FOLDERS, "source", "log", "guideline", "kb", "META-INF")
# Java ends a temporary file's name with a random 64-bit number. One in 18,000 has fewer than 16 digits.
_RANDOM_NUMBER = re.compile(r"_?\d{16,}$")
# Java needs three characters before that number, so shorter names are padded.
_SHORTEST_PREFIX = 3
_CURATED = "CURATION_USER.ser"

ProjectFiles = dict[tuple[str, ...], Place]
"""Each file under its path from the project's top."""


def is_manifest(name: str) -> bool:
    return name.startswith("exportedproject") and name.lower().endswith(".json")


def is_curated_document(path: Place) -> bool:
    """An export of curated documents has no manifest, but has such a file for each."""
    return path.name == _CURATED and folder_of(folder_of(path)).name == "curation"


def project_files(source: Source) -> ProjectFiles:
    """The project that a zip is, or that this file lies in. It is empty for any other zip."""
    if source.is_zip:
        files = zip_files(source.archive)
        if len({parts[0] for parts in files}) == 1 and not any(map(_marks_a_project, files)):
            # It was unpacked and zipped again.
            files = {parts[1:]: file for parts, file in files.items() if parts[1:]}
        return files if any(map(_marks_a_project, files)) else {}
    top = folder_of(source.path)
    if is_curated_document(source.path):
        top = folder_of(folder_of(top))
    if isinstance(top, Path):
        paths = (path for name in _FOLDERS for path in sorted((top / name).rglob("*")) if path.is_file())
        files = {path.relative_to(top).parts: path for path in paths}
    else:
        files = zip_files(top)
    kept = {parts: file for parts, file in files.items() if parts[0] in _FOLDERS and _is_visible(parts)}
    return {(source.path.name,): source.path, **kept}


def zip_files(folder: zipfile.Path) -> ProjectFiles:
    """Early WebAnno began each name with a slash, and Windows may write backslashes."""
    names = sorted(name for name in folder.root.namelist() if name.startswith(folder.at))
    paths = {name: tuple(filter(None, re.split(r"[/\\]", name.removeprefix(folder.at)))) for name in names}
    return {
        parts: zipfile.Path(folder.root, name)
        for name, parts in paths.items()
        if parts and not name.endswith("/") and _is_visible(parts)
    }


def _is_visible(parts: tuple[str, ...]) -> bool:
    return not any(map(is_clutter, parts))


def _marks_a_project(parts: tuple[str, ...]) -> bool:
    if len(parts) == 1:
        return is_manifest(parts[0])
    return parts[0] in SERIALISED_FOLDERS or (parts[0] == "curation" and parts[-1] == _CURATED)


def owners(stems: Sequence[Sequence[str]], users: Collection[str]) -> list[str]:
    """The user of each of one document's files. A file's `stems` are its own, then those inside it, if a zip.

    `anno1` and `anno12` may both fit a name that ends in digits, so the files that fewest fit go first.
    """
    fitting = [[user for stem in own for user in _users_of(stem, users)] for own in stems]
    found: dict[int, str] = {}
    for index in sorted(range(len(stems)), key=lambda index: len(set(fitting[index]))):
        free = [user for user in fitting[index] if user not in found.values()]
        found[index] = (free or fitting[index] or [_RANDOM_NUMBER.sub("", stems[index][-1])])[0]
    return [found[index] or stems[index][-1] for index in range(len(stems))]


def _users_of(stem: str, users: Collection[str]) -> list[str]:
    if stem in users:
        return [stem]
    rests: Mapping[str, str] = {
        user: stem.removeprefix(prefix)
        for user in users
        for prefix in (user, user.ljust(_SHORTEST_PREFIX, "_"))
        if stem.startswith(prefix)
    }
    # Ten digits or more: a shorter number is part of the name of another user, whom the manifest lacks.
    fitting = [
        user for user, rest in rests.items() if re.fullmatch("[1-9][0-9]{9,}", rest) and int(rest) < 2**64
    ]
    return sorted(fitting, key=lambda user: -len(rests[user]))
