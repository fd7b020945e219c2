"""One parquet file of the lake: its rows, and the footer that says what they were built from.

The footer's ledger lists the fingerprint of every filing or call in the file. So the ledger is replaced together
with the rows, and it also lists a filing that gave no row. The footer's log says which of them changed last.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from finsig.errors import FinsigError, Replaced
from finsig.lake import encoding
from finsig.lake.store import Store, Version

_LEDGER, _SETBACKS, _STAGE_VERSION = b"finsig.ledger", b"finsig.setbacks", b"finsig.stage_version"
_LOG = b"finsig.log"
_LOGGED_EDITS, _LOGGED_KEYS = 20, 50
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


class Edit(NamedTuple):
    """One replacement of a file."""

    before: Version
    keys: list[str] | None
    """The keys of the ledger that it touched. None if they are too many to list."""
    is_addition: bool
    """Whether all that the file had is as it was."""


Only = tuple[str, Collection[object]]
"""A column, and the values of it whose rows are wanted."""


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
    log: Sequence[Edit] = ()

    def edits_since(self, version: Version) -> Sequence[Edit] | None:
        """None if the log does not reach back to that version."""
        if version == self.version:
            return []
        return next((self.log[at:] for at, edit in enumerate(self.log) if edit.before == version), None)

    def logged(self, keys: Collection[str]) -> list[Edit]:
        """The log after one more edit, which touches these keys."""
        edit = Edit(
            self.version, sorted(keys) if len(keys) <= _LOGGED_KEYS else None, self.ledger.keys().isdisjoint(keys)
        )
        return [*self.log, edit][-_LOGGED_EDITS:]


@dataclass(frozen=True)
class Opened:
    """One version of a file, which can be read in parts."""

    footer: Snapshot
    file: BinaryIO | None = None
    parquet: pq.ParquetFile | None = None

    def read(self, columns: Sequence[str] | None = None, only: Only | None = None) -> Snapshot:
        stored = self.footer.stored_columns
        present = list(stored) if columns is None else [name for name in columns if name in stored]
        if self.parquet is None or not present:
            return self.footer
        if only is None:
            rows = self.parquet.read(present, use_threads=False)
        else:
            wanted = pa.array(only[1], self.parquet.schema_arrow.field(only[0]).type)
            parts = (
                self._part(self.parquet, group, present, only[0], wanted)
                for group in range(self.parquet.num_row_groups)
            )
            rows = pa.concat_tables([self.parquet.read_row_groups([], present), *filter(None, parts)])
        return replace(self.footer, rows=rows.replace_schema_metadata(None))

    @staticmethod
    def _part(parquet: pq.ParquetFile, group: int, columns: list[str], name: str, wanted: pa.Array) -> pa.Table | None:
        """One column shows whether a group has any of the rows."""
        is_wanted = pc.is_in(parquet.read_row_group(group, [name], use_threads=False)[name], wanted)
        if not pc.any(is_wanted).as_py():
            return None
        return parquet.read_row_group(group, columns, use_threads=False).filter(is_wanted)

    def groups(self) -> Iterator[pa.Table]:
        for group in range(self.parquet.num_row_groups if self.parquet else 0):
            assert self.parquet is not None
            yield self.parquet.read_row_group(group, use_threads=False)

    def appended(self, more: Snapshot, key: Sequence[str]) -> memoryview | None:
        """The file with more rows and their new footer. None if it has to be written anew."""
        if self.file is None or self.parquet is None or not encoding.can_append(self.parquet, more.rows.schema):
            return None
        groups = list(encoding.in_groups(more.rows, key))
        return encoding.appended(self.file, self.parquet.metadata, groups, more.rows.schema, _footer(more))


@contextmanager
def opened(store: Store, key: str) -> Iterator[Opened]:
    with store.open(key) as (file, version):
        try:
            yield Opened(Snapshot()) if file is None else _open(file, version)
        except pa.ArrowInvalid as error:
            advice = _RESTORE if key.startswith("_finsig/") else "remove it, and run again"
            raise FinsigError(f"{store.root / key} is damaged or not finsig's: {advice}") from error


def _open(file: BinaryIO, version: Version) -> Opened:
    parquet = pq.ParquetFile(file)
    if _LEDGER not in (footer := parquet.metadata.metadata or {}):
        raise pa.ArrowInvalid("the file has no ledger")
    snapshot = Snapshot(
        _NO_COLUMNS,
        json.loads(footer[_LEDGER]),
        {unit: Setback(**setback) for unit, setback in json.loads(footer.get(_SETBACKS, "{}")).items()},
        int(footer.get(_STAGE_VERSION, 0)),
        parquet.metadata.num_rows,
        parquet.schema_arrow.names,
        version,
        [Edit(*edit) for edit in json.loads(footer.get(_LOG, "[]"))],
    )
    return Opened(snapshot, file, parquet)


def read_snapshot(store: Store, key: str, columns: Sequence[str] | None = None, only: Only | None = None) -> Snapshot:
    """The file as it is now, with as many of the `columns` as it has. With an empty list, only the footer is read."""
    while True:
        with suppress(Replaced), opened(store, key) as file:
            return file.read(columns, only)


def edit(store: Store, key: str, change: Callable[[Opened], memoryview | None]) -> None:
    """Replace a file with the bytes that `change` makes of it, unless those are None.

    A writer that another has overtaken applies its change again, so neither loses the other's rows.
    """
    while True:
        with suppress(Replaced):
            with opened(store, key) as file:
                changed = change(file)
            if changed is None or store.replace(key, changed, file.footer.version):
                return


def rewrite(store: Store, key: str, change: Callable[[Snapshot], Snapshot | None]) -> None:
    """Edit a file in any way. Its log cannot say how, and so is emptied."""
    edit(store, key, lambda file: encoded(replace(changed, log=())) if (changed := change(file.read())) else None)


def encoded(snapshot: Snapshot, groups: Iterable[pa.Table] | None = None) -> memoryview:
    """If `groups` are given, they stand for the snapshot's rows."""
    rows = snapshot.rows
    return encoding.whole(rows.schema, encoding.in_groups(rows) if groups is None else groups, _footer(snapshot))


def _footer(snapshot: Snapshot) -> dict[bytes, str]:
    setbacks = {unit: asdict(setback) for unit, setback in snapshot.setbacks.items()}
    footer: dict[bytes, Any] = {_LEDGER: snapshot.ledger, _SETBACKS: setbacks, _STAGE_VERSION: snapshot.stage_version}
    return {name: json.dumps(value, sort_keys=True) for name, value in (footer | {_LOG: snapshot.log}).items()}
