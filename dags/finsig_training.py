"""### Highlighter training

Trains a highlighter on the lake's pairs, and promotes it only if it beats the current one on labelled
pairs that neither was fitted on. The next run of `finsig_filings` then scores the signals anew.

The recipe is a setting of the workers, and so are the labels (`FINSIG_LABELS`). Without labels, the run
ends after `train`, and `finsig promote highlighter VERSION --force` is left to a person.

A `train` task that is killed or cleared resumes from its last checkpoint.
"""

from typing import Any

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain

# One run, one version, whichever of its tasks is run again.
VERSION = {"VERSION": "{{ dag_run.run_after.strftime('%Y%m%dT%H%M%S') }}"}
NO_LABELS = 3
"""The exit status of a command that needs labels and has none."""


def finsig(task_id: str, arguments: str, **more: Any) -> BashOperator:
    return BashOperator(task_id=task_id, bash_command=f"finsig {arguments}", env=VERSION, append_env=True, **more)


with DAG("finsig_training", schedule=None, max_active_runs=1, doc_md=__doc__, tags=["finsig"]) as dag:
    chain(
        finsig("dataset", 'train highlighter --name "$VERSION" --until dataset'),
        finsig("check", 'train highlighter --name "$VERSION" --until check'),
        finsig("train", 'train highlighter --name "$VERSION"', queue="gpu"),
        finsig(
            "evaluate",
            'evaluate highlighter --model "$VERSION" --against current',
            queue="gpu",
            skip_on_exit_code=NO_LABELS,
        ),
        finsig("promote", 'promote highlighter "$VERSION"', queue="gpu"),
    )
