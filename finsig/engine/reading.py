"""Read one file into rows of a catalogue. No content makes that fail, and a damaged file never costs good text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import pyarrow.compute as pc

from finsig.config.running import Limits
from finsig.engine import failures
from finsig.engine.catalogue import ERROR, FORGOTTEN, NO_SUCH_ITEM, REFUSED, SKIPPED, Entry, Key, key_of
from finsig.engine.opening import Reader
from finsig.engine.sources import Source
from finsig.engine.subject import Cataloguer, Request
from finsig.engine.time_limit import TimedOut, time_limit
from finsig.errors import FinsigError, Inaccessible, Outage, Unreadable, Unwanted
from finsig.lake.lake import Lake
from finsig.lake.schema import Row
from finsig.progress import Advance
from finsig.text.hashing import fingerprint

RETRY = "retry-"
"""It starts the fingerprint of a file that could not be opened. Each run looks whether the file can be opened now."""
_Named = tuple[str, Sequence[Row]]
"""The name of the file that held a document, and the document's rows."""


@dataclass(frozen=True)
class FileTask:
    source: Source
    request: Request
    earlier: Sequence[Entry] = ()
    """What the file gave when it was last read."""
    had_members: bool = False
    """The file is a zip that was sound before."""


def file_fingerprint(version: int, source: Source, items: Sequence[str], limits: Limits | None = None) -> str:
    """The fingerprint of a file that failed has the limits in it, so raising a limit gives that file another try."""
    return fingerprint(
        version, source.address, source.stamp, items, limits and (limits.max_megabytes, limits.max_seconds)
    )


@dataclass(frozen=True)
class _Document:
    number: int
    rows: Sequence[Row]
    fingerprint: str | None = None
    """Set if the whole file failed."""
    name: str | None = None
    """The name of the file, or of the tar's member, that held it."""


@dataclass(frozen=True)
class FileReader:
    cataloguer: Cataloguer
    lake: Lake
    limits: Limits
    s3_endpoint: str | None

    def __call__(self, tasks: Sequence[FileTask], advance: Advance) -> Iterator[Row]:
        """The rows of each file, with the `year` and `bucket` that they belong in."""
        with Reader(self.limits.max_megabytes, self.s3_endpoint) as reader:
            for task in tasks:
                yield from self._read(task, reader)
                advance(1)

    def _read(self, task: FileTask, reader: Reader) -> Iterator[Row]:
        mark = file_fingerprint(self.cataloguer.version, task.source, task.request.items)
        guard = _Guard(task, self.cataloguer, self.lake)
        # A table may hold thousands of calls, so sound documents are passed on as they come. Only the latest one
        # waits, until it is known whether it is the last.
        latest: list[_Document] = []
        doubtful: list[_Document] = []
        for document in self._documents(task, reader):
            yield from self._placed(task, latest, mark, last=None)
            document = replace(
                document, rows=[guard.screen(self._storable(row), document.number) for row in document.rows]
            )
            latest = [] if guard.may_refuse(document) else [document]
            doubtful += [] if latest else [document]
            mark = document.fingerprint or mark
        remaining = guard.reconcile(latest + doubtful)
        yield from self._placed(task, remaining, mark, last=max(document.number for document in remaining))

    def _documents(self, task: FileTask, reader: Reader) -> Iterator[_Document]:
        """At least one. If reading fails, the last document says why."""
        source, items, count = task.source, task.request.items, 0
        try:
            for name, rows in (
                self._in_tar(task, reader) if source.is_tar else self._in_file(source, task.request, reader)
            ):
                yield _Document(count, rows, name=name)
                count += 1
            if not count:
                raise Unreadable("the file has no rows")
        except FinsigError:
            raise
        except (Exception, TimedOut) as fault:  # A fault of ours on one odd file must not stop a backfill.
            if isinstance(fault, Inaccessible) and count:
                raise Outage(f"{source.address}: {fault}") from None
            mark = file_fingerprint(self.cataloguer.version, source, items, self.limits)
            mark = RETRY + mark if isinstance(fault, Inaccessible) else mark
            reason = _reason(fault) + (f". The file was read no further than its first {count:,}" if count else "")
            yield _Document(count, self.cataloguer.unread(source, items, reason), None if count else mark)

    def _in_file(self, source: Source, request: Request, reader: Reader) -> Iterator[_Named]:
        try:
            documents = iter(self.cataloguer.read(source, request, reader))
            while True:
                with time_limit(self.limits.max_seconds):
                    rows = next(documents, None)
                if rows is None:
                    return
                yield source.name, _skipped(request, str(rows)) if isinstance(rows, Unwanted) else rows
        except Unwanted as kind:
            yield source.name, _skipped(request, str(kind))

    def _in_tar(self, task: FileTask, reader: Reader) -> Iterator[_Named]:
        """A tar counts as one file, so it is not opened again while it stays the same, and all its years are read."""
        for member in reader.members_of_tar(task.source):
            try:
                if reason := self.cataloguer.skip_reason(member, task.request, None):
                    yield member.name, _skipped(task.request, reason)
                else:
                    yield from self._in_file(member, task.request, reader)
            except (FinsigError, Inaccessible):
                raise
            except (Exception, TimedOut) as fault:
                yield member.name, self.cataloguer.unread(member, task.request.items, _reason(fault))

    def _storable(self, row: Row) -> Row:
        """A row with a value that its column cannot hold loses that value and its text, and becomes an error."""
        columns = self.cataloguer.table.columns
        objections = {column.name: why for column in columns if (why := column.objection(row.get(column.name)))}
        if not objections:
            return row
        return _without_text(
            {**row, **dict.fromkeys(objections)}, self.cataloguer, ERROR, "; ".join(objections.values())
        )

    def _placed(self, task: FileTask, documents: Sequence[_Document], mark: str, last: int | None) -> Iterator[Row]:
        file = {"address": task.source.address, "fingerprint": mark}
        reading = {"reader_version": self.cataloguer.version, "modified": task.source.modified}
        for document in documents:
            place = {**file, "document": document.number, "is_last": document.number == last}
            place["source_name"] = document.name or task.source.name
            for row in document.rows:
                yield {**reading, "bucket": self.lake.bucket(row.get("owner")), **row, **place}


def _skipped(request: Request, reason: str) -> list[Row]:
    return [{"item": item, "status": SKIPPED, "reason": reason, "year": 0, "owner": None} for item in request.items]


def _reason(fault: BaseException) -> str:
    if isinstance(fault, TimedOut):
        return f"reading the file {fault}"
    if isinstance(fault, Unreadable):
        return str(fault).encode(errors="backslashreplace").decode()
    return f"finsig failed on the file: {failures.describe(fault)}"


def _without_text(row: Row, cataloguer: Cataloguer, status: str, reason: str | None) -> Row:
    return {**row, **cataloguer.without_text, "status": status, "reason": reason}


class _Guard:
    """Compares a file's new reading with its last one, and keeps each document that would otherwise be lost."""

    def __init__(self, task: FileTask, cataloguer: Cataloguer, lake: Lake) -> None:
        self._task, self._cataloguer = task, cataloguer
        self._partition = lru_cache(maxsize=2)(lambda partition: lake.read(cataloguer.table, partition).rows)
        self._forgotten = {(e.key.document, e.document) for e in task.earlier if e.status == FORGOTTEN}
        self._forgotten_keys = {key for key, _ in self._forgotten}
        self._forgotten_keys -= {entry.key.document for entry in task.earlier if entry.is_document}
        self._sound = [entry for entry in task.earlier if entry.is_document and not entry.has_failed]
        self._sound_keys = {entry.key for entry in self._sound}
        self._with_text = {entry.key: entry for entry in self._sound if entry.digest}
        items = sorted({entry.item for entry in task.earlier})
        self._has_changed = any(
            entry.fingerprint != file_fingerprint(entry.reader_version, task.source, items)
            for entry in task.earlier
            if not entry.kept_because
        )
        self._keys: set[Key] = set()
        self._digests: set[str] = set()
        """The texts that the file now has under an identity that did not have them before."""
        self._has_error = False

    def screen(self, row: Row, number: int) -> Row:
        """Take note of a new row, and take its text out if that must not be used."""
        key, is_cut_short = key_of(row, self._cataloguer), self._cataloguer.is_cut_short
        earlier = self._with_text.get(key)
        # Two documents of one file may claim the same identity. Their places in the file then tell them apart.
        if key.document in self._forgotten_keys or (key.document, number) in self._forgotten:
            return _without_text(row, self._cataloguer, FORGOTTEN, None)
        is_shorter = earlier and self._is_guarded(earlier) and 0 < (row.get("length") or 0) < (earlier.length or 0)
        if is_cut_short and earlier and is_shorter and is_cut_short(row, self._stored(earlier)):
            row = _without_text(row, self._cataloguer, ERROR, "the file is cut off")
        if (digest := row.get("digest")) and not (earlier and earlier.digest == digest):
            self._digests.add(digest)
        if digest or not (earlier or self._is_worthless(row) or row["status"] == NO_SUCH_ITEM):
            self._keys.add(key)
        self._has_error |= row["status"] == ERROR
        return row

    def may_refuse(self, document: _Document) -> bool:
        """Whether it depends on the rest of the file if the document's rows are used."""
        bare = [row for row in document.rows if not row.get("digest")]
        return len(bare) == len(document.rows) or any(
            self._is_worthless(row) or key_of(row, self._cataloguer) in self._sound_keys for row in bare
        )

    def reconcile(self, documents: Sequence[_Document]) -> list[_Document]:
        """The documents that are left at the end of the file, followed by those that are kept from before."""
        # A document whose whole text is still there under another identity has been corrected, and is not lost.
        digests = defaultdict(set)
        for entry in self._with_text.values():
            if entry.key not in self._keys:
                digests[entry.document].add(entry.digest)
        corrected = {document for document, earlier in digests.items() if earlier <= self._digests}
        lost = [
            entry
            for entry in self._sound
            if entry.key not in self._keys and entry.document not in corrected and self._is_guarded(entry)
        ]
        if not lost and not self._task.had_members:
            return list(documents)
        lost_keys = {entry.key for entry in lost}

        def is_refused(row: Row) -> bool:
            is_empty_handed = not self._keys and self._is_worthless(row)
            return is_empty_handed or key_of(row, self._cataloguer) in lost_keys

        reasons = [row["reason"] for document in documents for row in document.rows if is_refused(row)]
        why = f"the file has changed ({reasons[0]})" if reasons else "the file no longer holds it"
        refused = [
            replace(document, rows=[{**row, "status": REFUSED} if is_refused(row) else row for row in document.rows])
            for document in documents
        ]
        first = max(document.number for document in documents) + 1
        numbers = {old: new for new, old in enumerate(sorted({entry.document for entry in lost}), first)}
        return refused + [
            _Document(numbers[entry.document], [self._kept(entry, why)], name=entry.source_name) for entry in lost
        ]

    def _is_guarded(self, entry: Entry) -> bool:
        """If only the reader has changed, its new reading counts, unless the reader failed."""
        return self._has_changed or self._has_error or entry.kept_because is not None

    def _is_worthless(self, row: Row) -> bool:
        return row["status"] == SKIPPED or self._cataloguer.has_failed(row["item"], row["status"])

    def _kept(self, entry: Entry, why: str) -> Row:
        return {**self._stored(entry), **entry.partition._asdict(), "kept_because": why}

    def _stored(self, entry: Entry) -> Row:
        is_entry = (pc.field("address") == entry.address) & (pc.field("document") == entry.document)
        rows = self._partition(entry.partition).filter(is_entry & (pc.field("item") == entry.item)).to_pylist()
        if not rows:
            raise Outage(f"another run has changed what {entry.address} gave: run again")
        return rows[0]
