"""The daily digest. It tells what the lake has not yet announced, so it tells a late filing too, and none twice."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property, partial

from pydantic import Field

from finsig import webhook
from finsig.calls.tables import GUIDANCE
from finsig.config.settings import Settings
from finsig.errors import FinsigError, Outage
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
_CLAIM_SECONDS = 300
"""After so long, a step that began to post is taken to have been killed."""
_UNDATED_KEPT = timedelta(days=900)
"""A document without a date may seem recent for so long."""


class Announced(Record):
    key = "_finsig/announced.json"
    known: dict[str, date] = Field(default_factory=dict)
    """The documents that need no announcing, each with the day from which it is forgotten as too old."""
    last_day: date | None = None
    count: int = 0
    """The number of digests that were written on `last_day`."""
    unsent: dict[str, str] = Field(default_factory=dict)
    """The messages that the webhook has yet to get, by the names of their digests."""
    claimed: dict[str, float] = Field(default_factory=dict)
    """The messages that a step is posting, each with the time at which it began."""

    def learn(self, documents: Documents, today: date) -> None:
        for one in (*documents.reports, *documents.calls):
            self.known.setdefault(_key(one), one["day"] or today + _UNDATED_KEPT)


def _key(document: Row) -> str:
    """A report that could not be compared is announced again once it can be, since only then has it stories."""
    if "call_id" in document:
        return document["call_id"]
    return f"{document['cik']}/{document['accession']}{'' if document['is_sound'] else '/untold'}"


@dataclass(frozen=True)
class Announcer:
    settings: Settings
    today: date = field(default_factory=today)

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.settings)

    def announce(self, even_if_quiet: bool = True) -> list[str]:
        """Write the digest of what is new, and post every unsent digest. Gives a line for each file and each post.

        One write marks the news as told and queues its message. So a retry neither skips nor repeats a filing, unless
        it follows a kill between a post and its record.
        """
        written: list[str] = []
        Announced.update(self.directory.lake.store, partial(self._write, written, even_if_quiet))
        return written + self._send()

    def pass_over_backfill(self) -> None:
        """Take what a backfill has brought as known, except what the daily fetch would have brought too."""
        Announced.update(self.directory.lake.store, partial(self._pass_over_history, self.settings.scope.years))

    def pass_over_companies(self, ciks: Collection[int]) -> None:
        """Take the present reports of the companies as known, since their briefs have just been shown."""

        def change(state: Announced) -> None:
            reports = self._unknown(state).reports
            state.learn(Documents([report for report in reports if report["cik"] in ciks], []), self.today)

        Announced.update(self.directory.lake.store, change)

    def _oldest(self, state: Announced) -> date:
        return (state.last_day or self.today) - timedelta(days=self.settings.digests.digest_days)

    def _unknown(self, state: Announced) -> Documents:
        """Of the calls without a date, only a company's latest can be news."""
        found = digest.published(self.directory, self._oldest(state), self.today)
        latest = {call["ticker"]: call for call in reversed(found.calls)}
        oldest_end = self._oldest(state) - _FILING_TIME
        reports = [
            report for report in found.reports if report["day"] or (report["period_end"] or date.min) >= oldest_end
        ]
        calls = [call for call in found.calls if call["day"] or call is latest[call["ticker"]]]
        return Documents(*([one for one in some if _key(one) not in state.known] for some in (reports, calls)))

    def _built(self, documents: Documents) -> Documents:
        """The other DAG may be under way, so a call waits until its guidance has been looked for."""
        lake = self.directory.lake
        partitions = {Partition(call["fiscal_year"], lake.bucket(call["ticker"])) for call in documents.calls}
        built = {key for partition in partitions for key in lake.read(GUIDANCE, partition, []).ledger}
        return Documents(documents.reports, [call for call in documents.calls if call["call_id"] in built])

    def _pass_over_history(self, years: range | None, state: Announced) -> None:
        recent = (state.last_day or self.today) - timedelta(days=self.settings.edgar.edgar_days)
        found = self._unknown(state)

        def is_old(one: Row) -> bool:
            is_of_the_years = years is None or one.get("filing_year", one.get("fiscal_year")) in years
            return is_of_the_years and (one["day"] or date.min) < recent

        state.learn(Documents(*(list(filter(is_old, some)) for some in (found.reports, found.calls))), self.today)

    def _write(self, written: list[str], even_if_quiet: bool, state: Announced) -> None:
        written.clear()
        store = self.directory.lake.store
        if state.last_day is None:
            self._pass_over_history(None, state)
        new, watchlist = self._built(self._unknown(state)), Watchlist.read(store)
        news, count = new.on(watchlist), state.count if state.last_day == self.today else 0
        state.learn(new, self.today)
        if news or (even_if_quiet and not count):
            count += 1
            name = f"{self.today}{f'-{count}' if count > 1 else ''}"
            sheet = digest.tell(self.directory, news, f"The digest of {self.today}", watchlist)
            for suffix, kind in _FILES.items():
                store.write(key := f"{_FOLDER}/{name}.{suffix}", formats.render([sheet], kind).encode())
                written.append(str(store.root / key))
            if self.settings.digests.digest_url:
                state.unsent[name] = formats.abridged(sheet, _LONGEST_MESSAGE, f"{_FOLDER}/{name}.html in the lake")
        state.last_day, state.count = self.today, count
        state.known = {key: day for key, day in state.known.items() if day >= self._oldest(state)}

    def _send(self) -> list[str]:
        """A message that the webhook refuses holds up no other."""
        sent, failures = [], []
        for name in Announced.read(self.directory.lake.store).unsent if self.settings.digests.digest_url else ():
            try:
                sent += [f"Posted the digest of {name}."] * self._post(name)
            except Outage:
                raise
            except FinsigError as refusal:
                failures.append(refusal)
        if failures:
            raise failures[0]
        return sent

    def _post(self, name: str) -> bool:
        """The steps of both DAGs may run at once, so a message is claimed first. False if another step has it."""
        store, address, claim = self.directory.lake.store, self.settings.digests.digest_url, list[str]()

        def take(state: Announced) -> None:
            claim.clear()
            if name in state.unsent and time.time() - state.claimed.get(name, 0) > _CLAIM_SECONDS:
                state.claimed[name] = time.time()
                claim.append(state.unsent[name])

        Announced.update(store, take)
        if not (claim and address):
            return False
        try:
            webhook.post(address, claim[0])
            Announced.update(store, lambda state: state.unsent.pop(name, None))
        finally:
            Announced.update(store, lambda state: state.claimed.pop(name, None))
        return True


STEPS: dict[str, Callable[[Announcer], list[str] | None]] = {
    "digest": Announcer.announce,
    "digest_calls": partial(Announcer.announce, even_if_quiet=False),
    "skip_digest": Announcer.pass_over_backfill,
}
"""The tasks of the DAGs that end a daily run of filings, a daily run of calls and a backfill."""
