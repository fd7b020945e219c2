"""The DAGs that retrain the models each month."""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import DAG, CronTriggerTimetable, chain

from finsig.errors import NoLabels
from finsig.orchestration.operators import Command, alert

HIGHLIGHTER = """### Highlighter training

Trains a highlighter on the lake's pairs, and promotes it only if it beats the current one on labelled
pairs that neither was fitted on. The next run of `finsig_filings` then scores the signals anew.

The recipe is a setting of the workers, and so are the labels (`FINSIG_LABELS`). Without labels, the run
ends after `train`, and `finsig promote highlighter VERSION --force` is left to a person.

A `train` task that is killed or cleared resumes from its last checkpoint.
"""
PLANNER = """### Planner training

Trains a term planner on the lake's claims, and promotes it only if it beats the current one on the held-out
companies. The next run of `finsig_calls` then plans all claims anew.
"""
# One run, one version, whichever of its tasks is run again.
VERSION = {"VERSION": "{{ dag_run.run_after.strftime('%Y%m%dT%H%M%S') }}"}
ON_GPU = {"queue": "gpu", "pool": "finsig_gpu"}


def monthly(dag_id: str, doc: str) -> DAG:
    return DAG(
        dag_id,
        schedule=CronTriggerTimetable("0 15 1 * *", timezone="UTC"),
        start_date=datetime(2024, 1, 1, tzinfo=UTC),
        catchup=False,
        max_active_runs=1,
        default_args={"retries": 2, "execution_timeout": timedelta(hours=12), "on_failure_callback": alert},
        doc_md=doc,
        tags=["finsig"],
    )


def finsig(task_id: str, arguments: str, **more: Any) -> Command:
    return Command(task_id=task_id, bash_command=f"finsig {arguments}", env=VERSION, append_env=True, **more)


with monthly("finsig_training", HIGHLIGHTER):
    chain(
        finsig("dataset", 'train highlighter --name "$VERSION" --until dataset'),
        finsig("check", 'train highlighter --name "$VERSION" --until check'),
        finsig("train", 'train highlighter --name "$VERSION"', **ON_GPU),
        finsig(
            "evaluate",
            'evaluate highlighter --model "$VERSION" --against current',
            skip_on_exit_code=NoLabels.exit_status,
            **ON_GPU,
        ),
        finsig("promote", 'promote highlighter "$VERSION"', **ON_GPU),
    )

with monthly("finsig_planner_training", PLANNER):
    chain(
        finsig("train", 'train planner --name "$VERSION"', **ON_GPU),
        finsig("promote", 'promote planner "$VERSION"', **ON_GPU),
    )
