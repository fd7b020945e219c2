"""The DAGs, run by Airflow itself, with their Spark steps through spark-submit."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.demo import SAMPLE
from finsig.tables import TABLES
from tests.corpus import ALIGNMENT, REGIONS, filings, labelled_lines, write_lines
from tests.factory import save
from tests.lakes import contents, rows
from tests.servers import StandIn
from tests.transcripts import Call

DAGS = Path(__file__).parents[2] / "dags"


@pytest.fixture(scope="module")
def airflow_environment(tmp_path_factory):
    environment = os.environ | {
        "AIRFLOW_HOME": str(tmp_path_factory.mktemp("airflow")),
        "AIRFLOW__CORE__DAGS_FOLDER": str(DAGS),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW_CONN_FINSIG_SPARK": json.dumps({"conn_type": "spark", "host": "local[1]"}),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    output(["airflow", "db", "migrate"], environment)
    return environment


def output(command, environment):
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    return done.stdout


DESCRIBE = """
import json, sys, time
from airflow.dag_processing.dagbag import DagBag
started = time.process_time()
bag = DagBag(sys.argv[1])
seconds = time.process_time() - started
def describe(task):
    outlets = [asset.name for asset in task.outlets]
    guarded = bool(task.retries and task.execution_timeout and task.on_failure_callback)
    after = sorted(task.upstream_task_ids)
    return dict(id=task.task_id, queue=task.queue, pool=task.pool, outlets=outlets, guarded=guarded, after=after)
dags = {name: [dag.timetable.expression, list(map(describe, dag.topological_sort()))] for name, dag in bag.dags.items()}
print(json.dumps([bag.import_errors, seconds, sorted({"torch", "pyspark", "numpy"} & sys.modules.keys()), dags]))
"""


def test_the_dags_parse_quickly_and_have_a_guarded_task_for_each_step(airflow_environment):
    printed = output([sys.executable, "-c", DESCRIBE, DAGS], airflow_environment)
    errors, seconds, engines, dags = json.loads(printed.splitlines()[-1])
    assert (errors, seconds < 2, engines) == ({}, True, [])
    assert {name: cron for name, (cron, _) in dags.items()} == {
        **dict.fromkeys(["finsig_filings", "finsig_calls"], "0 9 * * *"),
        **dict.fromkeys(["finsig_filings_backfill", "finsig_calls_backfill"], "0 0 1 1 *"),
        **dict.fromkeys(["finsig_training", "finsig_planner_training"], "0 15 1 * *"),
    }
    daily = dags["finsig_filings"][1] + dags["finsig_calls"][1]
    silent = [task | {"id": f"skip_{task['id']}"} if task["id"].startswith("digest") else task for task in daily]
    assert silent == dags["finsig_filings_backfill"][1] + dags["finsig_calls_backfill"][1]
    assert {task["id"] for task in daily} >= set(pipeline.STEPS)
    assert {task["id"]: task["after"] for task in dags["finsig_filings"][1]} == {
        "fetch": [],
        "extract": ["fetch"],
        "segment": ["extract"],
        "align": ["segment"],
        "highlight": ["align"],
        "signals_ready": ["highlight"],
        "summarise": ["align"],
        "digest": ["signals_ready", "summarise"],
        "data_docs": ["signals_ready", "summarise"],
    }
    assert [task["id"] for task in daily if task["queue"] == "gpu"] == ["highlight", "plan"]
    assert sorted(name for task in daily for name in task["outlets"]) == sorted(f"finsig.{table}" for table in TABLES)
    tasks = [task for _, own in dags.values() for task in own]
    assert all(task["guarded"] and (task["queue"] == "gpu") == (task["pool"] == "finsig_gpu") for task in tasks)
    assert {task["pool"] for task in tasks} == {"default_pool", *json.loads((DAGS / "pools.json").read_text())}


UNPAUSING = """
import sys
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from airflow.dag_processing.dagbag import DagBag
from airflow.sdk.exceptions import AirflowSkipException
from airflow.serialization.encoders import coerce_to_core_timetable
from airflow.timetables.base import TimeRestriction
now = datetime.now(UTC)
for name, dag in sorted(DagBag(sys.argv[1]).dags.items()):
    restriction = TimeRestriction(dag.start_date, None, dag.catchup)
    timetable = coerce_to_core_timetable(dag.timetable)
    first = timetable.next_dagrun_info(last_automated_data_interval=None, restriction=restriction)
    assert first.run_after > now - timedelta(minutes=6), name
    missed = SimpleNamespace(run_type="scheduled", clear_number=0, start_date=now, run_after=now - timedelta(days=9))
    try:
        (dag.roots[0]._pre_execute_hook or len)({"dag_run": missed})
    except AirflowSkipException:
        print("skips", name)
"""


def test_unpausing_starts_nothing_at_first_and_later_only_a_daily_dag_catches_up(airflow_environment):
    lines = output([sys.executable, "-c", UNPAUSING, DAGS], airflow_environment).splitlines()
    skipping = ["calls_backfill", "filings_backfill", "planner_training", "training"]
    assert [line for line in lines if line.startswith("skips")] == [f"skips finsig_{name}" for name in skipping]


def test_a_job_with_nothing_to_do_is_not_submitted(airflow_environment, demo_lake, tmp_path):
    task = "SparkJob(task_id='t', step='align', application='missing.py', conn_id='finsig_spark')"
    script = f"from finsig.orchestration.operators import SparkJob; {task}.execute({{}})"
    lake = shutil.copytree(demo_lake, tmp_path / "lake")
    assert "spark-submit" not in output([sys.executable, "-c", script], airflow_environment | {"FINSIG_LAKE": lake})


EXITING = """
import sys
from datetime import timedelta
from airflow.sdk import DAG
from finsig.orchestration.operators import Command, SparkJob, alert

defaults = dict(retries=1, retry_delay=timedelta(0), on_failure_callback=alert)
with DAG("exiting", default_args=defaults):
    for status in (1, 4, 75):
        Command(task_id=f"command_{status}", bash_command=f"echo command_{status} >> $TRIES; exit {status}")
    for status in (4, 75):
        job = dict(application=JOB, application_args=[str(status)], conn_id="finsig_spark")
        SparkJob(task_id=f"job_{status}", step="unknown", **job)
"""
EXITING_JOB = """
import os, sys
print(f"job_{sys.argv[1]}", file=open(os.environ["TRIES"], "a"), flush=True)
sys.exit(int(sys.argv[1]))
"""


def test_an_outage_is_retried_a_failed_check_is_not_and_each_failure_is_announced(airflow_environment, tmp_path):
    save(tmp_path, ("job.py", EXITING_JOB), ("dags/exiting.py", f"JOB = {str(tmp_path / 'job.py')!r}{EXITING}"))
    with StandIn() as webhook:
        own = {
            "AIRFLOW__CORE__DAGS_FOLDER": tmp_path / "dags",
            "TRIES": tmp_path / "tries",
            "FINSIG_ALERT_URL": webhook.url,
        }
        done = subprocess.run(
            ["airflow", "dags", "test", "exiting"], env=airflow_environment | own, capture_output=True
        )
    tries = Counter((tmp_path / "tries").read_text().split())
    assert (done.returncode, tries) == (1, {"command_1": 1, "command_4": 1, "command_75": 2, "job_4": 1, "job_75": 2})
    assert sorted(json.loads(body)["text"].split()[1] for body in webhook.posted) == [
        f"exiting.{name}" for name in sorted(tries)
    ]


def test_the_calls_backfill_builds_the_year_of_its_date_as_the_command_does(airflow_environment, tmp_path):
    folder = save(tmp_path / "in", *(Call(year).seeking_alpha() for year in (2021, 2022, 2023)))
    environment = airflow_environment | {"FINSIG_LAKE": tmp_path / "by-dag", "FINSIG_CALLS": folder}
    output(["airflow", "dags", "test", "finsig_calls_backfill", "2022-01-01"], environment)
    pipeline.run(load(lake=tmp_path / "by-command", calls=[folder], years="2022"))
    assert contents(tmp_path / "by-dag") == contents(tmp_path / "by-command")
    assert rows(tmp_path / "by-dag", "term_plans", "DISTINCT fiscal_year") == [(2022,)]
    assert rows(tmp_path / "by-dag", "guidance", "target_year, low") == [(2023, 5)]
    assert (tmp_path / "by-dag/_checks/data_docs/index.html").exists()


@pytest.mark.slow
def test_the_dag_gives_the_same_rows_as_the_command(airflow_environment, tmp_path):
    archive = shutil.make_archive(tmp_path / "10-X_C", "zip", SAMPLE)
    environment = airflow_environment | {"FINSIG_LAKE": str(tmp_path / "by-dag"), "FINSIG_SRAF": str(archive)}
    environment["FINSIG_SHARDS"] = "2"
    output(["airflow", "dags", "test", "finsig_filings", "--conf", '{"years": "2008-2024"}'], environment)
    pipeline.run(load(lake=tmp_path / "by-command", filings=[SAMPLE], years="2008-2024"))
    expected = contents(tmp_path / "by-command")
    assert expected["signals"]
    assert contents(tmp_path / "by-dag") == expected


@pytest.mark.slow
def test_airflow_fine_tunes_a_transformer_promotes_it_and_highlights_with_it(
    airflow_environment, training_lake, small_encoder, tmp_path
):
    """This team marks the regions, which never change. Only a model that has learnt that can win."""
    labels = write_lines(tmp_path / "labels.jsonl", labelled_lines(marked="region"))
    settings = {"lake": training_lake, "labels": labels, "base_model": small_encoder, "warm_up_steps": 0}
    settings |= {"train_steps": 3, "learning_rate": 1e-3, **ALIGNMENT}
    environment = airflow_environment | {f"FINSIG_{name.upper()}": str(value) for name, value in settings.items()}
    output(["airflow", "dags", "test", "finsig_training"], environment)
    (version,) = (path.parent.name for path in training_lake.glob("_models/highlighter/*/model.json"))

    pipeline.run(load(filings=[save(tmp_path / "later", *filings([5], 2023))]), pipeline.until("stories"))
    output(["airflow", "tasks", "test", "finsig_filings", "highlight", "--map-index", "0"], environment)
    models = rows(training_lake, "signals", f"DISTINCT filing_year, model LIKE '{version}@%'")
    assert models == [(2024, False), (2025, True)]
    text, words = rows(training_lake, "signals", "text, words", "change = 'reworded' AND cik = 5")[0]
    best = max(words, key=lambda word: word["score"])
    assert text[best["start"] : best["end"]] in REGIONS
