"""Kept checks, Data Docs and drift, and that nothing phones home."""

import os
import re
import subprocess
import sys
from dataclasses import replace

from huggingface_hub.constants import HF_HOME

from finsig import pipeline
from finsig.checks import check_log
from finsig.config.settings import load
from finsig.neural.hub import download
from tests.factory import Filing, long_mdna, save
from tests.lakes import new_lake, rows

# Python imports this in every process, executors too. It refuses a connection before one is made.
GUARD = """
import os, sys

def guard(event, arguments):
    host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0] if event == "socket.connect" else None
    if isinstance(host, str) and host not in ("127.0.0.1", "localhost", "::1", "/"):
        with open(os.environ["ATTEMPTS"], "a") as log:
            print(host, file=log)
        raise OSError("refused by the test")

sys.addaudithook(guard)
"""


def test_drift_is_a_warning_in_the_run_the_status_and_the_data_docs(finsig, tmp_path):
    lengths = {2020: 10, 2021: 11, 2022: 30}
    filings = [Filing(year, long_mdna(lengths[year]), cik=cik).sraf() for year in lengths for cik in range(1, 21)]
    lake = ["--lake", tmp_path / "lake"]
    code, out, _ = finsig("run", "--filings", save(tmp_path / "in", *filings), "--until", "sections", *lake)
    warning = r"Warning: drift: 1 of .*median length of an MD&A: [\d,]+ in 2022, [\d,]+ in 2023$"
    assert (code, len(re.findall(warning, out, re.M)), len(rows(tmp_path / "lake", "sections"))) == (0, 1, 60)
    assert re.search(warning, finsig("status", *lake)[1], re.M)
    finsig("checks", *lake)
    assert re.search("drift.*warned.*median length", (tmp_path / "lake/_checks/data_docs/index.html").read_text())


def test_a_failed_check_is_kept_and_its_pages_load_nothing_and_run_nothing(finsig, tmp_path, monkeypatch):
    hostile, stage = "<script>alert(1)</script> $x", pipeline.SECTIONS
    faulty = replace(stage, build=lambda *given: [row | {"status": hostile} for row in stage.build(*given)])
    monkeypatch.setattr(pipeline, "STAGES", [faulty])
    monkeypatch.setenv("FINSIG_TOLERATED_FAILURES", "0")
    lake = ["--lake", tmp_path / "lake"]
    finsig("run", "--filings", save(tmp_path / "in", Filing().sraf()), *lake, status=4)
    monkeypatch.undo()
    assert re.search(r"sections +2024 +0 +0 +1 +failed", finsig("status", *lake)[1])
    finsig("run", "--until", "sections", *lake)
    assert re.search(r"sections +2024 +1 +1 +0 +1 found +passed", finsig("status", *lake)[1])

    finsig("checks", *lake)
    pages = {path.name: path.read_text() for path in (tmp_path / "lake/_checks/data_docs").rglob("*.html")}
    (failure,) = (page for name, page in pages.items() if "failed" in name and "failure rate" not in page)
    assert (len(pages), "status is one of" in failure, "&lt;script&gt;alert(1)" in failure) == (4, True, True)
    assert not any(re.search("<script|<img|<link|https?://", page) for page in pages.values())


def test_old_results_are_pruned_but_never_a_years_last(tmp_path, monkeypatch):
    lake = new_lake(tmp_path)
    for year in (2001, 2002, 2002, 2002, 2002):
        check_log.keep(lake, "pairs", [year], "passed", [], [])
    monkeypatch.setattr(check_log, "_KEPT", 2)
    check_log.prune(lake)
    assert [one.years for one in check_log.history(lake)] == [(2002,), (2002,), (2001,)]


def test_a_whole_run_connects_to_nothing_beyond_this_machine(tmp_path):
    download(load().filings.encoder)
    environment = {
        name: value for name, value in os.environ.items() if not re.match("GX_|ORT_|DO_NOT|HF_HUB_DISABLE_T", name)
    }
    environment |= {
        "PYTHONPATH": str(save(tmp_path, ("sitecustomize.py", GUARD))),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "HF_HOME": HF_HOME,
        "ATTEMPTS": str(tmp_path / "attempts"),
    }
    probe = "import socket; socket.getaddrinfo('guard.invalid', 1)"
    for arguments in (["-c", probe], ["-m", "finsig", "demo"], ["-m", "finsig", "checks", "--lake", "demo-lake"]):
        done = subprocess.run([sys.executable, *arguments], env=environment, cwd=tmp_path, capture_output=True)
        assert done.returncode == (probe in arguments), done.stderr[-3000:]
    assert (tmp_path / "attempts").read_text() == "guard.invalid\n"
    # ONNX Runtime's telemetry is native code, which the guard cannot see. It would leave a device's id here.
    assert not list(tmp_path.rglob("deviceid"))


def test_lost_prose_is_a_warning_among_the_checks(finsig, tmp_path, monkeypatch):
    monkeypatch.setattr("finsig.filings.reading.reflow._is_row", lambda line: "glass" in line)
    source, lake = save(tmp_path / "in", Filing().submission()), tmp_path / "lake"
    out = finsig("run", "--filings", source, "--lake", lake, "--until", "sections")[1]
    assert "Warning: 1 of the sections built break the rule “lost_prose is at most" in out
    assert rows(lake, "sections", "lost_prose") == [(len(Filing().mdna[2]),)]
    assert "warned" in finsig("status", "--lake", lake)[1]
