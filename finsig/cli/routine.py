"""The analyst's commands: follow, brief, digest and search."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from finsig.cli import options
from finsig.errors import FinsigError

if TYPE_CHECKING:
    from finsig.config.settings import Settings
    from finsig.report.companies import Directory
    from finsig.report.sheet import Sheet

Format = Annotated[str | None, Option(metavar="text|markdown|html|json", help="Default: by --out, else text.")]
Out = Annotated[Path | None, Option(help="A file to write, in place of stdout.", callback=options.output_path)]
Until = Annotated[str | None, Option(metavar="DATE", help="The last day. Default: today.")]


def follow(
    companies: Annotated[list[str] | None, Argument(help="Tickers, CIKs or names. With none, list them.")] = None,
    listing: Annotated[bool, Option("--list", help="List the followed companies.")] = False,
    drop: Annotated[bool, Option("--drop", help="Stop following these companies. Their filings stay.")] = False,
    refresh: Annotated[bool, Option("--refresh", help="Fetch and build for all followed companies.")] = False,
    forms: Annotated[
        str | None, Option(metavar="10-K,10-Q", help="Default: the lake's, and both in a new lake.")
    ] = None,
    items: options.Items = None,
    format: Format = None,
    contact: options.Contact = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Add companies to the watchlist, fetch their last three years of reports, and print their briefs."""
    from finsig import following
    from finsig.cli import summaries, terminal
    from finsig.config.settings import load
    from finsig.text.printing import printable

    kind, settings = _format(format, None), load(config, lake=lake, forms=forms, items=items, contact=contact)
    if listing + drop + refresh > 1 or (companies and (listing or refresh)):
        raise FinsigError("give companies to follow, --drop with companies, --list or --refresh, and only one of these")
    if drop:
        for company in following.drop(settings, companies or []):
            print(printable(f"{company.title} is no longer followed."))
        return
    if not (companies or refresh):
        _list(settings, kind)
        return
    outcome = following.follow(settings, companies or _followed_ciks(settings), terminal.progress)
    with redirect_stdout(sys.stderr):
        summaries.show_fetched(outcome.fetched)
        summaries.show_run(outcome.summary)
        print(*outcome.notes, "", sep="\n")
    _show([] if refresh else outcome.briefs, kind, None)
    outcome.checked()


def _followed_ciks(settings: "Settings") -> list[str]:
    from finsig import following

    if not (followed := following.watchlist(settings)):
        raise FinsigError("no company is followed: `finsig follow AAPL` adds one")
    return [str(company.cik) for company in followed]


def _list(settings: "Settings", kind: str) -> None:
    from finsig import following
    from finsig.cli import terminal
    from finsig.report import export

    rows = [company.columns for company in following.watchlist(settings)]
    if kind == "json":
        sys.stdout.writelines(export.json_array(rows))
    elif rows:
        terminal.print_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        print("No company is followed: `finsig follow AAPL` adds one.")


def brief(
    companies: Annotated[list[str], Argument(metavar="COMPANY...", help="A name, ticker or CIK.")],
    format: Format = None,
    out: Out = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Show a company's latest events, top stories and guidance."""
    from finsig.report.brief import brief

    kind, directory = _format(format, out), _directory(config, lake)
    _show([brief(directory, directory.find(name)) for name in companies], kind, out)


def digest(
    since: Annotated[
        str, Option(metavar="DATE", help="The first day: 2025-02-01, yesterday, or 30d for 30 days ago.")
    ] = "7d",
    until: Until = None,
    everyone: Annotated[bool, Option("--all", help="The whole lake, even if there is a watchlist.")] = False,
    format: Format = None,
    out: Out = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Show what became public in a span of days, with the gravest news first."""
    from finsig.report.digest import digest
    from finsig.text.days import parse_day

    kind, days = _format(format, out), (parse_day("--since", since), parse_day("--until", until or "today"))
    _show([digest(_directory(config, lake), *days, everyone)], kind, out)


def search(
    phrase: Annotated[str, Argument(help="Whole words, in any letter case. Their plural is found too.")],
    company: Annotated[list[str] | None, Option(metavar="NAME", help="A name, ticker or CIK. May be repeated.")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="The first day.")] = None,
    until: Until = None,
    form: Annotated[list[str] | None, Option(metavar="10-K,10-Q,call", help="Only these documents.")] = None,
    event: Annotated[list[str] | None, Option(metavar="NAME", help="Only in stories with this event.")] = None,
    limit: Annotated[
        int | None, Option(min=0, help="The most companies, or 0 for all. Default: 20, and all in JSON.")
    ] = None,
    format: Format = None,
    out: Out = None,
    lake: options.Lake = None,
    config: options.Config = None,
) -> None:
    """Find a phrase in reports and calls, and say when each company first used it."""
    from finsig.report.search import COMPANIES_SHOWN, Filters, search
    from finsig.text.days import optional_day

    kind, days = _format(format, out), (optional_day("--since", since), optional_day("--until", until))
    filters = Filters(company or [], *days, form or [], event or [])
    most = COMPANIES_SHOWN if limit is None and kind != "json" else limit
    _show([search(_directory(config, lake), phrase, filters, most)], kind, out)


def _directory(config: Path | None, lake: str | None) -> "Directory":
    from finsig.config.settings import load
    from finsig.report.companies import Directory

    return Directory(load(config, lake=lake))


def _format(asked: str | None, out: Path | None) -> str:
    from finsig.report.formats import format_named

    return format_named(asked or (out and out.suffix[1:]) or "text")


def _show(sheets: Sequence["Sheet"], kind: str, out: Path | None) -> None:
    from finsig.cli import terminal
    from finsig.report import export, formats

    if out is None:
        terminal.show_sheets(sheets, kind)
    else:
        with export.replacing(out) as file:
            file.write(formats.render(sheets, kind).encode())
