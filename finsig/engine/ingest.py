"""Bring a catalogue up to date with the files that a run is given."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from finsig.config.settings import Settings
from finsig.engine import catalogue
from finsig.engine.catalogue import Entry
from finsig.engine.sources import Source, list_sources, printable
from finsig.engine.stage import SKIPPED, Subject
from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.progress import Advance

_WAVE = 2000
"""Files read, checked and catalogued together. It bounds both memory and what a kill loses."""


@dataclass
class Intake:
    """A run's files: skipped by their name, catalogued as they are, or still to be read."""

    subject: Subject
    skipped_by_name: Counter[str] = field(default_factory=Counter)
    entries: list[Entry] = field(default_factory=list)
    unread: list[tuple[Source, tuple[str, ...]]] = field(default_factory=list)
    superseded: dict[str, list[Entry]] = field(default_factory=dict)
    """What the unread files gave before they changed."""
    vanished: list[Entry] = field(default_factory=list)
    """What a zip gave that it no longer holds."""

    def has_failed(self, entry: Entry) -> bool:
        return self.subject.has_failed(entry.item, entry.status)

    def skipped(self) -> Counter[str]:
        opened = {entry.address: entry.reason or "" for entry in self.entries if entry.status == SKIPPED}
        return self.skipped_by_name + Counter(opened.values())

    def failed(self) -> list[Entry]:
        return list({(one.address, one.document): one for one in self.entries if self.has_failed(one)}.values())

    def statuses(self) -> dict[str, Counter[str]]:
        """By item, how many documents gave each status."""
        by_item: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in self.entries:
            if entry.status != SKIPPED:
                by_item[entry.item][entry.status] += 1
        return by_item


def survey(subject: Subject, lake: Lake, settings: Settings) -> Intake:
    """Sort the files in the settings' sources, and those fetched into the lake."""
    given = subject.places(settings)
    places = [*given, *(lake.store.root / folder for folder in subject.raw if lake.store.exists(folder))]
    sources = {one.address: one for place in places for one in list_sources(place, leave_out=lake.store.root)}
    if given and not sources and not lake.exists:
        raise FinsigError(f"{', '.join(map(str, given))} holds no {subject.name.removesuffix('s')}")
    known = catalogue.entries(lake, subject.catalogue) if sources else {}
    zips = {printable(source.path) for source in sources.values() if source.member}
    unlisted = (address for address in known if address not in sources)
    intake = Intake(subject, vanished=[one for address in unlisted if _is_in(address, zips) for one in known[address]])
    for address, source in sorted(sources.items()):
        if reason := subject.skip_reason(source, settings.years):
            intake.skipped_by_name[reason] += 1
        elif items := catalogue.items_to_read(subject, source, known.get(address, []), settings):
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
        return [address for address in retried if not all(map(intake.has_failed, intake.superseded[address]))]

    def review(entries: Sequence[Entry]) -> list[str]:
        # Files that failed before and are only being tried again say nothing about this run.
        known_bad = {address for address, old in intake.superseded.items() if any(map(intake.has_failed, old))}
        _check_failure_rate(intake, [one for one in entries if one.address not in known_bad], lake, settings)
        return withheld(entries)

    for first in range(0, len(intake.unread), _WAVE):
        wave = intake.unread[first : first + _WAVE]
        entries = spark.extract(session(settings.master), intake.subject, wave, lake, settings, review, advance)
        renewed = {entry.address for entry in entries}.difference(withheld(entries))
        current = {(entry.address, entry.partition) for entry in entries}
        moved = (old for address in renewed for old in intake.superseded[address])
        catalogue.forget(lake, intake.subject.catalogue, (o for o in moved if (o.address, o.partition) not in current))
        intake.entries += entries


def _check_failure_rate(intake: Intake, entries: Sequence[Entry], lake: Lake, settings: Settings) -> None:
    failed, table = intake.has_failed, intake.subject.first_table
    documents = {(one.address, one.document): one for one in sorted(entries, key=failed) if one.status != SKIPPED}
    if sum(map(failed, documents.values())) > settings.tolerated_failures:
        from finsig.checks.suites import check_failure_rate, enforce

        outcomes = [
            {"partition": one.partition.path(table), "key": f"{one.source_name} ({one.reason})", "failed": failed(one)}
            for one in documents.values()
        ]
        years = [one.partition.year for one in documents.values()]
        enforce(lake, table, years, check_failure_rate(table, outcomes, settings.max_failure_rate))
