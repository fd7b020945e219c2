"""Trained models: a folder for each version, with a card that says what it is, and a pointer to the current one."""

import json
import re
from pathlib import Path
from typing import Any

from finsig.config.places import Place
from finsig.errors import FinsigError
from finsig.lake.lake import Lake

CARD = "model.json"
FORMAT_VERSION = 1
_VERSION = re.compile(r"[A-Za-z0-9][\w.+-]{0,99}", re.ASCII)


def read_card(folder: Path, kind: str) -> dict[str, Any]:
    try:
        card = json.loads((folder / CARD).read_bytes())
        found, format_version = card["kind"], card["format_version"]
    except (OSError, ValueError, KeyError, TypeError):
        raise FinsigError(f"{folder} is not a {kind} that finsig trained: it has no sound {CARD}") from None
    if found != kind:
        raise FinsigError(f"{folder} holds a {found}, not a {kind}")
    if format_version > FORMAT_VERSION:
        raise FinsigError(f"the model in {folder} has format {format_version}: upgrade finsig")
    return card


class Registry:
    """The versions of one kind of model in a lake. A version never changes once its card is there."""

    def __init__(self, lake: Lake, kind: str) -> None:
        self._store, self._kind, self._prefix = lake.store, kind, f"_models/{kind}"
        self._pointer = f"{self._prefix}/current.json"

    def versions(self) -> list[str]:
        return [key.split("/")[-2] for key in self._store.keys(f"{self._prefix}/*/{CARD}")]

    def card(self, version: str) -> dict[str, Any]:
        return json.loads(self._store.read(f"{self._prefix}/{version}/{CARD}") or b"{}")

    def folder(self, version: str) -> Place:
        if not _VERSION.fullmatch(version) or version in ("builtin", "current", "current.json"):
            raise FinsigError(f"a model cannot be named {version!r}: use letters, digits and . _ + -")
        return self._store.root / self._prefix / version

    def add(self, version: str, files: Path) -> None:
        """Copy a finished folder in. The card goes last, so a version is listed only once it is whole."""
        for file in sorted(files.iterdir(), key=lambda file: file.name == CARD):
            self._store.write(f"{self._prefix}/{version}/{file.name}", file.read_bytes())

    def current(self) -> str | None:
        """The promoted version. None while the built-in model serves."""
        pointer = self._store.read(self._pointer)
        return json.loads(pointer)["version"] if pointer else None

    def promote(self, version: str) -> None:
        """Make a version, or `builtin`, the one that runs use. That makes its table stale, and none before it."""
        if version != "builtin" and version not in self.versions():
            raise FinsigError(f"the lake has no {self._kind} named {version}: `finsig models` lists them")
        self._store.write(self._pointer, json.dumps({"version": None if version == "builtin" else version}).encode())
