"""The one small file in which a lake describes itself."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from finsig.errors import FinsigError
from finsig.lake.store import Store

FORMAT_VERSION = 2
DESCRIPTOR = "_finsig/lake.json"


@dataclass(frozen=True)
class Descriptor:
    buckets: int
    format_version: int = FORMAT_VERSION
    settings: dict[str, Any] = field(default_factory=dict)
    """The settings that shape the rows, as far as they differ from the defaults."""
    unrecorded: list[list[str]] = field(default_factory=list)
    """Groups of settings that shaped the rows of a migrated lake, and whose values the older format did not record."""
    versions: dict[str, int] = field(default_factory=dict)
    """For each table, the highest version of its stage that has run on the lake."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """For each table, the columns that all of its files have."""

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode()


def read_descriptor(store: Store) -> Descriptor | None:
    content = store.read(DESCRIPTOR)
    return None if content is None else _parse(content, store)


def update_descriptor(store: Store, change: Callable[[Descriptor], Descriptor]) -> Descriptor:
    """Apply a change to the latest descriptor, so that two writers never lose each other's changes."""
    while True:
        with store.open(DESCRIPTOR) as (file, version):
            current = _parse(file.read() if file else b"", store)
        changed = change(current)
        if changed == current or store.replace(DESCRIPTOR, changed.to_json(), version):
            return changed


def _parse(content: bytes, store: Store) -> Descriptor:
    try:
        stored = json.loads(content)
        if stored["format_version"] > FORMAT_VERSION:
            raise FinsigError(f"the lake at {store.root} has format {stored['format_version']}: upgrade finsig")
        return Descriptor(**{entry.name: stored[entry.name] for entry in fields(Descriptor) if entry.name in stored})
    except (ValueError, KeyError, TypeError):
        raise FinsigError(f"{store.root / DESCRIPTOR} is damaged: restore it from a backup") from None
