"""The files that a place stands for: itself, those in a folder, or the members of a zip."""

import os
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from stat import S_ISDIR
from typing import BinaryIO

from finsig.config.places import Place, S3Path
from finsig.errors import FinsigError, Inaccessible, Outage
from finsig.lake.descriptor import DESCRIPTOR
from finsig.lake.lake import RAW

OTHER_YEAR = "another year"
"""The reason for skipping a file that a run for other years will read."""
_TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_CLOSED, _OTHER_LAKE = "0:closed", "0:lake"
_FOLDERS = {_CLOSED: "a folder that may not be read", _OTHER_LAKE: "another lake"}
"""The stamps of the folders that are not entered, and the reasons."""


@dataclass(frozen=True, slots=True)
class Source:
    path: str
    file_address: str
    """How the catalogue knows the file. For a fetched file, that is its path within the lake."""
    stamp: str
    """It changes when the content does, and costs no read."""
    modified: int | None = None
    """When the file was last changed, in milliseconds since 1970."""
    member: str | None = None
    namesakes: int = 0
    """A zip may have several members of one name. This counts those that come after this member."""

    @property
    def address(self) -> str:
        if self.member is None:
            return self.file_address
        return storable("/".join([self.file_address, *[f"({self.namesakes})"] * bool(self.namesakes), self.member]))

    @property
    def name(self) -> str:
        return PurePosixPath(self.address).name

    @property
    def is_gzipped(self) -> bool:
        return self.address.lower().endswith(".gz") and not self.is_tar

    @property
    def is_tar(self) -> bool:
        return self.address.lower().endswith(_TARS)

    @property
    def path_within(self) -> str:
        """The address that the file would have if it were not compressed."""
        return self.address[: -len(".gz")] if self.is_gzipped else self.address

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path_within).suffix.lower()

    @property
    def size(self) -> int:
        return int(self.stamp.partition(":")[0])


def storable(path: str) -> str:
    """A path that parquet can hold, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def address_of(place: Place, lake: Place | None) -> str:
    """An absolute address, except that a fetched file's is relative to the lake, so that the lake can be moved."""
    address, root = _absolute(place), lake and _absolute(lake)
    return storable(address.removeprefix(f"{root}/") if root and is_within(address, f"{root}/{RAW}") else address)


def _absolute(place: Place) -> str:
    return os.path.abspath(place) if isinstance(place, Path) else str(place)  # noqa: PTH100  Links stay as they are.


def is_within(address: str, folder: str) -> bool:
    return f"{address}/".startswith(f"{folder.rstrip('/')}/")


def list_files(place: Place, lake: Place | None = None) -> Iterator[Source]:
    """Every file under `place`, except for hidden files and the files of any lake that lies there."""
    return _on_disk(place, lake) if isinstance(place, Path) else _on_s3(place, lake)


def with_members(files: Iterable[Source], s3_endpoint: str | None) -> Iterator[Source]:
    """The files, with the members of each zip in its place."""
    for file in files:
        members = _members(file, s3_endpoint) if file.address.lower().endswith(".zip") else None
        yield from [file] if members is None else members


def _on_disk(path: Path, lake: Place | None) -> Iterator[Source]:
    if not path.exists():
        raise FinsigError(f"there is no file or folder at {path}")
    top, top_address = _absolute(path), address_of(path, lake)
    is_fetched = is_within(top_address, RAW)
    for file in _files(top, os.path.isdir(top), {str(lake.resolve())} if isinstance(lake, Path) else set()):  # noqa: PTH112
        try:
            stat = os.stat(file)  # noqa: PTH116  A Path for each file would take longer than the call.
            stamp, modified = f"{stat.st_size}:{stat.st_mtime_ns}", stat.st_mtime_ns // 1_000_000
            if S_ISDIR(stat.st_mode):
                stamp = _OTHER_LAKE if _is_lake(file) else _CLOSED
            elif not is_fetched:  # A copy of the lake keeps its files' other times, but not this one.
                stamp += f":{stat.st_ctime_ns}"
        except OSError:
            stamp, modified = "0:gone", None
        yield Source(file, top_address + storable(file[len(top) :]), stamp, modified)


def _is_lake(folder: str) -> bool:
    return os.path.exists(f"{folder}/{DESCRIPTOR}")  # noqa: PTH110  Path's methods raise where they lack permission.


def _files(path: str, is_folder: bool, seen: set[str]) -> Iterator[str]:
    """A folder that is not entered is given itself."""
    if not is_folder:
        yield path
    elif (real := os.path.realpath(path)) not in seen:
        seen.add(real)
        try:
            children = None if _is_lake(path) else sorted(os.scandir(path), key=lambda child: child.name)
        except PermissionError:
            children = None
        if children is None:
            yield path
        for child in children or ():
            if not child.name.startswith("."):
                # Only a link needs a look at what it leads to, which may fail.
                yield from _files(child.path, os.path.isdir(child) if child.is_symlink() else child.is_dir(), seen)  # noqa: PTH112


def _on_s3(place: S3Path, lake: Place | None) -> Iterator[Source]:
    from finsig.lake import s3

    objects = {replace(place, key=listed.key): listed for listed in s3.objects(place)}
    if not objects:
        raise FinsigError(f"there is no file or folder at {place}")
    lakes = {str(file).removesuffix(f"/{DESCRIPTOR}") for file in objects if file.key.endswith(DESCRIPTOR)}
    yield from (Source(other, other, _OTHER_LAKE) for other in sorted(lakes - {str(lake)}))
    for file, listed in objects.items():
        is_hidden = "/." in str(file).removeprefix(str(place))
        if not is_hidden and not any(is_within(str(file), root) for root in lakes):
            yield Source(str(file), address_of(file, lake), f"{listed.size}:{listed.etag}", listed.modified)


def open_file(path: str, s3_endpoint: str | None) -> BinaryIO:
    if path.startswith("s3://"):
        from finsig.lake import s3

        return s3.open_object(S3Path.parse(path, s3_endpoint))[0]
    if not Path(path).is_file():
        raise Inaccessible("the file is gone, or is no regular file")
    return Path(path).open("rb")


def _members(file: Source, s3_endpoint: str | None) -> list[Source] | None:
    """None for a zip that is damaged or refused. It is then read as one file, and gets its error row."""
    try:
        with open_file(file.path, s3_endpoint) as opened, zipfile.ZipFile(opened) as archive:
            infos = archive.infolist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError, Inaccessible, FinsigError) as error:
        if type(error) is Outage:
            raise
        return None
    members, later = [], Counter(info.filename for info in infos)
    for info in infos:
        later[info.filename] -= 1
        if not info.is_dir() and not PurePosixPath(info.filename).name.startswith("."):
            stamp = f"{info.file_size}:{info.CRC}"
            members.append(replace(file, stamp=stamp, member=info.filename, namesakes=later[info.filename]))
    return members


def unwanted_kind(source: Source, suffixes: frozenset[str]) -> str | None:
    """Why a file need not be opened, going by its suffix."""
    if source.stamp in _FOLDERS:
        return _FOLDERS[source.stamp]
    if source.suffix == ".zip" or source.is_tar:
        return "an archive inside an archive" if source.member else None
    return None if source.suffix in suffixes else f"{source.suffix or 'no'} suffix"
