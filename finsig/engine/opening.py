"""Open the files of a source, wherever they lie and however they are packed."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO, cast

from finsig.engine.sources import Source, open_file
from finsig.errors import FinsigError, Inaccessible, Outage, Replaced, Unreadable

_MB = 1_000_000
_DAMAGE = (EOFError, LookupError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)


class Reader(ExitStack):
    """Reads sources. It keeps each zip open, because SRAF's zips have a directory of some 100,000 entries."""

    def __init__(self, max_megabytes: float, s3_endpoint: str | None = None) -> None:
        super().__init__()
        self.limit = int(max_megabytes * _MB)
        self._open = partial(open_file, s3_endpoint=s3_endpoint)
        self._archives: dict[str, zipfile.ZipFile] = {}
        self._in_tar: dict[Source, IO[bytes]] = {}

    def read(self, source: Source) -> bytes:
        with self.open(source) as file:
            if source.size > self.limit:
                raise self._too_large(f"{source.size / _MB:,.1f} MB")
            data = file.read((self.limit if source.is_gzipped else source.size) + 1)
        if len(data) > self.limit:
            raise self._too_large("more once it is unpacked")
        if len(data) > source.size and not source.is_gzipped:
            raise Inaccessible("the file was still being written")
        return data

    @contextmanager
    def open(self, source: Source) -> Iterator[IO[bytes]]:
        """Open a file that is read a part at a time, and that may therefore be of any size."""
        try:
            with self._open_packed(source) as file:
                yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if source.is_gzipped else file
        except Replaced as error:
            raise Inaccessible("the file was still being written") from error
        except Outage:
            raise
        except FinsigError as error:
            raise Inaccessible(f"the file cannot be opened: {error}") from error
        except OSError as error:
            if error.errno is None:  # How pyarrow and gzip report damaged content.
                raise Unreadable(f"the file is damaged: {error}") from error
            raise Inaccessible(f"the file cannot be opened: {error.strerror}") from error
        except _DAMAGE as error:
            kind = "zip" if ".zip" in source.file_address.lower() else "archive"
            raise Unreadable(f"the {kind} is damaged: {str(error).partition(chr(10))[0].rstrip(':')}") from error

    def members_of_tar(self, source: Source) -> Iterator[Source]:
        """Each member can be read until the next is asked for. A compressed tar can only be read from end to end."""
        with self.open(source) as file, tarfile.open(fileobj=file) as archive:
            for info in archive:
                name = PurePosixPath(info.name)
                if info.isfile() and not name.name.startswith("."):
                    member = replace(source, stamp=f"{info.size}:{source.stamp}", member=name.as_posix().lstrip("/"))
                    self._in_tar = {member: cast(IO[bytes], archive.extractfile(info))}
                    yield member
            # tarfile takes a header that is cut off for the end of the archive.
            archive.fileobj.seek(archive.offset)
            if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("it is cut off")

    def _open_packed(self, source: Source) -> IO[bytes]:
        if source in self._in_tar:
            return self._in_tar[source]
        if source.member is not None:
            if source.path not in self._archives:
                self._archives[source.path] = zipfile.ZipFile(self.enter_context(self._open(source.path)))
            archive = self._archives[source.path]
            return archive.open(_member_info(archive, source.member, source.namesakes))
        if source.suffix == ".zip":
            with self._open(source.path) as file:
                zipfile.ZipFile(file).close()
            raise Inaccessible("the zip was still being written")
        return self._open(source.path)

    def _too_large(self, size: str) -> Unreadable:
        return Unreadable(f"the file has {size}, over the limit of {self.limit / _MB:g} (max_megabytes)")


def _member_info(archive: zipfile.ZipFile, name: str, namesakes: int) -> zipfile.ZipInfo:
    if not namesakes:
        return archive.getinfo(name)  # By name, a zip gives the last of its members with that name.
    return [info for info in archive.infolist() if info.filename == name][-1 - namesakes]
