"""SQL over the lake, with DuckDB."""

import glob

import duckdb
import pyarrow as pa

from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.lake.tables import TABLES


def connect(lake: Lake) -> duckdb.DuckDBPyConnection:
    """A connection in which every table is a view, also one that has no file yet."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    for name, table in TABLES.items():
        if lake.partitions(table):
            files = f"{glob.escape(str(lake.store.root / name))}/*/*.parquet"
            connection.read_parquet(files, hive_partitioning=True).create_view(name)
        else:
            connection.register(name, table.schema.append(pa.field(table.year, pa.int64())).empty_table())
    return connection


def query(lake: Lake, sql: str) -> pa.Table:
    try:
        with connect(lake) as connection:
            result = connection.sql(sql)
            return pa.table({}) if result is None else result.to_arrow_table()
    except duckdb.Error as error:
        raise FinsigError(" ".join(str(error).split("\n\nLINE")[0].split())) from None
