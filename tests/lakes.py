"""Look at a lake as a user would, without finsig."""

import re

import duckdb

from finsig.lake.tables import TABLES


def rows(lake, table, columns="*", where="true"):
    if not list(lake.glob(f"{table}/*/*.parquet")):
        return []
    sql = f"SELECT {columns} FROM read_parquet('{lake}/{table}/*/*.parquet') WHERE {where} ORDER BY ALL"
    with duckdb.connect() as connection:
        return [tuple(row.values()) for row in connection.sql(sql).to_arrow_table().to_pylist()]


def contents(lake):
    return {table: rows(lake, table) for table in TABLES}


def files(lake):
    """Each file's identity and time of writing."""
    stats = {str(path.relative_to(lake)): path.stat() for path in lake.rglob("*.*") if path.is_file()}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items()}


def rewritten(lake, before):
    """The table folders, with their years, in which a file has changed."""
    changed = {name for name, stamp in files(lake).items() if before.get(name) != stamp}
    return {re.sub(r"\w+=", "", name.rpartition("/")[0]) for name in changed if not name.startswith("_")}
