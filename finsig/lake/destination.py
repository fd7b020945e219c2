"""The versioned folder in which a training run ends."""

import hashlib
import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from finsig import __version__
from finsig.config.places import Place
from finsig.errors import FinsigError
from finsig.lake.copies import on_disk
from finsig.lake.lake import Lake
from finsig.lake.registry import CARD, FORMAT_VERSION, Registry


@dataclass(frozen=True)
class Destination:
    """Where a model goes: into the lake, and also into the folder `out` if there is one."""

    lake: Lake
    kind: str
    out: Path | None = None

    def __post_init__(self) -> None:
        if self.out and self.out.exists() and (self.out.is_file() or any(self.out.iterdir())):
            raise FinsigError(f"{self.out} already exists: give --out a new or empty folder")

    @property
    def registry(self) -> Registry:
        return Registry(self.lake, self.kind)

    def save(self, version: str, write_files: Callable[[Path], None], card: Mapping[str, object]) -> None:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_files(folder)
            digest = hashlib.blake2b(json.dumps(card, default=str).encode(), digest_size=4)
            for file in sorted(folder.glob("*.safetensors")):
                digest.update(file.read_bytes())
            head = {
                "format_version": FORMAT_VERSION,
                "kind": self.kind,
                "name": f"{version}@{digest.hexdigest()}",
                "finsig": __version__,
                "trained_at": datetime.now(UTC).isoformat(timespec="seconds"),
            }
            (folder / CARD).write_text(json.dumps(head | dict(card), indent=2, default=str) + "\n")
            self.registry.add(version, folder)

    def deliver(self, version: str) -> Place:
        """The folder that the user should use."""
        folder = self.registry.folder(version)
        return Path(shutil.copytree(on_disk(folder), self.out, dirs_exist_ok=True)) if self.out else folder
