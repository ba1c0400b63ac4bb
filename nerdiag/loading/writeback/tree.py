"""Which files the copy has, and where each goes.

A folder is copied whole, except for version control and nerdiag projects. A file brings its companions, but
no texts from outside its folder. Several inputs keep their paths from the nearest folder that holds them
all.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from nerdiag.core.errors import OutputError
from nerdiag.core.file_systems import OFFICE_LOCK, identity, is_same
from nerdiag.core.project_suffix import PROJECT_SUFFIX
from nerdiag.loading.plan import Plan

_NOT_COPIED = (".git", ".hg", ".svn")


def absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links keep the names the user sees)


class Tree:
    """The inputs, seen from the folder that has them all: a lone folder itself, or a lone file's."""

    def __init__(self, plan: Plan) -> None:
        self.inputs = [absolute(one.path) for one in plan.inputs if one.files or Path(one.path).exists()]
        self._find_root()

    @classmethod
    def around(cls, trees: Sequence["Tree"]) -> "Tree":
        whole = copy(trees[0])
        whole.inputs = [path for tree in trees for path in tree.inputs]
        whole._find_root()
        return whole

    def _find_root(self) -> None:
        is_lone_folder = len(set(self.inputs)) == 1 and self.inputs[0].is_dir()
        try:
            above = os.path.commonpath([path.parent for path in self.inputs])
        except ValueError as error:
            raise OutputError("The inputs are on different drives. Copy them into one folder.") from error
        self.root = self.inputs[0] if is_lone_folder else Path(above)

    def refuse(self, target: Path) -> None:
        """A copy inside an input would be read with it next time."""
        real = target.resolve()
        around = set(map(identity, (real, *real.parents))) - {None}
        for path in self.inputs:
            if identity(path) in around:
                where = "is" if is_same(real, path) else f"lies in {path}, which is"
                raise OutputError(
                    f"{target} {where} one of the inputs, and nerdiag never writes there. "
                    "Choose another folder."
                )
        if target.is_file():
            raise OutputError(f"The files are written back into a folder, but {target} is a file.")

    def places(self, read: Iterable[Path]) -> dict[Path, Path]:
        """Each file's path in the copy: all that an input folder holds, and the companions that were read.

        A configuration from a folder above comes to the top. Texts from elsewhere are not copied.
        """
        found = {path: path.relative_to(self.root) for top in self.inputs for path in _under(top, set())}
        above = []
        for path in read:
            if path.is_relative_to(self.root):
                found[path] = path.relative_to(self.root)
            elif self.root.is_relative_to(path.parent):
                above.append(path)
        taken = set(found.values())
        for path in sorted(above, key=lambda path: -len(path.parts)):
            if Path(path.name) not in taken:
                taken.add(found.setdefault(path, Path(path.name)))
        return found


def _under(path: Path, above: set[Path]) -> Iterator[Path]:
    """Files, and folders that are empty."""
    if path.is_file():
        yield from [path] * os.access(path, os.R_OK)
    elif path.is_dir() and os.access(path, os.R_OK | os.X_OK) and (real := path.resolve()) not in above:
        inside = sorted(path.iterdir())
        yield from [path] * (not inside)
        for one in inside:
            is_held = one.suffix.startswith(PROJECT_SUFFIX) or one.name.startswith(OFFICE_LOCK)
            if one.name not in _NOT_COPIED and not is_held:
                yield from _under(one, above | {real})


@dataclass(frozen=True)
class Contents(Mapping[Path, bytes]):
    """The files to write. One that is only copied is read when its turn comes, since it may be large."""

    files: Mapping[Path, bytes | Path]

    def __getitem__(self, path: Path) -> bytes:
        content = self.files[path]
        return content.read_bytes() if isinstance(content, Path) else content

    def __contains__(self, path: object) -> bool:
        return path in self.files

    def __iter__(self) -> Iterator[Path]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)
