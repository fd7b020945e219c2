"""The DAGs that build the tables: a daily refresh and a backfill by year, for filings and for calls."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronTriggerTimetable, Param, chain

from finsig.orchestration.operators import Command, SparkJob, alert, assets

JOBS = Path(os.environ.get("FINSIG_JOBS", Path(__file__).resolve().parent.parent / "jobs"))
SHARDS = int(os.environ.get("FINSIG_SHARDS", 1))

REFRESH = """### Daily refresh of {subject}

Fetches what is new, looking back for late arrivals, and builds whatever is missing or stale in the lake.
Trigger it with `years` to limit it.
"""
BACKFILL = """### Backfill of {subject}

One run builds the year of its logical date. Unpause it, and start a backfill from the 1 January of the first
year to that of the last. Years may run at once, and in any order. It also runs by itself each 1 January.
"""
SHARED = """
Each task works out from the lake what is pending, so any of them can be cleared and run again. A task publishes
only rows that passed their Great Expectations suite. It is retried after an outage or a kill, and never after a
failed check. The lake and the sources are settings of the workers. Spark's master is the connection `finsig_spark`.
"""
DEFAULTS = {
    "retries": 3,
    "retry_delay": timedelta(minutes=11),  # EDGAR's refusal lasts ten.
    "retry_exponential_backoff": 2,
    "execution_timeout": timedelta(hours=12),
    "on_failure_callback": alert,
}


def command(task_id: str, arguments: str, settings: dict[str, str], **more: Any) -> Command:
    return Command(task_id=task_id, bash_command=f"finsig {arguments}", env=settings, append_env=True, **more)


def on_spark(step: str, settings: dict[str, str], *tables: str) -> SparkJob:
    return SparkJob(
        task_id=step,
        name=f"finsig-{step}",
        application=str(JOBS / f"{step}.py"),
        conn_id="finsig_spark",
        env_vars=settings,
        pool="finsig_spark",
        outlets=assets(*tables),
    )


def on_gpus(step: str, settings: dict[str, str], table: str) -> list[Any]:
    """A task for each shard, and one that announces the table when all are done."""
    shards = Command.partial(task_id=step, env=settings, append_env=True, queue="gpu", pool="finsig_gpu").expand(
        bash_command=[f"finsig step {step} --shard {shard + 1}/{SHARDS}" for shard in range(SHARDS)]
    )
    return [shards, EmptyOperator(task_id=f"{table}_ready", outlets=assets(table))]


def filings(settings: dict[str, str]) -> list[Any]:
    return [
        command("fetch", "step fetch", settings, pool="finsig_edgar"),
        on_spark("extract", settings, "sections"),
        on_spark("segment", settings, "segments"),
        on_spark("align", settings, "pairs", "changes"),
        *on_gpus("highlight", settings, "signals"),
        on_spark("summarise", settings, "filing_changes"),
    ]


def calls(settings: dict[str, str]) -> list[Any]:
    return [
        command("fetch_calls", "step fetch_calls", settings, pool="finsig_transcripts"),
        on_spark("parse", settings, "calls", "paragraphs"),
        on_spark("find_claims", settings, "claims"),
        *on_gpus("plan", settings, "term_plans"),
    ]


def define(dag_id: str, steps: Any, doc: str, cron: str, years: str, **more: Any) -> DAG:
    with DAG(
        dag_id,
        schedule=CronTriggerTimetable(cron, timezone="UTC"),
        start_date=datetime(1993, 1, 1, tzinfo=UTC),
        catchup=False,
        default_args=DEFAULTS,
        doc_md=doc.format(subject=steps.__name__) + SHARED,
        tags=["finsig"],
        **more,
    ) as dag:
        # The years reach a step as a variable, so no shell ever reads them as a command.
        tasks = steps({"FINSIG_YEARS": years})
        # As a teardown, it also runs after a failure, and does not hide one.
        docs = command("data_docs", "checks", {}, execution_timeout=timedelta(hours=1)).as_teardown()
        chain(*tasks, docs)
    return dag


YEARS = {"years": Param(None, type=["null", "string"], description="Years, such as 2011-2018. Empty: all.")}
for steps in (filings, calls):
    name = f"finsig_{steps.__name__}"
    # EDGAR's index of a day is complete by 3 in the morning in New York.
    define(name, steps, REFRESH, "0 9 * * *", "{{ params.years or '' }}", params=YEARS, max_active_runs=1)
    define(f"{name}_backfill", steps, BACKFILL, "0 0 1 1 *", "{{ (dag_run.logical_date or dag_run.run_after).year }}")
