"""The folders that fetches from EDGAR last wrote to. A run then need not list every file that was ever fetched."""

import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from pydantic import Field

from finsig.lake.lake import RAW
from finsig.lake.records import Record
from finsig.lake.store import Store

FOLDER = f"{RAW}/edgar"
_ENTRIES, _MOST_FOLDERS = 40, 2000


class Arrivals(Record):
    key = "_finsig/arrivals.json"
    log: list[tuple[str, list[str] | None]] = Field(default_factory=list)
    """Each entry has a name of its own, and the folders. They are None if they are too many to list."""
    unfinished: set[str] = Field(default_factory=set)
    """The folders of the fetches that are under way, or were killed."""

    @property
    def latest(self) -> str:
        return self.log[-1][0] if self.log else ""

    def folders_since(self, name: str) -> set[str] | None:
        """None if that is not known."""
        names = [name for name, _ in self.log]
        if name not in names:
            return self.unfinished if name == self.latest else None
        later = [folders for _, folders in self.log[names.index(name) + 1 :]]
        return None if None in later else self.unfinished.union(*filter(None, later))


@contextmanager
def announced(store: Store, folders: Collection[str]) -> Iterator[None]:
    """Files may be written to the folders within this block."""
    entry = uuid.uuid4().hex, sorted(folders) if len(folders) <= _MOST_FOLDERS else None

    def finish(arrivals: Arrivals) -> None:
        arrivals.log = [*arrivals.log, entry][-_ENTRIES:]
        arrivals.unfinished.difference_update(folders)

    if folders:
        Arrivals.update(store, lambda arrivals: arrivals.unfinished.update(folders))
    try:
        yield
    finally:
        if folders:
            Arrivals.update(store, finish)
