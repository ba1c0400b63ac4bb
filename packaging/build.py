"""Builds dist/nerdiag, a folder that runs without Python, and tries it: python packaging/build.py"""

import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from nerdiag_resources import icon_path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
_BESIDE_THE_PROGRAMS = {
    "linux": ["install-linux.sh", "nerdiag.desktop", "nerdiag-mime.xml"],
    "win32": ["register-windows.cmd"],
}


def draw_icon(target: Path) -> None:
    """PyInstaller turns this into the .ico or .icns that the system wants."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(icon_path())).render(painter)
    target.parent.mkdir(exist_ok=True)
    image.save(str(target))


def check_pull(program: Path) -> None:
    """The HTTP client is imported by name, so a bundle could lack it. This server refuses every request."""
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/projects/1"
        done = subprocess.run([program, "pull", address, "-o", "tasks.json"], capture_output=True, text=True)
        server.shutdown()
    if "answered with a web page" not in done.stderr:
        sys.exit(f"The bundle cannot pull:\n{done.stderr}")


def main() -> None:
    draw_icon(ROOT / "build" / "nerdiag.png")
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", HERE / "nerdiag.spec"], cwd=ROOT, check=True
    )
    bundle = ROOT / "dist" / "nerdiag"
    for file in (
        icon_path(),
        ROOT / "LICENSE",
        *(HERE / name for name in _BESIDE_THE_PROGRAMS.get(sys.platform, [])),
    ):
        shutil.copy(file, bundle)
    subprocess.run([sys.executable, HERE / "smoke.py", bundle / "nerdiag"], check=True)
    check_pull(bundle / "nerdiag")


if __name__ == "__main__":
    main()
