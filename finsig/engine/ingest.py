"""Bring the catalogue up to date with the files that a run is given."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from finsig.errors import FinsigError
from finsig.filings.items import ITEMS
from finsig.filings.sources import Source, list_sources, printable, skip_reason
from finsig.lake.lake import RAW, Lake
from finsig.lake.tables import SECTIONS
from finsig.progress import Advance
from finsig.settings import Settings
from finsig.stages import catalogue
from finsig.stages.catalogue import Entry

_WAVE = 2000
"""Files read, checked and catalogued together. It bounds both memory and what a kill loses."""


@dataclass
class Intake:
    """A run's files: skipped by their name, catalogued as they are, or still to be read."""

    skipped_by_name: Counter[str] = field(default_factory=Counter)
    entries: list[Entry] = field(default_factory=list)
    unread: list[tuple[Source, tuple[str, ...]]] = field(default_factory=list)
    superseded: dict[str, list[Entry]] = field(default_factory=dict)
    """What the unread files gave before they changed."""
    vanished: list[Entry] = field(default_factory=list)
    """What a zip gave that it no longer holds."""

    def skipped(self) -> Counter[str]:
        opened = {entry.address: entry.reason or "" for entry in self.entries if entry.status == catalogue.SKIPPED}
        return self.skipped_by_name + Counter(opened.values())

    def failed(self) -> list[Entry]:
        return list({entry.address: entry for entry in self.entries if _has_failed(entry)}.values())

    def statuses(self) -> dict[str, Counter[str]]:
        """By item, how many files gave each status."""
        by_item: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in self.entries:
            if entry.status != catalogue.SKIPPED:
                by_item[entry.item][entry.status] += 1
        return by_item


def survey(lake: Lake, settings: Settings) -> Intake:
    """Sort the files in the settings' sources, and those fetched into the lake."""
    paths = [*settings.filings, lake.store.root / RAW] if lake.store.exists(RAW) else settings.filings
    sources = {one.address: one for path in paths for one in list_sources(path, leave_out=lake.store.root)}
    if not sources and not lake.exists:
        raise FinsigError(f"{', '.join(map(str, paths))} holds no filing")
    known = catalogue.entries(lake)
    # A prior filed in December is two calendar years before a report filed 13 months later.
    years = settings.years and range(settings.years.start - 2, settings.years.stop)
    zips = {printable(source.path) for source in sources.values() if source.member}
    unlisted = (address for address in known if address not in sources)
    intake = Intake(vanished=[one for address in unlisted if _is_in(address, zips) for one in known[address]])
    for address, source in sorted(sources.items()):
        if reason := skip_reason(source, years):
            intake.skipped_by_name[reason] += 1
        elif items := catalogue.items_to_read(source, known.get(address, []), settings):
            intake.unread.append((source, items))
            intake.superseded[address] = known.get(address, [])
        else:
            intake.entries += known[address]
    return intake


def _is_in(address: str, zips: set[str]) -> bool:
    return any(address[: end.end()] in zips for end in re.finditer(r"\.zip(?=/|$)", address, re.I))


def ingest(intake: Intake, lake: Lake, settings: Settings, advance: Advance) -> None:
    """Read the unread files, and add their entries to the intake."""
    from finsig.engine import spark
    from finsig.engine.session import session

    def withheld(entries: Sequence[Entry]) -> list[str]:
        """A file that cannot be opened now keeps what it gave before."""
        retried = {entry.address for entry in entries if entry.fingerprint.startswith(catalogue.RETRY)}
        return [address for address in retried if not all(map(_has_failed, intake.superseded[address]))]

    def review(entries: Sequence[Entry]) -> list[str]:
        # Files that failed before and are only being tried again say nothing about this run.
        _check_failure_rate(
            [one for one in entries if not any(map(_has_failed, intake.superseded[one.address]))], settings
        )
        return withheld(entries)

    for first in range(0, len(intake.unread), _WAVE):
        wave = intake.unread[first : first + _WAVE]
        entries = spark.extract(session(settings.master), wave, lake, settings, review, advance)
        kept = set(withheld(entries))
        replaced = ((new, old) for new in entries if new.address not in kept for old in intake.superseded[new.address])
        catalogue.forget(lake, (old for new, old in replaced if old.partition != new.partition))
        intake.entries += entries


def _has_failed(entry: Entry) -> bool:
    return entry.status == "error" or (entry.status == "not_found" and ITEMS[entry.item].universal)


def _check_failure_rate(entries: Sequence[Entry], settings: Settings) -> None:
    reports = {one.address: one for one in sorted(entries, key=_has_failed) if one.status != catalogue.SKIPPED}
    if sum(map(_has_failed, reports.values())) > settings.tolerated_failures:
        from finsig.lake.checks import check_failure_rate

        outcomes = [
            {"partition": str(one.partition), "key": f"{one.source_name} ({one.reason})", "failed": _has_failed(one)}
            for one in reports.values()
        ]
        check_failure_rate(SECTIONS, outcomes, settings.max_failure_rate)
