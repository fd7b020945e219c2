"""List and read objects on S3. Credentials come from wherever boto3 usually looks for them."""

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import PurePosixPath
from typing import Any, BinaryIO, NamedTuple

import boto3
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    NoCredentialsError,
    ParamValidationError,
    PartialCredentialsError,
    ProfileNotFound,
)
from fsspec.spec import AbstractBufferedFile

from finsig.config.places import S3Path
from finsig.errors import FinsigError, Outage, Replaced

_TAIL = 1 << 18
"""How many bytes at the end of an object are fetched on opening: enough for a parquet footer or a whole small file."""
_READ_AHEAD = 1 << 18


class Listed(NamedTuple):
    """An object as a listing of its bucket describes it."""

    key: str
    size: int
    etag: str
    modified: int
    """In milliseconds since 1970."""


def client(place: S3Path) -> Any:
    return _client(place.endpoint, os.getpid())


@cache
def _client(endpoint: str | None, process: int) -> Any:
    """Make a client. The process id is in the cache's key, so a forked worker never shares its parent's connections."""
    config = Config(retries={"mode": "standard"}, connect_timeout=10, max_pool_connections=32)
    return boto3.session.Session().client("s3", endpoint_url=endpoint, config=config)


def status_of(error: ClientError) -> int:
    return error.response["ResponseMetadata"].get("HTTPStatusCode", 0)


@contextmanager
def reaching(place: S3Path) -> Iterator[None]:
    """Turn boto3's errors into `Outage` if the fault may pass, and into `FinsigError` if the user must put it right."""
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise (FinsigError if _is_lasting(error) else Outage)(f"{place}: {' '.join(str(error).split())}") from None


def _is_lasting(error: Exception) -> bool:
    if isinstance(error, ClientError):
        may_pass = error.response["Error"].get("Code") in ("RequestTimeout", "IncompleteBody", "ExpiredToken")
        return status_of(error) in (301, 400, 401, 403, 404, 405, 501) and not may_pass
    return isinstance(error, NoCredentialsError | PartialCredentialsError | ProfileNotFound | ParamValidationError)


def listing(place: S3Path, prefix: str) -> Iterator[Listed]:
    """List the objects in the place's bucket whose keys start with `prefix`. Markers of folders are left out."""
    with reaching(place):
        for page in client(place).get_paginator("list_objects_v2").paginate(Bucket=place.bucket, Prefix=prefix):
            for entry in page.get("Contents", ()):
                if not entry["Key"].endswith("/"):
                    yield Listed(
                        entry["Key"], entry["Size"], entry["ETag"], int(1000 * entry["LastModified"].timestamp())
                    )


def objects(place: S3Path) -> list[Listed]:
    """List the object that `place` names, or all the objects under `place` if it names a folder."""
    try:
        in_folder = list(listing(place, place.prefix))
    except FinsigError as error:  # A policy may allow one object to be read, and nothing to be listed.
        if isinstance(error, Outage) or not PurePosixPath(place.key).suffix or not (one := described(place)):
            raise
        return [one]
    return in_folder or list(filter(None, [described(place)]))


def described(place: S3Path) -> Listed | None:
    """The object with exactly this key. It is not looked for in a listing, since policies allow those by folder."""
    with reaching(place):
        try:
            reply = client(place).head_object(Bucket=place.bucket, Key=place.key) if place.key else None
        except ClientError as error:
            if status_of(error) != 404:
                raise
            return None
    return reply and Listed(
        place.key, reply["ContentLength"], reply["ETag"], int(1000 * reply["LastModified"].timestamp())
    )


def open_object(place: S3Path, etag: str | None = None) -> tuple[BinaryIO, str]:
    """Open an object as a seekable file, and return the file and its ETag.

    The file is the version that has `etag`, or else the current version. Every read either returns bytes of that
    version or raises `Replaced`, so two versions are never mixed.
    """
    file = _ObjectFile(place, etag)
    return io.BufferedReader(file, _READ_AHEAD), file.etag


class _ObjectFile(AbstractBufferedFile):
    """One version of an object, read with range requests.

    fsspec's cache is turned off, because `open_object` wraps this file in a `BufferedReader`.
    """

    def __init__(self, place: S3Path, etag: str | None) -> None:
        self._place, self.etag = place, etag or ""
        self._tail, size = self._get(f"-{_TAIL}")
        super().__init__(fs=None, path=str(place), cache_type="none", size=size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Raise `OSError` for a position before the start, as a local file does. `zipfile` relies on that."""
        try:
            return super().seek(offset, whence)
        except ValueError as error:
            raise OSError(errno.EINVAL, str(error)) from None

    def _fetch_range(self, start: int, end: int) -> bytes:
        """Return the bytes from `start` up to `end`, and request only the part that lies before the tail."""
        tail_start = self.size - len(self._tail)
        head = self._get(f"{start}-{min(end, tail_start) - 1}")[0] if start < tail_start else b""
        return head + self._tail[max(0, start - tail_start) : max(0, end - tail_start)]

    def _get(self, span: str | None) -> tuple[bytes, int]:
        """Request a range of bytes, or the whole object if `span` is None. Return the bytes and the object's size."""
        request = {"Bucket": self._place.bucket, "Key": self._place.key}
        request |= ({"Range": f"bytes={span}"} if span else {}) | ({"IfMatch": self.etag} if self.etag else {})
        with reaching(self._place):
            try:
                reply = client(self._place).get_object(**request)
            except ClientError as error:
                missing = error.response["Error"].get("Code") == "NoSuchKey"
                if status_of(error) == 412 or (missing and self.etag):
                    raise Replaced(f"{self._place} was replaced while it was being read") from None
                if missing:
                    raise FileNotFoundError(errno.ENOENT, "No such object", str(self._place)) from None
                if status_of(error) == 416 and span:  # S3 refuses every range of an empty object.
                    return self._get(None)
                raise
            data, self.etag = reply["Body"].read(), reply["ETag"]
        return data, int(reply.get("ContentRange", "").rpartition("/")[2] or len(data))
