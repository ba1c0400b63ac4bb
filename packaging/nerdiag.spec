# One folder with two programs: nerdiag for the command line, and nerdiag-app, which opens no console.
# Run it through packaging/build.py, which draws the icon first.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from nerdiag import __version__

here = Path(SPECPATH)
icon = str(here.parent / "build" / "nerdiag.png") if sys.platform != "linux" else None
packages = ["nerdiag", "nerdiag_ui", "nerdiag_resources"]

analysis = Analysis(
    [str(here / "launch.py")],
    pathex=[str(here.parent / folder) for folder in (".", "ui", "resources")],
    # Commands, formats, checks and pages are imported by name.
    hiddenimports=[module for package in [*packages, "chardet", "pycrfsuite"] for module in collect_submodules(package)]
    + ["matplotlib.backends.backend_svg", "matplotlib.backends.backend_agg", "httpx2", "keyring"],
    datas=[file for package in [*packages, "chardet"] for file in collect_data_files(package)],
    hooksconfig={"matplotlib": {"backends": ["svg", "agg"]}},
    excludes=["tkinter", "pytest", "hypothesis", "mypy", "openpyxl", "IPython", "torch", "transformers", "spacy", "datasets", "xgboost"],
)
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("nerdiag-app", False), ("nerdiag", True))
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="nerdiag")

if sys.platform == "darwin":
    project_type = {"CFBundleTypeName": "nerdiag project", "CFBundleTypeExtensions": ["nerdiag"], "CFBundleTypeRole": "Editor", "LSHandlerRank": "Owner"}
    # The rank None lets the Dock's icon take any file or folder, and makes nerdiag the usual program of none.
    dropped = {"CFBundleTypeName": "Annotations", "LSItemContentTypes": ["public.data", "public.folder"], "CFBundleTypeRole": "Viewer", "LSHandlerRank": "None"}
    BUNDLE(
        folder,
        name="nerdiag.app",
        icon=icon,
        version=__version__,
        info_plist={
            "CFBundleExecutable": "nerdiag-app",
            "CFBundleDocumentTypes": [project_type, dropped],
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
        },
    )
