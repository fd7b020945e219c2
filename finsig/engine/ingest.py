"""Bring the catalogue up to date with the files that a run is given."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from finsig.errors import FinsigError
from finsig.filings.items import ITEMS
from finsig.filings.sources import Source, list_sources, skip_reason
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
    years = settings.years and range(settings.years.start - 1, settings.years.stop)
    intake = Intake()
    for address, source in sorted(sources.items()):
        if reason := skip_reason(source, years):
            intake.skipped_by_name[reason] += 1
        elif items := catalogue.items_to_read(source, known.get(address, []), settings):
            intake.unread.append((source, items))
            intake.superseded[address] = known.get(address, [])
        else:
            intake.entries += known[address]
    return intake


def ingest(intake: Intake, lake: Lake, settings: Settings, advance: Advance) -> None:
    """Read the unread files, and add their entries to the intake."""
    from finsig.engine import spark
    from finsig.engine.session import session

    check = partial(_check_failure_rate, settings=settings)
    for first in range(0, len(intake.unread), _WAVE):
        wave = intake.unread[first : first + _WAVE]
        entries = spark.extract(session(settings.master), wave, lake, settings, check, advance)
        moved = [old for new in entries for old in intake.superseded[new.address] if old.partition != new.partition]
        catalogue.forget(lake, moved)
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
