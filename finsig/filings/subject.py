"""Filings as the pipeline's subject: which files to open, what they give, and the sections that it amounts to."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path

from finsig.checks.drift import Measure
from finsig.config.rows import FilingSettings
from finsig.engine import catalogue
from finsig.engine.opening import Reader
from finsig.engine.sources import OTHER_YEAR, Source, unwanted_kind
from finsig.engine.subject import Cataloguer, Owners, Request, Subject
from finsig.errors import Unwanted
from finsig.filings import forms, history, tables
from finsig.filings.reading import identity
from finsig.filings.reading.extract import Report, failed, skipped_form
from finsig.filings.reading.files import SUFFIXES, reports_in
from finsig.filings.reading.finding import Finding
from finsig.filings.resources import PINS, FilingResources
from finsig.lake.lake import RAW, Lake
from finsig.lake.schema import Row
from finsig.text.hashing import fingerprint


def skip_reason(source: Source, request: Request, years: range | None) -> str | None:
    """Why a file need not be opened, going by its name."""
    if reason := unwanted_kind(source, SUFFIXES):
        return reason
    if source.name.startswith("primary-document.") and Path(source.path).with_name("full-submission.txt").exists():
        return "part of the submission beside it"
    named = identity.from_path(source.path_within)
    if named.form and not forms.is_among(named.form, request.kinds):
        return skipped_form(named.form)
    # An accession number may have been issued early in the year after the filing's.
    possible = {named.filing_year} if named.filed else {named.filing_year, named.filing_year - 1}
    # A prior filed in December is two calendar years before a report filed 13 months later.
    if years and named.filing_year and possible.isdisjoint(range(years.start - 2, years.stop)):
        return OTHER_YEAR
    return None


def _read(source: Source, request: Request, reader: Reader) -> Iterator[list[Row] | Unwanted]:
    for report in reports_in(source, reader, request.items, request.kinds):
        yield report if isinstance(report, Unwanted) else _rows(report, request.items)


def _rows(report: Report, items: Sequence[str]) -> list[Row]:
    filing = {**asdict(report.identity), "year": report.filing_year, "owner": report.identity.cik}
    return [
        {**filing, "layout": report.layout, "item": item, **_finding_columns(report.findings.get(item))}
        for item in items
    ]


def _finding_columns(finding: Finding | None) -> Row:
    if finding is None:
        return {"status": catalogue.NO_SUCH_ITEM}
    text = finding.text
    return {**asdict(finding), "length": text and len(text), "digest": text and fingerprint(text)}


def _sections(lake: Lake, bucket: int, owners: Owners) -> list[history.Section]:
    """The sections that a bucket's companies should have, each with its prior."""
    facts = [field.name for field in fields(identity.Identity)]
    others = [field.name for field in fields(history.FilingCopy) if field.name in tables.FILING_CATALOGUE.schema.names]
    return history.arrange(
        history.FilingCopy(
            identity=identity.Identity(*(row[name] for name in facts)),
            filing_year=row["year"],
            **{name: row[name] for name in others},
        )
        for row in catalogue.copies(lake, _CATALOGUER, bucket, facts + others, owners)
    )


def _recognise(cik: int | None, accession: str | None, company: str | None, period_end: object) -> tuple[object, ...]:
    """A derived accession number may be a hash of the text, which any correction changes."""
    return (cik or company, period_end) if (accession or "").startswith(identity.DERIVED_PREFIX) else (cik, accession)


def _likely_place(source: Source) -> tuple[int, object]:
    named = identity.from_path(source.path_within)
    return named.filing_year, named.cik


_CATALOGUER = Cataloguer(
    tables.FILING_CATALOGUE,
    version=3,
    skip_reason=skip_reason,
    read=_read,
    unread=lambda source, items, reason: _rows(failed(source.path_within, reason, items), items),
    without_text=dict.fromkeys(["text", "length", "digest", "method", "location", "doubt", "lost_prose"]),
    identity=("cik", "accession", "company", "period_end"),
    recognise=_recognise,
    content="text",
    likely_place=_likely_place,
    has_failed=lambda item, status: status == "error" or (status == "not_found" and item in forms.UNIVERSAL_ITEMS),
    kind_column="form",
    kind_of=lambda form: forms.form_of(form).name,
    is_wanted_now=lambda reason, request: forms.is_among(reason.removeprefix(skipped_form("")), request.kinds),
)

FILINGS: Subject[history.Section, FilingResources] = Subject(
    "filings",
    step="extract",
    raw=(f"{RAW}/edgar", f"{RAW}/sraf"),
    cataloguer=_CATALOGUER,
    units=_sections,
    settings=FilingSettings,
    pins=PINS,
    resources=FilingResources,
    request=lambda resources: resources.request,
    owner_in_key=lambda key: key.partition("/")[0],
    outside_facts=FilingResources.facts,
    measures=(
        Measure(
            "share of MD&As found", tables.SECTIONS, "count(*)", "avg((status = 'found')::INT)", 1.25, forms.ANNUAL_MDNA
        ),
        Measure("median length of an MD&A", tables.SECTIONS, "count(length)", "median(length)", 1.5, forms.ANNUAL_MDNA),
        Measure(
            "median unchanged share",
            tables.FILING_CHANGES,
            "count(unchanged_share)",
            "median(unchanged_share)",
            1.4,
            forms.ANNUAL_MDNA,
        ),
    ),
)
