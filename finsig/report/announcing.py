"""The daily digest. It tells what the lake has not yet announced, so it tells a late filing too, and none twice."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property, partial
from typing import Literal

from pydantic import Field

from finsig import webhook
from finsig.calls.tables import GUIDANCE
from finsig.config.settings import Settings
from finsig.errors import FinsigError, Outage
from finsig.filings.tables import SIGNALS, STORIES
from finsig.lake.lake import Partition
from finsig.lake.records import Record
from finsig.lake.schema import Row
from finsig.lake.watchlist import Watchlist
from finsig.report import digest, formats
from finsig.report.companies import Directory
from finsig.report.digest import Documents
from finsig.text.days import today

_FOLDER = "_digests"
_FILES = {"html": "html", "md": "markdown", "json": "json"}
_LONGEST_MESSAGE = 30_000
"""Slack cuts a message off at 40,000 characters."""
_FILING_TIME = timedelta(days=105)
"""A report without a date is taken to have been filed at most so long after its period's end."""
_REFUSED_FOR = timedelta(days=7)
"""A message that the webhook still refuses after so long is given up."""
_UNDATED_KEPT = timedelta(days=900)
"""A document without a date may seem recent for so long."""


class Announced(Record):
    key = "_finsig/announced/{}.json"
    known: dict[str, date] = Field(default_factory=dict)
    """The documents that need no announcing, each with the day from which it is forgotten as too old."""
    forgotten_before: date = date.min
    """A higher `digest_days` must not reach back further, since `known` has nothing older."""
    last_day: date | None = None
    count: int = 0
    """The number of digests that were written on `last_day`."""
    unsent: dict[str, str] = Field(default_factory=dict)
    """The messages that the webhook has yet to get, by the names of their digests."""

    def learn(self, documents: Documents, today: date) -> None:
        for one in (*documents.reports, *documents.calls):
            self.known.setdefault(_key(one), one["day"] or today + _UNDATED_KEPT)


def _key(document: Row) -> str:
    """A report that has no stories to tell is announced again once it has them."""
    if "call_id" in document:
        return document["call_id"]
    is_told = document["is_sound"] and not document.get("is_unranked")
    return f"{document['cik']}/{document['accession']}{'' if is_told else '/untold'}"


@dataclass(frozen=True)
class Announcer:
    """Filings and calls have their own records and digests, so a DAG that is paused loses nothing to the other."""

    settings: Settings
    subject: Literal["filings", "calls"] = "filings"
    today: date = field(default_factory=today)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.settings)

    def announce(self) -> list[str]:
        """Write the digest of what is new, and post every unsent digest. Gives a line for each file and each post.

        One write marks the news as told and queues its message. So a retry neither skips nor repeats a filing, unless
        it follows a kill between a post and its record.
        """
        written: list[str] = []
        self._update(partial(self._write, written))
        return written + self._send()

    def pass_over_backfill(self) -> None:
        """Take what a backfill has brought as known, except what the daily fetch would have brought too."""
        self._update(partial(self._pass_over_history, self.settings.scope.years))

    def pass_over_companies(self, ciks: Collection[int]) -> None:
        """Take the present documents of the companies as known, since their briefs have just been shown."""
        self._update(lambda state: state.learn(self._unknown(state).where(lambda one: one["cik"] in ciks), self.today))

    def _update(self, change: Callable[[Announced], object]) -> None:
        Announced.update(self.directory.lake.store, change, self.subject)

    def _oldest(self, state: Announced) -> date:
        reach = timedelta(days=self.settings.digests.digest_days)
        return max((state.last_day or self.today) - reach, state.forgotten_before)

    def _unknown(self, state: Announced) -> Documents:
        """Of the calls without a date, only a company's latest can be news."""
        oldest = self._oldest(state)
        found = digest.published(self.directory, oldest, self.today)
        if self.subject == "calls":
            latest = {call["ticker"]: call for call in reversed(found.calls)}
            recent = Documents([], [call for call in found.calls if call["day"] or call is latest[call["ticker"]]])
        else:
            reports = [
                one for one in found.reports if one["day"] or (one["period_end"] or date.min) >= oldest - _FILING_TIME
            ]
            is_unranked = digest.lacking_in(self.directory.lake, STORIES, reports)
            recent = Documents([{**one, "is_unranked": is_unranked(one)} for one in reports], [])
        return recent.where(lambda one: _key(one) not in state.known)

    def _finished(self, documents: Documents) -> Documents:
        """Another run may be under way, so a document waits until its last table has been tried."""
        lake = self.directory.lake
        partitions = {Partition(call["fiscal_year"], lake.bucket(call["ticker"])) for call in documents.calls}
        tried = {key for partition in partitions for key in lake.read(GUIDANCE, partition, []).ledger}
        is_waiting = digest.lacking_in(lake, SIGNALS, documents.reports, counts_failures=False)
        return documents.where(lambda one: one["call_id"] in tried if "call_id" in one else not is_waiting(one))

    def _pass_over_history(self, years: range | None, state: Announced) -> None:
        recent = (state.last_day or self.today) - timedelta(days=self.settings.edgar.edgar_days)

        def is_old(one: Row) -> bool:
            is_of_the_years = years is None or one.get("filing_year", one.get("fiscal_year")) in years
            return is_of_the_years and (one["day"] or date.min) < recent

        state.learn(self._unknown(state).where(is_old), self.today)

    def _write(self, written: list[str], state: Announced) -> None:
        """Only the digest of filings says that a day was quiet."""
        written.clear()
        store, is_of_calls = self.directory.lake.store, self.subject == "calls"
        if state.last_day is None:
            self._pass_over_history(None, state)
        new, watchlist = self._finished(self._unknown(state)), Watchlist.read(store)
        news, count = new.on(watchlist), state.count if state.last_day == self.today else 0
        state.learn(new, self.today)
        if news or not (is_of_calls or count):
            count += 1
            name = f"{self.today}{'-calls' * is_of_calls}{f'-{count}' * (count > 1)}"
            title = f"The digest of {self.subject} of {self.today}"
            sheet = digest.tell(self.directory, news, title, watchlist, sought="report")
            for suffix, kind in _FILES.items():
                store.write(key := f"{_FOLDER}/{name}.{suffix}", formats.render([sheet], kind).encode())
                written.append(str(store.root / key))
            if self.settings.digests.digest_url:
                state.unsent[name] = formats.abridged(sheet, _LONGEST_MESSAGE, f"{_FOLDER}/{name}.html in the lake")
        state.last_day, state.count = self.today, count
        state.forgotten_before = self._oldest(state)
        state.known = {key: day for key, day in state.known.items() if day >= state.forgotten_before}

    def _send(self) -> list[str]:
        """A message that the webhook refuses holds up no other."""
        if not (address := self.settings.digests.digest_url):
            return []
        lines, refusals = [], []
        for name, message in Announced.read(self.directory.lake.store, self.subject).unsent.items():
            try:
                webhook.post(address, message)
                lines.append(f"Posted the digest of {name}.")
            except Outage:
                raise
            except FinsigError as refusal:
                if name >= str(self.today - _REFUSED_FOR):
                    refusals.append(refusal)
                    continue
                lines.append(f"Gave up posting {_FOLDER}/{name}.html: {refusal}.")
            self._update(partial(_dequeue, name))
        if refusals:
            raise refusals[0]
        return lines


def _dequeue(name: str, state: Announced) -> None:
    state.unsent.pop(name, None)


STEPS: dict[str, Callable[[Settings], list[str] | None]] = {
    "digest": lambda settings: Announcer(settings).announce(),
    "digest_calls": lambda settings: Announcer(settings, "calls").announce(),
    "skip_digest": lambda settings: Announcer(settings).pass_over_backfill(),
    "skip_digest_calls": lambda settings: Announcer(settings, "calls").pass_over_backfill(),
}
"""The last tasks of the daily DAGs, and of the backfills."""
