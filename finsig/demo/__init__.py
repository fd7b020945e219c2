"""A sample to try finsig on: three years of two invented companies, in SRAF's layouts."""

from pathlib import Path

from finsig import settings
from finsig.errors import FinsigError
from finsig.lake.lake import Lake
from finsig.lake.query import query
from finsig.lake.schema import Row
from finsig.lake.tables import SECTIONS

SAMPLE = Path(__file__).with_name("sample")


def demo_settings(lake: Path) -> settings.Settings:
    """The user's settings, aimed at the sample. Invented filings must never get into a lake of real ones."""
    chosen = settings.load(lake=lake, filings=[SAMPLE], items="7").model_copy(update={"years": None})
    existing = Lake.at(lake, chosen.buckets)
    sample = {file.name for file in SAMPLE.rglob("*.txt")}
    for partition in existing.partitions(SECTIONS):
        if not sample.issuperset(existing.read(SECTIONS, partition, ["source_name"]).rows["source_name"].to_pylist()):
            raise FinsigError(f"{lake} holds other filings: give the demo a folder of its own")
    return chosen


def best_signals(chosen: settings.Settings, count: int = 8) -> list[Row]:
    sql = f"SELECT * FROM signals ORDER BY importance DESC, accession, segment_id LIMIT {count}"
    return query(Lake.open(chosen.lake), sql).to_pylist()
