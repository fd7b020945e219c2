"""The DAGs that build the tables: a daily refresh and a backfill by year, for filings and for calls."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Param

from finsig.orchestration.operators import alert, timetable
from finsig.orchestration.tasks import TableTasks

JOBS = Path(os.environ.get("FINSIG_JOBS", Path(__file__).resolve().parent.parent / "jobs"))
SHARDS = int(os.environ.get("FINSIG_SHARDS", 1))

REFRESH = """### Daily refresh of {subject}

Fetches what is new, looking back for late arrivals, and builds whatever is missing or stale in the lake.
Then it writes the digest of what has not been announced yet. Trigger it with `years` to limit it.
"""
BACKFILL = """### Backfill of {subject}

One run builds the year of its logical date. Unpause it, and start a backfill from the 1 January of the first
year to that of the last. Years may run at once, and in any order. Unpausing it starts nothing.
It announces nothing.
"""
SHARED = """
Each task works out from the lake what is pending, so any of them can be cleared and run again. A task publishes
only rows that passed their Great Expectations suite. It is retried after an outage or a kill, and never after
too many of its filings or calls have failed. The lake and the sources are settings of the workers.
Spark's master is the connection `finsig_spark`.
"""
DEFAULTS = {
    "retries": 3,
    "retry_delay": timedelta(minutes=11),  # EDGAR's refusal lasts ten.
    "retry_exponential_backoff": 2,
    "execution_timeout": timedelta(hours=12),
    "on_failure_callback": alert,
}


def define(dag_id: str, subject: str, doc: str, cron: str, years: str, **more: Any) -> DAG:
    with DAG(
        dag_id,
        schedule=timetable(cron),
        catchup=False,
        default_args=DEFAULTS,
        doc_md=doc.format(subject=subject) + SHARED,
        tags=["finsig"],
        **more,
    ) as dag:
        TableTasks(JOBS, SHARDS, years, is_backfill=doc is BACKFILL).add(subject)
    return dag


YEARS = {"years": Param(None, type=["null", "string"], description="Years, such as 2011-2018. Empty: all.")}
for subject in ("filings", "calls"):
    name = f"finsig_{subject}"
    # EDGAR's index of a day is complete by 3 in the morning in New York.
    define(name, subject, REFRESH, "0 9 * * *", "{{ params.years or '' }}", params=YEARS, max_active_runs=1)
    define(f"{name}_backfill", subject, BACKFILL, "0 0 1 1 *", "{{ (dag_run.logical_date or dag_run.run_after).year }}")
