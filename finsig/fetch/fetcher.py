"""What each kind of fetch does, from the settings to the files in the lake."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property, partial

from finsig.config.settings import Settings
from finsig.config.values import split_commas
from finsig.errors import FinsigError, Outage
from finsig.fetch import alpha_vantage, edgar, edgar_companies
from finsig.fetch.datasets import fetch_dataset
from finsig.fetch.debts import Debts, settle_debts
from finsig.fetch.edgar_client import EdgarClient, require_contact
from finsig.fetch.edgar_listings import FIRST_DAY, Dates, ListedReport, fetch_tickers
from finsig.fetch.outcome import Fetched
from finsig.fetch.remotes import list_zips
from finsig.fetch.sraf import fetch_sraf
from finsig.filings.forms import chosen_forms
from finsig.filings.subject import FILINGS
from finsig.lake.evolution import refuse_if_foreign
from finsig.lake.lake import Lake
from finsig.lake.remembered import SettingChange
from finsig.lake.watchlist import Followed, Watchlist
from finsig.progress import Progress
from finsig.tables import TABLES
from finsig.text.days import today
from finsig.text.hashing import fingerprint
from finsig.text.periods import find_period


@dataclass(frozen=True)
class Fetcher:
    settings: Settings
    progress: Progress
    changed_settings: list[SettingChange] = field(default_factory=list)

    @cached_property
    def _lake(self) -> Lake:
        """It is made on first use, so a request that is refused leaves no lake behind."""
        refuse_if_foreign(lake := Lake.at(self.settings.storage), TABLES.values())
        return lake.for_writing()

    @cached_property
    def forms(self) -> Sequence[str]:
        """The lake remembers the forms that a fetch is given, so that the next run reads what was fetched."""
        given = {name: value for name, value in self.settings.filings.given().items() if name == "forms"}
        choices = FILINGS.choices(self._lake, given)
        self.changed_settings.extend(choices.changes())
        choices.remember(self._lake)
        return choices["forms"]

    def _edgar_client(self) -> EdgarClient:
        require_contact(self.settings.edgar)
        return EdgarClient(self._lake.store, self.settings.edgar, self.settings.limits)

    def from_edgar(
        self, tickers: Sequence[str], ciks: Sequence[str], since: date | None, until: date | None
    ) -> Fetched:
        if not all(cik.isdecimal() for cik in split_commas(ciks)):
            raise FinsigError("a CIK is a number: give tickers with --ticker")
        companies = split_commas([*tickers, *ciks])
        if (tickers or ciks) and not companies:
            raise FinsigError("the ticker or CIK is empty")
        if not (companies or since or (self.settings.scope.years and not until)):
            raise FinsigError("say what to fetch: --ticker, --cik, --years or --since")
        return self._from_edgar(companies, since, until)

    def _from_edgar(
        self,
        companies: Sequence[str],
        since: date | None,
        until: date | None,
        owed: Sequence[ListedReport] | None = None,
    ) -> edgar.EdgarFetch:
        """Only a scheduled fetch has `owed` reports. For it, a year that has yet to begin in New York is no error."""
        if (years := self.settings.scope.years) and not (since or until):
            since, until = date(max(years[0], 1), 1, 1), date(max(years[-1], 1), 12, 31)
        dates = Dates(max(since or FIRST_DAY, FIRST_DAY), min(until or today(), today()))
        if dates.first > dates.last:
            if owed is not None and dates.first == today() + timedelta(days=1):
                return edgar.EdgarFetch()
            raise FinsigError(f"no filing can have these dates: EDGAR's run from {FIRST_DAY} to today")
        chosen_forms(self.settings.filings.forms)  # A wrong form is refused before the lake is made.
        client = self._edgar_client()
        return edgar.fetch_edgar(self._lake, client, companies, self.forms, dates, self.progress, owed)

    def from_sraf(self) -> Fetched:
        sraf, s3_endpoint = self.settings.sraf, self.settings.storage.s3_endpoint
        zips = [remote for source in sraf.sraf for remote in list_zips(source, sraf, s3_endpoint)]
        return fetch_sraf(self._lake, zips, self.settings.scope.years, self.settings.limits, self.progress)

    def tickers(self) -> int:
        """Fetch SEC's list, and give the number of tickers in it."""
        with closing(self._edgar_client()) as client:
            return len(fetch_tickers(client, self._lake.store))

    def identify(self, companies: Sequence[str]) -> list[Followed]:
        """Look the companies up on EDGAR, by their tickers, CIKs or names."""
        with closing(self._edgar_client()) as client:
            return edgar_companies.identify(client, self._lake.store, companies)

    def filings(self) -> Fetched:
        """Fetch the filings that the settings and the watchlist name, as the DAGs do."""
        named, followed = self.settings.edgar.edgar, Watchlist.read(self._lake.store).companies
        fetched = self.from_sraf() if self.settings.sraf.sraf else Fetched()
        is_all = "ALL" in map(str.upper, named)
        if named:
            companies = [] if is_all else named
            fetched.add(self._since_last_time(companies, fingerprint(sorted(companies)), today()))
        if followed and not is_all:
            first = min(company.since for company in followed.values())
            fetched.add(self._since_last_time(list(map(str, followed)), "watchlist", first))
        return fetched

    def _since_last_time(self, companies: Sequence[str], name: str, first: date) -> Fetched:
        """The dates count back from the last fetch that saw every list, so no outage is long enough to leave a gap."""
        store, receipt, started = self._lake.store, f"_finsig/receipts/edgar-{name}", today()
        if self.settings.scope.years:
            fetched = self._from_edgar(companies, None, None, owed=())
            settle_debts(store, fetched, ())
            if not fetched.is_listed:
                raise Outage(f"EDGAR did not list all reports, and what has arrived is kept: {fetched.failures[0]}")
            return fetched
        store.replace(receipt, first.isoformat().encode(), expected=None)  # The very first fetch may fail too.
        last_listed, owed = date.fromisoformat((store.read(receipt) or b"").decode()), Debts.read(store).reports
        fetched = self._from_edgar(companies, last_listed - timedelta(days=self.settings.edgar.edgar_days), None, owed)
        settle_debts(store, fetched, owed)
        if fetched.is_listed:
            store.write(receipt, started.isoformat().encode())
        return fetched

    def calls(self, quarters: Sequence[str] = (), is_scheduled: bool = False) -> Fetched:
        """Fetch the calls that the settings name. Alpha Vantage is asked for the given quarters, if there are any."""
        settings, limits = self.settings.transcripts, self.settings.limits
        periods = [period for quarter in split_commas(quarters) if (period := find_period(quarter))]
        if len(periods) < len(split_commas(quarters)):
            raise FinsigError("give either --years, or --quarter as in 2024Q1")
        if settings.alpha_vantage:
            alpha_vantage.require_key(settings)
        lake, fetched = self._lake, Fetched()
        for name in settings.call_datasets:
            fetched.add(fetch_dataset(lake, settings.hub_url, name, limits, self.progress))
        if settings.alpha_vantage:
            periods = periods or alpha_vantage.periods(self.settings.scope.years)
            fetched.add(alpha_vantage.fetch_alpha_vantage(lake, settings, limits, periods, self.progress, is_scheduled))
        return fetched


STEPS: dict[str, Callable[[Fetcher], Fetched]] = {
    "fetch": Fetcher.filings,
    "fetch_calls": partial(Fetcher.calls, is_scheduled=True),
}
"""The tasks of the DAGs that fetch."""
