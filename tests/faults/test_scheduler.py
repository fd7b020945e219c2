"""Airflow's real scheduler: as `make airflow` starts it, and with Celery and Postgres as the Compose stack has it."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest
import yaml

from finsig import pipeline
from finsig.config.settings import load
from finsig.demo import CALL_SAMPLE
from tests.lakes import contents, rows
from tests.servers import free_ports, running, wait_for

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


class Airflow:
    """Its REST interface, logged in."""

    def __init__(self, port, password, log):
        self._log, self._http = log, httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120)
        token = wait_for(lambda: self._log_in(password), log=log, pause=2)
        self._http.headers["Authorization"] = f"Bearer {token}"

    def _log_in(self, password):
        try:
            return self._http.post("/auth/token", json={"username": "admin", "password": password}).json()[
                "access_token"
            ]
        except httpx.TransportError:
            return None

    def __call__(self, method, path, **body):
        """On SQLite, Airflow answers 503 to a write that meets the scheduler's."""
        for _ in range(20):
            reply = self._http.request(method, f"/api/v2/{path}", json=body or None)
            if reply.status_code != 503:
                break
            time.sleep(1)
        return reply.raise_for_status().json()

    def unpause(self, dag):
        wait_for(lambda: dag in str(self("GET", "dags")), log=self._log, pause=2)
        self("PATCH", f"dags/{dag}", is_paused=False)

    def tasks(self, dag):
        return self("GET", f"dags/{dag}/dagRuns/~/taskInstances?limit=100")["task_instances"]

    def wait_for_runs(self, dag, count):
        def finished():
            assert not [task["task_id"] for task in self.tasks(dag) if task["state"] in ("failed", "up_for_retry")]
            runs = self("GET", f"dags/{dag}/dagRuns")["dag_runs"]
            return len(runs) >= count and all(run["state"] == "success" for run in runs) and runs

        return wait_for(finished, 1800, self._log, pause=5)


def test_a_backfill_and_then_a_refresh_that_picks_up_a_late_filing(real_data, tmp_path):
    inbox, lake, (port,) = tmp_path / "inbox", tmp_path / "lake", free_ports(1)
    inbox.mkdir()
    apple = sorted((real_data / "filings/edgar/full/320193").glob("*-9[4-7]-*"))
    *early, late, last = apple
    for path in (*early, last):
        shutil.copy(path, inbox)
    own = {
        "AIRFLOW_HOME": tmp_path / "home",
        "AIRFLOW__API__PORT": str(port),
        "FINSIG_LAKE": lake,
        "FINSIG_FILINGS": inbox,
    }
    command = [sys.executable, "-m", "finsig", "airflow"]
    with running(command, log := tmp_path / "log", env=os.environ | own | {"FINSIG_MASTER": "local[1]"}) as launcher:
        wait_for(lambda: "Airflow is at" in log.read_text(), log=log)
        airflow = Airflow(port, json.loads((tmp_path / "home/passwords.json").read_text())["admin"], log)
        airflow.unpause("finsig_filings_backfill")
        years = {"from_date": "1995-01-01T00:00:00Z", "to_date": "1997-01-01T00:00:00Z"}
        airflow("POST", "backfills", dag_id="finsig_filings_backfill", run_backwards=True, max_active_runs=3, **years)

        def listening():
            processes = psutil.Process(launcher.pid).children(recursive=True)
            ours = {one.pid for one in processes}
            bound = {one.laddr.ip for one in psutil.net_connections() if one.pid in ours and one.status == "LISTEN"}
            return any(one.name() == "java" for one in processes if one.is_running()) and len(bound) > 1 and bound

        assert wait_for(listening, log=log) <= {"127.0.0.1", "::ffff:127.0.0.1"}
        airflow.wait_for_runs("finsig_filings_backfill", 3)
        assert rows(lake, "filing_changes", "filing_year, pairing")[-1] == (1997, "gap")

        shutil.copy(late, inbox)
        airflow.unpause("finsig_filings")
        if not airflow("GET", "dags/finsig_filings/dagRuns")["dag_runs"]:
            airflow("POST", "dags/finsig_filings/dagRuns", logical_date=None)
        wait_for(lambda: rows(lake, "filing_changes", "pairing", "filing_year = 1997") == [("paired",)], 1200, log, 5)
        assert "finsig.signals" in str(airflow("GET", "assets/events?limit=100"))

        # Stop it while a task is running.
        airflow("POST", "dags/finsig_filings/dagRuns", logical_date=None)
        wait_for(lambda: any(task["state"] == "running" for task in airflow.tasks("finsig_filings")), log=log)
        started = psutil.Process(launcher.pid).children(recursive=True)
        launcher.send_signal(signal.SIGINT)
        assert (launcher.wait(60), [one for one in started if one.is_running()]) == (0, [])
    pipeline.run(load(lake=tmp_path / "clean", filings=[inbox]))
    assert contents(lake) == contents(tmp_path / "clean")


@pytest.mark.skipif(
    not all(map(shutil.which, ["postgres", "redis-server"])), reason="Postgres or Redis is not installed"
)
def test_with_celery_and_postgres_the_gpu_queue_has_its_own_worker(bucket, tmp_path):
    """The settings, the set-up script and the commands are those of the Compose file, with addresses on loopback."""
    database, broker, api = free_ports(3)
    password, log = secrets.token_hex(16), tmp_path / "log"
    compose = (ROOT / "docker/compose.yaml").read_text()
    for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD", "ADMIN_PASSWORD", "API_SECRET", "JWT_SECRET"):
        compose = compose.replace(f"${{{name}:?}}", password * 2)
    for host, port in {"postgres:5432": database, "redis:6379": broker, "api-server:8080": api}.items():
        compose = compose.replace(host, f"127.0.0.1:{port}")
    services = yaml.safe_load(compose.replace("${FERNET_KEY:?}", "A" * 43 + "="))["services"]
    environment = services["set-up"]["environment"] | dict(os.environ)
    environment |= {
        "AIRFLOW_HOME": tmp_path,
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": tmp_path / "passwords.json",
        "AIRFLOW__CORE__DAGS_FOLDER": ROOT / "dags",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW_CONN_FINSIG_SPARK": json.dumps({"conn_type": "spark", "host": "local[1]"}),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "FINSIG_LAKE": bucket / "lake",
        "FINSIG_CALLS": bucket.upload("calls", CALL_SAMPLE),
    }
    with ExitStack() as stack:
        start_postgres(stack, database, password * 2, log)
        stack.enter_context(running([*services["redis"]["command"], "--bind", "127.0.0.1", "--port", broker], log))
        subprocess.run([ROOT / "docker/set_up.sh"], env=environment, check=True)

        def start(name, *more):
            stack.enter_context(running([*services[name]["command"], *more], log, env=environment))

        def start_worker(name):
            start(name, "--skip-serve-logs", "--celery-hostname", name, "--pid", tmp_path / f"{name}.pid")

        start("api-server", "--host", "127.0.0.1", "--port", api)
        start("scheduler", "--skip-serve-logs")
        start("dag-processor")
        start_worker("worker")
        airflow = Airflow(api, password * 2, log)
        airflow.unpause("finsig_calls_backfill")
        year = {"from_date": "2023-01-01T00:00:00Z", "to_date": "2023-01-01T00:00:00Z"}
        airflow("POST", "backfills", dag_id="finsig_calls_backfill", **year)

        def waits_for_a_gpu():
            tasks = airflow.tasks("finsig_calls_backfill")
            assert not [task for task in tasks if task["state"] in ("failed", "up_for_retry")], log.read_text()[-4000:]
            return any((task["task_id"], task["state"]) == ("plan", "queued") for task in tasks)

        wait_for(waits_for_a_gpu, 900, log, pause=3)
        assert not any(key.startswith("term_plans") for key in bucket.etags("lake"))
        start_worker("gpu-worker")
        airflow.wait_for_runs("finsig_calls_backfill", 1)
    pipeline.run(load(lake=tmp_path / "clean", calls=[CALL_SAMPLE]))
    assert contents(bucket.download("lake", tmp_path / "copy")) == contents(tmp_path / "clean")


def start_postgres(stack, port, password, log):
    """It refuses to run as root."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    owner = {"cwd": folder} | ({"user": "nobody"} if os.geteuid() == 0 else {})
    (folder / "password").write_text(password)
    if "user" in owner:
        shutil.chown(folder, "nobody")
    subprocess.run(
        ["initdb", "-U", "airflow", "-A", "scram-sha-256", "--pwfile", "password", "data"], check=True, **owner
    )
    stack.enter_context(running(["postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", folder], log, **owner))
    create = ["createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "airflow", "airflow"]
    wait_for(lambda: subprocess.run(create, env=os.environ | {"PGPASSWORD": password}).returncode == 0, 60, log, 1)
