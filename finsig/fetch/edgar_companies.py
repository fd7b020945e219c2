"""Find the filers that a user wants to follow."""

import json
from collections.abc import Mapping, Sequence

from finsig.errors import FinsigError
from finsig.fetch.edgar_client import EdgarClient, Missing
from finsig.fetch.edgar_listings import fetch_tickers
from finsig.lake.filers import Listing, cik_of, plain_name, table_spelling
from finsig.lake.store import Store
from finsig.lake.watchlist import Followed
from finsig.text.days import today


def identify(client: EdgarClient, store: Store, companies: Sequence[str]) -> list[Followed]:
    """Each company is given by its CIK, by its ticker, or by its whole name in SEC's list."""
    listings = {table_spelling(ticker): filer for ticker, filer in fetch_tickers(client, store).items()}
    main_tickers = {filer.cik: ticker for ticker, filer in reversed(listings.items())}
    found = []
    for cik in dict.fromkeys([cik_of(asked, listings) or _named(asked, listings) for asked in companies]):
        ticker = main_tickers.get(cik)
        name = listings[ticker].name if ticker else _name_of(client, cik)
        found.append(Followed(cik=cik, ticker=ticker, name=name, since=today()))
    return found


def _named(asked: str, listings: Mapping[str, Listing]) -> int:
    name = plain_name(asked)
    ciks = {filer.cik for filer in listings.values() if name and plain_name(filer.name) == name}
    if len(ciks) > 1:
        raise FinsigError(f"SEC lists {len(ciks)} companies named {asked!r}: give the ticker or the CIK")
    if not ciks:
        raise FinsigError(f"SEC lists no ticker or name {asked!r}. It lists living companies only: give the CIK")
    return ciks.pop()


def _name_of(client: EdgarClient, cik: int) -> str:
    try:
        return client.get(
            f"/submissions/CIK{cik:010}.json", lambda reply: json.loads(reply).get("name") or f"CIK {cik}"
        )
    except Missing:
        raise FinsigError(f"EDGAR knows no company with the CIK {cik}") from None
