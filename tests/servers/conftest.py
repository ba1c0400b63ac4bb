import keyring
import pytest

from nerdiag.servers import connection, doccano
from tests.servers.replay import LEGACY, DoccanoReplay, LabelStudioReplay


@pytest.fixture(autouse=True)
def ring(monkeypatch, tmp_path):
    """A computer of its own: a keyring in memory, no server known, and no time to wait."""
    kept = {}
    monkeypatch.setattr(keyring, "get_password", lambda *key: kept.get(key))
    monkeypatch.setattr(
        keyring, "set_password", lambda service, server, token: kept.update({(service, server): token})
    )
    monkeypatch.setattr("nerdiag.servers.logins._known_file", lambda: tmp_path / "config" / "servers.txt")
    monkeypatch.setattr(connection, "PAUSES", (0, 0))
    monkeypatch.setattr(doccano, "POLL_SECONDS", 0)
    monkeypatch.chdir(tmp_path)
    return kept


@pytest.fixture
def studio(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", LEGACY)
    with LabelStudioReplay() as replay:
        yield replay


@pytest.fixture
def doccano_server():
    with DoccanoReplay() as replay:
        yield replay
