"""Twitter-GMNER and Twitter-FMNERG: tagged posts under `IMGID:` lines, with boxes and images beside them."""

from nerdiag.formats.catalogue.gmner.reader import read, sniff
from nerdiag.formats.contract import Format

FORMAT = Format("gmner", "GMNER posts", (".txt", ".tsv", ".conll"), sniff, read)
