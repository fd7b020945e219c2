"""The files that a path stands for: itself, those in a folder, or the members of a zip."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from finsig.errors import FinsigError, Inaccessible, Unreadable
from finsig.filings import identity

_SUFFIXES = {".txt", ".htm", ".html", ".xhtml", ".json", ".sgml", ".nc", ".zip"}
_MB = 1_000_000


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    member: str | None
    stamp: str
    """Changes when the content does, and costs no read."""

    @property
    def address(self) -> str:
        return printable(f"{self.path}/{self.member}" if self.member else self.path)

    @property
    def name(self) -> str:
        return PurePosixPath(self.address).name


def printable(path: str) -> str:
    """A path that parquet can hold, though its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def list_sources(path: Path, leave_out: Path | None = None) -> Iterator[Source]:
    """Every file under `path`, but for hidden ones and those in the folder `leave_out`."""
    if not path.exists():
        raise FinsigError(f"there is no file or folder at {path}")
    for file in _files(Path(os.path.abspath(path)), leave_out and leave_out.resolve(), set()):  # noqa: PTH100
        try:
            stat = file.stat()
            stamp = f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
        except OSError:
            stamp = "gone"
        if file.suffix.lower() == ".zip" and (members := _members(file)) is not None:
            yield from members
        else:
            yield Source(str(file), None, stamp)


def _files(path: Path, leave_out: Path | None, seen: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) != leave_out and real not in seen:
        seen.add(real)
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _files(child, leave_out, seen)


def _members(file: Path) -> list[Source] | None:
    """None for a damaged zip, which is then read as one file and gets its error row."""
    try:
        with zipfile.ZipFile(file) as archive:
            return [
                Source(str(file), info.filename, f"{info.file_size}:{info.CRC}")
                for info in archive.infolist()
                if not info.is_dir() and not PurePosixPath(info.filename).name.startswith(".")
            ]
    except (zipfile.BadZipFile, OSError):
        return None


def skip_reason(source: Source, years: range | None) -> str | None:
    """Why a file need not be opened, going by its name."""
    suffix = PurePosixPath(source.name).suffix.lower()
    if source.member and suffix == ".zip":
        return "a zip inside a zip"
    if suffix not in _SUFFIXES:
        return f"{suffix or 'no'} suffix"
    if source.name.startswith("primary-document.") and Path(source.path).with_name("full-submission.txt").exists():
        return "part of the submission beside it"
    named = identity.from_path(source.address)
    if named.form and not identity.is_annual(named.form):
        return f"form {named.form}"
    # An accession number may have been issued early in the year after the filing's.
    possible = {named.filing_year} if named.filed else {named.filing_year, named.filing_year - 1}
    if years and named.filing_year and possible.isdisjoint(years):
        return "another year"
    return None


class Reader(ExitStack):
    """Reads sources, and keeps each zip open: SRAF's have a directory of some 100,000 entries."""

    def __init__(self, max_megabytes: float) -> None:
        super().__init__()
        self._limit = int(max_megabytes * _MB)
        self._archives: dict[str, zipfile.ZipFile] = {}

    def read(self, source: Source) -> bytes:
        try:
            if source.member is None:
                if not Path(source.path).is_file():
                    raise Inaccessible("the file is gone, or is no regular file")
                if source.path.lower().endswith(".zip"):
                    zipfile.ZipFile(source.path).close()
                    raise Inaccessible("the zip was still being written")
                self._refuse_above_limit(Path(source.path).stat().st_size)
                return Path(source.path).read_bytes()
            if source.path not in self._archives:
                self._archives[source.path] = self.enter_context(zipfile.ZipFile(source.path))
            archive = self._archives[source.path]
            self._refuse_above_limit(archive.getinfo(source.member).file_size)
            with archive.open(source.member) as member:
                return member.read(self._limit + 1)
        except OSError as error:
            raise Inaccessible(f"the file cannot be opened: {error.strerror}") from error
        except (EOFError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Unreadable(f"the zip is damaged: {error}") from error

    def _refuse_above_limit(self, size: int) -> None:
        if size > self._limit:
            raise Unreadable(
                f"the file has {size / _MB:,.1f} MB, over the limit of {self._limit / _MB:g} (max_megabytes)"
            )
