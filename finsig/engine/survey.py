"""Sort a run's files into those to skip, those that the catalogue has as they are, and those to read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from finsig.config.places import Place
from finsig.config.running import Limits
from finsig.engine import catalogue, settled
from finsig.engine.catalogue import SKIPPED, Entry
from finsig.engine.opening import Reader
from finsig.engine.reading import RETRY, FileTask, file_fingerprint
from finsig.engine.receipts import Listing, Receipts
from finsig.engine.sources import Source, address_of, is_within, with_members
from finsig.engine.subject import Cataloguer, Request, Subject
from finsig.errors import FinsigError, Unreadable
from finsig.lake.lake import Lake
from finsig.text.hashing import fingerprint


@dataclass
class Intake:
    subject: Subject
    receipts: Receipts
    listings: dict[str, Listing]
    """For the address of each source, the files that were looked at."""
    sizes: dict[str, int] = field(default_factory=dict)
    """For the address of each source, the number of those files, with the members of zips."""
    skipped_by_name: dict[str, list[tuple[Source, str]]] = field(default_factory=dict)
    """For the address of each source, the files that were not opened, with the reason."""
    entries: list[Entry] = field(default_factory=list)
    """What the listed files have given."""
    unread: list[FileTask] = field(default_factory=list)
    unlisted: list[Entry] = field(default_factory=list)
    """What other files have given, which this run does not see."""
    vanished: list[Entry] = field(default_factory=list)
    """Those of the unlisted entries whose files have gone from a source of this run. They stay in the lake."""
    outdated: list[Entry] = field(default_factory=list)
    """The errors of zips that were damaged and have become sound."""

    def issue_receipts(self) -> None:
        """A file that is gone, damaged or out of reach is reported by every run, so it gets no receipt."""
        doubtful = [entry for entry in self.entries if entry.kept_because or entry.fingerprint.startswith(RETRY)]
        doubtful += [entry for entry in self.entries if entry.has_failed and entry.address.lower().endswith(".zip")]
        if self.unread or sum(self.sizes.values()) >= settled.WORTH_NOTING:
            self.receipts.issue(self.listings, self.sizes, {entry.address for entry in (*doubtful, *self.vanished)})

    def skipped(self) -> Counter[str]:
        opened = {(e.address, e.document): e.reason or "" for e in self.entries if e.status == SKIPPED}
        return Counter([*(why for files in self.skipped_by_name.values() for _, why in files), *opened.values()])

    def failed(self) -> list[Entry]:
        return list({(entry.address, entry.document): entry for entry in self.entries if entry.has_failed}.values())

    def kept(self) -> list[tuple[str, str]]:
        """The name of each file of which an earlier reading is kept, and the reason."""
        changed = {
            entry.address: (entry.source_name, entry.kept_because) for entry in self.entries if entry.kept_because
        }
        gone = {entry.address: (entry.source_name, "the file is gone") for entry in self.vanished if entry.digest}
        return [*changed.values(), *gone.values()]

    def statuses(self) -> dict[str, Counter[str]]:
        """For each item, how many documents gave each status."""
        by_item: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in self.entries:
            if entry.is_document:
                by_item[entry.item][entry.status] += 1
        return by_item


@dataclass(frozen=True)
class Surveyor:
    lake: Lake
    years: range | None
    limits: Limits
    s3_endpoint: str | None
    retry: bool = False

    def survey(self, subject: Subject, given: Sequence[Place], request: Request) -> Intake:
        """Look at the given sources, and at the files that were fetched into the lake."""
        limits = self.limits.max_megabytes, self.limits.max_seconds
        context = fingerprint(subject.cataloguer.version, request.items, request.kinds, limits)
        receipts, store = Receipts(self.lake, subject, context), self.lake.store
        places = [*given, *(store.root / folder for folder in subject.raw if store.exists(folder))]
        for is_trusting in (not self.retry, False):
            listings = {address_of(place, store.root): receipts.listing(place, is_trusting) for place in places}
            intake = self._survey(Intake(subject, receipts, listings), given, request)
            # A file that has changed may also have been moved, and only the whole catalogue shows from where.
            if not any(listing.covers for listing in listings.values()) or not any(
                task.earlier for task in intake.unread
            ):
                break
        intake.unread.sort(key=lambda task: self._likely_partition(subject, task.source))
        return intake

    def _likely_partition(self, subject: Subject, source: Source) -> tuple[int, int]:
        year, owner = subject.cataloguer.likely_place(source)
        return year, self.lake.bucket(owner)

    def _survey(self, intake: Intake, given: Sequence[Place], request: Request) -> Intake:
        lake, root, subject = self.lake, self.lake.store.root, intake.subject
        open_listings = {place: listing for place, listing in intake.listings.items() if not listing.is_settled}
        listed = {place: list(with_members(one.files, self.s3_endpoint)) for place, one in open_listings.items()}
        if given and not any(listed.values()) and not lake.exists:
            raise FinsigError(f"{', '.join(map(str, given))} holds no {subject.name.removesuffix('s')}")

        def covers(address: str) -> bool:
            return any(
                is_within(address, place) and (not one.covers or one.covers(address))
                for place, one in open_listings.items()
            )

        is_partial = any(listing.covers for listing in intake.listings.values())
        known = catalogue.by_address(
            catalogue.entries(lake, subject.cataloguer, covers if is_partial else None) if listed else ()
        )
        sources = {source.address: (place, source) for place, files in listed.items() for source in files}
        intake.sizes = {place: len(files) for place, files in listed.items()}
        intake.skipped_by_name = {place: [] for place in listed}
        self._sort_unlisted(intake, known, {source for _, source in sources.values()})
        for place in (address_of(place, root) for place in given):
            gone = [entry for entry in intake.unlisted if is_within(entry.address, place)]
            if gone and not listed.get(place) and not intake.listings[place].covers:
                raise FinsigError(
                    f"{place} gave {len(catalogue.by_address(gone)):,} files before, and is empty now. Is it mounted? "
                    "Nothing was changed, and `finsig forget` removes a source for good"
                )
            intake.vanished += gone
        had_members = {archive for entry in intake.unlisted for archive in _archives_above(entry.address)}
        for address, (place, source) in sorted(sources.items()):
            earlier = known.get(address, [])
            task = FileTask(source, _with_earlier(request, earlier), earlier, address in had_members)
            if reason := subject.cataloguer.skip_reason(source, task.request, self.years):
                intake.skipped_by_name[place].append((source, reason))
            elif self._is_catalogued(task, subject.cataloguer, request):
                intake.entries += earlier
            else:
                intake.unread.append(task)
        return intake

    @staticmethod
    def _sort_unlisted(intake: Intake, known: dict[str, list[Entry]], sources: set[Source]) -> None:
        listed = {source.address for source in sources}
        archives = {source.file_address for source in sources if source.member}
        for address in sorted(known.keys() - listed):
            (intake.outdated if address in archives else intake.unlisted).extend(known[address])

    def _is_catalogued(self, task: FileTask, cataloguer: Cataloguer, request: Request) -> bool:
        if any(e.status == SKIPPED and cataloguer.is_wanted_now(e.reason or "", request) for e in task.earlier):
            return False
        as_read, as_failed = (
            file_fingerprint(cataloguer.version, task.source, task.request.items, limits)
            for limits in (None, self.limits)
        )
        marks = {entry.fingerprint for entry in task.earlier}
        # A table's calls go to many partitions, and a kill may have come between two of them.
        count = len({entry.document for entry in task.earlier})
        if not any(entry.is_last and entry.document + 1 == count for entry in task.earlier):
            return False
        if marks == {RETRY + as_failed}:
            return not self._can_open(task.source)
        return marks <= {as_read, as_failed} and not (self.retry and marks == {as_failed})

    def _can_open(self, source: Source) -> bool:
        with suppress(Unreadable), Reader(self.limits.max_megabytes, self.s3_endpoint) as reader, reader.open(source):
            return True
        return False


def _with_earlier(request: Request, earlier: Sequence[Entry]) -> Request:
    """What a file has given stays in the lake, and so stays up to date, when it is no longer asked for."""
    items = tuple(sorted({*request.items, *(entry.item for entry in earlier)}))
    kinds = {entry.kind for entry in earlier if entry.is_document and entry.kind}
    return Request(items, tuple(sorted({*request.kinds, *kinds})))


def _archives_above(address: str) -> Iterator[str]:
    """The addresses of the zips that a file may be a member of."""
    parts = address.split("/")
    return ("/".join(parts[: index + 1]) for index, part in enumerate(parts[:-1]) if part.lower().endswith(".zip"))
