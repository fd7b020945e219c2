"""Which filer a ticker or a name stands for. SEC's list of tickers has only the companies that still exist."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from rapidfuzz.fuzz import token_sort_ratio

from finsig.errors import FinsigError
from finsig.lake.columns import TEXT
from finsig.lake.copies import on_disk
from finsig.lake.lake import Lake
from finsig.lake.remembered import Attachment
from finsig.lake.schema import Column, Table
from finsig.text.decoding import read_text
from finsig.text.hashing import fingerprint
from finsig.text.lexicon import word_set

IN_LAKE = "_raw/company_tickers.json"
_LEGAL_FORMS = word_set("the inc incorporated corp corporation co company ltd limited plc llc lp nv sa ag and")
_NAMES = Table(
    "sections", "filing", (), (Column("cik", pa.int64(), "The filer."), Column("company", TEXT, "Its name."))
)
"""The part of the filings' first table that says what each filer has been called."""


class Listing(NamedTuple):
    cik: int
    name: str


def parse_tickers(content: bytes | str) -> dict[str, Listing]:
    """Map each ticker to its filer, with a company's main ticker first.

    SEC publishes the list in two forms: as numbered objects, and as a table.
    """
    parsed = json.loads(content)
    if "fields" in parsed:
        rows = [dict(zip(parsed["fields"], row, strict=True)) for row in parsed["data"]]
        return {row["ticker"]: Listing(int(row["cik"]), str(row.get("name") or "")) for row in rows}
    return {row["ticker"]: Listing(int(row["cik_str"]), str(row.get("title") or "")) for row in parsed.values()}


def table_spelling(ticker: str) -> str:
    """A ticker as the tables spell it: `BRK.B`."""
    return re.sub("[-/]", ".", ticker.strip().upper())


def cik_of(asked: str, listings: Mapping[str, Listing]) -> int | None:
    """The CIK that a user gave, as a number or as a listed ticker."""
    ticker = table_spelling(asked)
    number = re.fullmatch(r"(?:CIK[ .]?)?([0-9]{1,12})", ticker)
    return int(number[1]) if number else listings[ticker].cik if ticker in listings else None


def read_tickers(path: Path) -> dict[str, Listing]:
    """Map each ticker in a file to its filer."""
    try:
        return {table_spelling(ticker): filer for ticker, filer in parse_tickers(read_text(path)).items()}
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise FinsigError(f"{path} is not SEC's company_tickers.json") from None


def plain_name(name: str) -> str:
    """Reduce a name to lower-case words, without its legal form or the state that SEC adds: "ACME CORP /DE/"."""
    words = re.findall(r"[^\W_]+", re.sub(r"[.'’]|\s*[/\\]\w{2,3}[/\\]?\s*$", "", name.lower()))
    if len(words) > 2 and words[-2] in ("inc", "corp", "co", "ltd") and (len(words[-1]) == 2 or words[-1] == "new"):
        words.pop()  # Some sources drop the slashes around the state.
    return " ".join(word for word in words if word not in _LEGAL_FORMS)


class Filers:
    """Links a ticker and a company's name to a CIK, by SEC's list and by the names in the lake's filings."""

    def __init__(self, lake: Lake, given: Attachment | None) -> None:
        """`given` is the user's copy of SEC's list. Without one, the list that was fetched into the lake counts."""
        self._lake = lake
        place = given.place if given else lake.store.root / IN_LAKE
        self.listings = read_tickers(on_disk(place)) if given or lake.store.exists(IN_LAKE) else {}

    @property
    def version(self) -> str:
        """It changes whenever a link may have changed."""
        return fingerprint(sorted(self.listings.items()), list(self._lake.versions(_NAMES).values()))

    @cached_property
    def _by_name(self) -> dict[str, set[int]]:
        names = set(self.listings.values())
        for partition in self._lake.partitions(_NAMES):
            columns = self._lake.read(_NAMES, partition, _NAMES.schema.names).rows.drop_null().to_pydict()
            names.update(map(Listing, columns["cik"], columns["company"]))
        by_name = defaultdict(set)
        for cik, name in names:
            by_name[plain_name(name)].add(cik)
        return dict(by_name)

    def cik(self, ticker: str | None, company: str | None) -> int | None:
        """None if that is in doubt. The list knows only today's owner of a ticker, so the names must agree too."""
        listing, name = self.listings.get(ticker or ""), plain_name(company or "")
        if listing and (name in ("", (ticker or "").lower()) or _are_alike(name, plain_name(listing.name))):
            return listing.cik
        namesakes = self._by_name.get(name, set()) if name else set()
        if listing and listing.cik in namesakes:
            return listing.cik
        return min(namesakes) if len(namesakes) == 1 else None


def _are_alike(name: str, listed: str) -> bool:
    """SEC shortens and reorders names: "Walt Disney" is "DISNEY WALT", and "Amazon.com" is "AMAZON COM"."""
    words, listed_words = set(name.split()), set(listed.split())
    return (
        words <= listed_words
        or listed_words <= words
        or name.replace(" ", "") == listed.replace(" ", "")
        or token_sort_ratio(name, listed) >= 90
    )
