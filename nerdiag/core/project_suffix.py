"""How a project file is told from an annotator's. It stands here so that asking imports nothing heavy."""

from pathlib import PurePath

PROJECT_SUFFIX = ".nerdiag"


def is_project(path: str | PurePath) -> bool:
    """Whether a path has the extension of a project file."""
    return PurePath(path).suffix.lower() == PROJECT_SUFFIX
