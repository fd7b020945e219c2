"""Trained models: a folder for each version, with a card that says what it is, and a pointer to the current one."""

import json
import re
from pathlib import Path
from typing import Any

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
        self._store, self._prefix = lake.store, f"_models/{kind}"
        self._pointer = f"{self._prefix}/current.json"

    def versions(self) -> list[str]:
        return [key.split("/")[-2] for key in self._store.keys(f"{self._prefix}/*/{CARD}")]

    def folder(self, version: str) -> Path:
        if not _VERSION.fullmatch(version) or version in ("builtin", "current", "current.json"):
            raise FinsigError(f"a model cannot be named {version!r}: use letters, digits and . _ + -")
        return self._store.root / self._prefix / version

    def add(self, version: str, files: Path) -> None:
        """Copy a finished folder in. The card goes last, so a version is listed only once it is whole."""
        for file in sorted(files.iterdir(), key=lambda file: file.name == CARD):
            self._store.write(f"{self._prefix}/{version}/{file.name}", file.read_bytes())

    def current(self) -> str | None:
        """The promoted version. None while the built-in model serves."""
        with self._store.open(self._pointer) as (file, _):
            return json.load(file)["version"] if file else None

    def promote(self, version: str | None) -> None:
        self._store.write(self._pointer, json.dumps({"version": version}).encode())
