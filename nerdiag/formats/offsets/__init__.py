"""From the offsets that a file gives to checked spans in code points, and back for writers."""

from nerdiag.formats.offsets.counting import Unit, offset_converter
from nerdiag.formats.offsets.evidence import RawSpan
from nerdiag.formats.offsets.placing import place, place_all

__all__ = ["RawSpan", "Unit", "offset_converter", "place", "place_all"]
