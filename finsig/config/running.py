"""The settings of a run: where the lake is, what to work on, and where the work is done."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr

from finsig.config.group import Group
from finsig.config.values import AnyPlace, Master, Places, Shard, Url, Years


class Storage(Group):
    """These settings say where the lake is."""

    s3_endpoint: Url | None = Field(None, description="The address of an S3 server other than AWS's.")
    lake: AnyPlace = Field(Path("lake"), description="The lake's folder, on disk or `s3://`.")
    buckets: int = Field(
        16, ge=1, le=1000, description="The number of files for each table and year. It is fixed when a lake is made."
    )


class Scope(Group):
    """These settings say what a run works on."""

    filings: Places = Field((), description="Files, folders and zips of filings to read, on disk or `s3://`.")
    calls: Places = Field((), description="Files, folders and zips of earnings calls to read, on disk or `s3://`.")
    years: Years | None = Field(
        None, description="The filing years, and the fiscal years of calls, such as `2011-2018`. Unset, all years."
    )
    shard: Shard | None = Field(
        None, description="`K/N` highlights or plans only the K-th of N shares of the buckets, counting from 1."
    )


class Limits(Group):
    """These settings say how much may go wrong."""

    max_failure_rate: float = Field(
        0.3, ge=0, le=1, description="A run stops if a greater share of the files, filings or calls in one step fail."
    )
    tolerated_failures: int = Field(
        9, ge=0, description="This many failures in one step never stop a run or a DAG's fetch, whatever their share."
    )
    max_megabytes: float = Field(1000, gt=0, description="A larger file is not read, and gets an `error` row.")
    max_seconds: float = Field(
        120,
        gt=0,
        description="The CPU time that one step may spend on a file, filing or call before it sets it aside. "
        "A step that runs a model of your own may take 20 times as long.",
    )
    retry_pause: float = Field(
        2, ge=0, description="The seconds before a failed download is tried again. The pause doubles each time."
    )


class Digests(Group):
    """These settings are for the [digest](routine.md#the-daily-digest) that the daily DAGs write."""

    digest_url: SecretStr | None = Field(None, description="A webhook that gets the digest, such as Slack's.")
    digest_days: int = Field(
        30, ge=0, le=3660, description="A filing or call that arrives at most this many days late is still announced."
    )


class Deployment(Group):
    """These settings connect finsig to a cluster and to your alerts."""

    master: Master | None = Field(
        None,
        description="Spark's master. Unset, it is the master of `spark-submit`. Outside `spark-submit`, a small job "
        "then needs no Spark, and a large job uses `local[*]`.",
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto",
        description="Where models are trained and run: `auto`, `cpu` or `cuda`. With `cuda`, a missing GPU is an "
        "error.",
    )
    alert_url: SecretStr | None = Field(None, description='A webhook that gets `{"text": …}` when a DAG\'s task fails.')
