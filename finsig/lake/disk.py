"""A store on a local or shared disk. A file is written in a staging folder, then renamed into place under a lock."""

import fcntl
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from finsig.lake.store import Store, Version


@dataclass(frozen=True)
class DiskStore(Store):
    root: Path

    def versions(self, pattern: str) -> dict[str, str]:
        versions = {}
        for path in sorted(self.root.glob(pattern)):
            with suppress(FileNotFoundError):
                versions[path.relative_to(self.root).as_posix()] = _version(path.stat())
        return versions

    def exists(self, key: str) -> bool:
        return (self.root / key).exists()

    @contextmanager
    def open(self, key: str) -> Iterator[tuple[BinaryIO | None, Version]]:
        try:
            file = (self.root / key).open("rb")
        except FileNotFoundError:
            file = None
        if file is None:
            yield None, None
        else:
            with file:
                yield file, _version(os.fstat(file.fileno()))

    def replace(self, key: str, data: bytes | memoryview, expected: Version) -> bool:
        target = self.root / key
        with self._staged() as (staged, file):
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            with self._lock():
                if (_version(target.stat()) if target.exists() else None) != expected:
                    return False
                target.parent.mkdir(parents=True, exist_ok=True)
                staged.replace(target)
                return True

    @contextmanager
    def _staged(self) -> Iterator[tuple[Path, BinaryIO]]:
        """Create a file in the staging folder, and keep it locked while it is in use.

        The operating system frees the lock if the writer is killed, which is how `tidy` knows an abandoned file.
        """
        path = self._staging / uuid.uuid4().hex
        self._staging.mkdir(parents=True, exist_ok=True)
        with self._lock():
            file = path.open("wb")
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            with file:
                yield path, file
        finally:
            path.unlink(missing_ok=True)

    def tidy(self) -> None:
        if staged := list(self._staging.glob("*")):
            with self._lock():
                for path in staged:
                    with suppress(BlockingIOError, FileNotFoundError), path.open("r+b") as file:
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        path.unlink()

    def delete(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)

    def link(self, key: str, alias: str) -> None:
        (self.root / alias).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (self.root / alias).hardlink_to(self.root / key)

    def adopt(self, key: str, finished: Path) -> None:
        with finished.open("rb") as file:
            os.fsync(file.fileno())
        self.link(finished.relative_to(self.root).as_posix(), key)
        finished.unlink()

    def _lock(self) -> FileLock:
        return FileLock(self.root / "_finsig" / "lock")

    @property
    def _staging(self) -> Path:
        return self.root / "_finsig" / "staging"

    @property
    def _scratch(self) -> Path:
        return self.root / "_finsig" / "partial"


def _version(stat: os.stat_result) -> str:
    return f"{stat.st_ino}:{stat.st_mtime_ns}:{stat.st_size}"
