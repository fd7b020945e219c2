"""A real Spark master with two workers, which share only S3 with the driver."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pyspark
import pytest

from finsig.engine.java import java_home
from tests.lakes import contents
from tests.servers import free_ports, running, wait_for

pytestmark = pytest.mark.slow

PROBE = """
import json
from finsig import pipeline
from finsig.config import settings
from finsig.engine.session import spark_context

def probe(given):
    list(given)  # Spark does not reuse a process that leaves its input unread.
    import os, threadpoolctl, pyarrow as pa
    from finsig.filings.compare.encoder import load_encoder
    threads = max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())
    seen = [os.getcwd(), load_encoder.cache_info().misses, load_encoder.cache_info().hits, threads, pa.cpu_count()]
    yield json.dumps(seen)

pipeline.run(settings.load(), pipeline.until("pairs"))
for seen in set(spark_context(None).parallelize(range(16), 16).mapPartitions(probe).collect()):
    print(seen)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Gives the master's address and the workers. Each has a home of its own, and no setting of finsig's."""
    folder, (port, page) = tmp_path_factory.mktemp("cluster"), free_ports(2)
    master, spark_home = f"spark://127.0.0.1:{port}", Path(pyspark.__file__).parent

    def start(name, kind, *arguments):
        (folder / name).mkdir()
        own = {"JAVA_HOME": java_home(), "SPARK_LOCAL_IP": "127.0.0.1", "XDG_CACHE_HOME": folder / name}
        environment = {key: value for key, value in os.environ.items() if key != "FINSIG_S3_ENDPOINT"} | own
        command = [spark_home / "bin/spark-class", f"org.apache.spark.deploy.{kind}", "--host", "127.0.0.1", *arguments]
        return stack.enter_context(running(command, folder / "log", cwd=folder / name, env=environment))

    def alive():
        try:
            return httpx.get(f"http://127.0.0.1:{page}/json/", trust_env=False).json()["aliveworkers"]
        except (httpx.HTTPError, ValueError):
            return 0

    (folder / "spark.conf").write_text("spark.master.rest.enabled false\n")
    with ExitStack() as stack:
        start(
            "master", "master.Master", "--port", port, "--webui-port", page, "--properties-file", folder / "spark.conf"
        )
        workers = [
            start(name, "worker.Worker", "--cores", 1, "--webui-port", 0, "--work-dir", folder / name / "work", master)
            for name in ("a", "b")
        ]
        wait_for(lambda: alive() == 2, log=folder / "log")
        yield master, workers


@pytest.fixture
def on_cluster(cluster, monkeypatch):
    monkeypatch.setenv("FINSIG_MASTER", cluster[0])
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def test_a_run_outlives_an_executor_and_gives_the_rows_of_a_local_one(
    cluster, on_cluster, bucket, inputs, clean, command, tmp_path
):
    sources = [part for name in ("filings", "calls") for part in (f"--{name}", bucket.upload(name, inputs / name))]
    with running([*command[:4], *sources, "--lake", bucket / "lake"], log := tmp_path / "log") as driver:
        wait_for(lambda: any(key.startswith("segments/") for key in bucket.etags("lake")), log=log)
        (executor,) = (one for one in psutil.Process(cluster[1][0].pid).children() if one.name() == "java")
        executor.kill()
        assert driver.wait(600) == 0, log.read_text()[-4000:]
    assert contents(bucket.download("lake", tmp_path / "copy")) == contents(clean)


def test_each_executor_loads_the_encoder_once_and_keeps_to_one_core(on_cluster, bucket, inputs):
    settings = {"FINSIG_LAKE": bucket / "lake", "FINSIG_FILINGS": bucket.upload("in", inputs / "filings")}
    out = subprocess.check_output([sys.executable, "-c", PROBE], env=os.environ | settings, text=True)
    folders, loads, reuses, *threads = zip(*map(json.loads, out.splitlines()), strict=True)
    assert (len(set(folders)), loads, threads, min(reuses) > 0) == (2, (1, 1), [(1, 1), (1, 1)], True)
