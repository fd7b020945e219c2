"""Draw the sample of the lake's pairs that a training run uses."""

import io
from dataclasses import dataclass
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from finsig.errors import FinsigError
from finsig.filings import tables
from finsig.filings.highlight.highlighter import WordPair
from finsig.filings.highlight.training.recipes import HighlighterRecipe
from finsig.lake.lake import Lake
from finsig.lake.query import Database
from finsig.lake.schema import Column, Table

FEWEST_PAIRS = 50
_CALIBRATION_PAIRS = 300
TRAINING_PAIRS = Table(
    "training pairs",
    "segment and reference",
    ("cik", "accession", "item", "segment_id", "prior_segment_id"),
    (
        *(tables.CIK, tables.ACCESSION, tables.ITEM, tables.SEGMENT_ID, tables.PRIOR_SEGMENT_ID),
        Column("public_by", pa.date32(), "The filing date or, if it is unknown, the last day of its year."),
        Column("text", pa.string(), "This year's segment.", required=True),
        Column("prior_text", pa.string(), "Its reference.", required=True),
    ),
)

_REVISED = "SELECT * FROM pairs WHERE relation = 'revised'"
_CHANGED = "SELECT * FROM changes WHERE change IN ('figures', 'reworded', 'new', 'rolled') AND relation IS NOT NULL"
_ELIGIBLE = """
SELECT *, coalesce(filed, make_date(nullif(filing_year, 0), 12, 31)) AS public_by
FROM sections WHERE NOT suspect AND filing_year BETWEEN $first AND $last
"""
# The sample is drawn from the keys alone and joined to the texts afterwards, so only the sampled texts are in memory.
_SAMPLE = """
WITH sample AS (
    SELECT p.cik, p.accession, p.item, p.prior_accession, p.segment_id, p.prior_segment_id, s.public_by,
           md5(concat_ws('/', $seed, p.cik, p.accession, p.item, p.segment_id, p.prior_segment_id)) AS shuffle_key
    FROM ({candidates}) p JOIN eligible s USING (cik, accession, item)
    ORDER BY shuffle_key LIMIT $count
)
SELECT sample.*, now.text, before.text AS prior_text
FROM sample
JOIN segments now USING (cik, accession, item, segment_id)
JOIN segments before ON (before.cik, before.accession, before.item, before.segment_id)
                      = (sample.cik, sample.prior_accession, sample.item, sample.prior_segment_id)
ORDER BY shuffle_key
"""


@dataclass(frozen=True)
class PairSample:
    rows: pa.Table

    @property
    def pairs(self) -> list[WordPair]:
        return [WordPair(row["prior_text"].split(), row["text"].split()) for row in self.rows.to_pylist()]

    @property
    def trained_through(self) -> date | None:
        return pc.max(self.rows["public_by"]).as_py()

    def to_parquet(self) -> bytes:
        pq.write_table(self.rows, buffer := io.BytesIO(), compression="zstd")
        return buffer.getvalue()

    def check(self) -> None:
        from finsig.checks.suites import check_rows

        has_words = [bool(pair.reference and pair.target) for pair in self.pairs]
        check_rows(
            TRAINING_PAIRS, self.rows, ["the sample"] * len(self.rows), {"both sides have words": has_words}
        ).require()


def draw(lake: Lake, sql: str, count: int, seed: int, years: range | None) -> pa.Table:
    """Run a query that samples the lake.

    The query takes the parameters `$count` and `$seed`. It can read the table `eligible`, which holds the sections that
    may be trained on.
    """
    first, last = (years[0], years[-1]) if years else (0, 9999)
    parameters = {"seed": seed, "first": first, "last": last, "count": count}
    return Database(lake, tables.TABLES).query(f"WITH eligible AS ({_ELIGIBLE}) FROM ({sql})", parameters=parameters)


def sample_pairs(lake: Lake, candidates: str, count: int, seed: int, years: range | None) -> pa.Table:
    """Sample `count` pairs, with their texts, from the rows of the query `candidates`.

    The same lake and seed always give the same pairs.
    """
    rows = draw(lake, _SAMPLE.format(candidates=candidates), count, seed, years)
    if len(rows) < min(count, FEWEST_PAIRS):
        raise FinsigError(
            f"the lake has {len(rows)} suitable pairs, and at least {FEWEST_PAIRS} are needed: "
            "`finsig run` on more filings makes more"
        )
    return rows.select(TRAINING_PAIRS.schema.names).cast(TRAINING_PAIRS.schema)


def build(lake: Lake, recipe: HighlighterRecipe, years: range | None) -> PairSample:
    """Sample the pairs that a recipe trains on.

    The paper trains on revised pairs only. The rules can label any pair that changed, so they get all kinds.
    """
    candidates = _CHANGED if recipe.pseudo_labels == "rules" or not recipe.steps else _REVISED
    return PairSample(sample_pairs(lake, candidates, recipe.pairs, recipe.seed, years))


def for_calibration(lake: Lake, years: range | None) -> PairSample:
    """Sample changed pairs of every kind. The sample is the same for every recipe and seed."""
    return PairSample(sample_pairs(lake, _CHANGED, _CALIBRATION_PAIRS, seed=-1, years=years))
