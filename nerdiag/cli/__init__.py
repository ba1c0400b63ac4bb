"""The command line: one module for each command."""

import gc
import os
import sys
from collections.abc import Sequence

INTERNAL_ERROR = 70


def main(arguments: Sequence[str] | None = None) -> None:
    from nerdiag.cli.app import app
    from nerdiag.core.shell import with_home

    _prepare_streams()
    try:
        # Left to fetch them, Click would on Windows also expand the patterns of --layout and --skip.
        app(with_home(sys.argv[1:] if arguments is None else arguments), prog_name="nerdiag")
    except Exception as error:
        if os.environ.get("NERDIAG_DEBUG"):
            raise
        print(
            f"Error: something went wrong inside nerdiag ({type(error).__name__}: {error}). Your files are "
            "unchanged. Run it again with NERDIAG_DEBUG=1 for the details, and report them.",
            file=sys.stderr,
        )
        sys.exit(INTERNAL_ERROR)
    finally:
        # Python's last sweeps would take a tenth of a short command. Only the application has cause to wait.
        if "nerdiag_ui" not in sys.modules:
            gc.freeze()


def _prepare_streams() -> None:
    # Windows would write to files and pipes in a code page that lacks α and most scripts.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            # A program without a console has none, and libraries write to them unasked.
            setattr(sys, name, stream := open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        # A console that cannot show a document's script must not stop the command.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def main_window() -> None:
    """The entry for desktop launchers, whose arguments are the files to open."""
    main(["open", *sys.argv[1:]])
