import pytest

from nerdiag.core.errors import InputError
from nerdiag.servers.address import parse_address


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (" http://host:8080/projects/3/data?tab=1&task=9#x\n", "http://host:8080/projects/3"),
        ("HTTPS://Host:443/tools/ls/projects/3/settings/labeling", "https://host/tools/ls/projects/3"),
        ("http://[::1]:8080//api/projects/12/", "http://[::1]:8080/projects/12"),
        ("https://bücher.example/projects/projects/7", "https://xn--bcher-kva.example/projects/projects/7"),
    ],
)
def test_an_address_is_taken_as_a_browser_shows_it(given, meant):
    assert str(parse_address(given)) == meant
    assert parse_address(meant) == parse_address(given)


@pytest.mark.parametrize(
    "given",
    [
        "secret",
        "file:///projects/3?secret",
        "http://kim:secret@host/projects/3",
        "http://host:secret/projects/3",
        "http://host/projects?token=secret",
        "http://host/a/../secret/projects/3",
        "http://[secret/projects/3",
    ],
)
def test_a_bad_address_is_explained_and_not_repeated(given):
    with pytest.raises(InputError, match="copy the address") as caught:
        parse_address(given)
    assert "secret" not in str(caught.value)
