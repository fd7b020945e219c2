import hashlib
import json
import logging
from datetime import date
from urllib.parse import parse_qsl

import pytest

from finsig.fetch.outcome import ATTEMPTS
from finsig.text import days
from tests.lakes import rows
from tests.servers import Reply, StandIn
from tests.transcripts import Call, as_parquet

KEY = "SECRET123"
LISTING = "/api/datasets/wick/calls/tree/main?recursive=true"


def address(quarter):
    return f"/query?function=EARNINGS_CALL_TRANSCRIPT&symbol=WICK&quarter=2023Q{quarter}&apikey={KEY}"


@pytest.fixture
def service(server, monkeypatch, tmp_path, caplog):
    """A stand-in for Alpha Vantage that lacks the third quarter. Checks that the key reaches no file and no log."""
    monkeypatch.setenv("FINSIG_ALPHA_VANTAGE_KEY", KEY)
    monkeypatch.setenv("FINSIG_ALPHA_VANTAGE_RATE", "1000")
    caplog.set_level(logging.DEBUG, "httpx")
    for quarter in (1, 2, 4):
        server.files[address(quarter)] = (
            Call(2023, quarter).alpha_vantage()[1].replace("{", f'{{"key": "{KEY}", ', 1).encode()
        )
    server.files[address(3)] = b'{"symbol": "WICK", "quarter": "2023Q3", "transcript": []}'
    yield server
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(KEY in record.getMessage() for record in caplog.get_records("call"))


def test_fetched_calls_are_read_by_the_next_run_and_nothing_is_asked_twice(finsig, service, tmp_path):
    service.faults[address(1)] = [Reply(503), Reply(200, b'{"symbol": "WI')]
    assert finsig("fetch", "calls", "--ticker", "wick", "--years", "2023")[:2] == (
        0,
        "Fetched 3, already in the lake 0, failed 0.\n",
    )
    service.requests.clear()
    finsig("fetch", "calls", "--ticker", "WICK", "--years", "2023")
    assert service.requests == []
    finsig("run", "--until", "calls")
    assert rows(tmp_path / "lake", "calls", "call_id") == [(f"WICK-2023Q{quarter}",) for quarter in (1, 2, 4)]


@pytest.mark.parametrize(
    ("reply", "code", "fetched"),
    [
        ({"Information": f"We have detected your API key as {KEY} and our rate limit is 25 a day."}, 75, 1),
        ({"Note": f"This is a premium endpoint, {KEY.lower()}."}, 1, 1),
        ({"Error Message": f"Invalid API call with {KEY}."}, 75, 2),
    ],
)
def test_a_refusal_that_comes_as_a_success_is_told_without_the_key(finsig, service, raw, reply, code, fetched):
    service.faults[address(2)] = [Reply(200, json.dumps(reply).encode())]
    status, out, err = finsig("fetch", "calls", "--ticker", "WICK", "--years", "2023", status=code)
    assert (status, len(raw()), "***" in out + err, KEY in (out + err).upper()) == (code, fetched, True, False)
    assert finsig("fetch", "calls", "--ticker", "WICK", "--quarter", "2023Q2")[1].startswith("Fetched 1")


def test_with_a_free_key_the_daily_fetch_finishes_a_backfill_and_asks_for_every_ticker(
    finsig, service, raw, set_today, monkeypatch
):
    tickers, asked = [f"W{first}{second}" for first in "ABC" for second in "ABCDEFGHIJ"], []

    class FreeKey(dict):
        def get(self, path):
            query = dict(parse_qsl(path))
            asked.append((days.today(), query["symbol"], query["quarter"]))
            if sum(day == days.today() for day, *_ in asked) > 25:
                return b'{"Information": "Our standard API rate limit is 25 requests per day."}'
            turns = [{"speaker": "Ann Lee", "content": "Hello."}] * query["quarter"].startswith("2020")
            return json.dumps({"symbol": query["symbol"], "quarter": query["quarter"], "transcript": turns}).encode()

    service.files = FreeKey()
    monkeypatch.setenv("FINSIG_ALPHA_VANTAGE", ",".join(tickers))
    for day in range(1, 15):
        set_today(date(2024, 3, day))
        finsig("step", "fetch_calls", *["--years", "2020"] * (day == 1))
    assert len(raw()) == 4 * len(tickers)
    assert {ticker for _, ticker, quarter in asked if quarter > "2023"} == set(tickers)


def test_a_failed_request_does_not_show_its_address(finsig, service):
    service.faults[address(1)] = [Reply(200, b"{}", cut=0)] * 4
    _, out, err = finsig("fetch", "calls", "--ticker", "WICK", "--quarter", "2023Q1", status=75)
    assert ("could not be reached" in out, KEY in out + err) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "say what to fetch"),
        (["--ticker", "WICK"], "needs your API key"),
        (["--dataset", "../x"], "not a data set's name"),
    ],
)
def test_a_wrong_request_asks_nothing(finsig, server, arguments, cause):
    assert (cause in finsig("fetch", "calls", *arguments, status=1)[2], server.requests) == (True, [])


def publish(server, calls):
    """A data set whose listing has two pages."""
    table, lines = as_parquet([call.row() for call in calls])[1], Call(2020).json_lines()[1].encode()
    large = {
        "type": "file",
        "path": "data/part 0.parquet",
        "oid": "0",
        "lfs": {"oid": hashlib.sha256(table).hexdigest()},
    }
    git_hash = hashlib.sha1(b"blob %d\0%s" % (len(lines), lines)).hexdigest()
    small = {"type": "file", "path": "a.jsonl", "size": len(lines), "oid": git_hash}
    server.files |= {
        LISTING: json.dumps(
            [{"type": "directory", "path": "data"}, {"type": "file", "path": "README.md"}, small]
        ).encode(),
        f"{LISTING}&cursor=2": json.dumps([large]).encode(),
        "/datasets/wick/calls/resolve/main/data/part%200.parquet": table,
        "/datasets/wick/calls/resolve/main/a.jsonl": lines,
    }
    server.headers[LISTING] = {"Link": f'<{server.url}{LISTING}&cursor=2>; rel="next"'}


def test_a_data_set_is_fetched_and_a_file_that_changes_replaces_itself(finsig, server, tmp_path):
    for calls, said in [
        ([Call(2021), Call(2022)], "Fetched 2"),
        ([Call(2022), Call(2023)], "Fetched 1, already in the lake 1"),
    ]:
        publish(server, calls)
        assert finsig("fetch", "calls", "--dataset", "wick/calls")[1].startswith(said)
        finsig("run", "--until", "calls")
        assert rows(tmp_path / "lake", "calls", "fiscal_year") == [(2020,), *((call.year,) for call in calls)]


@pytest.mark.parametrize("files", ["data/part?0.parquet", "*.parquet", "data"])
def test_a_fetch_can_name_the_files_of_a_data_set(files, finsig, server, raw):
    publish(server, [Call()])
    finsig("fetch", "calls", "--dataset", f"wick/calls/{files}")
    assert list(raw()) == ["part_0.parquet"]
    assert "It has a.jsonl, data/" in finsig("fetch", "calls", "--dataset", "wick/calls/b.csv", status=1)[2]


def test_a_download_with_the_wrong_checksum_is_not_kept(finsig, server, raw):
    publish(server, [Call()])
    server.files["/datasets/wick/calls/resolve/main/a.jsonl"] += b" "
    assert ("listed checksum" in finsig("fetch", "calls", "--dataset", "wick/calls", status=75)[1], list(raw())) == (
        True,
        ["part_0.parquet"],
    )
    assert "no data set named wick/none" in finsig("fetch", "calls", "--dataset", "wick/none", status=1)[2]


def test_the_download_of_a_data_set_resumes_in_a_later_fetch(finsig, server, raw):
    publish(server, [Call()])
    path = "/datasets/wick/calls/resolve/main/a.jsonl"
    server.faults[path] = [10] * ATTEMPTS
    assert (finsig("fetch", "calls", "--dataset", "wick/calls", status=75)[0], list(raw())) == (75, ["part_0.parquet"])
    server.requests.clear()
    assert finsig("fetch", "calls", "--dataset", "wick/calls")[0] == 0
    ranges = [request.headers["Range"] for request in server.requests if request.path == path]
    assert (ranges, raw()["a.jsonl"]) == ([f"bytes={10 * ATTEMPTS}-"], server.files[path])


def test_the_token_goes_only_to_the_hub(finsig, server, raw, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "dummy")
    publish(server, [Call()])
    path = "/datasets/wick/calls/resolve/main/a.jsonl"
    with StandIn() as other_host:
        other_host.files["/a.jsonl"] = server.files[path]
        server.faults[path] = [Reply(302, headers={"Location": f"{other_host.url}/a.jsonl"})]
        server.headers[f"{LISTING}&cursor=2"] = {"Link": f'<{other_host.url}/more>; rel="next"'}
        finsig("fetch", "calls", "--dataset", "wick/calls")
    assert raw()["a.jsonl"] == server.files[path]
    assert {request.headers["Authorization"] for request in server.requests} == {"Bearer dummy"}
    assert {request.headers["Authorization"] for request in other_host.requests} == {None}


def test_with_few_requests_a_day_every_ticker_gets_its_turn_and_the_step_succeeds(
    finsig, service, set_today, monkeypatch
):
    tickers, spent = (
        ["AAA", "BBB", "CCC"],
        json.dumps({"Information": "Our rate limit is 25 requests per day."}).encode(),
    )
    monkeypatch.setenv("FINSIG_ALPHA_VANTAGE", ",".join(tickers))

    class FourADay(dict):
        def get(self, path):
            return b'{"transcript": []}' if len(service.requests) <= 4 else spent

    service.files, asked = FourADay(), []
    for day in (1, 2, 3):
        set_today(date(2024, 5, day))
        service.requests.clear()
        assert "Alpha Vantage refused" in finsig("step", "fetch_calls")[1]
        asked.append(service.requests[0].path.split("symbol=")[1][:3])
    assert asked == tickers
