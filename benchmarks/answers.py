"""How long an analyst waits for an answer, and for a page to open."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.corpus import Corpus
from benchmarks.results import Figure
from benchmarks.runs import command
from finsig import open_lake

_TURNS = 3
_LARGEST = "SELECT cik FROM filing_changes GROUP BY cik ORDER BY sum(n_segments) DESC NULLS LAST LIMIT 1"
_WITH_CALLS = (
    "SELECT cik FROM calls SEMI JOIN filing_changes USING (cik) GROUP BY cik ORDER BY count(*) DESC, cik LIMIT 1"
)


def seconds(*arguments: object) -> float:
    """The median time of a command on the clock, from its start to its last line."""
    times = []
    for _ in range(_TURNS):
        started = perf_counter()
        subprocess.run([sys.executable, "-m", "finsig", *map(str, arguments)], check=True, capture_output=True)
        times.append(perf_counter() - started)
    return median(times)


def answers(corpus: Corpus, lake: Path | None) -> Iterator[Figure]:
    if lake is None:
        lake = corpus.scratch / "answers"
        command("run", "--lake", lake, "--filings", corpus.data / "corpus", "--calls", corpus.data / "calls")
    largest, with_calls = (open_lake(lake).sql(sql)["cik"][0].as_py() for sql in (_LARGEST, _WITH_CALLS))
    out = "--out", corpus.scratch / "report"
    for what, arguments in {
        "A brief": ["brief", with_calls],
        "The digest of the busiest fortnight": ["digest", "--since", "2020-02-15", "--until", "2020-02-29"],
        "The digest of all years": ["digest", "--since", "1993-01-01"],
        "A search for a rare phrase": ["search", "substantial doubt"],
        "A search for `the`, as JSON": ["search", "the", "--format", "json"],
        "The page of the company with the most text": ["report", largest, *out],
        "The page of the company with the most calls": ["report", with_calls, *out],
        "The index": ["report", *out],
        "A query over all signals": ["query", "SELECT change, count(*) FROM signals GROUP BY ALL"],
        "The view `problems`": ["query", "FROM problems"],
        "`finsig status`": ["status"],
    }.items():
        yield Figure(what, f"{seconds(*arguments, '--lake', lake):.2f} s on the clock")


def long_history(corpus: Corpus) -> Iterator[Figure]:
    """Five of the panel's companies, filed as the 30 years of one."""
    from playwright.sync_api import sync_playwright

    (folder := corpus.scratch / "thirty").mkdir()
    files = [
        file for history in sorted(corpus.histories, key=lambda own: -own[0].stat().st_size)[:5] for file in history
    ]
    for year, file in enumerate(files, 1994):
        facts = {
            "cik": "1",
            "filing_date": f"{year + 1}-03-01",
            "period_of_report": f"{year}-12-31",
            "filing_type": "10-K",
        }
        (folder / f"{year}.json").write_text(json.dumps(facts | {"item_7": json.loads(file.read_bytes())["item_7"]}))
    lake, page = corpus.scratch / "thirty-lake", corpus.scratch / "thirty.html"
    command("run", "--lake", lake, "--filings", folder, "--rouge-threshold", 1)
    written = seconds("report", 1, "--lake", lake, "--out", page)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        tab, started = browser.new_context(offline=True).new_page(), perf_counter()
        tab.goto(page.as_uri())
        tab.screenshot()
        shown = perf_counter() - started
    result = f"written in {written:.2f} s, {page.stat().st_size / 1e6:.1f} MB, on the screen in {shown:.2f} s"
    yield Figure(f"The page of {len(files)} long annual reports", result)
