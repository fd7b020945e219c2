"""Files under one root, each replaced whole or not at all. The only module that writes to a lake."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

Version = tuple[int, int, int] | None
"""Tells one content of a file from the next. None while there is no file."""


@dataclass(frozen=True)
class Store:
    root: Path

    def keys(self, pattern: str) -> list[str]:
        return sorted(path.relative_to(self.root).as_posix() for path in self.root.glob(pattern))

    def exists(self, key: str) -> bool:
        return (self.root / key).exists()

    @contextmanager
    def open(self, key: str) -> Iterator[tuple[BinaryIO | None, Version]]:
        """One version of a file, which stays readable while others replace it."""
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
        """Write the file, unless someone else has since `expected` was read. Says whether it did."""
        target = self.root / key
        staged = self.root / "_finsig" / "staging" / uuid.uuid4().hex
        staged.parent.mkdir(parents=True, exist_ok=True)
        try:
            with staged.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with FileLock(self.root / "_finsig" / "lock"):
                if (_version(target.stat()) if target.exists() else None) != expected:
                    return False
                target.parent.mkdir(parents=True, exist_ok=True)
                staged.replace(target)
                return True
        finally:
            staged.unlink(missing_ok=True)

    def write(self, key: str, data: bytes) -> None:
        """Write the file, whatever it held."""
        while True:
            with self.open(key) as (_, version):
                if self.replace(key, data, version):
                    return

    def link(self, key: str, alias: str) -> None:
        """Give a file that never changes a second key, unless that exists."""
        (self.root / alias).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (self.root / alias).hardlink_to(self.root / key)

    @contextmanager
    def partial(self, name: str) -> Iterator[Path]:
        """A local file for a long download or training. It outlives a crash, and one process at a time has it."""
        path = self.root / "_finsig" / "partial" / f"{name}.part"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            yield path

    def adopt(self, key: str, finished: Path) -> None:
        """Move a finished download in, unless the key exists."""
        with finished.open("rb") as file:
            os.fsync(file.fileno())
        self.link(finished.relative_to(self.root).as_posix(), key)
        finished.unlink()


def _version(stat: os.stat_result) -> Version:
    return stat.st_ino, stat.st_mtime_ns, stat.st_size
