"""The daily DAG's steps, run on each day of a year against a stand-in that answers as EDGAR does."""

import json
from collections import Counter
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from finsig import pipeline
from finsig.cli import main
from tests.edgar import address, columns, iso, publish_index
from tests.factory import STEADY, Filing
from tests.servers import Reply, StandIn

FIRST, LAST = date(2023, 6, 15), date(2024, 6, 15)
OUTAGE = date(2023, 9, 25), date(2023, 10, 20)
"""It is longer than the look-back, and takes in the end of a quarter."""
DAYS = ["20230630", "20230703", "20230929", "20231002", "20231229", "20240102", "20240215", "20240328", "20240401"]
DEAD, DELISTED, LATE = 1, 7, 8
"""The companies whose download always fails, whose ticker SEC drops, and whose download fails for twenty days."""
STEPS = ["fetch", *(step for step, stages in pipeline.STEPS.items() if stages[0].subject.name == "filings"), "digest"]


def reports():
    for cik, day in enumerate(DAYS, 1):
        year, who = int(day[:4]) - 1, {"cik": cik, "company": f"Filer{cik} Inc"}
        yield Filing(year - 1, filed=f"{year}{day[4:]}", **who)
        yield Filing(year, [*STEADY, "We opened a store in Wickford that sells wicks by the yard."], filed=day, **who)


def publish(edgar, today):
    """What EDGAR has early on a day."""
    public = [filing for filing in reports() if iso(filing) < str(today)]
    tickers = {
        cik: {"cik_str": cik, "ticker": f"T{cik}"} for cik in range(1, 10) if cik != DELISTED or today.year < 2024
    }
    edgar.files = {"/files/company_tickers.json": json.dumps(tickers).encode()}
    for filing in public:
        own = [other for other in public if other.cik == filing.cik]
        edgar.files[f"/submissions/CIK{filing.cik:010}.json"] = json.dumps(
            {"filings": {"recent": columns(own)}}
        ).encode()
        is_held_back = filing.cik == LATE and today < date.fromisoformat(iso(filing)) + timedelta(days=20)
        if not (is_held_back or (filing.cik == DEAD and filing.filed == DAYS[0])):
            edgar.files[address(filing)] = filing.submission()[1].encode()
    for year, quarter in ((year, quarter) for year in range(2021, 2025) for quarter in (1, 2, 3, 4)):
        if date(year, 3 * quarter - 2, 2) < today:
            own = [one for one in public if (int(one.filed[:4]), (int(one.filed[4:6]) + 2) // 3) == (year, quarter)]
            publish_index(edgar, year, quarter, [(one.cik, one) for one in own])
    edgar.faults.clear()
    if OUTAGE[0] <= today <= OUTAGE[1]:
        edgar.faults.update({path: [Reply(503)] * 99 for path in edgar.files})


def status_of(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(arguments)
    return exit.value.code


@pytest.mark.slow
@pytest.mark.parametrize("companies", ["all", ",".join(f"T{cik}" for cik in range(1, 10))])
def test_no_filing_is_missed_or_announced_twice_and_no_step_fails_for_good(
    companies, tmp_path, monkeypatch, set_today, capsys
):
    clock = SimpleNamespace(now=0.0)  # The rate limit is kept, without the wait.
    clock.time, clock.sleep = lambda: clock.now, lambda seconds: setattr(clock, "now", clock.now + seconds + 1e-6)
    monkeypatch.setattr("finsig.fetch.budget.time", clock)
    monkeypatch.setattr("finsig.engine.receipts.FEWEST_FILES", 1)
    with StandIn() as edgar, StandIn() as chat:
        settings = {"edgar": companies, "edgar_url": edgar.url, "edgar_data_url": edgar.url, "digest_url": chat.url}
        settings |= {"lake": tmp_path, "buckets": 1, "contact": "Test Desk desk@example.com", "retry_pause": 0}
        for name, value in settings.items():
            monkeypatch.setenv(f"FINSIG_{name.upper()}", str(value))
        for today in (FIRST + timedelta(days=days) for days in range((LAST - FIRST).days + 1)):
            set_today(today)
            publish(edgar, today)
            for step in STEPS:
                tries = (status_of("step", step) for _ in range(2))
                if status := next((status for status in tries if status != 75), 75):
                    assert (step, status, OUTAGE[0] <= today <= OUTAGE[1]) == ("fetch", 75, True), capsys.readouterr()
                    break
            capsys.readouterr()
            if today == date(2023, 12, 31):  # In UTC it is New Year, when the backfill's DAG runs.
                assert status_of("step", "fetch", "--years", "2024") == 0
    lines = (line for body in chat.posted for line in json.loads(body)["text"].splitlines())
    told = Counter(line.split()[0] for line in lines if line.startswith("Filer"))
    assert told == {f"Filer{cik}": 1 for cik in range(1, 10) if cik != DEAD}
