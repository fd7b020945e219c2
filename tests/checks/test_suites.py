import pytest

from finsig.checks.suites import check_rows
from finsig.errors import CheckFailed
from finsig.filings.tables import CHANGES, PAIRS

PAIR = {
    "cik": 1,
    "accession": "a",
    "item": "7",
    "prior_accession": "p",
    "segment_id": 0,
    "prior_segment_id": 0,
    "rank": 1,
    "rouge2": 0.5,
    "relation": "mismatched",
    "fingerprint": "f",
}


def check(table, *rows):
    check_rows(table, table.from_rows(rows), [f"{table.name}/part-{at}" for at in range(len(rows))], {}).require()


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ({"segment_id": 0}, r"key \(.*\) is unique"),
        ({"relation": None}, "relation is not null"),
        ({"relation": "similar"}, "relation is one of"),
        ({"rouge2": 0.0}, "rouge2 is at least"),
        ({"cosine": 1.5}, "cosine is at least -1 and at most 1"),
        ({"rouge2": float("nan")}, "rouge2 is not null"),
    ],
)
def test_a_broken_rule_is_named_with_its_table_partition_and_row(fault, rule):
    check(PAIRS, PAIR, PAIR | {"segment_id": 7})
    with pytest.raises(CheckFailed, match=rf"^pairs: .*{rule}.*pairs/part-1: cik=1 accession=a item=7 segment_id=\d"):
        check(PAIRS, PAIR, PAIR | {"segment_id": 7} | fault)


def test_keys_with_nulls_must_be_unique_too():
    removed = PAIR | {"segment_id": None, "change": "removed"}
    check(CHANGES, removed, removed | {"prior_segment_id": 1})
    with pytest.raises(CheckFailed, match="is unique"):
        check(CHANGES, removed, removed)
