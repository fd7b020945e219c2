"""A catalogue: what each file gave when it was read. Every table is built from one, not from the files."""

import signal
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa

from finsig.config.settings import Settings
from finsig.engine.sources import Reader, Source
from finsig.engine.stage import SKIPPED, Subject
from finsig.errors import FinsigError, Inaccessible, NotAnnual, Outage, Unreadable
from finsig.lake.lake import Lake, Partition
from finsig.lake.schema import Row, Table
from finsig.text.hashing import fingerprint

RETRY = "retry-"
"""Starts the fingerprint of a file that could not be opened. No source matches it, so each run tries again."""
OUTCOME = ("address", "source_name", "document", "is_last", "item", "status", "reason", "fingerprint")


@dataclass(frozen=True, slots=True)
class Entry:
    """One row of a catalogue, as far as a run needs it to decide what to read and to report."""

    partition: Partition
    address: str
    source_name: str
    document: int
    is_last: bool
    item: str
    status: str
    reason: str | None
    fingerprint: str


def entries(lake: Lake, catalogue: Table) -> dict[str, list[Entry]]:
    by_address = defaultdict(list)
    for partition in lake.partitions(catalogue):
        for row in lake.read(catalogue, partition, OUTCOME).rows.to_pylist():
            by_address[row["address"]].append(Entry(partition, **row))
    return dict(by_address)


def items_to_read(subject: Subject, source: Source, known: Sequence[Entry], settings: Settings) -> tuple[str, ...]:
    """None if the file is catalogued as it is. Else those asked for, and those read from it before."""
    items = tuple(sorted({*subject.items(settings), *(entry.item for entry in known)}))
    current = {_fingerprint(subject, source, items, settings, failed) for failed in (False, True)}
    # A table's calls go to many partitions, and a kill may have come between two of them.
    documents = {entry.document for entry in known}
    whole = any(entry.is_last and entry.document + 1 == len(documents) for entry in known)
    return () if whole and all(entry.fingerprint in current for entry in known) else items


def _fingerprint(subject: Subject, source: Source, items: Sequence[str], settings: Settings, failed: bool) -> str:
    # Raising a limit gives the files that failed another try, and no others.
    limits = (settings.max_megabytes, settings.max_seconds) if failed else None
    return fingerprint(subject.version, source.address, source.stamp, items, limits)


def read(
    subject: Subject, source: Source, items: Sequence[str], reader: Reader, lake: Lake, settings: Settings
) -> Iterator[list[Row]]:
    """The rows of each document in a file, with the partition that they belong in. No content makes this raise."""
    mark = _fingerprint(subject, source, items, settings, failed=False)

    def placed(rows: Sequence[Row], document: int, is_last: bool) -> list[Row]:
        shared = {"address": source.address, "source_name": source.name, "document": document, "is_last": is_last}
        return [{**row, **shared, "fingerprint": mark, "bucket": lake.bucket(row["owner"])} for row in rows]

    count, held = 0, None
    try:
        for rows in _timed(subject.read(source, items, reader), settings.max_seconds):
            if held:
                yield placed(held, count - 1, is_last=False)
            count, held = count + 1, rows
    except NotAnnual as kind:
        held = [{"item": item, "status": SKIPPED, "reason": str(kind), "year": 0, "owner": None} for item in items]
        count = 1
    except FinsigError:
        raise
    except Exception as fault:  # A fault of ours on one odd file must not stop a backfill.
        if isinstance(fault, Inaccessible) and held:
            raise Outage(f"{source.address}: {fault}") from None
        if held:
            yield placed(held, count - 1, is_last=False)
        elif isinstance(fault, Inaccessible):
            mark = RETRY + fingerprint(source.address, items)
        else:
            mark = _fingerprint(subject, source, items, settings, failed=True)
        reason = str(fault) if isinstance(fault, Unreadable) else f"finsig failed on the file: {fault!r}"
        count, held = count + 1, subject.unread(source, items, reason)
    yield placed(held or subject.unread(source, items, "the file has no rows"), max(0, count - 1), is_last=True)


def _timed(documents: Iterable[Sequence[Row]], seconds: float) -> Iterator[Sequence[Row]]:
    waiting = iter(documents)
    while True:
        with _cpu_limit(seconds):
            rows = next(waiting, None)
        if rows is None:
            return
        yield rows


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    """CPU time, so that a busy machine gives the same rows as an idle one."""

    def stop(*_: object) -> None:
        raise Unreadable(f"reading the file took over {seconds:g} seconds (max_seconds)")

    previous = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def publish(lake: Lake, catalogue: Table, partition: Partition, rows: pa.Table) -> None:
    built = dict(zip(rows["address"].to_pylist(), rows["fingerprint"].to_pylist(), strict=True))
    lake.publish(catalogue, partition, rows.select(catalogue.schema.names).cast(catalogue.schema), built)


def forget(lake: Lake, catalogue: Table, outdated: Iterable[Entry]) -> None:
    """Take out what files gave before they changed into another year's or company's."""
    by_partition = defaultdict(set)
    for entry in outdated:
        by_partition[entry.partition].add(entry.address)
    for partition, addresses in by_partition.items():
        lake.publish(catalogue, partition, catalogue.schema.empty_table(), {}, addresses)
