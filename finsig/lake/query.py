"""SQL over the lake, with DuckDB."""

import errno
import glob
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from finsig.config.places import S3Path
from finsig.errors import FinsigError, Outage
from finsig.lake.lake import Lake
from finsig.lake.schema import Row, Table

T = TypeVar("T")

_ATTEMPTS = 20
_MEMORY, _BATCH_ROWS = "700MB", 10_000
_ABOUT_THE_VIEWS = re.compile(r"information_schema|duckdb_|\bshow\b", re.I)

_Files = dict[Table, dict[str, str]]
"""For each table, the version of each of its files."""


@dataclass(frozen=True)
class Database:
    """Every table is a view, also a table that has no file yet."""

    lake: Lake
    tables: Sequence[Table]
    computed: Mapping[str, Callable[[Lake], pa.Table]] = field(default_factory=dict)
    """Views that have no files. Their rows are worked out when a query names them."""

    def query(self, sql: str, bucket: int | None = None, parameters: Mapping[str, object] | None = None) -> pa.Table:
        """With a bucket, the views hold only the companies in that bucket."""
        return self.queries([sql], bucket, parameters)[0]

    def rows(self, sql: str, bucket: int | None = None) -> list[dict[str, Any]]:
        return self.query(sql, bucket).to_pylist()

    def queries(
        self, statements: Sequence[str], bucket: int | None = None, parameters: Mapping[str, object] | None = None
    ) -> list[pa.Table]:
        def run(connection: duckdb.DuckDBPyConnection) -> list[pa.Table]:
            results = (connection.sql(statement, params=parameters or None) for statement in statements)
            return [pa.table({}) if result is None else result.to_arrow_table() for result in results]

        return self._attempt(" ".join(statements), bucket, run)

    def stream(self, sql: str, consume: Callable[[pa.RecordBatchReader], None]) -> None:
        """Hand over the rows in batches, in fixed memory. `consume` may be called again, and must start afresh."""

        def run(connection: duckdb.DuckDBPyConnection) -> None:
            connection.execute(f"SET memory_limit = '{_MEMORY}'; SET temp_directory = {literal(spill)}")
            result = connection.sql(sql)
            consume(pa.table({}).to_reader() if result is None else result.to_arrow_reader(_BATCH_ROWS))

        with TemporaryDirectory() as spill:
            self._attempt(sql, None, run)

    def _attempt(self, sql: str, bucket: int | None, run: Callable[[duckdb.DuckDBPyConnection], T]) -> T:
        """DuckDB opens a file more than once, and fails if a run replaces it in between. It is then run again."""
        tables, computed = self._named_in(sql)
        files = self._files(tables, bucket)
        for _ in range(_ATTEMPTS):
            try:
                with self._connect(files, computed) as connection:
                    return run(connection)
            except (duckdb.Error, OSError, pa.ArrowInvalid) as error:
                if ours := re.search(r"\b(Outage|FinsigError): (s3://.*)", str(error)):  # DuckDB passes it on as text.
                    raise (Outage if ours[1] == "Outage" else FinsigError)(ours[2]) from None
                if getattr(error, "errno", None) in (errno.ENOSPC, errno.EPIPE):  # The reader of the rows has failed.
                    raise
                before, files = files, self._files(tables, bucket)
                if files == before or isinstance(error, duckdb.ProgrammingError):
                    raise FinsigError(" ".join(str(error).split("\n\nLINE")[0].split())) from None
        raise Outage("a run keeps replacing the files that the query reads: try again when it is done")

    def _named_in(self, sql: str) -> tuple[Sequence[Table], dict[str, pa.Table]]:
        """Only the views that the SQL needs are made, because each costs a listing."""
        outside_quotes = re.sub(r"'[^']*'", "", sql)
        needs_all = _ABOUT_THE_VIEWS.search(outside_quotes)
        computed = {
            name: rows(self.lake)
            for name, rows in self.computed.items()
            if needs_all or re.search(rf"\b{name}\b", outside_quotes, re.I)
        }
        named = [table for table in self.tables if re.search(rf"\b{table.name}\b", sql, re.I)]
        return self.tables if needs_all or not (named or computed) else named, computed

    def _files(self, tables: Sequence[Table], bucket: int | None) -> _Files:
        name = "*.parquet" if bucket is None else f"part-{bucket:02}.parquet"
        return {table: self.lake.store.versions(f"{table.name}/*/{name}") for table in tables}

    def _connect(self, files: _Files, computed: Mapping[str, pa.Table]) -> duckdb.DuckDBPyConnection:
        connection = duckdb.connect(config={"autoinstall_known_extensions": False})
        connection.execute("SET TimeZone = 'UTC'")
        if isinstance(root := self.lake.store.root, S3Path):
            from finsig.lake.pinned import PinnedFiles

            etags = {key: etag for versions in files.values() for key, etag in versions.items()}
            connection.register_filesystem(PinnedFiles(root, etags))
            folder = f"{PinnedFiles.protocol}:/"
        else:
            folder = glob.escape(str(root))
        for table, versions in files.items():
            # As text, since DuckDB imports pandas to look at any Python object, which takes longer than most queries.
            connection.execute(
                f"CREATE VIEW {table.name} AS {self._view(table, [f'{folder}/{key}' for key in versions])}"
            )
        for name, rows in computed.items():
            connection.register(name, rows)
        return connection

    def _view(self, table: Table, paths: Sequence[str]) -> str:
        nulls = ", ".join(f'NULL::{_sql_type(column.type)} AS "{column.name}"' for column in table.columns)
        no_rows = f"SELECT {nulls}, NULL::BIGINT AS {table.year} WHERE false"
        if not paths:
            return no_rows
        listed = ", ".join(map(literal, paths))
        if self.lake.descriptor.columns.get(table.name) == table.schema.names:
            return f"FROM read_parquet([{listed}], hive_partitioning = true)"
        # Another version of finsig wrote the files, so some of them may lack a column.
        return (
            f"{no_rows} UNION ALL BY NAME FROM read_parquet([{listed}], hive_partitioning = true, union_by_name = true)"
        )


def literal(value: object) -> str:
    """A value in SQL. To bind a parameter instead, DuckDB imports pandas, which takes longer than most queries."""
    return str(value) if isinstance(value, int) else "'{}'".format(str(value).replace("'", "''"))


def among(column: str, values: Iterable[object]) -> str:
    """The condition that a column has one of the values."""
    listed = ", ".join(map(literal, dict.fromkeys(value for value in values if value is not None)))
    return f"{column} IN ({listed})" if listed else "false"


def matching(rows: Sequence[Row], *columns: str) -> str:
    """The condition that each of the columns has a value that it has in one of the rows."""
    return " AND ".join(among(name, (row[name] for row in rows)) for name in columns)


def _sql_type(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"{_sql_type(kind.value_type)}[]"
    if pa.types.is_struct(kind):
        return "STRUCT({})".format(", ".join(f'"{field.name}" {_sql_type(field.type)}' for field in kind))
    return "TIMESTAMPTZ" if pa.types.is_timestamp(kind) else "DATE" if pa.types.is_date(kind) else str(kind)
