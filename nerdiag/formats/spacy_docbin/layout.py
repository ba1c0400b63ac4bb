"""How a DocBin stores tokens and spans, in spaCy's own numbers."""

import struct

ATTRIBUTES = ORTH, ENT_IOB, ENT_TYPE, SENT_START, ENT_KB_ID = 65, 77, 78, 80, 452
UNSEEN, INSIDE, OUTSIDE, BEGIN = range(4)
SPAN = struct.Struct(">QQQllll")
"""Its id, kb_id and label as codes of strings; its first and stop token; its start and end."""
