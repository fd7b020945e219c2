"""`finsig follow`: keep a lake's watchlist, and bring its companies' reports into the lake."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dateutil.relativedelta import relativedelta

from finsig import pipeline
from finsig.calls.subject import TRANSCRIPTS
from finsig.config.settings import Settings
from finsig.engine.run import Summary
from finsig.errors import FinsigError
from finsig.fetch.edgar_client import require_contact
from finsig.fetch.fetcher import Fetcher
from finsig.fetch.outcome import Fetched
from finsig.filings.forms import ANNUAL, FORMS, QUARTERLY
from finsig.filings.subject import FILINGS
from finsig.lake.lake import Lake
from finsig.lake.watchlist import Followed, Watchlist
from finsig.progress import Progress, unreported
from finsig.report.announcing import Announcer
from finsig.report.brief import brief
from finsig.report.companies import Company, Directory, split_names
from finsig.report.sheet import Sheet
from finsig.text.days import today

_HISTORY = relativedelta(years=3)


@dataclass(frozen=True)
class Outcome:
    fetched: Fetched
    summary: Summary
    briefs: list[Sheet]
    notes: list[str]

    def checked(self) -> "Outcome":
        self.summary.checked()
        self.fetched.require()
        return self


def follow(settings: Settings, asked: Sequence[str], progress: Progress = unreported) -> Outcome:
    """Add the companies to the watchlist, fetch their last three years, and build what the lake then lacks."""
    require_contact(settings.edgar)
    if _is_unused(Lake.at(settings.storage)):  # In any other lake, quarters would change what the tables mean.
        quarterly = {"forms": tuple(FORMS)} | settings.filings.given()
        settings = replace(settings, filings=settings.filings.model_copy(update=quarterly))
    settings = replace(settings, scope=settings.scope.model_copy(update={"years": None, "filings": (), "calls": ()}))
    fetcher = Fetcher(settings, progress)
    advice = f"`finsig follow --refresh --forms {','.join(FORMS)}` adds the quarters"
    notes = [] if QUARTERLY.name in fetcher.forms else [f"This lake reads only {ANNUAL.name}s. {advice}."]
    found = {company.cik: company for company in fetcher.identify(_names(asked))}
    store = Lake.open(settings.storage.lake).store
    added = found.keys() - Watchlist.read(store).companies.keys()
    Watchlist.update(store, lambda watchlist: watchlist.companies.update(found | watchlist.companies))
    fetched = fetcher.from_edgar([], list(map(str, found)), today() - _HISTORY, None)
    prepared, lake = pipeline.prepare(settings, progress=progress)
    summary = prepared.execute(lake)
    announcer = Announcer(settings)
    announcer.pass_over_companies(added)
    directory = announcer.directory
    briefs = [brief(directory, directory.filer(cik) or directory.followed[cik]) for cik in found]
    return Outcome(fetched, summary, briefs, notes)


def _is_unused(lake: Lake) -> bool:
    """Whether the lake has yet to be made, or holds no more than SEC's list of tickers."""
    folders = (folder for subject in (FILINGS, TRANSCRIPTS) for folder in (subject.cataloguer.table.name, *subject.raw))
    return not lake.descriptor.settings and not any(map(lake.store.exists, folders))


def watchlist(settings: Settings) -> list[Followed]:
    return Watchlist.read(Lake.at(settings.storage).store).in_order


def drop(settings: Settings, asked: Sequence[str]) -> list[Company]:
    """Take the companies off the watchlist. Their filings stay in the lake."""
    directory = Directory(settings)
    dropped = list(map(directory.find_followed, _names(asked)))

    def change(watchlist: Watchlist) -> None:
        for company in dropped:
            watchlist.companies.pop(company.cik or 0, None)

    Watchlist.update(directory.lake.store, change)
    return dropped


def _names(asked: Sequence[str]) -> list[str]:
    if not (names := split_names(asked)):
        raise FinsigError("name a company by its ticker or CIK")
    return names
