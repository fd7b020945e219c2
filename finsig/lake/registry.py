"""Trained models: a folder for each version, with a card that says what it is, and a pointer to the promoted one."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from finsig.config.places import Place, S3Path
from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.lake.remembered import Attachment, recall, store_settings

CARD = "model.json"
FORMAT_VERSION = 1
BUILT_IN, CURRENT = "builtin", "current"
_VERSION = re.compile(r"[A-Za-z0-9][\w.+-]{0,99}", re.ASCII)
_SETTINGS = {"highlighter": "model"}
"""The setting that chooses a kind of model has the kind's name, unless it is listed here."""


def read_card(folder: Path, kind: str) -> dict[str, Any]:
    try:
        card = json.loads((folder / CARD).read_bytes())
        stated_kind, format_version = card["kind"], card["format_version"]
    except (OSError, ValueError, KeyError, TypeError):
        raise FinsigError(f"{folder} is not a {kind} that finsig trained: it has no sound {CARD}") from None
    if stated_kind != kind:
        raise FinsigError(f"{folder} holds a {stated_kind}, not a {kind}")
    if format_version > FORMAT_VERSION:
        raise FinsigError(f"the model in {folder} has format {format_version}: upgrade finsig")
    return card


@dataclass(frozen=True)
class Timeline:
    days: Sequence[date]
    places: Sequence[Place | None]
    """None stands for the built-in model."""

    def on(self, day: date) -> Place | None:
        """The model for a document that became public on that day."""
        return self.places[max(0, bisect_left(self.days, day) - 1)]


class Registry:
    """The versions of one kind of model in a lake. A version never changes once its card is there."""

    def __init__(self, lake: Lake, kind: str) -> None:
        self._lake, self._store, self._kind, self._prefix = lake, lake.store, kind, f"_models/{kind}"
        self._pointer, self._setting = f"{self._prefix}/current.json", _SETTINGS.get(kind, kind)

    def versions(self) -> list[str]:
        return [key.split("/")[-2] for key in self._store.keys(f"{self._prefix}/*/{CARD}")]

    def card(self, version: str) -> dict[str, Any]:
        return json.loads(self._store.read(f"{self._prefix}/{version}/{CARD}") or b"{}")

    def folder(self, version: str) -> Place:
        if not _VERSION.fullmatch(version) or version in (BUILT_IN, CURRENT, "current.json"):
            raise FinsigError(f"a model cannot be named {version!r}: use letters, digits and . _ + -")
        return self._store.root / self._prefix / version

    def add(self, version: str, files: Path) -> None:
        """Copy a finished folder in. The card goes last, so a version is listed only once it is whole."""
        for file in sorted(files.iterdir(), key=lambda file: file.name == CARD):
            self._store.write(f"{self._prefix}/{version}/{file.name}", file.read_bytes())

    def _promotions(self) -> list[tuple[date, str]]:
        """Each promoted version, with the day after which a document must have become public to get it."""
        pointer = json.loads(self._store.read(self._pointer) or b"{}")
        later = [(date.fromisoformat(day), version) for day, version in pointer.get("later", ())]
        return [(date.min, pointer.get("version") or BUILT_IN), *later]

    @property
    def is_given(self) -> bool:
        """Whether the lake remembers a model that a run was given, which comes before any that is promoted."""
        return bool(recall(self._lake, self._setting))

    def promoted(self) -> str:
        return self._promotions()[-1][1]

    def timeline(self, given: str | Attachment | None) -> "Timeline":
        """The models that a run uses. A model that was `given` is used for all documents."""
        promotions = [(date.min, given)] if given else self._promotions()
        return Timeline([day for day, _ in promotions], [self.find(name) for _, name in promotions])

    def current(self) -> str | Attachment:
        """The model that runs use: the one that a run was last given, or else the promoted one."""
        return recall(self._lake, self._setting) or self.promoted()

    def promote(self, version: str) -> None:
        """Make a version, or `builtin`, the one for all documents, in the place of any scheduled promotions."""
        self._require(version)
        lake = self._lake.for_writing()
        self._store.write(self._pointer, json.dumps({"version": None if version == BUILT_IN else version}).encode())
        store_settings(lake, {self._setting: None})

    def promote_for_later(self, version: str, latest: date | None) -> date:
        """Use a version only after both its training data and the `latest` document. Gives that day."""
        self._require(version)
        (_, first), *later = self._promotions()
        through = self.card(version).get("trained_through")
        day = max([date.fromisoformat(through or "0001-01-01"), latest or date.min, *(day for day, _ in later)])
        if version != self.promoted():
            schedule = [[str(since), name] for since, name in (*later, (day, version))]
            pointer = {"version": None if first == BUILT_IN else first, "later": schedule}
            self._lake.for_writing().store.write(self._pointer, json.dumps(pointer).encode())
        return day

    def _require(self, version: str) -> None:
        if version != BUILT_IN and version not in self.versions():
            raise FinsigError(f"the lake has no {self._kind} named {version}: `finsig models` lists them")

    def find(self, name: Place | Attachment | str | None) -> Place | None:
        """The place of a model that is given by place, by version or as `current`, which is also what None means.

        The built-in model has no place, and gives None.
        """
        name = self.current() if name is None or str(name) == CURRENT else name
        if isinstance(name, S3Path):
            return name
        if isinstance(name, Attachment):
            return name.place
        if (text := str(name)) == BUILT_IN:
            return None
        if text in self.versions():
            return self.folder(text)
        if not Path(text).exists():
            raise FinsigError(f"there is no model at {text}, and no {self._kind} of that name in the lake")
        return Path(text).absolute()

    def pin(self, name: Place, load: Callable[[Place], object]) -> str | Attachment | None:
        """What the lake remembers of a given model: its version, or else a copy. None follows the promotions."""
        if str(name) == CURRENT:
            return recall(self._lake, self._setting)
        if place := self.find(name):
            load(place)  # A wrong model fails here, before the lake remembers it.
        return str(name) if place is None or str(name) in self.versions() else Attachment.of(place)
