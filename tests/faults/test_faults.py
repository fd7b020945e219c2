"""After each fault and a rerun, the lake has the rows of one clean run."""

import os
import random
import shutil
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.filings.tables import SEGMENTS
from finsig.lake.lake import Partition
from finsig.tables import TABLES, database
from tests.lakes import contents, files, new_lake
from tests.servers import Relay, running, wait_for

WORKER_TABLES = ("signals", "term_plans")


def published(lake):
    return {name: stamp for name, stamp in files(lake).items() if not name.startswith("_")}


def kill_executor(driver):
    """On a local master, tasks run in Python processes that fork from a daemon."""
    workers = [one for one in psutil.Process(driver.pid).children(recursive=True) if _forked_from_daemon(one)]
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
    with suppress(subprocess.TimeoutExpired):
        driver.wait(3)
    return bool(workers)


def _forked_from_daemon(process):
    with suppress(psutil.Error):
        return "pyspark.daemon" in process.parent().cmdline()


def interrupt(command, lake, victim, rng, log):
    """Kill at a random moment after the run has begun to publish. Says whether it was still at work."""
    before = len(published(lake))
    master = ["--master", "local[2]"] if victim in ("driver", "executor") else []
    with running([*command, "--lake", lake, *master], log) as process:
        more = rng.randint(1, 12)
        wait_for(lambda: len(published(lake)) >= before + more or process.poll() is not None, log=log, pause=0.02)
        time.sleep(rng.random() * 0.2)
        if process.poll() is not None:
            assert process.returncode == 0, log.read_text()[-4000:]
            return False
        if victim == "executor":
            was_hit = kill_executor(process)
            assert process.poll() in (None, 0, 75), log.read_text()[-4000:]
            return was_hit
        process.kill()
        return True


@pytest.mark.parametrize(
    ("kills", "victims"),
    [
        (3, ["executor", "small job", "worker"]),
        pytest.param(20, ["driver", "executor", "small job", "worker"], marks=pytest.mark.slow),
    ],
)
def test_after_kills_a_rerun_redoes_only_what_was_unfinished(command, inputs, clean, tmp_path, kills, victims):
    rng, expected, hits = random.Random(kills), contents(clean), Counter()
    on_spark, in_worker = tmp_path / "spark", shutil.copytree(clean, tmp_path / "worker")
    finished = {on_spark: {}, in_worker: {}}

    def verify(lake):
        """Each file is whole at any time, and none that was finished is written again."""
        for table, found in contents(lake).items():
            assert all(row in expected[table] for row in found) and len(found) == len(set(map(str, found)))
        assert finished[lake].items() <= published(lake).items()
        finished[lake] = published(lake)

    def finish(lake):
        pipeline.run(load(lake=lake, filings=[inputs / "filings"], calls=[inputs / "calls"]))
        verify(lake)
        assert (contents(lake), list(lake.glob("_finsig/staging/*"))) == (expected, [])

    while hits.total() < kills:
        victim = victims[hits.total() % len(victims)]
        lake = in_worker if victim == "worker" else on_spark
        if published(lake).keys() == published(clean).keys():
            finish(lake)
            for table in WORKER_TABLES if victim == "worker" else TABLES:
                shutil.rmtree(lake / table)
            finished[lake] = {}
        hits[victim] += interrupt(command, lake, victim, rng, tmp_path / "log")
        verify(lake)
    finish(on_spark)
    finish(in_worker)


@pytest.mark.parametrize("storage", ["disk", pytest.param("s3", marks=pytest.mark.slow)])
def test_two_runs_at_once_lose_nothing(inputs, clean, command, tmp_path, request, storage):
    """Each has half of the companies, so they write to the same files."""
    bucket = request.getfixturevalue("bucket") if storage == "s3" else None
    master = ["--master", "local[1]"] if bucket else []
    halves = tmp_path / "a", tmp_path / "b"
    for at, path in enumerate(sorted(path for path in (inputs / "filings").rglob("*") if path.is_file())):
        halves[at % 2].mkdir(exist_ok=True)
        shutil.copy(path, halves[at % 2])
    lake = bucket / "lake" if bucket else tmp_path / "lake"
    with ExitStack() as stack:
        commands = ([*command[:4], "--filings", half, *command[6:], "--lake", lake, *master] for half in halves)
        runs = [stack.enter_context(running(one, tmp_path / "log")) for one in commands]
        assert [run.wait(900) for run in runs] == [0, 0], (tmp_path / "log").read_text()[-4000:]
    assert contents(bucket.download("lake", tmp_path / "copy") if bucket else lake) == contents(clean)


@pytest.mark.parametrize("table", ["segments", "signals"])
def test_s3_failing_or_gone_in_mid_publish(finsig, bucket, clean, tmp_path, monkeypatch, table):
    bucket.upload("lake", shutil.copytree(clean, tmp_path / "lake", ignore=shutil.ignore_patterns(table, "_checks")))
    with Relay(bucket.endpoint) as relay:
        monkeypatch.setenv("FINSIG_S3_ENDPOINT", relay.url)
        relay.table, relay.puts_left = f"/lake/{table}/".encode(), 3
        code, _, err = finsig("run", "--lake", bucket / "lake", status=75)
        assert (code, "Traceback" in err, err.splitlines()[-1].startswith("finsig: s3://")) == (75, False, True)
        assert 0 < len(contents(bucket.download("lake", tmp_path / "half"))[table]) < len(contents(clean)[table])

        # A write that fails once is tried again within the run.
        relay.gone, relay.stays_gone, relay.puts_left = False, False, 2
        assert (finsig("run", "--lake", bucket / "lake")[0], relay.puts_left < 0) == (0, True)
    assert contents(bucket.download("lake", tmp_path / "whole")) == contents(clean)


@contextmanager
def small_disk(folder):
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=30m", "none", folder], capture_output=True).returncode:
        pytest.skip("a small disk cannot be mounted here")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize("table", ["segments", "signals"])
def test_a_full_disk_stops_the_run_and_damages_nothing(finsig, clean, tmp_path, monkeypatch, table):
    monkeypatch.setenv("FINSIG_MASTER", "local[1]")  # An executor meets the full disk in `segments`.
    with small_disk(tmp_path / "disk") as disk:
        lake = shutil.copytree(clean, disk / "lake", ignore=shutil.ignore_patterns(table))
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - 70_000))
        code, _, err = finsig("run", "--lake", lake, status=75)
        assert (code, err.splitlines()[-1]) == (75, "finsig: [Errno 28] No space left on device")
        assert len(contents(lake)[table]) < len(contents(clean)[table])
        (disk / "ballast").unlink()
        assert (finsig("run", "--lake", lake)[0], contents(lake)) == (0, contents(clean))
        assert os.listdir(lake / "_finsig/staging") == []  # noqa: PTH208


@pytest.mark.parametrize("storage", ["disk", "s3"])
def test_a_reader_never_gets_half_a_file_or_a_duplicate(tmp_path, request, storage):
    place = request.getfixturevalue("bucket") / "lake" if storage == "s3" else tmp_path
    lake, done, seen = new_lake(place, 2), threading.Event(), set()

    def put(count):
        """Each version of a file says in every row how many rows it has."""
        for bucket in (0, 1):
            rows = (
                {"cik": count, "accession": str(bucket), "segment_id": at, "fingerprint": str(count)}
                for at in range(count)
            )
            lake.publish(SEGMENTS, Partition(2024, bucket), SEGMENTS.from_rows(rows), {"a": str(count)}, 1)

    def keep_writing():
        for count in range(1001, 100_000, 7):
            put(count)
            if done.wait(0.01 if storage == "disk" else 0.5):
                return

    put(1000)
    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        while len(seen) < (100 if storage == "disk" else 8):
            assert writer.is_alive()
            sql = "SELECT max(cik), count(*), count(DISTINCT segment_id) FROM segments GROUP BY accession"
            found = [set(row.values()) for row in database(lake).query(sql).to_pylist()]
            assert list(map(len, found)) == [1, 1]
            seen |= found[0]
    finally:
        done.set()
        writer.join()
