"""The files that were skipped by their names. They far outnumber the filings, so they stay out of the catalogue."""

from collections.abc import Iterator
from operator import itemgetter

import pyarrow.compute as pc

from finsig.engine.sources import OTHER_YEAR
from finsig.engine.subject import Subject
from finsig.engine.survey import Intake
from finsig.lake.columns import ADDRESS, FINGERPRINT, SOURCE_NAME, TEXT
from finsig.lake.lake import Lake, Partition
from finsig.lake.schema import Column, Row, Table
from finsig.text.hashing import fingerprint

VERSION = 1


def table_of(subject: Subject) -> Table:
    """The ledger has an entry for each source, so a source that skips the same files as before costs no write."""
    columns = (ADDRESS, SOURCE_NAME, Column("reason", TEXT, "Why the file was not opened."), FINGERPRINT)
    return Table(f"_finsig/skipped/{subject.name}", "skipped file", ("address",), columns)


def record(lake: Lake, intake: Intake) -> None:
    table = table_of(intake.subject)
    for place, skipped in intake.skipped_by_name.items():
        partition = Partition(0, lake.bucket(place))
        # A file of another year is only left for another run.
        rows = [{"address": f.address, "source_name": f.name, "reason": why} for f, why in skipped if why != OTHER_YEAR]
        covers = intake.listings[place].covers
        earlier = lake.read(table, partition, None if covers else [])
        if covers:  # Only some of the source's files were looked at, and the others stay as they were.
            own = earlier.rows.filter(pc.field("fingerprint") == earlier.ledger.get(place, "")).drop_columns(
                "fingerprint"
            )
            rows = sorted(
                [*rows, *(row for row in own.to_pylist() if not covers(row["address"]))], key=itemgetter("address")
            )
        mark = fingerprint(place, rows) if rows else None
        if earlier.ledger.get(place) != mark:
            marked = table.from_rows({**row, "fingerprint": mark} for row in rows)
            lake.publish(table, partition, marked, {place: mark} if mark else {}, VERSION, dropped=[place])


def listed(lake: Lake, subject: Subject) -> Iterator[Row]:
    table = table_of(subject)
    rows = (row for partition in lake.partitions(table) for row in lake.read(table, partition).rows.to_pylist())
    return iter({row["address"]: row for row in rows}.values())
