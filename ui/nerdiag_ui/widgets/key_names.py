"""Keys as this computer's keyboard names them."""

import sys

_ON_A_MAC = {"Ctrl+Shift+": "⇧⌘", "Ctrl+": "⌘", "Ctrl": "⌘"}


def native(hint: str) -> str:
    """On a Mac, Qt gives the Command key every shortcut of Ctrl. Pass no words of the user's."""
    for usual, own in _ON_A_MAC.items() if sys.platform == "darwin" else ():
        hint = hint.replace(usual, own)
    return hint
