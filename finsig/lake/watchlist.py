"""The companies that a lake's users follow."""

from datetime import date

from pydantic import BaseModel, Field

from finsig.lake.records import Record


class Followed(BaseModel):
    cik: int
    ticker: str | None
    name: str
    since: date

    @property
    def columns(self) -> dict[str, object]:
        return {"company": self.name, "cik": self.cik, "ticker": self.ticker, "since": self.since}


class Watchlist(Record):
    key = "_finsig/watchlist.json"
    companies: dict[int, Followed] = Field(default_factory=dict)

    @property
    def in_order(self) -> list[Followed]:
        return sorted(self.companies.values(), key=lambda company: company.name.lower())
