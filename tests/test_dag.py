"""The DAGs, run by Airflow itself, with their Spark steps through spark-submit."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from finsig import pipeline
from finsig.demo import SAMPLE
from finsig.settings import load
from tests.corpus import ALIGNMENT, REGIONS, labelled_lines, write_lines
from tests.lakes import contents, rows

DAGS = Path(__file__).parents[1] / "dags"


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


def test_the_dag_has_a_task_for_each_step_and_imports_no_engine(airflow_environment):
    script = f"""
import json, runpy, sys
dag = runpy.run_path({str(DAGS / "finsig_filings.py")!r})["dag"]
tasks = [[task.task_id, task.task_type, task.queue] for task in dag.topological_sort()]
print(json.dumps([tasks, sorted({{"torch", "pyspark"}} & sys.modules.keys())]))
"""
    tasks, engines = json.loads(output([sys.executable, "-c", script], airflow_environment).splitlines()[-1])
    assert engines == []
    assert tasks == [["fetch", "BashOperator", "default"]] + [
        [step, "BashOperator", "gpu"] if step == "highlight" else [step, "SparkSubmitOperator", "default"]
        for step in pipeline.STEPS
    ]


def test_the_dag_gives_the_same_rows_as_the_command(airflow_environment, tmp_path):
    archive = shutil.make_archive(tmp_path / "10-X_C", "zip", SAMPLE)
    environment = airflow_environment | {"FINSIG_LAKE": str(tmp_path / "by-dag"), "FINSIG_SRAF": str(archive)}
    environment["FINSIG_HIGHLIGHT_SHARDS"] = "2"
    output(["airflow", "dags", "test", "finsig_filings", "--conf", '{"years": "2008-2024"}'], environment)
    pipeline.run(load(lake=tmp_path / "by-command", filings=[SAMPLE], years="2008-2024"))
    expected = contents(tmp_path / "by-command")
    assert all(expected.values())
    assert contents(tmp_path / "by-dag") == expected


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

    output(["airflow", "tasks", "test", "finsig_filings", "highlight", "--map-index", "0"], environment)
    ((model,),) = rows(training_lake, "signals", "DISTINCT model")
    assert model.startswith(f"{version}@")
    text, words = rows(training_lake, "signals", "text, words", "change = 'reworded'")[0]
    best = max(words, key=lambda word: word["score"])
    assert text[best["start"] : best["end"]] in REGIONS
