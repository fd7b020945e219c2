"""A store keeps the files under one root, and replaces each whole or not at all. Only a store writes to a lake."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from finsig.config.places import Place

Version = str | None
"""A value that changes whenever a file's content does. It is None if the file does not exist."""


class Store(ABC):
    root: Place

    @abstractmethod
    def versions(self, pattern: str) -> dict[str, str]:
        """Return the version of every file whose key matches a glob pattern, in the order of the keys."""

    def keys(self, pattern: str) -> list[str]:
        return list(self.versions(pattern))

    @abstractmethod
    def exists(self, key: str) -> bool:
        """Return whether a file or a folder has this key."""

    @abstractmethod
    def open(self, key: str) -> AbstractContextManager[tuple[BinaryIO | None, Version]]:
        """Open a file, and yield it with its version. Both are None if the file does not exist.

        If the file is replaced while it is open, reads either still return the opened version or raise `Replaced`.
        """

    def read(self, key: str) -> bytes | None:
        with self.open(key) as (file, _):
            return file.read() if file else None

    @abstractmethod
    def replace(self, key: str, data: bytes | memoryview, expected: Version) -> bool:
        """Write the file only if its version is still `expected`, and return whether it was written.

        With `expected=None`, the file is written only if it does not exist.
        """

    def write(self, key: str, data: bytes) -> None:
        """Write the file, and overwrite any version that exists."""
        while True:
            with self.open(key) as (_, version):
                if self.replace(key, data, version):
                    return

    def update(self, key: str, change: Callable[[bytes | None], bytes]) -> None:
        """Replace the file with what `change` makes of it. A writer that is overtaken applies its change again."""
        while True:
            with self.open(key) as (file, version):
                current = file.read() if file else None
            if (changed := change(current)) == current or self.replace(key, changed, version):
                return

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def link(self, key: str, alias: str) -> None:
        """Make the file at `key` available at `alias` too, unless `alias` exists. The file must never change."""

    @abstractmethod
    def adopt(self, key: str, finished: Path) -> None:
        """Move a finished download from local disk into the store. If the key exists, the download is discarded."""

    @abstractmethod
    def tidy(self) -> None:
        """Remove the half-written files that killed writers have left behind."""

    @property
    @abstractmethod
    def _scratch(self) -> Path:
        """The local folder that holds this lake's partial files."""

    @contextmanager
    def partial(self, name: str) -> Iterator[Path]:
        """Yield a local path at which a long download or training run can keep its progress.

        The file survives a crash, so that the work can resume. A lock lets only one process use the file at a time.
        """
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
