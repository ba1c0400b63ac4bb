import pytest

from nerdiag.loading.options import LoadOptions
from nerdiag.project.project import ProjectFile, create_project


@pytest.fixture
def new_project(tmp_path):
    """Makes and opens projects, and closes them afterwards."""
    opened = []

    def make(corpus, paths=()):
        path = tmp_path / f"work{len(opened)}.nerdiag"
        create_project(path, corpus, paths, LoadOptions())
        opened.append(ProjectFile.open(path))
        return opened[-1]

    yield make
    for project in opened:
        project.close()
