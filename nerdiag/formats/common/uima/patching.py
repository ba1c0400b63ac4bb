"""The `patch` of a format whose files are UIMA documents."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.losses import tallied_losses
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.uima.cas_edits import LOSSES, CasEditor
from nerdiag.formats.common.uima.cas_file import CasChanges, CasFile
from nerdiag.formats.common.uima.choice import LayerChoice

Opener = Callable[[Reading], CasFile]


def patch_document(edit: FileEdit, opener: Opener) -> Patch:
    source, entry = edit.reading.source, edit.records[0].entries[0]
    if edit.dropped:
        return Patch({source: None})
    if not (edit.entries or entry.annotation.rejected):
        return Patch()
    wanted = edit.entries[0].wanted if edit.entries else None
    text, changes = edited(edit.reading, source, opener, entry.place.choice, wanted, edit.renamed)
    return Patch({source: text}, losses=tallied_losses(changes.lost, LOSSES))


def edited(
    reading: Reading,
    source: Source,
    opener: Opener,
    choice: LayerChoice,
    wanted: Annotation | None,
    renamed: Mapping[str, str],
) -> tuple[str, CasChanges]:
    """A file's new text. It is read again, and what that reports has been said before."""
    again = replace(reading, source=source, notices=[], attributes=[], span_layers={})
    file = opener(again)
    changes = CasEditor(again, file, choice, wanted, renamed).changes
    return file.text(changes) if changes else source.text, changes
