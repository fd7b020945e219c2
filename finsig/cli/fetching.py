"""`finsig fetch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from finsig.cli import options
from finsig.errors import FinsigError

if TYPE_CHECKING:
    from finsig.fetch.fetcher import Fetcher
    from finsig.fetch.outcome import Fetched

app = Typer(
    help="Download filings and calls into the lake, for `finsig run` to read.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def edgar(
    ticker: Annotated[list[str] | None, Option(metavar="AAPL", help="May be repeated, or list several.")] = None,
    cik: Annotated[list[str] | None, Option(metavar="320193", help="As --ticker. With neither, all companies.")] = None,
    years: Annotated[str | None, Option(metavar="2023-2025", help="Filing years.")] = None,
    since: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The first filing date, in place of years.")] = None,
    until: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The last filing date. Default: today.")] = None,
    forms: options.Forms = None,
    contact: options.Contact = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Fetch reports from EDGAR, with the earlier ones that they are compared with."""
    from finsig.text.days import optional_day

    if years and (since or until):
        raise FinsigError("give either --years or --since and --until")
    fetcher = _fetcher(config, lake=lake, years=years, forms=forms, contact=contact)
    finish(
        fetcher,
        fetcher.from_edgar(ticker or [], cik or [], optional_day("--since", since), optional_day("--until", until)),
    )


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
    fetcher = _fetcher(config, lake=lake, years=years, sraf=sources)
    finish(fetcher, fetcher.from_sraf())


@app.command()
def tickers(
    contact: options.Contact = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Fetch SEC's list of tickers, for `filing_changes` and the report."""
    count = _fetcher(config, lake=lake, contact=contact).tickers()
    print(f"Fetched {count:,} tickers. `finsig run` puts them into filing_changes.")


@app.command()
def calls(
    ticker: Annotated[
        list[str] | None, Option(metavar="AAPL", help="Fetch from Alpha Vantage. May list several.")
    ] = None,
    years: Annotated[
        str | None, Option(metavar="2023-2025", help="Its fiscal years. Default: recent quarters.")
    ] = None,
    quarter: Annotated[list[str] | None, Option(metavar="2024Q1", help="In place of years. May be repeated.")] = None,
    dataset: Annotated[
        list[str] | None, Option(metavar="OWNER/NAME[/FILES]", help="A Hugging Face data set, or some of its files.")
    ] = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Fetch transcripts of earnings calls. Alpha Vantage's key is the setting FINSIG_ALPHA_VANTAGE_KEY."""
    named = {"alpha_vantage": ticker or [], "call_datasets": dataset or []} if ticker or dataset else {}
    fetcher = _fetcher(config, lake=lake, years=years, **named)
    if not (fetcher.settings.transcripts.alpha_vantage or fetcher.settings.transcripts.call_datasets):
        raise FinsigError("say what to fetch: --ticker or --dataset")
    if quarter and years:
        raise FinsigError("give either --years, or --quarter as in 2024Q1")
    finish(fetcher, fetcher.calls(quarter or []))


def _fetcher(config: Path | None, **flags: object) -> "Fetcher":
    from finsig.cli import terminal
    from finsig.config.settings import load
    from finsig.fetch.fetcher import Fetcher

    return Fetcher(load(config, **flags), terminal.progress)


def finish(fetcher: "Fetcher", fetched: "Fetched", tolerated: int = 0) -> None:
    from finsig.cli import summaries

    summaries.show_settings(fetcher.changed_settings)
    summaries.show_fetched(fetched)
    fetched.require(tolerated)
