import os

import pytest

from tests.servers import StandIn


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A stand-in server on loopback. The settings point to it for every service, and to an empty lake."""
    with StandIn() as stand_in:
        for name in (
            "EDGAR_URL",
            "EDGAR_DATA_URL",
            "DRIVE_URL",
            "DRIVE_DOWNLOAD_URL",
            "S3_ENDPOINT",
            "ALPHA_VANTAGE_URL",
            "HUB_URL",
        ):
            monkeypatch.setenv(f"FINSIG_{name}", stand_in.url)
        monkeypatch.setenv("FINSIG_CONTACT", "Test Desk desk@example.com")
        monkeypatch.setenv("FINSIG_RETRY_PAUSE", "0")
        monkeypatch.setenv("FINSIG_LAKE", os.fspath(tmp_path / "lake"))
        yield stand_in


@pytest.fixture
def raw(tmp_path):
    """The content of each fetched file, by its name."""
    return lambda: {path.name: path.read_bytes() for path in sorted((tmp_path / "lake/_raw").rglob("*/*.*"))}
