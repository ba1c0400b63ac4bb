"""Twitter-GMNER and Twitter-FMNERG: tagged posts under `IMGID:` lines, with boxes and images beside them."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.gmner.reader import read, sniff

FORMAT = Format("gmner", "GMNER posts", (".txt", ".tsv", ".conll"), sniff, read)
