"""The command line: one module for each command."""

import gc
import os
import sys
from collections.abc import Sequence

INTERNAL_ERROR = 70
# Fewer than while reading, since a command may be the application, which runs for hours.
_ALLOCATIONS_PER_SWEEP = 200_000


def main(arguments: Sequence[str] | None = None) -> None:
    from nerdiag.cli.streams import prepared_streams
    from nerdiag.core.garbage_collection import rare_collections

    with rare_collections(_ALLOCATIONS_PER_SWEEP), prepared_streams():
        _run(sys.argv[1:] if arguments is None else arguments)


def _run(arguments: Sequence[str]) -> None:
    from nerdiag.cli.app import app
    from nerdiag.core.shell import with_home

    try:
        # Left to fetch them, Click would on Windows also expand the patterns of --layout and --skip.
        app(with_home(arguments), prog_name="nerdiag")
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
