"""The settings that shape a lake's rows. The lake remembers them, so that one user's run cannot undo another's."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from finsig.config.group import Group
from finsig.config.places import Place
from finsig.errors import FinsigError
from finsig.lake.copies import on_disk
from finsig.lake.descriptor import Descriptor
from finsig.lake.lake import Lake
from finsig.text.hashing import fingerprint

_FOLDER = "_finsig/settings"
_MODEL_SUFFIXES = (".json", ".txt", ".model", ".safetensors")

Pin = Callable[[Any, Lake], Any]
"""Checks the value that a user gave, and turns it into one that means the same on every machine and every day."""


@dataclass(frozen=True)
class Attachment:
    """A file, or a model's folder, that a setting names. The lake keeps a copy, so that every user has it."""

    digest: str
    name: str = field(compare=False)
    place: Place = field(compare=False)

    @classmethod
    def of(cls, place: Place) -> "Attachment":
        path = on_disk(place).absolute()
        hashes = []
        for name, file in _files(path).items():
            with file.open("rb") as content:
                hashes.append((name if path.is_dir() else file.suffix.lower(), hashlib.file_digest(content, "sha256")))
        return cls(fingerprint([(name, digest.hexdigest()) for name, digest in hashes]), Path(str(place)).name, path)

    def __str__(self) -> str:
        return f"{self.name} ({self.digest[:8]})"

    def copy_into(self, lake: Lake) -> dict[str, str]:
        """Gives what the lake's descriptor holds to find the copy again."""
        path, folder = on_disk(self.place), f"{_FOLDER}/{self.digest}"
        for name, file in _files(path).items():
            lake.store.write(f"{folder}/{name}", file.read_bytes())
        return {"digest": self.digest, "name": self.name, "key": folder if path.is_dir() else f"{folder}/{path.name}"}


def attaching(read: Callable[[Path], object]) -> Pin:
    """The pin for a setting that names a file. `read` must accept the file."""
    return partial(_attach, read)


def _attach(read: Callable[[Path], object], place: Place, _: Lake) -> Attachment:
    if (path := on_disk(place)).exists() and not path.is_file():
        raise FinsigError(f"{place} is no regular file, and the lake must keep a copy of it: save it to a file first")
    read(path)
    return Attachment.of(place)


def _files(path: Path) -> dict[str, Path]:
    if not path.is_dir():
        return {path.name: path}
    files = (file for file in sorted(path.rglob("*")) if file.suffix in _MODEL_SUFFIXES and file.is_file())
    return {name: file for file in files if "/." not in f"/{(name := file.relative_to(path).as_posix())}"}


def recall(lake: Lake, name: str, default: Any = None) -> Any:
    stored = lake.current_descriptor.settings.get(name, default)
    if isinstance(stored, dict):
        return Attachment(stored["digest"], stored["name"], lake.store.root / stored["key"])
    return tuple(stored) if isinstance(stored, list) else stored


def recall_all(lake: Lake) -> dict[str, Any]:
    return {name: recall(lake, name) for name in sorted(lake.current_descriptor.settings)}


def store_settings(lake: Lake, values: Mapping[str, Any], settled: Collection[str] = ()) -> Lake:
    """Remember the values. None stands for a setting's default. The `settled` settings are no longer unrecorded."""
    encoded = {name: _encode(value, lake) for name, value in values.items()}

    def change(descriptor: Descriptor) -> Descriptor:
        settings = {name: value for name, value in (descriptor.settings | encoded).items() if value is not None}
        unrecorded = [names for names in descriptor.unrecorded if {*values, *settled}.isdisjoint(names)]
        return replace(descriptor, settings=settings, unrecorded=unrecorded)

    return lake.with_descriptor(change)


def _encode(value: Any, lake: Lake) -> Any:
    if isinstance(value, Attachment):
        return value.copy_into(lake)
    return list(value) if isinstance(value, tuple) else value


@dataclass(frozen=True)
class SettingChange:
    name: str
    old: Any
    new: Any


class Choices:
    """The value in force for each setting of a group: the given value, else the lake's, else the default."""

    def __init__(
        self,
        lake: Lake,
        group: type[Group],
        pins: Mapping[str, Pin],
        given: Mapping[str, Any],
        reset: Collection[str] = (),
    ) -> None:
        self.lake, self._pins = lake, pins
        self._defaults = {name: declared.default for name, declared in group.model_fields.items()}
        self._given = {name: value for name, value in given.items() if name in self._defaults}
        self._values = {name: self._defaults[name] for name in {*reset} - {*given} if name in self._defaults}
        self._chosen = sorted({*self._given, *self._values})

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            if name in self._given:
                self._values[name] = self._pins.get(name, lambda value, _: value)(self._given[name], self.lake)
            else:
                self._values[name] = recall(self.lake, name, self._defaults[name])
        return self._values[name]

    @property
    def unrecorded(self) -> list[list[str]]:
        """The groups of settings whose values are unknown, because a migration could not tell and nobody has said."""
        groups = self.lake.current_descriptor.unrecorded
        return [names for names in groups if names[0] in self._defaults and set(names).isdisjoint(self._chosen)]

    def changes(self) -> list[SettingChange]:
        """Check every given value, and list those that differ from the lake's."""
        pairs = ((name, recall(self.lake, name, self._defaults[name]), self[name]) for name in self._chosen)
        return [SettingChange(name, old, new) for name, old, new in pairs if old != new]

    def remember(self, lake: Lake) -> Lake:
        new = {change.name: change.new for change in self.changes()}
        stored = {name: None if value == self._defaults[name] else value for name, value in new.items()}
        return store_settings(lake, stored, settled=self._chosen)
