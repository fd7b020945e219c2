import json

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.lake.filers import IN_LAKE, Filers
from tests.factory import Filing, long_mdna, save
from tests.lakes import files, new_lake, rewritten, rows
from tests.transcripts import Call

LISTED = [
    (1, "WICK", "WICKFORD LAMPS INC /DE/"),
    (2, "TLW-B", "TALLOW ZOE & CO"),
    (3, "ONE", "Twin Corp"),
    (4, "TWO", "Twin Ltd"),
]
LIST = json.dumps({at: dict(zip(("cik_str", "ticker", "title"), row, strict=True)) for at, row in enumerate(LISTED)})


@pytest.mark.parametrize(
    ("ticker", "company", "cik"),
    [
        ("WICK", None, 1),
        ("WICK", "Wickford Lamps, Inc.", 1),
        ("TLW.B", "The Zoe Tallow Company", 2),
        ("OLD", "Wickford Lamps", 1),
        ("OLD", "WICKFORD LAMPS INC DE", 1),
        ("WICK", "Wickfordian Lampshades", None),
        ("OLD", "Twin, Inc.", None),
        ("OLD", None, None),
    ],
    ids=["ticker", "both", "reordered", "former ticker", "bare state", "reused ticker", "two namesakes", "nothing"],
)
def test_a_call_is_linked_only_where_there_is_no_doubt(ticker, company, cik, tmp_path):
    lake = new_lake(tmp_path)
    lake.store.write(IN_LAKE, LIST.encode())
    assert Filers(lake, None).cik(ticker, company) == cik


def test_a_filing_that_comes_later_links_the_calls_by_name_and_rebuilds_nothing_else_of_theirs(tmp_path):
    lake, stages = tmp_path / "lake", [pipeline.SECTIONS, pipeline.CALLS, pipeline.PARAGRAPHS]
    pipeline.run(load(lake=lake, calls=[save(tmp_path / "calls", Call().seeking_alpha())]), stages)
    assert rows(lake, "calls", "cik") == [(None,)]
    before, filing = files(lake), Filing(2022, long_mdna(), cik=77, company="WICKFORD LAMPS INC")
    pipeline.run(load(lake=lake, filings=[save(tmp_path / "filings", filing.submission())]), stages)
    assert rows(lake, "calls", "cik") == [(77,)]
    assert {name.partition("/")[0] for name in rewritten(lake, before)} == {"sections", "calls"}
