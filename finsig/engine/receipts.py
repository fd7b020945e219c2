"""Which files of a large source a run need not look at again.

A source's files are hashed into groups. Once all files of a group are in the catalogue, the lake keeps a hash of their
addresses and stamps as a receipt. The receipts hold for as long as the catalogue is only added to. They only save time,
and may be deleted.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from finsig.config.places import Place
from finsig.engine.settled import differing
from finsig.engine.sources import Source, address_of, list_files
from finsig.engine.subject import Subject
from finsig.lake import arrivals
from finsig.lake.arrivals import Arrivals
from finsig.lake.lake import Lake
from finsig.lake.records import Record
from finsig.lake.snapshot import read_snapshot
from finsig.text.hashing import fingerprint

FEWEST_FILES = 200
"""A smaller source is looked through in full, so that each run can say what all of its files gave."""
_GROUPS = 1024


class _Receipt(BaseModel):
    context: str
    groups: dict[int, str] = Field(default_factory=dict)
    arrivals: str | None = None
    """For the files that were fetched from EDGAR, the last arrival that it covers."""


class _Receipts(Record):
    key = "_finsig/settled/{}-sources.json"
    catalogue: dict[str, str] = Field(default_factory=dict)
    places: dict[str, _Receipt] = Field(default_factory=dict)


@dataclass(frozen=True)
class Listing:
    """The files of a place that have to be looked at."""

    files: Sequence[Source]
    covers: Callable[[str], bool] | None
    """Whether an address is among those that are looked at. None if all of the place's are."""
    receipt: _Receipt
    """What will be true once they are read."""

    @property
    def is_settled(self) -> bool:
        return self.covers is _nothing


def _nothing(_: str) -> bool:
    return False


def _group(address: str) -> int:
    """A zip's members are in the zip's group."""
    return zlib.crc32(address.lower().partition(".zip")[0].encode()) % _GROUPS


@dataclass
class Receipts:
    lake: Lake
    subject: Subject
    context: str
    """All else that decides whether a file is read."""
    _versions: dict[str, str] = field(init=False)
    _held: dict[str, _Receipt] = field(init=False)

    def __post_init__(self) -> None:
        self._stored = _Receipts.read(self.lake.store, self.subject.name)
        self._versions = self._catalogue()
        self._held = self._stored.places if self._stored.places and self._has_only_grown(self._stored.catalogue) else {}

    def _catalogue(self) -> dict[str, str]:
        table = self.subject.cataloguer.table
        return {partition.path(table): version for partition, version in self.lake.versions(table).items()}

    def _has_only_grown(self, earlier: dict[str, str]) -> bool:
        for key in differing(earlier, self._versions):
            edits = read_snapshot(self.lake.store, key, []).edits_since(earlier.get(key))
            if edits is None or not all(edit.is_addition for edit in edits):
                return False
        return True

    def listing(self, place: Place, is_trusting: bool) -> Listing:
        root = self.lake.store.root
        address = address_of(place, root)
        held = self._held.get(address) if is_trusting else None
        held = held if held and held.context == self.context else None
        if address == arrivals.FOLDER:
            return self._of_arrivals(place, held)
        groups = defaultdict(list)
        for file in list_files(place, root):
            groups[_group(file.address)].append(file)
        hashes = {group: fingerprint([(file.address, file.stamp) for file in files]) for group, files in groups.items()}
        receipt = _Receipt(context=self.context, groups=hashes)
        if held is None or not groups:
            return Listing([file for files in groups.values() for file in files], None, receipt)
        changed = differing(hashes, held.groups)
        covers = (lambda address: _group(address) in changed) if changed else _nothing
        return Listing([file for group in changed for file in groups[group]], covers, receipt)

    def _of_arrivals(self, place: Place, held: _Receipt | None) -> Listing:
        root, fetched = self.lake.store.root, Arrivals.read(self.lake.store)
        receipt = _Receipt(context=self.context, arrivals=fetched.latest)
        if (folders := fetched.folders_since(held.arrivals) if held and held.arrivals is not None else None) is None:
            return Listing(list(list_files(place, root)), None, receipt)
        files = [file for name in folders if self.lake.store.exists(name) for file in list_files(root / name, root)]
        return Listing(files, (lambda address: address.rpartition("/")[0] in folders) if folders else _nothing, receipt)

    def issue(self, listings: dict[str, Listing], sizes: dict[str, int], unsettled: Collection[str]) -> None:
        """Keep the receipts of the listings, except for the files that the next run must look at again."""
        before, self._versions = self._versions, self._catalogue()
        groups, places = set(map(_group, unsettled)), dict(self._held)
        for place, listing in listings.items():
            is_large = listing.covers is not None or sizes[place] >= FEWEST_FILES
            if is_large and not (place == arrivals.FOLDER and any(name.startswith(place) for name in unsettled)):
                kept = listing.receipt.groups | dict.fromkeys(groups if listing.receipt.groups else (), "")
                places[place] = listing.receipt.model_copy(update={"groups": kept})
        issued = _Receipts(catalogue=self._versions, places=places)
        if places and issued != self._stored and self._has_only_grown(before):
            self.lake.store.write(_Receipts.key.format(self.subject.name), issued.model_dump_json().encode())
