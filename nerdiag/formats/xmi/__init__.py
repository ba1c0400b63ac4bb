"""UIMA CAS XMI, as INCEpTION, WebAnno and DKPro write it."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.xml_input import root_tag
from nerdiag.formats.xmi.patcher import patch
from nerdiag.formats.xmi.reader import is_inline_dump, read
from nerdiag.formats.xmi.type_system import TYPE_SYSTEM_TAG
from nerdiag.formats.xmi.writer import write


def sniff(source: Source) -> float:
    """A type system is claimed last, so that it is read on its own only if no document stands beside it."""
    if is_inline_dump(source):
        return 0.95
    return {"XMI": 0.95, TYPE_SYSTEM_TAG: 0.5}.get(root_tag(source) or "", 0.0)


FORMAT = Format("xmi", "UIMA CAS XMI", (".xmi",), sniff, read, write, span_layers=True, patch=patch)
