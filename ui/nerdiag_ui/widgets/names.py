"""Annotators' names where there is little room."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache


@lru_cache(maxsize=8)
def short_names(names: tuple[str, ...]) -> Mapping[str, str]:
    """An e-mail address loses its domain, unless two people would then look alike."""
    short = {name: name.partition("@")[0] or name for name in names}
    uses = Counter(short.values())
    return {name: cut if uses[cut] == 1 else name for name, cut in short.items()}
