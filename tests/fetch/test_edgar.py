import json
import subprocess
import time
from datetime import date

import pytest

from finsig.fetch.edgar_listings import _declared_lines
from tests.edgar import CIK, REPORTS, address, columns, publish_index
from tests.factory import Filing, Quarterly, save, yearly
from tests.lakes import rows
from tests.servers import Reply

ERROR_PAGE = b"<html><body>This page is temporarily unavailable.</body></html>"


def years_held(raw):
    return [int(name[:4]) for name in raw()]


def test_fetch_and_run_give_signals_for_every_year_asked_for(finsig, edgar, raw, tmp_path):
    code, out, _ = finsig("fetch", "edgar", "--ticker", "lmp.b", "--years", "2023-2025")
    assert (code, out) == (0, "Fetched 4, already in the lake 0, failed 0.\n")
    assert list(raw().values()) == [edgar.files[address(filing)] for filing in REPORTS[4:]]
    assert all("desk@example.com" in request.headers["User-Agent"] for request in edgar.requests)
    assert finsig("run")[0] == 0
    assert rows(tmp_path / "lake", "signals", "filing_year") == [(2023,), (2024,), (2025,)]
    assert finsig("fetch", "tickers")[1].startswith("Fetched 1 tickers")
    assert rows(tmp_path / "lake", "filing_changes", "DISTINCT ticker") == [("LMP.B",)]


def test_older_pages_are_read_when_the_years_or_their_priors_need_them(finsig, edgar, raw):
    finsig("fetch", "edgar", "--cik", CIK, "--years", "2025")
    assert edgar.asked("submissions-001") == edgar.asked("tickers") == []
    finsig("fetch", "edgar", "--cik", CIK, "--years", "2022")
    assert years_held(raw) == [2021, 2022, 2024, 2025]


def test_nothing_is_fetched_twice(finsig, edgar):
    finsig("fetch", "edgar", "--cik", CIK, "--years", "2024")
    assert "Fetched 1, already in the lake 2" in finsig("fetch", "edgar", "--cik", CIK, "--years", "2024-2025")[1]
    assert len(edgar.asked("/Archives")) == 3


def test_a_prior_that_sraf_has_given_is_not_fetched(finsig, edgar, raw, tmp_path):
    finsig("run", "--filings", save(tmp_path / "sraf", yearly(2023).sraf()), "--until", "sections")
    finsig("fetch", "edgar", "--cik", CIK, "--years", "2025")
    assert years_held(raw) == [2025]


def test_a_date_range_takes_every_annual_report_once_with_its_prior(finsig, edgar, tmp_path):
    prior, asked, too_late = yearly(2022), yearly(2023), Filing(2023, cik=7, filed="20240328")
    others = [(CIK, Filing(2023, form=form, serial=5)) for form in ("10-Q", "NT 10-K")]
    publish_index(edgar, 2023, 1, [(CIK, prior), (7, Filing(2022, cik=7))])
    publish_index(edgar, 2024, 1, [(CIK, asked), (9100777, asked), (7, too_late), *others])
    for _ in range(2):
        assert finsig("fetch", "edgar", "--since", "2024-02-15", "--until", "2024-03-01")[0] == 0
    assert sorted(edgar.asked("/data/")) == [address(prior), address(asked)]
    assert len(edgar.asked("2024/QTR1")) == 1
    first_registrant, co_registrant = (
        next((tmp_path / f"lake/_raw/edgar/{cik}").glob("2024*")) for cik in (CIK, 9100777)
    )
    assert first_registrant.samefile(co_registrant)


@pytest.mark.parametrize(
    "index", [None, ERROR_PAGE, b"CIK|Company Name|Form Type|Date Filed|Filename\n---\n91|Wick|10"]
)
def test_an_index_that_is_missing_or_damaged_is_a_failure_and_not_an_empty_quarter(finsig, edgar, index):
    edgar.files["/Archives/edgar/full-index/2024/QTR1/master.idx"] = index
    code, out, _ = finsig("fetch", "edgar", "--since", "2024-02-15", "--until", "2024-03-01", status=75)
    assert (code, "2024/QTR1/master.idx" in out) == (75, True)


@pytest.mark.parametrize(
    "fault",
    [Reply(200, ERROR_PAGE), Reply(200), Reply(503), 900, Reply(200, REPORTS[-1].submission()[1][:900].encode())],
    ids=["error page", "empty", "server error", "connection dropped", "cut off at the source"],
)
def test_a_bad_reply_is_tried_again_and_never_kept(finsig, edgar, raw, fault):
    edgar.faults[address(REPORTS[-1])] = [fault] * 5
    code, out, _ = finsig("fetch", "edgar", "--cik", CIK, "--years", "2025", status=75)
    assert (code, years_held(raw)) == (75, [2024])
    assert REPORTS[-1].accession in out
    assert finsig("fetch", "edgar", "--cik", CIK, "--years", "2025")[0] == 0
    assert list(raw().values())[-1] == edgar.files[address(REPORTS[-1])]


@pytest.mark.parametrize(
    "refusal", [Reply(403), Reply(429), Reply(200, b"<html><title>Request Rate Threshold Exceeded</title></html>")]
)
def test_after_a_refusal_no_fetch_sends_a_request_for_ten_minutes(finsig, edgar, raw, monkeypatch, refusal):
    monkeypatch.setenv("FINSIG_EDGAR_RATE", "3")
    edgar.faults[address(REPORTS[0])] = [refusal]
    for _ in range(2):
        code, _, err = finsig("fetch", "edgar", "--cik", CIK, status=75)
        assert (code, "again in 10 minutes" in err) == (75, True)
        assert edgar.asked()[-1] == address(REPORTS[0])
        assert edgar.asked().count(address(REPORTS[0])) == 1
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 601)
    assert finsig("fetch", "edgar", "--cik", CIK, "--years", "2018")[0] == 0
    assert 2018 in years_held(raw)


def test_processes_share_one_budget(edgar):
    for cik in (1, 2, 3):
        filings = [Filing(year, cik=cik) for year in range(2010, 2020)]
        edgar.files[f"/submissions/CIK{cik:010}.json"] = json.dumps({"filings": {"recent": columns(filings)}}).encode()
        edgar.files |= {address(filing): filing.submission()[1].encode() for filing in filings}
    processes = [subprocess.Popen(["finsig", "fetch", "edgar", "--cik", cik]) for cik in "123"]
    assert [process.wait() for process in processes] == [0, 0, 0]
    times = sorted(request.time for request in edgar.requests)
    assert len(times) == 33
    assert min(later - earlier for earlier, later in zip(times, times[10:], strict=False)) >= 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cik", CIK, "--contact", "nobody"], "e-mail address"),
        (["--cik", CIK, "--contact", "a@example.com\r\nX-Other: 1"], "e-mail address"),
        ([], "say what to fetch"),
        (["--ticker", "", "--years", "2024"], "is empty"),
        (["--cik", "LMP"], "a CIK is a number"),
        (["--since", "03/01/2024"], "YYYY-MM-DD"),
        (["--years", "2999"], "no filing can have these dates"),
    ],
)
def test_a_wrong_request_is_refused_before_edgar_is_asked(finsig, edgar, arguments, cause):
    code, _, err = finsig("fetch", "edgar", *arguments, status=1)
    assert (code, cause in err, edgar.asked()) == (1, True, [])


def test_an_unknown_ticker_is_named(finsig, edgar):
    assert "no ticker GONE" in finsig("fetch", "edgar", "--ticker", "LMP-B,GONE", status=1)[2]


def test_the_dags_step_fetches_what_the_settings_name_and_bears_one_missing_filing(finsig, edgar, raw, monkeypatch):
    monkeypatch.setenv("FINSIG_EDGAR", "LMP-B")
    del edgar.files[address(REPORTS[-1])]
    code, out, _ = finsig("step", "fetch", "--years", "2024-2025")
    assert (code, "failed 1" in out, years_held(raw)) == (0, True, [2023, 2024])


def test_the_refresh_looks_back_from_its_last_whole_fetch_however_long_ago(finsig, edgar, raw, monkeypatch, set_today):
    monkeypatch.setenv("FINSIG_EDGAR", "LMP-B")
    for day, years in [(date(2022, 3, 5), [2021, 2022]), (date(2024, 12, 1), [2021, 2022, 2023, 2024])]:
        set_today(day)
        assert (finsig("step", "fetch")[0], years_held(raw)) == (0, years)


@pytest.fixture
def real_edgar(server, real_data):
    api = real_data / "edgar-api"
    server.files |= {f"/submissions/{path.name}": path.read_bytes() for path in api.glob("CIK*.json")}
    server.files["/files/company_tickers.json"] = (api / "company_tickers.json").read_bytes()
    server.files["/Archives/edgar/full-index/2025/QTR3/master.idx"] = (api / "master.2025QTR3.idx").read_bytes()
    for path in real_data.glob("filings/edgar/full/320193/*"):
        server.files[f"/Archives/edgar/data/320193/{path.name}"] = path.read_bytes()
    return server


def test_real_replies_lead_to_real_signals(finsig, real_edgar, raw, tmp_path):
    assert finsig("fetch", "edgar", "--ticker", "AAPL", "--years", "1996-1997")[0] == 0
    assert years_held(raw) == [1995, 1996, 1997]
    assert finsig("run")[0] == 0
    assert rows(tmp_path / "lake", "signals", "DISTINCT filing_year") == [(1996,), (1997,)]


def test_a_real_index_lists_its_annual_reports(finsig, real_edgar):
    index = real_edgar.files["/Archives/edgar/full-index/2025/QTR3/master.idx"].decode("latin-1")
    expected = {line[-24:] for line in index.splitlines() if "|10-K|" in line or "|10-K/A|" in line}
    finsig("fetch", "edgar", "--since", "2025-07-01", "--until", "2025-07-31", status=75)  # It has only the index.
    assert sorted(path[-24:] for path in real_edgar.asked("/data/")) == sorted(expected)
    assert len(expected) >= 10


def test_quarterly_reports_come_with_all_that_they_are_compared_with_and_the_lake_remembers(finsig, edgar, tmp_path):
    ends = ["20220930", "20230331", "20230630", "20230930", "20240331", "20240630"]
    quarters = [Quarterly(period=end) for end in ends]
    listing = {"filings": {"recent": columns([*REPORTS[4:], *quarters])}}
    edgar.files[f"/submissions/CIK{CIK:010}.json"] = json.dumps(listing).encode()
    edgar.files |= {address(filing): filing.submission()[1].encode() for filing in quarters}
    out = finsig(
        "fetch", "edgar", "--cik", CIK, "--since", "2024-08-01", "--until", "2024-09-01", "--forms", "10-K,10-Q"
    )[1]
    assert "forms changes from 10-K to 10-K,10-Q" in out
    assert sorted(edgar.asked("/data/")) == sorted(map(address, [*quarters[2:], yearly(2023)]))
    finsig("run", "--until", "sections")
    assert rows(tmp_path / "lake", "sections", "form, count(*) OVER (PARTITION BY form)")[-1] == ("10-Q", 4)


def test_an_index_that_was_kept_for_annual_reports_is_not_trusted_for_quarterly_ones(finsig, edgar, tmp_path):
    quarterly = Quarterly(period="20231231")
    edgar.files[address(quarterly)] = quarterly.submission()[1].encode()
    publish_index(edgar, 2024, 1, [(CIK, yearly(2023)), (CIK, quarterly)])
    dates = ("--since", "2024-02-01", "--until", "2024-03-01")
    finsig("fetch", "edgar", *dates)
    (tmp_path / "lake/_finsig/edgar-index/2024/QTR1/master.idx.10-Q").unlink()  # An earlier finsig kept no such file.
    for _ in range(2):
        finsig("fetch", "edgar", *dates, "--forms", "10-K,10-Q")
    assert sorted(edgar.asked("/data/")) == sorted([address(yearly(2023)), address(quarterly)])
    assert len(edgar.asked("2024/QTR1")) == 2


def test_a_submission_of_the_1990s_may_be_a_bare_document(finsig, edgar, raw):
    whole = edgar.files[address(REPORTS[-1])]
    edgar.files[address(REPORTS[-1])] = whole[whole.index(b"<DOCUMENT>") : whole.index(b"</SEC-DOCUMENT>")]
    finsig("fetch", "edgar", "--cik", CIK, "--years", "2025")
    assert years_held(raw) == [2024, 2025]


def test_an_outage_of_the_list_of_tickers_may_pass(finsig, edgar):
    edgar.faults["/files/company_tickers.json"] = [Reply(503)] * 9
    finsig("fetch", "edgar", "--ticker", "LMP-B", status=75)


def test_a_recorded_index_that_is_a_header_alone_is_empty(real_data):
    assert _declared_lines((real_data / "edgar-api/empty-form.idx").read_bytes()) == []


def test_a_backfill_fails_without_a_list_and_leaves_a_failed_download_to_the_daily_fetch(
    finsig, edgar, raw, monkeypatch
):
    monkeypatch.setenv("FINSIG_EDGAR", str(CIK))
    edgar.faults[f"/submissions/CIK{CIK:010}-submissions-001.json"] = [Reply(404)]
    finsig("step", "fetch", "--years", "2020", status=75)
    edgar.faults[address(REPORTS[2])] = [Reply(404)]
    finsig("step", "fetch", "--years", "2020")
    assert years_held(raw) == [2019]
    finsig("step", "fetch")
    assert years_held(raw) == [2019, 2020]
