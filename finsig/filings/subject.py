"""Filings as the pipeline's subject: which files to open, what they give, and the sections that it amounts to."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path

from finsig.engine.sources import Reader, Source, unwanted_kind
from finsig.engine.stage import SKIPPED, Subject
from finsig.filings import history, tables
from finsig.filings.items import ITEMS
from finsig.filings.reading import identity
from finsig.filings.reading.extract import Report, extract, failed
from finsig.lake.lake import RAW, Lake
from finsig.lake.schema import Row
from finsig.text.hashing import fingerprint

_SUFFIXES = frozenset([".txt", ".htm", ".html", ".xhtml", ".json", ".sgml", ".nc"])


def skip_reason(source: Source, years: range | None) -> str | None:
    """Why a file need not be opened, going by its name."""
    if reason := unwanted_kind(source, _SUFFIXES):
        return reason
    if source.name.startswith("primary-document.") and Path(source.path).with_name("full-submission.txt").exists():
        return "part of the submission beside it"
    named = identity.from_path(source.address)
    if named.form and not identity.is_annual(named.form):
        return f"form {named.form}"
    # An accession number may have been issued early in the year after the filing's.
    possible = {named.filing_year} if named.filed else {named.filing_year, named.filing_year - 1}
    # A prior filed in December is two calendar years before a report filed 13 months later.
    if years and named.filing_year and possible.isdisjoint(range(years.start - 2, years.stop)):
        return "another year"
    return None


def _read(source: Source, items: Sequence[str], reader: Reader) -> Iterator[list[Row]]:
    yield _rows(extract(source.address, reader.read(source), items))


def _rows(report: Report) -> list[Row]:
    return [
        {
            **asdict(report.identity),
            **asdict(finding),
            "item": item,
            "year": report.filing_year,
            "owner": report.identity.cik,
            "layout": report.layout,
            "length": finding.text and len(finding.text),
            "digest": finding.text and fingerprint(finding.text),
        }
        for item, finding in report.findings.items()
    ]


def _sections(lake: Lake, bucket: int) -> list[history.Section]:
    """The sections that a bucket's companies should have, each with its prior."""
    catalogue = tables.FILING_CATALOGUE
    facts = [field.name for field in fields(identity.Identity)]
    own = [field.name for field in fields(history.Copy) if field.name in catalogue.schema.names]
    return history.arrange(
        history.Copy(
            identity=identity.Identity(*(row[name] for name in facts)),
            filing_year=partition.year,
            **{name: row[name] for name in own},
        )
        for partition in lake.partitions(catalogue, bucket)
        for row in lake.read(catalogue, partition, facts + own).rows.to_pylist()
        if row["status"] != SKIPPED
    )


FILINGS = Subject(
    "filings",
    tables.FILING_CATALOGUE,
    tables.SECTIONS,
    version=1,
    raw=(f"{RAW}/edgar", f"{RAW}/sraf"),
    places=lambda settings: settings.filings,
    items=lambda settings: settings.items,
    skip_reason=skip_reason,
    read=_read,
    unread=lambda source, items, reason: _rows(failed(source.address, reason, items)),
    has_failed=lambda item, status: status == "error" or (status == "not_found" and ITEMS[item].universal),
    units=_sections,
)
