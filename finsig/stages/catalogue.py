"""The catalogue: what each file gave when it was read. Every table is built from it, not from the files."""

import signal
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields

import pyarrow as pa

from finsig.errors import Inaccessible, NotAnnual, Unreadable
from finsig.filings import history
from finsig.filings.extract import Report, extract, failed
from finsig.filings.identity import Identity
from finsig.filings.sources import Reader, Source
from finsig.lake.lake import Lake, Partition, fingerprint
from finsig.lake.schema import Row
from finsig.lake.tables import CATALOGUE
from finsig.settings import Settings

VERSION = 1
SKIPPED = "skipped"
"""The status of a file that is no annual report. It is catalogued only so that it is not read again."""
RETRY = "retry-"
"""Starts the fingerprint of a file that could not be opened. No source matches it, so each run tries again."""
OUTCOME = ("address", "source_name", "item", "status", "reason", "fingerprint")


@dataclass(frozen=True, slots=True)
class Entry:
    """One row of the catalogue, as far as a run needs it to decide what to read and to report."""

    partition: Partition
    address: str
    source_name: str
    item: str
    status: str
    reason: str | None
    fingerprint: str


def entries(lake: Lake) -> dict[str, list[Entry]]:
    by_address = defaultdict(list)
    for partition in lake.partitions(CATALOGUE):
        for row in lake.read(CATALOGUE, partition, OUTCOME).rows.to_pylist():
            by_address[row["address"]].append(Entry(partition, **row))
    return dict(by_address)


def items_to_read(source: Source, known: Sequence[Entry], settings: Settings) -> tuple[str, ...]:
    """None if the file is catalogued as it is. Else those asked for, and those read from it before."""
    items = tuple(sorted({*settings.items, *(entry.item for entry in known)}))
    current = {_fingerprint(source, items, entry.status == "error", settings) for entry in known}
    return () if known and all(entry.fingerprint in current for entry in known) else items


def _fingerprint(source: Source, items: Sequence[str], error: bool, settings: Settings) -> str:
    # Raising a limit gives the files that failed another try, and no others.
    limits = (settings.max_megabytes, settings.max_seconds) if error else None
    return fingerprint(VERSION, source.address, source.stamp, items, limits)


def read(source: Source, items: Sequence[str], reader: Reader, lake: Lake, settings: Settings) -> list[Row]:
    """The rows of one file, with the partition that they belong in. No file makes this raise."""
    place = {"address": source.address, "source_name": source.name}
    try:
        data = reader.read(source)
        with _cpu_limit(settings.max_seconds):
            report = extract(source.address, data, items)
    except NotAnnual as kind:
        mark = _fingerprint(source, items, False, settings)
        skip = {"status": SKIPPED, "reason": str(kind), "fingerprint": mark, "filing_year": 0, "bucket": 0}
        return [place | skip | {"item": item} for item in items]
    except Unreadable as damage:
        report = failed(source.address, str(damage), items)
        if isinstance(damage, Inaccessible):
            place["fingerprint"] = RETRY + fingerprint(source.address, items)
    except Exception as fault:  # A fault of ours on one odd file must not stop a backfill.
        report = failed(source.address, f"finsig failed on the file: {fault!r}", items)
    error = any(finding.status == "error" for finding in report.findings.values())
    shared = {"fingerprint": _fingerprint(source, items, error, settings)} | place
    return [shared | row | {"bucket": lake.bucket(report.identity.cik)} for row in _rows(report)]


def _rows(report: Report) -> Iterator[dict[str, object]]:
    for item, finding in report.findings.items():
        text = finding.text
        yield {
            **asdict(report.identity),
            **asdict(finding),
            "item": item,
            "filing_year": report.filing_year,
            "layout": report.layout,
            "length": text and len(text),
            "digest": text and fingerprint(text),
        }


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


def publish(lake: Lake, partition: Partition, rows: pa.Table) -> None:
    built = dict(zip(rows["address"].to_pylist(), rows["fingerprint"].to_pylist(), strict=True))
    lake.publish(CATALOGUE, partition, rows.select(CATALOGUE.schema.names).cast(CATALOGUE.schema), built)


def forget(lake: Lake, outdated: Iterable[Entry]) -> None:
    """Take out what files gave before they changed into another year's or company's."""
    by_partition = defaultdict(set)
    for entry in outdated:
        by_partition[entry.partition].add(entry.address)
    for partition, addresses in by_partition.items():
        lake.publish(CATALOGUE, partition, CATALOGUE.schema.empty_table(), {}, addresses)


def sections(lake: Lake, bucket: int) -> list[history.Section]:
    """The sections that a bucket's companies should have, each with its prior."""
    facts = [field.name for field in fields(Identity)]
    own = [field.name for field in fields(history.Copy) if field.name in CATALOGUE.schema.names]
    return history.arrange(
        history.Copy(
            identity=Identity(*(row[name] for name in facts)),
            filing_year=partition.filing_year,
            **{name: row[name] for name in own},
        )
        for partition in lake.partitions(CATALOGUE, bucket)
        for row in lake.read(CATALOGUE, partition, facts + own).rows.to_pylist()
        if row["status"] != SKIPPED
    )
