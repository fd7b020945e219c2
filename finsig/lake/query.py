"""SQL over the lake, with DuckDB."""

import glob
import re
from collections.abc import Mapping, Sequence

import duckdb
import pyarrow as pa

from finsig.config.places import S3Path
from finsig.errors import FinsigError, Outage
from finsig.lake.lake import Lake
from finsig.tables import TABLES

_ATTEMPTS = 20


def query(lake: Lake, sql: str, bucket: int | None = None, parameters: Mapping[str, object] | None = None) -> pa.Table:
    """Every table is a view, also one that has no file yet. With a bucket, the views hold only its companies."""
    return queries(lake, [sql], bucket, parameters)[0]


def queries(
    lake: Lake, statements: Sequence[str], bucket: int | None = None, parameters: Mapping[str, object] | None = None
) -> list[pa.Table]:
    """DuckDB opens a file more than once, and fails if a run replaces it in between. All are then run again."""
    sql = " ".join(statements)
    named = [name for name in TABLES if re.search(rf"\b{name}\b", sql, re.I)]
    # A statement about the views themselves, such as SHOW TABLES, needs them all.
    names = list(TABLES) if not named or re.search(r"information_schema|duckdb_|\bshow\b", sql, re.I) else named
    files = _files(lake, names, bucket)
    for _ in range(_ATTEMPTS):
        try:
            with _connect(lake, files) as connection:
                results = (connection.sql(statement, params=parameters or None) for statement in statements)
                return [pa.table({}) if result is None else result.to_arrow_table() for result in results]
        except (duckdb.Error, OSError, pa.ArrowInvalid) as error:
            if own := re.search(r"\b(Outage|FinsigError): (s3://.*)", str(error)):  # DuckDB passes it on as text.
                raise (Outage if own[1] == "Outage" else FinsigError)(own[2]) from None
            before, files = files, _files(lake, names, bucket)
            if files == before or isinstance(error, duckdb.ProgrammingError):
                raise FinsigError(" ".join(str(error).split("\n\nLINE")[0].split())) from None
    raise Outage("a run keeps replacing the files that the query reads: try again when it is done")


def _files(lake: Lake, names: list[str], bucket: int | None) -> dict[str, dict[str, str]]:
    file = "*.parquet" if bucket is None else f"part-{bucket:02}.parquet"
    return {name: lake.store.versions(f"{name}/*/{file}") for name in names}


def _connect(lake: Lake, files: Mapping[str, Mapping[str, str]]) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    if isinstance(root := lake.store.root, S3Path):
        from finsig.lake.pinned import PinnedFiles

        connection.register_filesystem(PinnedFiles(root, {key: own[key] for own in files.values() for key in own}))
        folder = f"{PinnedFiles.protocol}:/"
    else:
        folder = glob.escape(str(root))
    for name, keys in files.items():
        table = TABLES[name]
        if keys:
            listed = ", ".join("'{}'".format(f"{folder}/{key}".replace("'", "''")) for key in keys)
            rows = f"FROM read_parquet([{listed}], hive_partitioning = true)"
        else:
            nulls = ", ".join(f'NULL::{_sql_type(one.type)} AS "{one.name}"' for one in table.columns)
            rows = f"SELECT {nulls}, NULL::BIGINT AS {table.year} LIMIT 0"
        # As text, since DuckDB imports pandas to look at any Python object, and that takes longer than most queries.
        connection.execute(f"CREATE VIEW {name} AS {rows}")
    return connection


def _sql_type(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"{_sql_type(kind.value_type)}[]"
    if pa.types.is_struct(kind):
        return "STRUCT({})".format(", ".join(f'"{field.name}" {_sql_type(field.type)}' for field in kind))
    return "TIMESTAMPTZ" if pa.types.is_timestamp(kind) else "DATE" if pa.types.is_date(kind) else str(kind)
