"""Filings as the pipeline's subject: which files to open, what they give, and the sections that it amounts to."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path

from finsig.checks.drift import Measure
from finsig.config.rows import FilingSettings
from finsig.engine import catalogue
from finsig.engine.sources import OTHER_YEAR, Reader, Source, unwanted_kind
from finsig.engine.subject import Cataloguer, Subject
from finsig.filings import history, tables
from finsig.filings.items import ITEMS
from finsig.filings.reading import identity
from finsig.filings.reading.extract import Report, extract, failed
from finsig.filings.resources import PINS, FilingResources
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
        return OTHER_YEAR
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
    facts = [field.name for field in fields(identity.Identity)]
    others = [field.name for field in fields(history.FilingCopy) if field.name in tables.FILING_CATALOGUE.schema.names]
    return history.arrange(
        history.FilingCopy(
            identity=identity.Identity(*(row[name] for name in facts)),
            filing_year=row["year"],
            **{name: row[name] for name in others},
        )
        for row in catalogue.copies(lake, _CATALOGUER, bucket, facts + others)
    )


def _recognise(cik: int | None, accession: str | None, company: str | None, period_end: object) -> tuple[object, ...]:
    """A derived accession number may be a hash of the text, which any correction changes."""
    return (cik or company, period_end) if (accession or "").startswith(identity.DERIVED_PREFIX) else (cik, accession)


_CATALOGUER = Cataloguer(
    tables.FILING_CATALOGUE,
    version=2,
    skip_reason=skip_reason,
    read=_read,
    unread=lambda source, items, reason: _rows(failed(source.address, reason, items)),
    without_text=dict.fromkeys(["text", "length", "digest", "method", "location", "doubt"]),
    identity=("cik", "accession", "company", "period_end"),
    recognise=_recognise,
    has_failed=lambda item, status: status == "error" or (status == "not_found" and ITEMS[item].universal),
)
_MDNA = "item = '7'"

FILINGS: Subject[history.Section, FilingResources] = Subject(
    "filings",
    step="extract",
    raw=(f"{RAW}/edgar", f"{RAW}/sraf"),
    cataloguer=_CATALOGUER,
    units=_sections,
    settings=FilingSettings,
    pins=PINS,
    resources=FilingResources,
    items=lambda resources: resources.items,
    measures=(
        Measure("share of MD&As found", tables.SECTIONS, "count(*)", "avg((status = 'found')::INT)", 1.25, _MDNA),
        Measure("median length of an MD&A", tables.SECTIONS, "count(length)", "median(length)", 1.5, _MDNA),
        Measure(
            "median unchanged share",
            tables.FILING_CHANGES,
            "count(unchanged_share)",
            "median(unchanged_share)",
            1.4,
            _MDNA,
        ),
    ),
)
