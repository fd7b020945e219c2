"""The tasks that build the tables, in the order that follows from the stages' inputs."""

import json
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator

from finsig.orchestration.operators import Command, SparkJob, assets, skip_if_unasked

_STEPS = json.loads(Path(__file__).with_name("steps.json").read_bytes())
_FETCHES = {"filings": ("fetch", "finsig_edgar"), "calls": ("fetch_calls", "finsig_transcripts")}
"""For each subject, the step that fetches its files, and that step's pool."""
_DIGESTS = {"filings": "digest", "calls": "digest_calls"}


@dataclass(frozen=True)
class TableTasks:
    jobs: Path
    """The folder of the Spark jobs."""
    shards: int
    years: str
    is_backfill: bool

    @property
    def variables(self) -> dict[str, str]:
        """The years reach a command as a variable, so no shell ever reads them as a command."""
        return {"FINSIG_YEARS": self.years}

    def add(self, subject: str) -> None:
        """Add a subject's tasks to the DAG that is being defined."""
        name, pool = _FETCHES[subject]
        fetch = self._command(name, pool=pool, pre_execute=skip_if_unasked if self.is_backfill else None)
        steps, ends = [step for step in _STEPS if step["subject"] == subject], dict[str, Any]()
        for step in steps:
            first, ends[step["name"]] = (self._on_gpus if step["in_worker"] else self._on_spark)(step)
            first.set_upstream([ends[earlier] for earlier in step["after"]] or fetch)
        # As a teardown, this task also runs after a failure, and does not hide the failure.
        docs = Command(task_id="data_docs", bash_command="finsig checks", execution_timeout=timedelta(hours=1))
        last = [end for end in ends.values() if not end.downstream_task_ids]
        docs.as_teardown().set_upstream(last)
        digest = _DIGESTS[subject]
        self._command(f"skip_{digest}" if self.is_backfill else digest).set_upstream(last)

    def _command(self, step: str, **more: Any) -> Command:
        return Command(task_id=step, bash_command=f"finsig step {step}", env=self.variables, append_env=True, **more)

    def _on_spark(self, step: dict[str, Any]) -> tuple[Any, Any]:
        job = SparkJob(
            task_id=step["name"],
            name=f"finsig-{step['name']}",
            application=str(self.jobs / f"{step['name']}.py"),
            conn_id="finsig_spark",
            step=step["name"],
            application_args=[f"--years={self.years}"],  # The provider refuses variables in cluster mode.
            pool="finsig_spark",
            outlets=assets(*step["tables"]),
        )
        return job, job

    def _on_gpus(self, step: dict[str, Any]) -> tuple[Any, Any]:
        """A task for each shard, and a task that announces the tables when all shards are done."""
        commands = [f"finsig step {step['name']} --shard {shard + 1}/{self.shards}" for shard in range(self.shards)]
        shards = Command.partial(
            task_id=step["name"], env=self.variables, append_env=True, queue="gpu", pool="finsig_gpu"
        ).expand(bash_command=commands)
        ready = EmptyOperator(task_id=f"{step['tables'][-1]}_ready", outlets=assets(*step["tables"]))
        shards.set_downstream(ready)
        return shards, ready
