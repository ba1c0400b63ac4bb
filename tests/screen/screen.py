"""A real X screen with a window manager. Keys go in through X, and what is shown is read back by OCR.

Qt's offscreen platform and `QWidget.grab()` paint afresh, so they cannot see a window that stopped painting.
"""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

PROGRAMS = ("Xvfb", "openbox", "xdotool", "import", "tesseract")
_PATIENCE_SECONDS = 90


class Screen(ExitStack):
    """Settings, logs and the last screenshot are kept in `folder`."""

    def __init__(self, folder, size="1280x830"):
        super().__init__()
        self.folder, self.picture = folder, folder / "screen.png"
        homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"), str(folder))
        self.environment = {**os.environ, **homes, "QT_QPA_PLATFORM": "xcb", "OMP_THREAD_LIMIT": "1"}
        # A server that resets when its first client leaves can turn the window manager away.
        arguments = "-noreset", "-displayfd", "1", "-screen", "0", f"{size}x24"
        server = self._start("Xvfb", *arguments, stdout=subprocess.PIPE)
        self.environment["DISPLAY"] = ":" + server.stdout.readline().decode().strip()
        self._start("openbox")
        self._until(self._has_window_manager, "a window manager")

    def _has_window_manager(self):
        # Without one, xdotool prints 0.
        return int(self._run("xdotool", "get_num_desktops", check=False) or 0) > 0

    def _start(self, *command, stdout=subprocess.DEVNULL):
        process = self.enter_context(
            subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=stdout)
        )
        self.callback(process.terminate)
        return process

    def _run(self, *command, check=True):
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=check)
        return done.stdout

    def _until(self, condition, wanted):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"The screen never showed {wanted}: see {self.picture}"
            time.sleep(0.2)

    def launch(self, *arguments):
        """Start the installed program."""
        return self._start(Path(sys.executable).with_name("nerdiag"), *map(str, arguments))

    def press(self, *keys):
        self._run("xdotool", "key", *keys)

    def point(self, x, y):
        self._run("xdotool", "mousemove", str(x), str(y))

    def type(self, text):
        self._run("xdotool", "type", "--delay", "60", text)

    def capture(self, window, path):
        """Save what the screen shows of a window, given by its X id."""
        self._run("import", "-screen", "-window", str(window), "-strip", path)

    def words(self, trim=False):
        # Tesseract reads screen fonts well only when they are enlarged.
        edits = ["-colorspace", "Gray", "-resize", "200%", *(["-trim"] if trim else [])]
        self._run("import", "-window", "root", *edits, self.picture)
        return " ".join(self._run("tesseract", self.picture, "-", "--psm", "11").split())

    def expect(self, pattern, trim=False):
        """Wait until the words on the screen match a regular expression.

        `trim` cuts the black desktop away, on which Tesseract cannot read a small window.
        """
        self._until(lambda: re.search(pattern, self.words(trim)), repr(pattern))
