"""The companies in a lake, and the one that a name, ticker or CIK stands for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from finsig.errors import FinsigError
from finsig.lake.filers import Filers, Listing, plain_name
from finsig.lake.query import Database

_FILERS = """
SELECT cik, list(DISTINCT company) FILTER (company IS NOT NULL) AS names, arg_max(company, filing_year) AS name,
       max(ticker) AS ticker
FROM filing_changes WHERE cik IS NOT NULL GROUP BY cik ORDER BY cik
"""
_CALLERS = """
SELECT ticker, arg_max(company, call_id) AS name FROM calls WHERE status = 'found' GROUP BY ticker ORDER BY ticker
"""
_SHOWN = 8


@dataclass
class Company:
    name: str
    cik: int | None = None
    ticker: str | None = None
    names: set[str] = field(default_factory=set)
    """Every name that the company has had, as `plain_name` spells it."""
    call_tickers: list[str] = field(default_factory=list)

    @property
    def page(self) -> str:
        return f"cik-{self.cik}.html" if self.cik else f"ticker-{self.ticker}.html"


def companies_in(database: Database, known: Filers) -> list[Company]:
    """List the companies that have filings or calls. Calls are linked to filers as in `calls.cik`."""
    filing, calling = (rows.to_pylist() for rows in database.queries([_FILERS, _CALLERS]))
    filers = {
        row["cik"]: Company(
            row["name"] or f"CIK {row['cik']}", row["cik"], row["ticker"], set(map(plain_name, row["names"] or ()))
        )
        for row in filing
    }
    others = []
    for row in calling:
        ticker, name = row["ticker"], plain_name(row["name"] or "")
        if company := filers.get(known.cik(ticker, row["name"])):
            company.call_tickers.append(ticker)
            company.ticker = company.ticker or ticker
        else:
            others.append(Company(row["name"] or ticker, None, ticker, {name}, [ticker]))
    return sorted([*filers.values(), *others], key=lambda company: company.name.lower())


def find(asked: str, companies: Sequence[Company], listings: Mapping[str, Listing]) -> Company:
    """Find a company by CIK, then by ticker, then by its whole name, and then by the start of words in its name."""
    ticker, name = asked.strip().upper().replace("-", "."), plain_name(asked)
    number = re.fullmatch(r"(?:CIK[ .]?)?(\d{1,12})", ticker)
    cik = int(number[1]) if number else listings[ticker].cik if ticker in listings else None
    may_be_name = name and not (ticker in listings and asked.isupper())  # CAT is not short for Catalent.
    for matches in (
        [company for company in companies if cik and company.cik == cik],
        [company for company in companies if ticker in (company.ticker, *company.call_tickers)],
        [company for company in companies if name and name in company.names],
        [
            company
            for company in companies
            if may_be_name and any(f" {name}" in f" {known_name}" for known_name in company.names)
        ],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            listed = "; ".join(f"{company.name} ({company.cik or company.ticker})" for company in matches[:_SHOWN])
            raise FinsigError(f"{asked!r} fits {len(matches)} companies, so give the CIK or the ticker: {listed}")
    advice = "" if listings else ". Filers' tickers are known after `finsig fetch tickers`"
    raise FinsigError(f"the lake has no company with the name, ticker or CIK {asked!r}{advice}")
