"""A store on S3. A single conditional PUT replaces a file atomically, so files need no staging."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, BinaryIO

from boto3.exceptions import S3UploadFailedError
from botocore.exceptions import ClientError

from finsig.config.places import S3Path
from finsig.errors import Outage
from finsig.lake import s3
from finsig.lake.copies import cache_folder
from finsig.lake.store import Store, Version

_LONGEST_UPLOAD = timedelta(days=1)


@dataclass(frozen=True)
class BucketStore(Store):
    root: S3Path

    def versions(self, pattern: str) -> dict[str, str]:
        entries = s3.listing(self.root, self.root.prefix + pattern.partition("*")[0])
        etags = {entry.key.removeprefix(self.root.prefix): entry.etag for entry in entries}
        depth = pattern.count("/")
        return {key: etags[key] for key in sorted(etags) if key.count("/") == depth and fnmatchcase(key, pattern)}

    def exists(self, key: str) -> bool:
        full_key = self.root.prefix + key
        entries = s3.listing(self.root, full_key)
        return any(entry.key == full_key or entry.key.startswith(f"{full_key}/") for entry in entries)

    @contextmanager
    def open(self, key: str) -> Iterator[tuple[BinaryIO | None, Version]]:
        try:
            file, etag = s3.open_object(self.root / key)
        except FileNotFoundError:
            file = None
        if file is None:
            yield None, None
        else:
            with file:
                yield file, etag

    def replace(self, key: str, data: bytes | memoryview, expected: Version) -> bool:
        condition = {"IfMatch": expected} if expected else {"IfNoneMatch": "*"}
        with s3.reaching(self.root / key):
            try:
                self._client.put_object(**self._object(key), Body=bytes(data), **condition)
            except ClientError as error:
                # Another writer came first. S3 answers 412 if that write is done, 409 if it is still under way,
                # and 404 (NoSuchKey) if the file that If-Match expects has been deleted.
                if s3.status_of(error) in (409, 412) or error.response["Error"].get("Code") == "NoSuchKey":
                    return False
                raise
        return True

    def delete(self, key: str) -> None:
        with s3.reaching(self.root / key):
            self._client.delete_object(**self._object(key))

    def link(self, key: str, alias: str) -> None:
        if alias != key and not self.exists(alias):
            with s3.reaching(self.root / alias):
                self._client.copy_object(**self._object(alias), CopySource=self._object(key))

    def adopt(self, key: str, finished: Path) -> None:
        if not self.exists(key):
            try:
                with s3.reaching(self.root / key):
                    self._client.upload_file(str(finished), **self._object(key))
            except S3UploadFailedError as error:
                raise Outage(str(error)) from None
        finished.unlink()

    def tidy(self) -> None:
        """Abort the multipart uploads of raw files that were started more than a day ago.

        A large file is uploaded in parts, and S3 keeps and bills the parts until the upload is completed or aborted.
        """
        with s3.reaching(self.root):
            try:
                reply = self._client.list_multipart_uploads(Bucket=self.root.bucket, Prefix=f"{self.root.prefix}_raw/")
                for upload in reply.get("Uploads", ()):
                    if upload.get("Initiated", datetime.now(UTC)) < datetime.now(UTC) - _LONGEST_UPLOAD:
                        request = {"Bucket": self.root.bucket, "Key": upload["Key"], "UploadId": upload["UploadId"]}
                        self._client.abort_multipart_upload(**request)
            except ClientError as error:
                # A policy may forbid these requests, and leave the cleaning up to the bucket's lifecycle rule.
                if s3.status_of(error) not in (403, 404):
                    raise

    def _object(self, key: str) -> dict[str, str]:
        return {"Bucket": self.root.bucket, "Key": self.root.prefix + key}

    @property
    def _client(self) -> Any:
        return s3.client(self.root)

    @property
    def _scratch(self) -> Path:
        return cache_folder() / "partial" / hashlib.blake2b(repr(self.root).encode(), digest_size=10).hexdigest()
