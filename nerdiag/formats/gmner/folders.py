"""The folders of boxes and images that belong to a file of posts."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from nerdiag.formats.common.source import Place, Source, folder_of

_BOX_FOLDERS = ("xml", "xmls", "boxes", "Annotations", "annotations")
_IMAGE_FOLDERS = ("images", "image", "img", "imgs", "JPEGImages")
_IMAGE_SUFFIX = re.compile(r"\.(?:jpe?g|png|gif|webp|bmp)$", re.IGNORECASE)
_BOX_SUFFIX = re.compile(r"\.xml$", re.IGNORECASE)


@dataclass(frozen=True)
class PostFolder:
    """The files of one kind in a folder, by post. An id is only ever looked up, never made into a path."""

    place: Place
    files: dict[str, Place]


def post_id(name: str) -> str:
    """`42` for `42.jpg`."""
    return _IMAGE_SUFFIX.sub("", name.strip())


def box_files(place: Place) -> PostFolder:
    return _listed(place, _BOX_SUFFIX)


def find_boxes(source: Source, ids: Collection[str]) -> PostFolder | None:
    return _nearest(source, _BOX_FOLDERS, _BOX_SUFFIX, ids)


def image_paths(source: Source, ids: Collection[str]) -> dict[str, str]:
    """The path of each post's image. One that is not found keeps its usual file name."""
    folder = _nearest(source, _IMAGE_FOLDERS, _IMAGE_SUFFIX, ids)
    found = folder.files if folder else {}
    return {name: str(found.get(name, f"{name}.jpg")) for name in ids}


def _listed(place: Place, suffix: re.Pattern[str]) -> PostFolder:
    try:
        children: list[Place] = sorted(place.iterdir(), key=str)
    except (OSError, ValueError):
        children = []
    return PostFolder(place, {suffix.sub("", one.name): one for one in children if suffix.search(one.name)})


def _candidates(source: Source, names: tuple[str, ...]) -> Iterator[Place]:
    own = folder_of(source.path.resolve() if isinstance(source.path, Path) else source.path)
    yield from (own / name for name in names)
    yield own
    if isinstance(own, Path) or own.at:
        yield from (folder_of(own) / name for name in names)


def _nearest(
    source: Source, names: tuple[str, ...], suffix: re.Pattern[str], ids: Collection[str]
) -> PostFolder | None:
    folders = (_listed(place, suffix) for place in _candidates(source, names))
    return next((folder for folder in folders if not folder.files.keys().isdisjoint(ids)), None)
