"""A sample to try finsig on: the reports of two invented companies, in SRAF's layouts, and some calls."""

from dataclasses import replace
from pathlib import Path

from finsig.calls.tables import CALLS
from finsig.config.settings import Settings, load
from finsig.errors import FinsigError
from finsig.filings.forms import FORMS
from finsig.filings.items import MDNA
from finsig.filings.tables import SECTIONS
from finsig.lake.lake import Lake

SAMPLE = Path(__file__).with_name("sample")
CALL_SAMPLE = Path(__file__).with_name("calls")


def demo_settings(lake: str) -> Settings:
    """The user's settings, aimed at the sample. Invented filings must never get into a lake of real ones."""
    settings = load(lake=lake, filings=[SAMPLE], calls=[CALL_SAMPLE], forms=list(FORMS), items=MDNA.number)
    existing = Lake.at(settings.storage)
    sample = {file.name for folder in (SAMPLE, CALL_SAMPLE) for file in folder.rglob("*")}
    for table, what in ((SECTIONS, "filings"), (CALLS, "calls")):
        for partition in existing.partitions(table):
            if not sample.issuperset(existing.read(table, partition, ["source_name"]).rows["source_name"].to_pylist()):
                raise FinsigError(f"{lake} holds other {what}: give the demo a folder of its own")
    return replace(settings, scope=settings.scope.model_copy(update={"years": None}))


def report_folder(settings: Settings) -> Path:
    lake = settings.storage.lake
    return (lake if isinstance(lake, Path) else Path()) / "_report"
