"""The bundle's entry. Its two programs differ only in name."""

import multiprocessing
import sys
from pathlib import Path

from nerdiag.cli import main, main_window
from nerdiag_ui.worker import process

if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.argv[1:2] == ["--worker"]:
        process.main()
    (main_window if Path(sys.executable).stem == "nerdiag-app" else main)()
