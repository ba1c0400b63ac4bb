"""The tests of the real screen, on the Windows program. `packaging/check-windows.sh` runs this."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from tests.screen import test_real_screen
from tests.screen.screen import Screen


class WineScreen(Screen):
    def launch(self, command, *paths):
        """Start the program as Explorer does, with no console and no standard streams."""
        users = Path(os.environ["WINEPREFIX"], "drive_c/users")
        for settings in users.glob("*/AppData/Roaming/nerdiag/nerdiag.ini"):
            settings.unlink()
        for documents in users.glob("*/Documents"):
            if documents.is_symlink():
                documents.unlink()
                documents.symlink_to(self.folder)
        self.environment["QT_QPA_PLATFORM"] = "windows"
        program = ["nerdiag-app.exe"] if command == "open" else ["pythonw.exe", "-m", "nerdiag", command]
        self.program = self._start("wine", "start", "/wait", *program, *(f"Z:{path}" for path in paths))

    def press(self, *keys):
        # When Wine's file dialog closes, openbox gives the focus to nobody.
        if not self._run("xdotool", "getactivewindow", "getwindowname", check=False):
            self._run("xdotool", "search", "--onlyvisible", "--name", "nerdiag", "windowactivate", "--sync")
        super().press(*keys)


def a_failure_without_a_console_is_shown(screen):
    screen.launch("no-such-command")
    screen.expect("No such command", trim=True)
    screen.press("Return")
    assert screen.program.wait(60) == 2


def main(folder):
    shutil.rmtree(folder, ignore_errors=True)
    tests = [test for name, test in vars(test_real_screen).items() if name.startswith("test_")]
    for test in (*tests, a_failure_without_a_console_is_shown):
        (own := folder / test.__name__).mkdir(parents=True)
        with WineScreen(own) as screen:
            test(screen)
            if screen.program.poll() is None:
                screen.press("Escape")  # A test may end in a dialog.
                time.sleep(2)
                screen.press("ctrl+q")
                assert screen.program.wait(60) == 0
            # Wine ends once the worker has, and only then lets go of this screen.
            subprocess.run(["wineserver", "--wait"], check=True, timeout=60)
        print(f"Passed on the screen: {test.__name__}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
