"""Keep a lake in step with the tables and the stages of the finsig that writes to it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from finsig.errors import FinsigError, NewerLake
from finsig.lake.descriptor import DESCRIPTOR, Descriptor
from finsig.lake.lake import Lake
from finsig.lake.schema import Table


def refuse_if_foreign(lake: Lake, tables: Iterable[Table]) -> None:
    """A folder that holds somebody else's table of the same name must not become a lake."""
    taken = [] if lake.exists else [table.name for table in tables if lake.store.exists(table.name)]
    if taken and not lake.exists:  # Asked again, since another run may just have made the lake and its first table.
        raise FinsigError(f"{lake.store.root} holds {taken[0]!r}, but is no lake: {DESCRIPTOR} is missing")


def _refuse_if_newer(descriptor: Descriptor, versions: Mapping[Table, int]) -> None:
    for table, version in versions.items():
        has_unknown_columns = not set(descriptor.columns.get(table.name, ())) <= set(table.schema.names)
        if has_unknown_columns or descriptor.versions.get(table.name, 0) > version:
            raise NewerLake(table.name)


def evolve(lake: Lake, versions: Mapping[Table, int]) -> Lake:
    """Record the version of each table's stage, and add newly declared columns to the files, filled with nulls."""
    public = [table for table in versions if not table.is_internal]

    def with_versions(descriptor: Descriptor) -> Descriptor:
        _refuse_if_newer(descriptor, versions)
        return replace(descriptor, versions=descriptor.versions | {table.name: versions[table] for table in versions})

    lake = lake.with_descriptor(with_versions)
    for table in public:
        if lake.descriptor.columns.get(table.name) != table.schema.names:
            _add_columns(lake, table)
    columns = {table.name: table.schema.names for table in public}
    return lake.with_descriptor(lambda descriptor: replace(descriptor, columns=descriptor.columns | columns))


def _add_columns(lake: Lake, table: Table) -> None:
    # DuckDB and pandas take a table's columns from its first file. That file is rewritten last, so they can read the
    # table at every moment, also after a kill.
    for partition in reversed(lake.partitions(table)):
        if lake.read(table, partition, columns=[]).stored_columns != table.schema.names:
            lake.rewrite(table, partition, lambda conformed: conformed)
