"""Bring a catalogue up to date with the files that a run is given."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from finsig.engine import catalogue, failures, skips
from finsig.engine.catalogue import Entry
from finsig.engine.failures import Attempt
from finsig.engine.reading import FileReader, FileTask
from finsig.engine.runners import Runner
from finsig.engine.survey import Intake
from finsig.lake.lake import RAW
from finsig.progress import Advance

WAVE = 2000
"""Files are read, judged and catalogued this many at a time. That bounds both memory and what a kill loses."""


@dataclass(frozen=True)
class Ingest:
    intake: Intake
    reader: FileReader

    def tidy(self) -> None:
        """Do the bookkeeping that needs no file to be read."""
        skips.record(self.reader.lake, self.intake)
        catalogue.drop(self.reader.lake, self.reader.cataloguer, self.intake.outdated)

    def read(self, runner: Runner, advance: Advance) -> list[Attempt]:
        """Read the unread files, and add their entries to the intake. Gives the attempts.

        A wave in which too many files fail is held back. It is let in later if the whole run is within the limit.
        """
        unread, attempts, held_back = self.intake.unread, [], []
        for wave in (unread[first : first + WAVE] for first in range(0, len(unread), WAVE)):
            with runner.read(self.reader, wave, advance) as staged:
                attempts += (of_wave := _attempts(wave, staged.entries))
                if failures.are_too_many(of_wave, self.reader.limits):
                    held_back.append(wave)
                else:
                    self._accept(wave, staged.entries, staged.publish)
        for wave in [] if failures.are_too_many(attempts, self.reader.limits) else held_back:
            with runner.read(self.reader, wave, lambda _: None) as staged:
                self._accept(wave, staged.entries, staged.publish)
        self.intake.entries.sort(key=lambda entry: entry.address)
        return attempts

    def _accept(self, wave: Sequence[FileTask], entries: Sequence[Entry], publish: Callable[[], None]) -> None:
        lake, cataloguer = self.reader.lake, self.reader.cataloguer
        earlier = [entry for task in wave for entry in task.earlier]
        catalogue.drop(lake, cataloguer, self._former_addresses(earlier, entries))
        publish()
        # A corrected file may belong to another year or company now, and its rows in the old partition must go.
        current = {(entry.address, entry.partition) for entry in entries}
        catalogue.drop(
            lake, cataloguer, [entry for entry in earlier if (entry.address, entry.partition) not in current]
        )
        self.intake.entries += entries

    def _former_addresses(self, earlier: Sequence[Entry], entries: Sequence[Entry]) -> Iterator[Entry]:
        """When a file that was moved is corrected, the same reading of it at its former address is outdated too."""
        texts = defaultdict(set)
        for entry in earlier:
            texts[entry.source_name].add(entry.digest)
        current = {(entry.source_name, entry.digest) for entry in entries}
        names = {
            entry.source_name for entry in earlier if entry.digest and (entry.source_name, entry.digest) not in current
        }
        namesakes = (e for e in self.intake.unlisted if e.source_name in names and not e.address.startswith(f"{RAW}/"))
        for of_file in catalogue.by_address(namesakes).values():
            digests = {entry.digest for entry in of_file if entry.digest}
            if digests and digests <= texts[of_file[0].source_name]:
                yield from of_file


def _attempts(wave: Sequence[FileTask], entries: Sequence[Entry]) -> list[Attempt]:
    """One for each document. A file that had failed before and is only tried again says nothing about this run."""
    known_bad = {task.source.address for task in wave if task.earlier and all(e.has_failed for e in task.earlier)}
    known_bad |= {task.source.address for task in wave if any(entry.kept_because for entry in task.earlier)}
    judged = [
        e for e in entries if (e.is_document or e.has_failed) and not e.kept_because and e.address not in known_bad
    ]
    documents = {(entry.address, entry.document): entry for entry in sorted(judged, key=lambda entry: entry.has_failed)}
    return [Attempt(e.partition, e.source_name, e.reason if e.has_failed else None) for e in documents.values()]
