"""One parquet file of the lake: its rows, and the footer that says what they were built from.

The footer's ledger lists the fingerprint of every filing or call in the file. So the ledger is replaced together
with the rows, and it also lists a filing that gave no row.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from finsig.errors import FinsigError, Replaced
from finsig.lake.store import Store, Version
from finsig.text.hashing import fingerprint

_LEDGER, _SETBACKS, _STAGE_VERSION = b"finsig.ledger", b"finsig.setbacks", b"finsig.stage_version"
_RESTORE = "restore it from a backup. If you remove it, its filings or calls are lost unless their files are read again"
_NO_COLUMNS = pa.Table.from_batches([], pa.schema([]))

Ledger = dict[str, str]


@dataclass(frozen=True)
class Setback:
    """Why a filing or call has no rows in a table, or had to be built without some of its inputs."""

    reason: str | None
    """None if it was built all the same."""
    causes: list[list[str]] = field(default_factory=list)
    """The table and the key of each input that had failed. Empty if the filing or call itself failed."""
    release: str | None = None
    """The release of finsig that failed on it. Another release tries again."""
    max_seconds: float = 0
    """The time limit under which it failed. A run with a higher limit tries again."""


@dataclass(frozen=True)
class Snapshot:
    rows: pa.Table = field(default_factory=lambda: _NO_COLUMNS)
    ledger: Ledger = field(default_factory=dict)
    setbacks: dict[str, Setback] = field(default_factory=dict)
    stage_version: int = 0
    """The version of the stage that last wrote the file."""
    row_count: int = 0
    stored_columns: Sequence[str] = ()
    version: Version = None
    """The store's version of the file. None if there is no file."""


def read_snapshot(store: Store, key: str, columns: Sequence[str] | None = None) -> Snapshot:
    """The file as it is now, with as many of the `columns` as it has. With an empty list, only the footer is read."""
    while True:
        with suppress(Replaced):
            return _read(store, key, columns)


def _read(store: Store, key: str, columns: Sequence[str] | None) -> Snapshot:
    with store.open(key) as (file, version):
        if file is None:
            return Snapshot()
        try:
            parquet = pq.ParquetFile(file)
            stored, footer = parquet.schema_arrow.names, parquet.metadata.metadata
            present = stored if columns is None else [name for name in columns if name in stored]
            return Snapshot(
                parquet.read(present, use_threads=False).replace_schema_metadata(None) if present else _NO_COLUMNS,
                json.loads(footer[_LEDGER]),
                {unit: Setback(**setback) for unit, setback in json.loads(footer.get(_SETBACKS, "{}")).items()},
                int(footer.get(_STAGE_VERSION, 0)),
                parquet.metadata.num_rows,
                stored,
                version,
            )
        except (pa.ArrowInvalid, KeyError, TypeError) as error:
            advice = _RESTORE if key.startswith("_finsig/") else "remove it, and run again"
            raise FinsigError(f"{store.root / key} is damaged or not finsig's: {advice}") from error


def rewrite(store: Store, key: str, change: Callable[[Snapshot], Snapshot | None]) -> None:
    """Replace a file with what `change` makes of it, unless that is None.

    A writer that another has overtaken applies its change again, so neither loses the other's rows.
    """
    while True:
        current = read_snapshot(store, key)
        changed = change(current)
        if changed is None or store.replace(key, memoryview(_to_parquet(changed)), current.version):
            return


def _to_parquet(snapshot: Snapshot) -> pa.Buffer:
    setbacks = {unit: asdict(setback) for unit, setback in snapshot.setbacks.items()}
    footer: dict[bytes, Any] = {_LEDGER: snapshot.ledger, _SETBACKS: setbacks, _STAGE_VERSION: snapshot.stage_version}
    encoded = {name: json.dumps(value, sort_keys=True) for name, value in footer.items()}
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, snapshot.rows.schema, compression="zstd") as writer:
        # DuckDB opens a file once for its footer and again for its pages. If it was replaced in between and a page
        # still lay at the same offset, DuckDB would mix the two versions silently. So each version starts elsewhere.
        sink.write(bytes(int(fingerprint(*encoded.values(), snapshot.rows.shape), 16) % 2048))
        writer.write_table(snapshot.rows, row_group_size=100_000)
        writer.add_key_value_metadata(encoded)
    return sink.getvalue()
