import inspect
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# The developer's own tokens stay out of the tests.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
for variable in ("LABEL_STUDIO_API_KEY", "DOCCANO_TOKEN", "DOCCANO_USERNAME", "DOCCANO_PASSWORD"):
    os.environ.pop(variable, None)

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=1000, derandomize=False)
settings.load_profile("quick")


def _in_tests_with(method, **defaults):
    """The method with other defaults, but not for nerdiag itself, which must get them right."""

    def call(*arguments, **options):
        if sys._getframe(1).f_globals["__name__"].startswith("tests."):
            options = defaults | inspect.signature(method).bind(*arguments, **options).arguments
            return method(**options)
        return method(*arguments, **options)

    return call


if sys.platform == "win32":
    # Without a screen, Qt looks for no fonts there.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
    # So that the files which tests write have the same bytes everywhere.
    Path.write_text = _in_tests_with(Path.write_text, encoding="utf-8", newline="")
    Path.read_text = _in_tests_with(Path.read_text, encoding="utf-8")


def pytest_make_parametrize_id(val, argname):
    """pytest puts a test's id in an environment variable, whose length Windows limits."""
    return argname if isinstance(val, str | bytes) and len(val) > 1000 else None


@pytest.fixture(scope="session", autouse=True)
def _records_apart(tmp_path_factory):
    """The records of exports stay out of the developer's own application folder."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session")
def qapp_cls():
    from nerdiag_ui.app import Application

    return Application


@pytest.fixture(scope="session")
def shared_data():
    """Public corpora. Their licences keep them out of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public corpora are not in ../shared/data")
    return folder
