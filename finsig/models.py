"""From a model's name in the settings to its place."""

from collections.abc import Collection
from pathlib import Path

from finsig.calls.planning.loading import load_planner
from finsig.calls.tables import TERM_PLANS
from finsig.config.places import Place, S3Path
from finsig.config.settings import Settings
from finsig.errors import FinsigError
from finsig.filings.highlight.loading import load_highlighter
from finsig.filings.segmenter.merging import load_segmenter
from finsig.filings.tables import SIGNALS
from finsig.lake.lake import Lake
from finsig.lake.models import Registry
from finsig.lake.schema import Table


def find_model(kind: str, name: Place | str | None, settings: Settings) -> Place | None:
    """A place, a version in the lake, or its `current` one, which is also what None means. None is the built-in one."""
    if isinstance(name, S3Path):
        return name
    name, registry = str(name or "current"), Registry(Lake.at(settings.lake, settings.buckets), kind)
    if name == "current":
        name = registry.current() or "builtin"
    if name == "builtin":
        return None
    if name.startswith("s3://"):
        return S3Path.parse(name, settings.s3_endpoint)
    if "/" not in name and name in registry.versions():
        return registry.folder(name)
    if not Path(name).exists():
        raise FinsigError(f"there is no model at {name}, and no {kind} of that name in the lake")
    return Path(name).absolute()


def with_models(settings: Settings, built: Collection[Table]) -> Settings:
    """The settings with the place of each model that the tables need, so that no promotion changes it in mid-run.

    All that the settings name is opened here, so a wrong name fails before any work is done.
    """
    found: dict[str, Place | None] = {}
    if settings.segmenter:
        found["segmenter"] = segmenter = find_model("segmenter", settings.segmenter, settings)
        if segmenter:
            load_segmenter(segmenter)
    if SIGNALS in built:
        found["model"] = find_model("highlighter", settings.model, settings)
        load_highlighter(found["model"])
    if TERM_PLANS in built:
        found["planner"] = find_model("planner", settings.planner, settings)
        load_planner(found["planner"])
    return settings.model_copy(update=found).with_files_read()
