"""A file system through which DuckDB reads a lake on S3.

DuckDB's reader for S3 is an extension, which DuckDB would have to download.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, BinaryIO

from fsspec import AbstractFileSystem

from finsig.config.places import S3Path
from finsig.lake import s3


class PinnedFiles(AbstractFileSystem):
    """Serves each file in the version that has the given ETag. Reading a file that has been replaced since fails."""

    protocol = "lake"
    cachable = False

    def __init__(self, root: S3Path, etags: Mapping[str, str]) -> None:
        super().__init__()
        self._root, self._etags = root, etags
        self._sizes: dict[str, int] = {}

    def _open(self, path: str, mode: str = "rb", **_: Any) -> BinaryIO:
        file, _etag = s3.open_object(self._root / path, self._etags[path])
        self._sizes[path] = file.seek(0, 2)
        file.seek(0)
        return file

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        key = self._strip_protocol(path)
        if key not in self._etags:
            raise FileNotFoundError(path)
        if key not in self._sizes:
            self._open(key).close()
        return {"name": key, "type": "file", "size": self._sizes[key]}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)
