"""Fetch whole submissions from EDGAR."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from finsig.errors import FinsigError
from finsig.fetch import edgar_listings as listings
from finsig.fetch.edgar_client import EdgarClient, Missing
from finsig.fetch.edgar_listings import Dates, ListedReport
from finsig.fetch.outcome import Fetched, Unavailable
from finsig.filings.reading.identity import ACCESSION
from finsig.filings.tables import FILING_CATALOGUE
from finsig.lake import arrivals
from finsig.lake.lake import Lake, Partition
from finsig.progress import Progress
from finsig.text.days import today

_DOWNLOADS = 4
_OPENS = re.compile(rb"\s*(?:-----BEGIN PRIVACY-ENHANCED MESSAGE|<(?:SEC|IMS)-(?:DOCUMENT|HEADER)>)")
_CLOSES = re.compile(rb"(?:</(?:SEC|IMS)-DOCUMENT>|-----END PRIVACY-ENHANCED MESSAGE-----)\s*$")


@dataclass
class EdgarFetch(Fetched):
    is_listed: bool = True
    """Whether every list of filings could be read. If not, unknown reports may be missing."""
    failed: list[ListedReport] = field(default_factory=list)


def fetch_edgar(
    lake: Lake,
    client: EdgarClient,
    companies: Sequence[str],
    forms: Sequence[str],
    dates: Dates,
    progress: Progress,
    owed: Sequence[ListedReport] | None = None,
) -> EdgarFetch:
    """Fetch the reports on the forms that the companies filed within the dates. No companies means every company.

    The earlier reports that those are compared with are fetched too, unless the lake already has their text. A
    scheduled fetch gives the reports that are `owed` from earlier days. It also goes on without an unknown company.
    """
    fetched = EdgarFetch()
    with closing(client):
        ciks, unknown = listings.ciks_of(client, lake.store, companies)
        if unknown:
            lacking = f"SEC lists no ticker {', '.join(unknown)}. It lists living companies only: give the CIK"
            if owed is None:
                raise FinsigError(lacking)
            fetched.notes.append(lacking)
        listed: list[ListedReport] = []
        for listing in _listings(client, lake, ciks, forms, dates) if ciks or not companies else ():
            try:
                listed += listing()
            except Unavailable as failure:
                is_no_filer = bool(ciks) and isinstance(failure, Missing) and owed is not None
                (fetched.notes if is_no_filer else fetched.failures).append(str(failure))
                fetched.is_listed &= is_no_filer
        asked, priors = listings.choose(listed, dates, forms)
        in_lake = _found_in_lake(lake, priors)
        missing_priors = [prior for prior in priors if (prior.cik, prior.accession) not in in_lake]
        fetched.held += len(priors) - len(missing_priors)
        _download_all(client, lake, list(dict.fromkeys([*asked, *missing_priors, *(owed or ())])), progress, fetched)
    return fetched


def _listings(
    client: EdgarClient, lake: Lake, ciks: Sequence[int], forms: Sequence[str], dates: Dates
) -> list[Callable[[], list[ListedReport]]]:
    if ciks:
        return [partial(listings.of_company, client, cik, dates.with_priors) for cik in ciks]

    def of_quarter(quarter: Dates) -> list[ListedReport]:
        try:
            return listings.of_quarter(client, lake.store, quarter, forms, today())
        except Missing:
            if quarter.last < dates.first:
                return []  # The user did not ask for this quarter. It was searched only for prior reports.
            raise

    return [partial(of_quarter, quarter) for quarter in listings.quarters(dates.with_priors)]


def _found_in_lake(lake: Lake, reports: Sequence[ListedReport]) -> set[tuple[int, str]]:
    """Return the CIK and accession number of those reports whose text the lake already has, from any source."""
    partitions = {Partition(report.filed.year, lake.bucket(report.cik)) for report in reports}
    tables = (lake.read(FILING_CATALOGUE, partition, ["cik", "accession", "status"]).rows for partition in partitions)
    return {(row["cik"], row["accession"]) for rows in tables for row in rows.to_pylist() if row["status"] == "found"}


def _download_all(
    client: EdgarClient, lake: Lake, wanted: Sequence[ListedReport], progress: Progress, fetched: EdgarFetch
) -> None:
    # Registrants that file together share one submission, which is downloaded once and linked for each registrant.
    by_accession = defaultdict(list)
    for report in wanted:
        by_accession[report.accession].append(report)
    store, pool = lake.store, ThreadPoolExecutor(_DOWNLOADS)
    folders = sorted({_folder(report) for report in wanted})
    listed = (key for keys in pool.map(lambda folder: store.keys(f"{folder}/*.txt"), folders) for key in keys)
    held = {(key.rpartition("/")[0], match[0]): key for key in listed if (match := ACCESSION.search(key))}

    def download(registrants: Sequence[ListedReport]) -> Fetched:
        first, keys = registrants[0], [held.get((_folder(one), one.accession)) for one in registrants]
        outcome = Fetched(held=1) if (key := next(filter(None, keys), None)) else Fetched(new=1)
        if key is None:
            path = f"/Archives/edgar/data/{first.cik}/{first.accession}.txt"
            try:
                content = client.get(path, partial(_whole_submission, first.accession))
            except Unavailable as failure:
                fetched.failed += registrants
                return Fetched(failures=[str(failure)])
            store.replace(key := _key(first), content, expected=None)
        for registrant in (one for one, own in zip(registrants, keys, strict=True) if own is None):
            store.link(key, _key(registrant))
        return outcome

    try:
        with arrivals.announced(store, folders), progress("filings", len(by_accession)) as advance:
            for outcome in pool.map(download, by_accession.values()):
                fetched.add(outcome)
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)


def _folder(report: ListedReport) -> str:
    return f"{arrivals.FOLDER}/{report.cik}"


def _key(report: ListedReport) -> str:
    return f"{_folder(report)}/{report.filed:%Y%m%d}_{report.accession}.txt"


def _whole_submission(accession: str, content: bytes) -> bytes:
    has_header = _OPENS.match(content) and accession.encode() in content[:5000] and _CLOSES.search(content[-200:])
    if not (has_header or (content.lstrip().startswith(b"<DOCUMENT>") and content.rstrip().endswith(b"</DOCUMENT>"))):
        raise ValueError("not the whole submission")  # Some submissions of the 1990s are documents without a header.
    return content
