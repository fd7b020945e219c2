"""Airflow's operators, taught which of finsig's failures are worth another try. This imports no engine."""

import logging
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import Asset, Context, CronTriggerTimetable
from airflow.sdk.exceptions import AirflowException, AirflowFailException, AirflowSkipException

from finsig.errors import CheckFailed, FinsigError

_USAGE_ERROR = 2
_LASTING = {FinsigError.exit_status, _USAGE_ERROR, CheckFailed.exit_status}
"""Any other status is an outage, a kill or a lack of memory."""
_LATE = timedelta(hours=6)


def timetable(cron: str) -> CronTriggerTimetable:
    """A DAG without a `start_date` that is unpaused for the first time then waits for its next tick."""
    return CronTriggerTimetable(cron, timezone="UTC", run_immediately=timedelta(minutes=5))


def skip_if_unasked(context: Context) -> None:
    """Once a DAG has had a run or a backfill, Airflow starts its latest past tick whenever it is unpaused."""
    run = context["dag_run"]
    if (
        run.run_type == "scheduled"
        and not run.clear_number
        and run.start_date
        and run.start_date - run.run_after > _LATE
    ):
        raise AirflowSkipException("This run is for a time at which the DAG was paused.")


def assets(*tables: str) -> Sequence[Asset]:
    return [Asset(f"finsig.{table}") for table in tables]


@contextmanager
def _without_retry_if_lasting() -> Iterator[None]:
    try:
        yield
    except AirflowException as error:
        # Both operators give the status only in their message.
        status = re.search(r"(?:non-zero exit code|Error code is:) (-?\d+)", str(error))
        if status and int(status[1]) in _LASTING:
            raise AirflowFailException(f"Another try would fail the same way. {error}") from error
        raise


class Command(BashOperator):
    def execute(self, context: Context) -> Any:
        with _without_retry_if_lasting():
            return super().execute(context)


class SparkJob(SparkSubmitOperator):
    """It first looks, without a JVM, whether the job's step has anything to do."""

    def __init__(self, step: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.step = step

    def execute(self, context: Context) -> None:
        check = ["finsig", "step", self.step, "--check", *(self.application_args or ())]
        looked = subprocess.run(check, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.log.info("%s", looked.stdout)
        if looked.returncode:
            with _without_retry_if_lasting():
                super().execute(context)


def alert(context: Context) -> None:
    """When a task has failed for good, log it and post it to the setting `alert_url`."""
    from finsig import webhook
    from finsig.config import settings

    task = context["ti"]
    text = f"finsig: {task.dag_id}.{task.task_id} failed in the run {task.run_id}. Its log says why."
    log = logging.getLogger(__name__)
    log.error(text)
    if address := settings.load().deployment.alert_url:
        try:
            webhook.post(address, text)
        except FinsigError as error:
            log.error("The alert was not sent: %s", error)
