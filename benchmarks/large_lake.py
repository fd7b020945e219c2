"""Make a lake of 225,000 filings over 30 years, without building them.

Its fetched files, its catalogue and its ledgers have their true number of entries, with true fingerprints. The last two
years, and all years of one bucket, also have true-sized text and rows. Those are copies of real filings' rows: each
company files two real MD&As by turns. The other partitions have no rows, except in `filing_changes`.
"""

import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from finsig import pipeline
from finsig.config.settings import load
from finsig.engine import catalogue
from finsig.engine.fingerprints import Fingerprints
from finsig.engine.reading import file_fingerprint
from finsig.engine.sources import list_files
from finsig.engine.stage import Stage
from finsig.filings.history import Section
from finsig.filings.subject import FILINGS
from finsig.lake import arrivals
from finsig.lake.lake import Lake, Partition
from finsig.lake.schema import Row, Table

YEARS = range(1997, 2027)
STAGES = [stage for stage in pipeline.STAGES if stage.subject is FILINGS]
FULL_BUCKET, A_DAY = 0, 30


def accession(cik: int, year: int) -> str:
    return f"{cik:010}-{year % 100:02}-000001"


def write_filing(folder: Path, cik: int, year: int, source: Path | None) -> None:
    """Without a `source`, the file is empty, because only the catalogue's entry for it will be read."""
    facts = {"cik": str(cik), "company": f"Company {cik}", "filing_type": "10-K", "filing_date": f"{year}-03-01"}
    text = source and json.loads(source.read_bytes())["item_7"]
    (own := folder / str(cik)).mkdir(parents=True, exist_ok=True)
    record = facts | {"period_of_report": f"{year - 1}-12-31", "item_7": text}
    (own / f"{year}0301_{accession(cik, year)}.json").write_text(json.dumps(record) if source else "")


@dataclass(frozen=True)
class LargeLake:
    folder: Path
    histories: Sequence[Sequence[Path]]
    """Real MD&As of consecutive years."""
    companies: int

    @property
    def path(self) -> Path:
        return self.folder / "lake"

    def source(self, cik: int, year: int, is_fresh: bool = False) -> Path:
        """The last year but one has the second real text. A fresh filing has the third."""
        return self.histories[cik % len(self.histories)][2 if is_fresh else (YEARS[-1] - year) % 2]

    def write_files(self) -> None:
        """The first 30 companies have yet to file in the last year."""
        Lake.at(load(lake=self.path).storage).for_writing()
        for cik in range(1, self.companies + 1):
            for year in YEARS if cik > A_DAY else YEARS[:-1]:
                write_filing(self.path / arrivals.FOLDER, cik, year, None)

    def fill(self) -> None:
        for cik, year in ((cik, year) for cik in range(1, len(self.histories) + 1) for year in YEARS[-3:]):
            write_filing(self.folder / "models", cik, year, self.source(cik, year))
        pipeline.run(load(lake=self.folder / "model-lake", filings=[self.folder / "models"], buckets=1), STAGES)
        with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as pool:
            list(pool.map(self._fill_bucket, range(Lake.open(self.path).buckets)))

    @cached_property
    def _models(self) -> dict[tuple[str, int, int], pa.Table]:
        """The real rows of each table, for each real company and for even and odd years."""
        lake, found = Lake.open(self.folder / "model-lake"), {}
        for table, year in ((table, year) for table in self.tables for year in YEARS[-2:]):
            rows = lake.read(table, Partition(year, 0)).rows
            for cik in range(1, len(self.histories) + 1):
                found[table.name, cik % len(self.histories), year % 2] = rows.filter(
                    pc.field("cik") == cik
                ).combine_chunks()
        return found

    @property
    def tables(self) -> list[Table]:
        return [FILINGS.cataloguer.table, *(stage.table for stage in STAGES)]

    def _model(self, table: Table, cik: int, year: int) -> pa.Table:
        return self._models[table.name, cik % len(self.histories), year % 2]

    def _fill_bucket(self, bucket: int) -> None:
        lake = Lake.open(self.path)
        ciks = [cik for cik in range(1, self.companies + 1) if lake.bucket(cik) == bucket]
        files = [file for cik in ciks for file in list_files(self.path / arrivals.FOLDER / str(cik), self.path)]
        is_full = {year: bucket == FULL_BUCKET or year in YEARS[-2:] for year in YEARS}
        entries = {key[1:]: rows.to_pylist()[0] for key, rows in self._models.items() if key[0] == self.tables[0].name}
        for year in YEARS:
            rows = []
            for file in (file for file in files if f"/{year}0301_" in file.address):
                cik = int(file.address.split("/")[-2])
                entry = entries[cik % len(self.histories), year % 2] | _facts(cik, year)
                entry |= {
                    "address": file.address,
                    "source_name": file.name,
                    "text": entry["text"] if is_full[year] else None,
                }
                rows.append(entry | {"fingerprint": file_fingerprint(FILINGS.cataloguer.version, file, ("7",))})
            catalogue.publish(lake, FILINGS.cataloguer, Partition(year, bucket), rows)
        units, marks = FILINGS.units(lake, bucket, None), Fingerprints(FILINGS.resources(FILINGS.choices(lake, {})))
        for stage, year in ((stage, year) for stage in STAGES for year in YEARS):
            own = {unit: mark for unit in units if unit.year == year and (mark := marks.of(stage, unit))}
            has_rows = is_full[year] or stage.table.name == "filing_changes"
            rows_of = self._rows(stage, own) if has_rows and own else stage.table.schema.empty_table()
            lake.publish(
                stage.table, Partition(year, bucket), rows_of, {unit.key: own[unit] for unit in own}, stage.version
            )

    def _rows(self, stage: Stage, marks: dict[Section, str]) -> pa.Table:
        copies = [self._model(stage.table, unit.owner or 0, unit.year) for unit in marks]
        rows, facts = pa.concat_tables(copies), list(_own_values(marks))
        owners = pa.concat_arrays([pa.repeat(index, len(copy)) for index, copy in enumerate(copies)])
        for name in (name for name in rows.column_names if name in facts[0]):
            values = pa.array([one[name] for one in facts], rows.schema.field(name).type).take(owners)
            if name == "story_id":
                values = pc.binary_join_element_wise(values, pc.replace_substring_regex(rows[name], ".*/", ""), "/")
            rows = rows.set_column(rows.column_names.index(name), name, values)
        return rows


def _facts(cik: int, year: int) -> dict[str, object]:
    days = {"filed": date(year, 3, 1), "period_end": date(year - 1, 12, 31)}
    return {"cik": cik, "accession": accession(cik, year), "company": f"Company {cik}", **days}


def _own_values(marks: dict[Section, str]) -> Iterator[Row]:
    for unit, mark in marks.items():
        own = {"fingerprint": mark, "story_id": unit.key, "pairing": unit.pairing}
        yield _facts(unit.owner or 0, unit.year) | unit.columns | own
