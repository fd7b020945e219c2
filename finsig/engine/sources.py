"""The files that a place stands for: itself, those in a folder, or the members of a zip."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from stat import S_ISDIR
from typing import IO, BinaryIO

from finsig.config.places import Place, S3Path
from finsig.errors import FinsigError, Inaccessible, Outage, Replaced, Unreadable

_MB = 1_000_000
_CLOSED = "0:closed"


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

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.address).suffix.lower()

    @property
    def size(self) -> int:
        return int(self.stamp.partition(":")[0])


def printable(path: str) -> str:
    """A path that parquet can hold, though its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def list_sources(place: Place, leave_out: Place | None = None) -> Iterator[Source]:
    """Every file under `place`, but for hidden ones and those in the folder `leave_out`."""
    files = _on_disk(place, leave_out) if isinstance(place, Path) else _on_s3(place, leave_out)
    for file, opener in files:
        members = _members(file, opener) if file.suffix == ".zip" else None
        yield from [file] if members is None else members


def _on_disk(path: Path, leave_out: Place | None) -> Iterator[tuple[Source, Callable[[], BinaryIO]]]:
    if not path.exists():
        raise FinsigError(f"there is no file or folder at {path}")
    excluded = {leave_out.resolve()} if isinstance(leave_out, Path) else set()
    for file in _files(Path(os.path.abspath(path)), excluded):  # noqa: PTH100
        try:
            stat = file.stat()
            stamp = _CLOSED if S_ISDIR(stat.st_mode) else f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}"
        except OSError:
            stamp = "0:gone"
        yield Source(str(file), None, stamp), partial(_open, str(file), None)


def _files(path: Path, seen: set[Path]) -> Iterator[Path]:
    if not os.path.isdir(path):  # noqa: PTH112  Path.is_dir raises where it lacks permission.
        yield path
    elif (real := path.resolve()) not in seen:
        seen.add(real)
        try:
            children = sorted(path.iterdir())
        except PermissionError:
            children = []
            yield path
        for child in children:
            if not child.name.startswith("."):
                yield from _files(child, seen)


def _on_s3(place: S3Path, leave_out: Place | None) -> Iterator[tuple[Source, Callable[[], BinaryIO]]]:
    from finsig.lake import s3

    found = s3.objects(place)
    if not found:
        raise FinsigError(f"there is no file or folder at {place}")
    holds_lake = f"{leave_out}/".startswith(f"{place}/")
    for one in found:
        address = str(replace(place, key=one.key))
        hidden = "/." in address.removeprefix(str(place))
        if not hidden and not (holds_lake and address.startswith(f"{leave_out}/")):
            yield Source(address, None, f"{one.size}:{one.etag}"), partial(_open, address, place.endpoint)


def _open(path: str, s3_endpoint: str | None) -> BinaryIO:
    if path.startswith("s3://"):
        from finsig.lake import s3

        return s3.open_object(S3Path.parse(path, s3_endpoint))[0]
    if not Path(path).is_file():
        raise Inaccessible("the file is gone, or is no regular file")
    return Path(path).open("rb")


def _members(file: Source, opener: Callable[[], BinaryIO]) -> list[Source] | None:
    """None for a zip that is damaged or refused, which is then read as one file and gets its error row."""
    try:
        with opener() as opened, zipfile.ZipFile(opened) as archive:
            return [
                Source(file.path, info.filename, f"{info.file_size}:{info.CRC}")
                for info in archive.infolist()
                if not info.is_dir() and not PurePosixPath(info.filename).name.startswith(".")
            ]
    except (zipfile.BadZipFile, OSError, Inaccessible, FinsigError) as error:
        if type(error) is Outage:
            raise
        return None


def unwanted_kind(source: Source, suffixes: frozenset[str]) -> str | None:
    """Why a file need not be opened, going by its suffix."""
    if source.stamp == _CLOSED:
        return "a folder that may not be read"
    if source.suffix == ".zip":
        return "a zip inside a zip" if source.member else None
    return None if source.suffix in suffixes else f"{source.suffix or 'no'} suffix"


class Reader(ExitStack):
    """Reads sources, and keeps each zip open: SRAF's have a directory of some 100,000 entries."""

    def __init__(self, max_megabytes: float, s3_endpoint: str | None = None) -> None:
        super().__init__()
        self._limit = int(max_megabytes * _MB)
        self._open = partial(_open, s3_endpoint=s3_endpoint)
        self._archives: dict[str, zipfile.ZipFile] = {}

    def read(self, source: Source) -> bytes:
        with self.open(source) as file:
            self._refuse_above_limit(source.size)
            data = file.read(source.size + 1)
        if len(data) > source.size:
            raise Inaccessible("the file was still being written")
        return data

    @contextmanager
    def open(self, source: Source) -> Iterator[IO[bytes]]:
        """For a file that is read piece by piece, and so may be of any size."""
        try:
            if source.member is None:
                with self._open(source.path) as file:
                    if source.suffix == ".zip":
                        zipfile.ZipFile(file).close()
                        raise Inaccessible("the zip was still being written")
                    yield file
            else:
                if source.path not in self._archives:
                    self._archives[source.path] = zipfile.ZipFile(self.enter_context(self._open(source.path)))
                with self._archives[source.path].open(source.member) as member:
                    yield member
        except Replaced as error:
            raise Inaccessible("the file was still being written") from error
        except Outage:
            raise
        except FinsigError as error:
            raise Inaccessible(f"the file cannot be opened: {error}") from error
        except OSError as error:
            if error.errno is None:  # How pyarrow reports damaged content.
                raise Unreadable(f"the file is damaged: {error}") from error
            raise Inaccessible(f"the file cannot be opened: {error.strerror}") from error
        except (EOFError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Unreadable(f"the zip is damaged: {error}") from error

    def _refuse_above_limit(self, size: int) -> None:
        if size > self._limit:
            raise Unreadable(
                f"the file has {size / _MB:,.1f} MB, over the limit of {self._limit / _MB:g} (max_megabytes)"
            )
