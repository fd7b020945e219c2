"""Files under one root, each replaced whole or not at all. Only a store writes to a lake."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from finsig.config.places import Place

Version = str | None
"""Tells one content of a file from the next. None while there is no file."""


class Store(ABC):
    root: Place

    @abstractmethod
    def versions(self, pattern: str) -> dict[str, str]:
        """The keys that match a glob pattern, in order, each with its version."""

    def keys(self, pattern: str) -> list[str]:
        return list(self.versions(pattern))

    @abstractmethod
    def exists(self, key: str) -> bool:
        """Whether there is a file or a folder of that name."""

    @abstractmethod
    def open(self, key: str) -> AbstractContextManager[tuple[BinaryIO | None, Version]]:
        """One version of a file. If another replaces it, reads still give this one, or raise `Replaced`."""

    def read(self, key: str) -> bytes | None:
        with self.open(key) as (file, _):
            return file.read() if file else None

    @abstractmethod
    def replace(self, key: str, data: bytes | memoryview, expected: Version) -> bool:
        """Write the file, unless someone else has since `expected` was read. Says whether it did."""

    def write(self, key: str, data: bytes) -> None:
        """Write the file, whatever it held."""
        while True:
            with self.open(key) as (_, version):
                if self.replace(key, data, version):
                    return

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def link(self, key: str, alias: str) -> None:
        """Give a file that never changes a second key, unless that exists."""

    @abstractmethod
    def adopt(self, key: str, finished: Path) -> None:
        """Move a finished download in, unless the key exists."""

    @abstractmethod
    def tidy(self) -> None:
        """Remove what writers that were killed have left half written."""

    @property
    @abstractmethod
    def _scratch(self) -> Path:
        """A local folder that belongs to this lake."""

    @contextmanager
    def partial(self, name: str) -> Iterator[Path]:
        """A local file for a long download or training. It outlives a crash, and one process at a time has it."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        path = self._scratch / f"{name}.part"
        with FileLock(path.with_suffix(".lock")):
            yield path


def store_at(root: Place) -> Store:
    if isinstance(root, Path):
        from finsig.lake.disk import DiskStore

        return DiskStore(root.absolute())
    from finsig.lake.bucket import BucketStore

    return BucketStore(root)
