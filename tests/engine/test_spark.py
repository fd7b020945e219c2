"""Which jobs run on Spark, and that Spark gives the rows of the command's own process."""

import os
import signal
import subprocess
import sys

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.demo import CALL_SAMPLE, SAMPLE
from finsig.engine import runners
from tests.factory import Filing, save
from tests.lakes import contents, problems, rows
from tests.servers import running, wait_for


def test_a_small_job_needs_no_spark_and_spark_gives_the_same_rows(tmp_path, monkeypatch):
    odd = save(tmp_path / "odd", ("empty.txt", ""), Filing().crawler(sic="511210"), Filing(cik=7).sraf())
    sources = {"filings": [SAMPLE, odd], "calls": [CALL_SAMPLE], "forms": "10-K,10-Q"}
    for damage in ([], [(Filing(cik=7).sraf()[0], "")]):
        save(odd, *damage)
        with monkeypatch.context() as patch:
            patch.setattr("finsig.engine.session.spark_context", lambda _: pytest.fail("Spark was started"))
            pipeline.run(load(lake=tmp_path / "alone", **sources))
        with monkeypatch.context() as patch:
            patch.setattr(runners.InProcess, "read", lambda *_: pytest.fail("Spark was not used"))
            pipeline.run(load(lake=tmp_path / "spark", master="local[1]", **sources))
    assert contents(tmp_path / "spark") == contents(tmp_path / "alone")
    assert problems(tmp_path / "spark") == problems(tmp_path / "alone")
    assert all(contents(tmp_path / "alone").values()) and len(problems(tmp_path / "alone")) == 3


@pytest.mark.parametrize(
    ("master", "count", "size", "submitted", "on_spark"),
    [
        (None, runners.SMALL_JOB, 10**6, False, False),
        (None, runners.SMALL_JOB + 1, 10**6, False, True),
        (None, 1, 10**9, False, True),
        ("local[1]", 1, 1, False, True),
        (None, 1, 1, True, True),
    ],
)
def test_large_jobs_named_masters_and_submitted_jobs_stay_on_spark(
    monkeypatch, master, count, size, submitted, on_spark
):
    monkeypatch.setattr("finsig.engine.session.spark_context", lambda _: None)
    if submitted:
        monkeypatch.setenv("PYSPARK_GATEWAY_PORT", "1")
    assert isinstance(runners.choose_runner(master, count, size), runners.InProcess) != on_spark


def test_spark_adds_no_noise_and_ctrl_c_gives_one_line(tmp_path):
    command = [
        sys.executable,
        "-m",
        "finsig",
        "run",
        "--filings",
        SAMPLE,
        "--lake",
        tmp_path / "lake",
        "--master",
        "local[1]",
    ]
    with running(command, log := tmp_path / "log") as process:
        wait_for(lambda: list(tmp_path.glob("lake/_finsig/catalogue/*/*/*")), log=log, pause=0.05)
        os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
        assert process.wait(30) == 130
    said = [line for line in log.read_text().splitlines() if line and "━" not in line]
    assert said == ["finsig: interrupted. What was finished is kept"]
    subprocess.run([*command[:-2], "--until", "sections"], check=True, capture_output=True)
    assert len(rows(tmp_path / "lake", "sections")) == 6
