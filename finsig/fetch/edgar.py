"""Fetch whole submissions from EDGAR."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from finsig.fetch import edgar_listings as listings
from finsig.fetch.edgar_client import EdgarClient, Missing
from finsig.fetch.edgar_listings import Dates, ListedReport
from finsig.fetch.outcome import Fetched, Unavailable
from finsig.filings.reading.identity import ACCESSION
from finsig.filings.tables import FILING_CATALOGUE
from finsig.lake.lake import RAW, Lake
from finsig.progress import Progress
from finsig.text.days import today

_FOLDER = f"{RAW}/edgar"
_DOWNLOADS = 4
_OPENS = re.compile(rb"\s*(?:-----BEGIN PRIVACY-ENHANCED MESSAGE|<(?:SEC|IMS)-(?:DOCUMENT|HEADER)>)")
_CLOSES = re.compile(rb"(?:</(?:SEC|IMS)-DOCUMENT>|-----END PRIVACY-ENHANCED MESSAGE-----)\s*$")


def fetch_edgar(
    lake: Lake, client: EdgarClient, companies: Sequence[str], forms: Sequence[str], dates: Dates, progress: Progress
) -> Fetched:
    """Fetch the reports on the forms that the companies filed within the dates. No companies means every company.

    The earlier reports that those are compared with are fetched too, unless the lake already has their text.
    """
    fetched = Fetched()
    with closing(client):
        listed: list[ListedReport] = []
        for listing in _listings(client, lake, companies, forms, dates):
            try:
                listed += listing()
            except Unavailable as failure:
                fetched.failures.append(str(failure))
        asked, priors = listings.choose(listed, dates, forms)
        in_lake = _found_in_lake(lake) if priors else set()
        missing_priors = [prior for prior in priors if (prior.cik, prior.accession) not in in_lake]
        fetched.held += len(priors) - len(missing_priors)
        fetched.add(_download_all(client, lake, asked + missing_priors, progress))
    return fetched


def _listings(
    client: EdgarClient, lake: Lake, companies: Sequence[str], forms: Sequence[str], dates: Dates
) -> list[Callable[[], list[ListedReport]]]:
    if companies:
        ciks = listings.ciks_of(client, lake.store, companies)
        return [partial(listings.of_company, client, cik, dates.with_priors) for cik in ciks]

    def of_quarter(quarter: Dates) -> list[ListedReport]:
        try:
            return listings.of_quarter(client, lake.store, quarter, forms, today())
        except Missing:
            if quarter.last < dates.first:
                return []  # The user did not ask for this quarter. It was searched only for prior reports.
            raise

    return [partial(of_quarter, quarter) for quarter in listings.quarters(dates.with_priors)]


def _found_in_lake(lake: Lake) -> set[tuple[int, str]]:
    """Return the CIK and accession number of every filing whose text the lake already has, from any source."""
    columns = ["cik", "accession", "status"]
    tables = (lake.read(FILING_CATALOGUE, partition, columns).rows for partition in lake.partitions(FILING_CATALOGUE))
    return {(row["cik"], row["accession"]) for rows in tables for row in rows.to_pylist() if row["status"] == "found"}


def _download_all(client: EdgarClient, lake: Lake, wanted: Iterable[ListedReport], progress: Progress) -> Fetched:
    held = {match[0]: key for key in lake.store.keys(f"{_FOLDER}/*/*.txt") if (match := ACCESSION.search(key))}
    # Registrants that file together share one submission, which is downloaded once and linked for each registrant.
    by_accession = defaultdict(list)
    for report in wanted:
        by_accession[report.accession].append(report)

    def download(registrants: Sequence[ListedReport]) -> Fetched:
        first = registrants[0]
        key = held.get(first.accession)
        outcome = Fetched(held=1) if key else Fetched(new=1)
        if key is None:
            path = f"/Archives/edgar/data/{first.cik}/{first.accession}.txt"
            try:
                content = client.get(path, partial(_whole_submission, first.accession))
            except Unavailable as failure:
                return Fetched(failures=[str(failure)])
            lake.store.replace(key := _key(first), content, expected=None)
        for registrant in registrants:
            lake.store.link(key, _key(registrant))
        return outcome

    fetched, pool = Fetched(), ThreadPoolExecutor(_DOWNLOADS)
    try:
        with progress("filings", len(by_accession)) as advance:
            for outcome in pool.map(download, by_accession.values()):
                fetched.add(outcome)
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    return fetched


def _key(report: ListedReport) -> str:
    return f"{_FOLDER}/{report.cik}/{report.filed:%Y%m%d}_{report.accession}.txt"


def _whole_submission(accession: str, content: bytes) -> bytes:
    if not (_OPENS.match(content) and accession.encode() in content[:5000] and _CLOSES.search(content[-200:])):
        raise ValueError("not the whole submission")
    return content
