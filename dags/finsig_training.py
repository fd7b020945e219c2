"""The DAGs that retrain the models each month."""

from datetime import timedelta
from typing import Any

from airflow.sdk import DAG, chain

from finsig.errors import NoLabels
from finsig.orchestration.operators import Command, alert, skip_if_unasked, timetable

HIGHLIGHTER = """### Highlighter training

Trains a highlighter on the lake's pairs, and promotes it only if it clearly beats the current one on labelled
pairs that neither was fitted on. It then scores later filings, and history stays as it is.

The recipe is a setting of the workers, and so are the labels (`FINSIG_LABELS`). Without labels, the run
ends after `train`, and `finsig promote highlighter VERSION --force` is left to a person.

A `train` task that is killed or cleared resumes from its last checkpoint.
"""
PLANNER = """### Planner training

Trains a term planner on the lake's claims, and promotes it only if it clearly beats the current one on the held-out
companies. It then plans later calls, and history stays as it is.
"""
# One run, one version, whichever of its tasks is run again.
VERSION = {"VERSION": "{{ dag_run.run_after.strftime('%Y%m%dT%H%M%S') }}"}
ON_GPU = {"queue": "gpu", "pool": "finsig_gpu"}


def monthly(dag_id: str, doc: str) -> DAG:
    return DAG(
        dag_id,
        schedule=timetable("0 15 1 * *"),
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
        finsig("dataset", 'train highlighter --name "$VERSION" --until dataset', pre_execute=skip_if_unasked),
        finsig("check", 'train highlighter --name "$VERSION" --until check'),
        finsig("train", 'train highlighter --name "$VERSION"', **ON_GPU),
        finsig(
            "evaluate",
            'evaluate highlighter --model "$VERSION" --against current',
            skip_on_exit_code=NoLabels.exit_status,
            **ON_GPU,
        ),
        finsig("promote", 'promote highlighter "$VERSION" --scheduled', **ON_GPU),
    )

with monthly("finsig_planner_training", PLANNER):
    chain(
        finsig("train", 'train planner --name "$VERSION"', pre_execute=skip_if_unasked, **ON_GPU),
        finsig("promote", 'promote planner "$VERSION" --scheduled', **ON_GPU),
    )
