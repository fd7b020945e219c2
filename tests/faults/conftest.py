import sys

import pytest

from finsig import pipeline
from finsig.config.settings import load
from tests.factory import save, yearly
from tests.lakes import contents
from tests.transcripts import scripted_calls

BUCKETS = 6


@pytest.fixture(autouse=True)
def few_buckets(monkeypatch):
    monkeypatch.setenv("FINSIG_BUCKETS", str(BUCKETS))


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """Enough for each table to be published in several batches."""
    folder = tmp_path_factory.mktemp("inputs")
    save(
        folder / "filings",
        *(yearly(year, cik=cik).sraf() for cik in range(9100001, 9100025) for year in (2021, 2022, 2023)),
    )
    save(folder / "calls", *(call.motley_fool() for call in scripted_calls()))
    return folder


@pytest.fixture(scope="session")
def clean(inputs, tmp_path_factory):
    """The lake of one run that nothing disturbed."""
    lake = tmp_path_factory.mktemp("clean")
    pipeline.run(load(lake=lake, buckets=BUCKETS, filings=[inputs / "filings"], calls=[inputs / "calls"]))
    assert all(contents(lake).values())
    return lake


@pytest.fixture
def command(inputs):
    """The same run, as a process of its own."""
    return [sys.executable, "-m", "finsig", "run", "--filings", inputs / "filings", "--calls", inputs / "calls"]
