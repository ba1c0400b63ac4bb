"""Naming the system libraries that Qt lacks on Linux. Qt itself aborts, and often blames the wrong one."""

import importlib.util
import os
import re
import subprocess
from pathlib import Path

from nerdiag.core.errors import NerdiagError

# Debian names a library's package after its file, apart from these.
_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0", "libz.so.1": "zlib1g"}


def check_display() -> None:
    """Raise if the application could not open a window on this Linux machine."""
    platform = os.environ.get("QT_QPA_PLATFORM") or next(
        (
            name
            for variable, name in (("WAYLAND_DISPLAY", "wayland"), ("DISPLAY", "xcb"))
            if os.environ.get(variable)
        ),
        None,
    )
    if platform is None or (platform == "xcb" and not os.environ.get("DISPLAY")):
        raise NerdiagError(
            "The application needs a display, and none is set. The other commands work without one: "
            "see nerdiag --help."
        )
    qt = importlib.util.find_spec("PySide6")
    for folder in (qt and qt.submodule_search_locations) or ():
        if missing := missing_libraries(Path(folder) / "Qt/plugins/platforms" / f"libq{platform}.so"):
            raise NerdiagError(
                f"Qt needs system libraries that are missing: {', '.join(missing)}. "
                "On Debian or Ubuntu, run: sudo apt install "
                f"{' '.join(dict.fromkeys(map(package_of, missing)))}"
            )


def missing_libraries(plugin: Path) -> list[str]:
    """Empty where `ldd` cannot tell; Qt then gets its own try."""
    try:
        listing = subprocess.run(
            ["ldd", plugin], capture_output=True, text=True, timeout=10, check=False
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def package_of(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return _PACKAGES.get(library) or f"{name}{'-' * name[-1].isdigit()}{version}"
