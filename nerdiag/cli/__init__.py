"""The command line: one module for each command."""

import gc
import os
import sys
from collections.abc import Sequence

INTERNAL_ERROR = 70


def main(arguments: Sequence[str] | None = None) -> None:
    from nerdiag.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a document's script must not stop the command.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="nerdiag")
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


def main_window() -> None:
    """The entry for desktop launchers, whose arguments are the files to open."""
    main(["open", *sys.argv[1:]])
