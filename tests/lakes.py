"""Look at a lake as a user would. The tables are read without finsig."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import duckdb

import finsig
from finsig.config.settings import load
from finsig.lake.lake import Lake
from finsig.tables import TABLES


def new_lake(place, buckets=1):
    return Lake.at(load(lake=place, buckets=buckets).storage).for_writing()


def problems(lake, columns="step, outcome, source_name, reason"):
    found = finsig.open_lake(lake).sql(f"SELECT {columns} FROM problems ORDER BY ALL")
    return [tuple(row.values()) for row in found.to_pylist()]


def rows(lake, table, columns="*", where="true"):
    if not list(lake.glob(f"{table}/*/*.parquet")):
        return []
    sql = f"SELECT {columns} FROM read_parquet('{lake}/{table}/*/*.parquet') WHERE {where} ORDER BY ALL"
    with duckdb.connect() as connection:
        return [tuple(row.values()) for row in connection.sql(sql).to_arrow_table().to_pylist()]


def contents(lake):
    return {table: rows(lake, table) for table in TABLES}


def files(lake, leave_out="nothing"):
    """Each file's identity and time of writing."""
    stats = {str(path.relative_to(lake)): path.stat() for path in lake.rglob("*.*") if path.is_file()}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items() if not name.startswith(leave_out)}


def rewritten(lake, before):
    """The table folders, with their years, in which a file has changed."""
    changed = {name for name, stamp in files(lake).items() if before.get(name) != stamp}
    return {re.sub(r"\w+=", "", name.rpartition("/")[0]) for name in changed if not name.startswith("_")}


@dataclass(frozen=True)
class Bucket:
    endpoint: str
    client: object
    prefix: str

    def __truediv__(self, name):
        return f"s3://filings/{self.prefix}/{name}"

    def upload(self, name, folder):
        def put(path):
            key = f"{self.prefix}/{name}/{path.relative_to(folder)}"
            self.client.put_object(Bucket="filings", Key=key, Body=path.read_bytes())

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(put, (path for path in folder.rglob("*") if path.is_file())))
        return self / name

    def etags(self, name):
        prefix = f"{self.prefix}/{name}/"
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket="filings", Prefix=prefix)
        return {one["Key"].removeprefix(prefix): one["ETag"] for page in pages for one in page.get("Contents", ())}

    def download(self, name, folder):
        for key in self.etags(name):
            (folder / key).parent.mkdir(parents=True, exist_ok=True)
            reply = self.client.get_object(Bucket="filings", Key=f"{self.prefix}/{name}/{key}")
            (folder / key).write_bytes(reply["Body"].read())
        return folder
