"""File names for formats that keep each document in a file of its own."""

import re
from collections.abc import Sequence

from nerdiag.core.file_systems import DEVICE, NOT_IN_NAMES, folded, is_clutter
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.formats.common.losses import loss

_UNSAFE = re.compile(rf"{NOT_IN_NAMES.pattern}|^[. ]")
# File systems allow 255 bytes in a name. This leaves room for a number and a suffix.
_MAX_BYTES = 150


def file_stems(ids: Sequence[str]) -> tuple[list[str], list[Notice]]:
    """For each document id, a distinct name that every system allows; and a notice if any had to change."""
    stems: list[str] = []
    taken: set[str] = set()
    for name in ids:
        safe = _UNSAFE.sub("_", name.encode(errors="replace")[:_MAX_BYTES].decode(errors="ignore"))
        stem = safe = f"_{safe}" if not safe or DEVICE.match(safe) or is_clutter(safe) else safe
        number = len(stems)
        while folded(stem) in taken:
            number += 1
            stem = f"{safe}_{number}"
        taken.add(folded(stem))
        stems.append(stem)
    changed = [(name, stem) for name, stem in zip(ids, stems, strict=True) if name != stem]
    if not changed:
        return stems, []
    example = f"such as '{changed[0][0]}' to '{changed[0][1]}'"
    return stems, [
        loss("ids", f"{count(len(changed), 'document id')} will change to suit file names, {example}.")
    ]
