"""The files that a corpus was read from, read again as they were."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import composed
from nerdiag.core.progress import Progress
from nerdiag.corpus.document import Origin
from nerdiag.formats.common.source import Source
from nerdiag.loading.files import ReadFile
from nerdiag.loading.load import read_planned
from nerdiag.loading.plan import Plan, PlannedFile


@dataclass(frozen=True)
class Originals:
    """How the files were read, and their checksums then.

    `label_changes` came after the plan's own choices, one after another. Each renames labels, or leaves
    out those whose new name is None. Last of all, only `kept_labels` and `span_layer` were chosen, if given.
    """

    plan: Plan
    origins: Sequence[Origin]
    label_changes: Sequence[Mapping[str, str | None]] = ()
    kept_labels: Sequence[str] = ()
    span_layer: str | None = None

    @property
    def plan_as_read(self) -> Plan:
        """A project's plan also remembers files that were absent from its last import."""
        read = {composed(os.path.realpath(origin.path)) for origin in self.origins}

        def was_read(top: str, file: PlannedFile) -> bool:
            path = Path(os.path.realpath(Path(top, file.path)))
            return any(composed(str(one)) in read for one in (path, *path.parents))

        return replace(
            self.plan,
            inputs=[
                replace(one, files=[file for file in one.files if was_read(one.path, file)])
                for one in self.plan.inputs
            ],
        )

    def read(self, progress: Progress) -> list[ReadFile]:
        refuse_changed(self.origins)
        return read_planned(self.plan_as_read, [], progress)


def refuse_changed(origins: Sequence[Origin]) -> None:
    """Offsets into a file that has changed may mean other words."""
    for origin in origins:
        try:
            with Path(origin.path).open("rb") as file:
                is_same = hashlib.file_digest(file, "sha256").hexdigest() == origin.sha256
            cause = "" if is_same else "It has changed since it was read"
        except FileNotFoundError:
            cause = "It is no longer there"
        except OSError as error:
            cause = f"It can no longer be read ({error.strerror})"
        if cause:
            message = f"{cause}, so it cannot be written back. Reload the files, or put it back as it was."
            raise InputError(message, file=origin.path, code="source-changed")


def with_companions(source: Source) -> Iterator[Source]:
    """A source, and every file that a reader reached through it."""
    yield source
    for companion in source.companions:
        yield from with_companions(companion)
