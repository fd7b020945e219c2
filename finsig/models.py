"""From a model's name in the settings to its place on disk."""

from pathlib import Path

from finsig.errors import FinsigError
from finsig.highlight.builtin import PARAMETERS
from finsig.lake.lake import Lake
from finsig.lake.models import Registry
from finsig.settings import Settings


def find_highlighter(name: Path | str | None, settings: Settings) -> Path:
    """A path, a version in the lake, `builtin`, or the lake's `current` one, which is also what None means."""
    if name is None or str(name) == "current":
        name = _registry("highlighter", settings).current() or "builtin"
    return PARAMETERS if str(name) == "builtin" else _find("highlighter", str(name), settings)


def with_models(settings: Settings) -> Settings:
    """The settings with each model as a path, so that a promotion cannot change it in mid-run."""
    segmenter = settings.segmenter and _find("segmenter", str(settings.segmenter), settings)
    return settings.model_copy(update={"model": find_highlighter(settings.model, settings), "segmenter": segmenter})


def _registry(kind: str, settings: Settings) -> Registry:
    return Registry(Lake.at(settings.lake, settings.buckets), kind)


def _find(kind: str, name: str, settings: Settings) -> Path:
    if "/" not in name and name in (registry := _registry(kind, settings)).versions():
        return registry.folder(name)
    if not Path(name).exists():
        raise FinsigError(f"there is no model at {name}, and no {kind} of that name in the lake")
    return Path(name).absolute()
