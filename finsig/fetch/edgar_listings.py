"""List the reports on EDGAR: by company from the submissions API, or by date from the quarterly indexes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from pydantic import Field

from finsig.fetch.edgar_client import EdgarClient, Missing
from finsig.fetch.outcome import Unavailable
from finsig.filings.forms import ANNUAL, FORMS, declared_form, form_name, form_of, is_amendment, is_among
from finsig.filings.reading.identity import ACCESSION
from finsig.lake.filers import IN_LAKE, Listing, parse_tickers, table_spelling
from finsig.lake.records import Record
from finsig.lake.store import Store
from finsig.text.decoding import decode

FIRST_DAY = date(1993, 1, 1)
_LOOK_BACK = timedelta(days=550)
"""How far back to look for a filing's prior report: a year, plus half a year for companies that file late."""
_SOONER = timedelta(days=20)
"""A company may file its report so much sooner after the period's end than it did a year before."""
_INDEX_SETTLES = timedelta(days=14)
"""How long after a quarter's end its index is taken to be final."""
_FIRST_INDEX = timedelta(days=7)
"""EDGAR has no index for a quarter until the night after its first business day."""
_INDEX_LINE = re.compile(r"(\d+)\|.*\|([^|]+)\|([\d-]{8,10})\|edgar/data/\d+/(\d{10}-\d\d-\d{6})\.txt")
_MAY_BE_DECLARED = re.compile("|".join(rf"\|{name.partition('-')[0]}" for name in FORMS))
_PAGE_NAME = re.compile(r"[\w-]+\.json")


@dataclass(frozen=True, order=True)
class ListedReport:
    """A report or an amendment, as EDGAR lists it."""

    cik: int
    filed: date
    accession: str
    form: str


@dataclass(frozen=True)
class Dates:
    """A range of filing dates that includes both ends."""

    first: date
    last: date

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    @property
    def with_priors(self) -> "Dates":
        """The range, extended back far enough to include the prior reports."""
        return Dates(max(max(self.first, FIRST_DAY) - _LOOK_BACK, FIRST_DAY), self.last)


def choose(
    listed: Iterable[ListedReport], dates: Dates, forms: Sequence[str]
) -> tuple[list[ListedReport], list[ListedReport]]:
    """Return the reports on the forms that were filed within the dates, and the earlier reports that they need.

    An original report needs its prior, and the reports since that prior, which may have told its news first. These are
    looked for in the 550 days before the dates.
    """
    by_company = defaultdict(list)
    for report in sorted(report for report in set(listed) if is_among(report.form, forms)):
        by_company[report.cik].append(report)
    asked, needed = [], []
    for reports in by_company.values():
        asked += [report for report in reports if report.filed in dates]
        originals = [report for report in reports if not is_amendment(report.form)]
        earlier = [report for report in originals if dates.with_priors.first <= report.filed < dates.first]
        priors = [prior for report in originals if report.filed in dates for prior in _priors(report, earlier)]
        needed += earlier[earlier.index(min(priors)) :] if priors else []
    return asked, needed


def _priors(report: ListedReport, earlier: Sequence[ListedReport]) -> Iterator[ListedReport]:
    """A listing gives no periods, so the days of filing stand in for them."""
    for rule in form_of(report.form).prior_rules:
        latest = report.filed - rule.least + _SOONER
        yield from [one for one in earlier if form_of(one.form).name == rule.form and one.filed <= latest][-1:]


class _Known(Record):
    key = "_finsig/fetched-tickers.json"
    ciks: dict[str, int] = Field(default_factory=dict)
    """The filer of each ticker that was ever fetched. SEC's list drops a ticker after a merger or a renaming."""


def ciks_of(client: EdgarClient, store: Store, companies: Sequence[str]) -> tuple[list[int], list[str]]:
    """The sorted CIKs of the companies, each of which is given as a CIK or as a ticker, and the unknown tickers."""
    tickers = {name: table_spelling(name) for name in companies if not name.isdecimal()}
    ciks = {int(name) for name in companies if name not in tickers}
    if not tickers:
        return sorted(ciks), []
    earlier = parse_tickers(store.read(IN_LAKE) or b"{}") | fetch_tickers(client, store)
    listed = {table_spelling(ticker): filer.cik for ticker, filer in earlier.items()}
    _Known.update(
        store, lambda known: known.ciks.update({one: listed[one] for one in tickers.values() if one in listed})
    )
    known = _Known.read(store).ciks
    ciks.update(known[ticker] for ticker in tickers.values() if ticker in known)
    return sorted(ciks), [name for name, ticker in tickers.items() if ticker not in known]


def fetch_tickers(client: EdgarClient, store: Store) -> dict[str, Listing]:
    """Fetch SEC's list of tickers, and return the filer of each ticker.

    The list is also saved in the lake, where `filing_changes`, `calls` and the report look tickers up.
    """
    known, content = client.get("/files/company_tickers.json", lambda reply: (parse_tickers(reply), reply))
    if store.read(IN_LAKE) != content:
        store.write(IN_LAKE, content)
    return known


def of_company(client: EdgarClient, cik: int, dates: Dates) -> list[ListedReport]:
    """List a company's reports on any declared form from the submissions API. Some may lie outside the dates.

    The first reply holds the company's latest filings, and names the pages that hold older filings. Only the pages that
    overlap the dates are requested.
    """

    def parse_first(content: bytes) -> tuple[list[ListedReport], list[str]]:
        filings = json.loads(content)["filings"]
        pages = [
            page["name"]
            for page in filings.get("files", [])
            if page["filingFrom"] <= dates.last.isoformat() and dates.first.isoformat() <= page["filingTo"]
        ]
        if not all(map(_PAGE_NAME.fullmatch, pages)):
            raise ValueError(pages)
        return list(_declared(cik, filings["recent"])), pages

    listed, pages = client.get(f"/submissions/CIK{cik:010}.json", parse_first)
    for page in pages:
        try:
            listed += client.get(f"/submissions/{page}", lambda content: list(_declared(cik, json.loads(content))))
        except Missing as error:  # Only a missing first page means that there is no such filer.
            raise Unavailable(str(error)) from None
    return listed


def _declared(cik: int, columns: Mapping[str, Any]) -> Iterator[ListedReport]:
    for form, filed, accession in zip(columns["form"], columns["filingDate"], columns["accessionNumber"], strict=True):
        if declared_form(form) and ACCESSION.fullmatch(accession):
            yield ListedReport(cik, date.fromisoformat(filed), accession, form_name(form))


def quarters(dates: Dates) -> Iterator[Dates]:
    for year in range(dates.first.year, dates.last.year + 1):
        for month in (1, 4, 7, 10):
            following = date(year + month // 10, (month + 2) % 12 + 1, 1)
            quarter = Dates(date(year, month, 1), following - timedelta(days=1))
            if quarter.first <= dates.last and dates.first <= quarter.last:
                yield quarter


def of_quarter(
    client: EdgarClient, store: Store, quarter: Dates, forms: Sequence[str], today: date
) -> list[ListedReport]:
    """List the reports in a quarter's index. Some may be on other forms.

    Once the quarter has been over for two weeks, the index's lines are saved in the lake, in a file for each declared
    form. The index is requested again only for a form that has no such file.
    """
    name = f"{quarter.first.year}/QTR{quarter.last.month // 3}/master.idx"
    keys = {form: f"_finsig/edgar-index/{name}{'' if form == ANNUAL.name else f'.{form}'}" for form in FORMS}
    kept = [store.read(keys[form]) for form in forms]
    if None not in kept:
        lines = [line for content in kept for line in (content or b"").decode().splitlines()]
    else:
        try:
            lines = client.get(f"/Archives/edgar/full-index/{name}", _declared_lines)
        except Missing:
            if today - quarter.first < _FIRST_INDEX:
                return []
            raise
        for form, key in keys.items() if lines and today - quarter.last > _INDEX_SETTLES else ():
            of_form = (line for line in lines if is_among(line.split("|")[-3], [form]))
            store.replace(key, "\n".join(of_form).encode(), expected=None)
    rows = filter(None, map(_INDEX_LINE.fullmatch, lines))
    return [ListedReport(int(row[1]), date.fromisoformat(row[3]), row[4], form_name(row[2])) for row in rows]


def _declared_lines(content: bytes) -> list[str]:
    """A new quarter's index may be a header alone, which ends with a rule."""
    header, *lines = re.split(r"^-{20,}\s*$", decode(content).strip(), maxsplit=1, flags=re.M)
    if not (lines and "Date Filed" in header):
        raise ValueError("no index")
    if (lines := lines[0].split("\n")[1:]) and not _INDEX_LINE.fullmatch(lines[-1]):
        raise ValueError("an index that is cut off")
    rows = filter(None, (_INDEX_LINE.fullmatch(line) for line in lines if _MAY_BE_DECLARED.search(line)))
    return [row[0] for row in rows if declared_form(row[2])]
