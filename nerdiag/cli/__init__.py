"""The command line: one module for each command."""


def main() -> None:
    from nerdiag.cli.app import app

    app(prog_name="nerdiag")
