"""`nerdiag demo`."""

from nerdiag.cli.open import launch


def command() -> None:
    """Open the application on a small synthetic corpus."""
    launch(demo=True)
