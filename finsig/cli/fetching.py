"""`finsig fetch`."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from finsig.cli import options
from finsig.errors import FinsigError, Outage

if TYPE_CHECKING:
    from finsig.calls.reading.facts import Period
    from finsig.config.settings import Settings
    from finsig.fetch.edgar_listings import Dates
    from finsig.fetch.outcome import Fetched

app = Typer(
    help="Download filings and calls into the lake, for `finsig run` to read.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def edgar(
    ticker: Annotated[list[str] | None, Option(metavar="AAPL", help="May be repeated, or list several.")] = None,
    cik: Annotated[list[str] | None, Option(metavar="320193", help="Likewise. With neither, all companies.")] = None,
    years: Annotated[str | None, Option(metavar="2023-2025", help="Filing years.")] = None,
    since: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The first filing date, in place of years.")] = None,
    until: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The last. Default: today.")] = None,
    contact: options.Contact = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Fetch annual reports from EDGAR, each with the one before it."""
    from finsig.config import settings

    if years and (since or until):
        raise FinsigError("give either --years or --since and --until")
    if not all(one.isdecimal() for one in settings.split_commas(cik or [])):
        raise FinsigError("a CIK is a number: give tickers with --ticker")
    companies = settings.split_commas([*(ticker or []), *(cik or [])])
    if (ticker or cik) and not companies:
        raise FinsigError("the ticker or CIK is empty")
    chosen = settings.load(config, lake=lake, years=years, contact=contact)
    if not (companies or since or (chosen.years and not until)):
        raise FinsigError("say what to fetch: --ticker, --cik, --years or --since")
    _finish(_from_edgar(chosen, companies, _dates(chosen.years, _day("--since", since), _day("--until", until))))


@app.command()
def sraf(
    sources: Annotated[
        list[str], Argument(help="A zip, or a folder of them: on disk, s3://, https:// or Google Drive.")
    ],
    years: Annotated[str | None, Option(metavar="2011-2018", help="Only the zips for these filing years.")] = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Fetch the zips of SRAF's 10-X archive."""
    from finsig.config import settings

    _finish(_from_sraf(settings.load(config, lake=lake, years=years, sraf=sources)))


@app.command()
def tickers(
    contact: options.Contact = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Fetch SEC's list of tickers, for `filing_changes` and the report."""
    from contextlib import closing

    from finsig.config import settings
    from finsig.fetch.edgar_client import EdgarClient, require_contact
    from finsig.fetch.edgar_listings import fetch_tickers
    from finsig.lake.lake import Lake

    require_contact(chosen := settings.load(config, lake=lake, contact=contact))
    store = Lake.at(chosen.lake, chosen.buckets).create().store
    with closing(EdgarClient(store, chosen)) as client:
        print(f"Fetched {len(fetch_tickers(client, store)):,} tickers. `finsig run` puts them into filing_changes.")


@app.command()
def calls(
    ticker: Annotated[
        list[str] | None, Option(metavar="AAPL", help="Fetch from Alpha Vantage. May list several.")
    ] = None,
    years: Annotated[
        str | None, Option(metavar="2023-2025", help="Its fiscal years. Default: recent quarters.")
    ] = None,
    quarter: Annotated[list[str] | None, Option(metavar="2024Q1", help="In place of years. May be repeated.")] = None,
    dataset: Annotated[list[str] | None, Option(metavar="OWNER/NAME", help="A Hugging Face data set.")] = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Fetch transcripts of earnings calls. Alpha Vantage's key is the setting FINSIG_ALPHA_VANTAGE_KEY."""
    from finsig.calls.reading.facts import find_period
    from finsig.config import settings

    named = bool(ticker or dataset)
    chosen = settings.load(
        config,
        lake=lake,
        years=years,
        **({"alpha_vantage": ticker or [], "call_datasets": dataset or []} if named else {}),
    )
    if not (chosen.alpha_vantage or chosen.call_datasets):
        raise FinsigError("say what to fetch: --ticker or --dataset")
    quarters = [find_period(one) for one in settings.split_commas(quarter or [])]
    if not all(quarters) or (quarters and years):
        raise FinsigError("give either --years, or --quarter as in 2024Q1")
    _finish(_calls(chosen, list(filter(None, quarters))))


def _calls(chosen: "Settings", quarters: "Sequence[Period]" = ()) -> "Fetched":
    from finsig.cli import terminal
    from finsig.fetch import alpha_vantage
    from finsig.fetch.datasets import fetch_dataset
    from finsig.fetch.outcome import Fetched
    from finsig.lake.lake import Lake

    if chosen.alpha_vantage:
        alpha_vantage.require_key(chosen)
    lake, fetched = Lake.at(chosen.lake, chosen.buckets).create(), Fetched()
    for name in chosen.call_datasets:
        fetched.add(fetch_dataset(lake, chosen, name, terminal.progress))
    if chosen.alpha_vantage:
        asked = quarters or alpha_vantage.periods(chosen.years)
        fetched.add(alpha_vantage.fetch_alpha_vantage(lake, chosen, chosen.alpha_vantage, asked, terminal.progress))
    return fetched


def _filings(chosen: "Settings") -> "Fetched":
    from finsig.fetch.edgar import today
    from finsig.fetch.outcome import Fetched
    from finsig.lake.lake import Lake
    from finsig.text.hashing import fingerprint

    store = Lake.at(chosen.lake, chosen.buckets).create().store
    fetched = _from_sraf(chosen) if chosen.sraf else Fetched()
    if chosen.edgar:
        companies = [] if "ALL" in map(str.upper, chosen.edgar) else chosen.edgar
        # Counting back from the last whole fetch, no outage is long enough to leave a gap.
        marker, started = f"_finsig/receipts/edgar-{fingerprint(sorted(companies))}", today()
        last_whole = date.fromisoformat((store.read(marker) or b"").decode() or started.isoformat())
        since = None if chosen.years else last_whole - timedelta(days=chosen.edgar_days)
        fetched.add(_from_edgar(chosen, companies, _dates(chosen.years, since, None)))
        if since and not fetched.failures:
            store.write(marker, started.isoformat().encode())
    return fetched


STEPS = {"fetch": _filings, "fetch_calls": _calls}


def step(name: str, chosen: "Settings") -> None:
    """Fetch what the settings name. A few files that cannot be had do not hold up the others."""
    fetched = STEPS[name](chosen)
    _finish(fetched, tolerated=chosen.tolerated_failures if fetched.new + fetched.held else 0)


def _day(option: str, text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise FinsigError(f"{option} cannot be {text!r}: write the date as YYYY-MM-DD") from None


def _dates(years: range | None, since: date | None, until: date | None) -> "Dates":
    from finsig.fetch.edgar import today
    from finsig.fetch.edgar_listings import FIRST_DAY, Dates

    if years and not (since or until):
        since, until = date(max(years[0], 1), 1, 1), date(max(years[-1], 1), 12, 31)
    dates = Dates(max(since or FIRST_DAY, FIRST_DAY), min(until or today(), today()))
    if dates.first > dates.last:
        raise FinsigError(f"no filing can have these dates: EDGAR's run from {FIRST_DAY} to today")
    return dates


def _from_edgar(chosen: "Settings", companies: Sequence[str], dates: "Dates") -> "Fetched":
    from finsig.cli import terminal
    from finsig.fetch.edgar import fetch_edgar
    from finsig.fetch.edgar_client import require_contact
    from finsig.lake.lake import Lake

    require_contact(chosen)
    return fetch_edgar(Lake.at(chosen.lake, chosen.buckets).create(), chosen, companies, dates, terminal.progress)


def _from_sraf(chosen: "Settings") -> "Fetched":
    from finsig.cli import terminal
    from finsig.fetch.sraf import fetch_sraf
    from finsig.lake.lake import Lake

    return fetch_sraf(Lake.at(chosen.lake, chosen.buckets).create(), chosen, chosen.sraf, terminal.progress)


def _finish(fetched: "Fetched", tolerated: int = 0) -> None:
    from finsig.cli import terminal

    terminal.show_fetched(fetched)
    if len(fetched.failures) > tolerated:
        raise Outage(f"{len(fetched.failures):,} downloads failed: fetch again to retry only those")
