"""### 10-K signals

Brings the lake up to date with the filings: what `finsig fetch` and `finsig run` do, one task per step.

Each task works out from the lake what is missing or stale, so any of them can be cleared and run
again. A task publishes only rows that passed their Great Expectations suite, and fails otherwise.

The lake and the sources are settings of the workers (`FINSIG_LAKE`, `FINSIG_FILINGS`, `FINSIG_SRAF`,
`FINSIG_EDGAR`, or the file in `FINSIG_CONFIG`). Spark's master is the connection `finsig_spark`.
"""

import os
from pathlib import Path

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Param, chain

JOBS = Path(os.environ.get("FINSIG_JOBS", Path(__file__).resolve().parent.parent / "jobs"))
SHARDS = int(os.environ.get("FINSIG_HIGHLIGHT_SHARDS", 1))
# A parameter reaches a step as a variable, so no shell ever reads it as a command.
SETTINGS = {"FINSIG_YEARS": "{{ params.years or '' }}"}


def spark_step(name: str) -> SparkSubmitOperator:
    return SparkSubmitOperator(
        task_id=name,
        name=f"finsig-{name}",
        application=str(JOBS / f"{name}.py"),
        conn_id="finsig_spark",
        env_vars=SETTINGS,
    )


with DAG(
    "finsig_filings",
    schedule=None,
    doc_md=__doc__,
    tags=["finsig"],
    params={"years": Param(None, type=["null", "string"], description="Filing years, such as 2011-2018. Empty: all.")},
) as dag:
    chain(
        BashOperator(task_id="fetch", bash_command="finsig step fetch", env=SETTINGS, append_env=True),
        spark_step("extract"),
        spark_step("segment"),
        spark_step("align"),
        BashOperator.partial(task_id="highlight", env=SETTINGS, append_env=True, queue="gpu").expand(
            bash_command=[f"finsig step highlight --shard {shard + 1}/{SHARDS}" for shard in range(SHARDS)]
        ),
        spark_step("summarise"),
    )
