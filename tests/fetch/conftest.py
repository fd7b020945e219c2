import json
import os

import pytest

from tests.edgar import CIK, REPORTS, address, columns
from tests.factory import Filing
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


@pytest.fixture
def edgar(server):
    quarterly = Filing(2023, form="10-Q", serial=2)
    page = {"name": f"CIK{CIK:010}-submissions-001.json", "filingFrom": "2018-03-01", "filingTo": "2021-03-01"}
    replies = {
        "/files/company_tickers.json": {"0": {"cik_str": CIK, "ticker": "LMP-B", "title": "Brindlewick"}},
        f"/submissions/CIK{CIK:010}.json": {"filings": {"recent": columns([*REPORTS[4:], quarterly]), "files": [page]}},
        f"/submissions/{page['name']}": columns(REPORTS[:4]),
    }
    server.files |= {path: json.dumps(reply).encode() for path, reply in replies.items()}
    server.files |= {address(filing): filing.submission()[1].encode() for filing in [*REPORTS, quarterly]}
    return server
