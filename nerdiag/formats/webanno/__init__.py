"""WebAnno TSV 3, as WebAnno and INCEpTION export it."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source
from nerdiag.formats.webanno.reader import VERSION, read
from nerdiag.formats.webanno.writer import write


def sniff(source: Source) -> float:
    """Older versions are claimed too, so that the reader can say what is wrong with them."""
    start = source.head.lstrip()[:200]
    return (
        0.95 if VERSION.match(start) or start.startswith(("# de.tudarmstadt.", "# webanno.custom.")) else 0.0
    )


FORMAT = Format("webanno", "WebAnno TSV 3", (".tsv",), sniff, read, write)
