"""An INCEpTION or WebAnno project export: a zip, or the folder that it unpacks to."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source
from nerdiag.formats.inception.files import is_curated_document, is_manifest, project_files
from nerdiag.formats.inception.patcher import has_room_for_gold, patch
from nerdiag.formats.inception.reader import read


def sniff(source: Source) -> float:
    if not source.is_zip:
        return 1.0 if is_manifest(source.path.name) or is_curated_document(source.path) else 0.0
    return 1.0 if project_files(source) else 0.0


FORMAT = Format(
    "inception", "INCEpTION project", (".zip",), sniff, read, patch=patch, has_room_for_gold=has_room_for_gold
)
