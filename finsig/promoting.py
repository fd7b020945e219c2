"""Put a model to use, for all documents or only for later ones."""

from finsig.lake.lake import Lake
from finsig.lake.registry import Registry
from finsig.tables import database

_LATEST = {
    "highlighter": "SELECT max(coalesce(filed, make_date(greatest(filing_year, 1), 1, 1))) AS day FROM sections",
    "planner": "SELECT max(coalesce(held_on, make_date(greatest(fiscal_year - 1, 1), 1, 1))) AS day FROM calls",
}
"""An undated document gets the day that `_place` gives it in the stages `highlights` and `term_plans`."""


def promote(lake: Lake, kind: str, version: str, is_scheduled: bool) -> str:
    """Gives a sentence on what follows. A scheduled promotion leaves every document of the lake with its model."""
    registry = Registry(lake, kind)
    if is_scheduled and registry.is_given:
        return f"{version} is not promoted, because the lake was given its {kind}. A promotion by hand replaces that."
    if is_scheduled and kind in _LATEST:
        day = registry.promote_for_later(version, database(lake).rows(_LATEST[kind])[0]["day"])
        return f"{version} is now the lake's {kind} for what became public after {day}."
    registry.promote(version)
    what_follows = "" if kind == "writer" else " `finsig run` scores all documents anew."
    return f"{version} is now the lake's {kind}.{what_follows}"
