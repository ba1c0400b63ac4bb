"""UIMA CAS XMI, as INCEpTION, WebAnno and DKPro write it."""

from nerdiag.formats.contract import Format
from nerdiag.formats.source import Source
from nerdiag.formats.xmi.reader import TYPE_SYSTEM_TAG, read
from nerdiag.formats.xml_input import root_tag


def sniff(source: Source) -> float:
    """A type system holds no documents, but belongs with the files beside it."""
    return 1.0 if root_tag(source) in ("XMI", TYPE_SYSTEM_TAG) else 0.0


FORMAT = Format("xmi", "UIMA CAS XMI", (".xmi",), sniff, read)
