"""`finsig follow`, and the daily fetch for its watchlist."""

import json
from datetime import date

import pytest

import finsig as api
from tests.edgar import CIK
from tests.factory import save, yearly
from tests.lakes import rows


@pytest.fixture(autouse=True)
def _in_2024(set_today):
    set_today(date(2024, 3, 5))


def test_following_fetches_three_years_of_both_forms_and_prints_only_the_brief(finsig, edgar, tmp_path):
    out = finsig("follow", "lmp.b")[1]
    assert out == finsig("brief", "LMP.B")[1]
    assert "$23.5 million" in out
    assert rows(tmp_path / "lake", "sections", "filing_year, form") == [
        *((year, "10-K") for year in (2021, 2022, 2023, 2024)),
        (2024, "10-Q"),
    ]
    assert json.loads(finsig("follow", "--format", "json")[1]) == [
        {"company": "Brindlewick", "cik": CIK, "ticker": "LMP.B", "since": "2024-03-05"}
    ]
    assert "no longer followed" in finsig("follow", "--drop", "lmp-b")[1]
    assert api.open_lake().watchlist() == []


def test_an_existing_lake_keeps_its_forms_and_its_digest_keeps_to_the_watchlist(finsig, edgar, tmp_path):
    others = (yearly(year, cik=5, company="Other Inc").submission() for year in (2022, 2023))
    finsig("run", "--filings", save(tmp_path / "in", *others))
    assert {row["cik"] for row in api.follow("Brindlewick Inc.")} == {CIK}
    assert rows(tmp_path / "lake", "sections", "DISTINCT form") == [("10-K",)]
    lake = api.open_lake()
    assert [{row["cik"] for row in lake.digest(everyone=everyone)} for everyone in (False, True)] == [{CIK}, {CIK, 5}]


def test_the_daily_steps_fetch_for_the_watchlist_and_announce_only_what_came_after(finsig, edgar, set_today, tmp_path):
    finsig("follow", CIK)
    finsig("step", "digest")
    set_today(date(2025, 3, 20))
    for step in (["step", "fetch"], ["run"], ["step", "digest"]):
        finsig(*step)
    first, second = (json.loads(path.read_text()) for path in sorted(tmp_path.glob("lake/_digests/*.json")))
    assert (first, [row["filed"] for row in second]) == ([], ["2025-03-01"])


@pytest.mark.parametrize(("name", "message"), [("NOPE", "SEC lists no ticker"), ("77", "no company with the CIK 77")])
def test_an_unknown_company_adds_nobody(finsig, edgar, name, message):
    assert message in finsig("follow", "LMP.B", name, status=1)[2]
    assert "No company is followed" in finsig("follow")[1]


def test_a_ticker_that_sec_never_listed_does_not_stop_the_daily_fetch(finsig, edgar, raw, set_today, monkeypatch):
    finsig("follow", CIK)
    before = len(raw())
    monkeypatch.setenv("FINSIG_EDGAR", "NOPE")
    set_today(date(2025, 3, 20))
    assert "SEC lists no ticker NOPE" in "".join(finsig("step", "fetch")[1:])
    assert len(raw()) == before + 1
