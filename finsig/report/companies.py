"""The companies in a lake, and the one that a name, ticker or CIK stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from finsig import tables
from finsig.config.settings import Settings
from finsig.errors import FinsigError
from finsig.filings.subject import FILINGS
from finsig.lake.filers import Listing, cik_of, plain_name, table_spelling
from finsig.lake.lake import Lake
from finsig.lake.query import among
from finsig.lake.watchlist import Watchlist

_FILERS = """
SELECT cik, list(DISTINCT company) FILTER (company IS NOT NULL) AS names, max(ticker) AS ticker,
       arg_max(company, (filing_year, coalesce(period_end, '1900-01-01'))) AS name
FROM filing_changes WHERE {where} GROUP BY cik
"""
_CALLERS = """
SELECT ticker, arg_max(company, (fiscal_year, fiscal_quarter)) AS name,
       arg_max(cik, (fiscal_year, fiscal_quarter)) AS cik
FROM calls WHERE status = 'found' GROUP BY ticker ORDER BY ticker
"""
_SHOWN = 8
_LAKE = "the lake"


@dataclass
class Company:
    name: str
    cik: int | None = None
    ticker: str | None = None
    names: set[str] = field(default_factory=set)
    """Every name that the company has had."""
    call_tickers: list[str] = field(default_factory=list)

    @property
    def page(self) -> str:
        return f"cik-{self.cik}.html" if self.cik else f"ticker-{self.ticker}.html"

    @property
    def title(self) -> str:
        return f"{self.name} ({self.ticker})" if self.ticker and self.ticker != self.name else self.name

    @property
    def columns(self) -> dict[str, object]:
        return {"company": self.name, "cik": self.cik, "ticker": self.ticker}

    @property
    def other_names(self) -> list[str]:
        by_words = {plain_name(name): name for name in sorted(self.names)}
        return [name for words, name in by_words.items() if words != plain_name(self.name)]

    @cached_property
    def plain_names(self) -> set[str]:
        return set(map(plain_name, self.names))


class Directory:
    """A lake, as its companies. A call belongs to the filer in `calls.cik`."""

    def __init__(self, settings: Settings) -> None:
        self.lake = Lake.open(settings.storage.lake)
        self.database = tables.database(self.lake)
        self._filers = FILINGS.resources_for(self.lake, settings.filings).filers

    def require_documents(self) -> None:
        if not any(map(self.lake.store.exists, ("filing_changes", "calls"))):
            raise FinsigError(
                f"the lake at {self.lake.store.root} has no filings or calls yet: "
                "`finsig follow` or `finsig run` adds them"
            )

    @cached_property
    def companies(self) -> list[Company]:
        return self._load("cik IS NOT NULL")

    @cached_property
    def _by_key(self) -> dict[object, Company]:
        return {key: company for company in self.companies for key in (company.cik, *company.call_tickers)}

    def owner(self, cik: int | None = None, ticker: str | None = None) -> Company:
        """The company of a filing's CIK, or of a call's ticker."""
        return self._by_key.get(key := ticker or cik) or Company(str(key), cik, ticker)

    def filer(self, cik: int) -> Company | None:
        """Only the filer's own bucket is read."""
        near = self._load(among("cik", [cik]), self.lake.bucket(cik))
        return next((company for company in near if company.cik == cik), None)

    def find(self, asked: str) -> Company:
        self.require_documents()
        listings = self._filers.listings
        cik = cik_of(asked, listings)
        if cik and (company := self.filer(cik) or self.followed.get(cik)):
            return company
        return find(asked, self.companies, listings)

    @cached_property
    def followed(self) -> dict[int, Company]:
        """The watchlist's companies, by the names in SEC's list."""
        followed = Watchlist.read(self.lake.store).companies
        return {cik: Company(one.name, cik, one.ticker, {one.name}) for cik, one in followed.items()}

    def find_followed(self, asked: str) -> Company:
        return find(asked, list(self.followed.values()), self._filers.listings, "the watchlist")

    def _load(self, where: str, bucket: int | None = None) -> list[Company]:
        companies: dict[object, Company] = {
            row["cik"]: Company(row["name"] or f"CIK {row['cik']}", row["cik"], row["ticker"], set(row["names"] or ()))
            for row in self.database.rows(_FILERS.format(where=where), bucket)
        }
        has_links = self.lake.descriptor.format_version > 1
        for row in self.database.rows(_CALLERS):
            ticker, name = row["ticker"], row["name"] or row["ticker"]
            cik = row["cik"] if has_links else self._filers.cik(ticker, row["name"])
            company = companies.setdefault(cik or ticker, Company(name, cik))
            company.call_tickers.append(ticker)
            company.names.add(name)
            company.ticker = company.ticker or ticker
        return sorted(companies.values(), key=lambda company: (company.name.lower(), company.page))


def find(asked: str, companies: Sequence[Company], listings: Mapping[str, Listing], where: str = _LAKE) -> Company:
    """Find a company by CIK, then by ticker, then by its whole name, and then by the start of words in its name."""
    ticker, name, cik = table_spelling(asked), plain_name(asked), cik_of(asked, listings)
    may_be_name = name and not (ticker in listings and asked.isupper())  # CAT is not short for Catalent.
    for matches in (
        [company for company in companies if cik and company.cik == cik],
        [company for company in companies if ticker in (company.ticker, *company.call_tickers)],
        [company for company in companies if name and name in company.plain_names],
        [
            company
            for company in companies
            if may_be_name and any(f" {name}" in f" {known_name}" for known_name in company.plain_names)
        ],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            listed = "; ".join(f"{company.name} ({company.cik or company.ticker})" for company in matches[:_SHOWN])
            raise FinsigError(f"{asked!r} fits {len(matches)} companies, so give the CIK or the ticker: {listed}")
    advice = "" if listings or where != _LAKE else ". Filers' tickers are known after `finsig fetch tickers`"
    raise FinsigError(f"{where} has no company with the name, ticker or CIK {asked!r}{advice}")


def split_names(given: Sequence[str]) -> list[str]:
    """The text "AAPL,MSFT" names two companies, and "Tesla, Inc." names one."""
    parts = (part for name in given for part in ([name] if ", " in name else name.split(",")))
    return [part.strip() for part in parts if part.strip()]
