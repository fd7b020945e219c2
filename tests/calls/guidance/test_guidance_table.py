import json
import shutil
from dataclasses import replace

import pytest

from finsig import pipeline
from finsig.calls.guidance.history import by_numbers
from finsig.config.settings import load
from finsig.errors import CheckFailed
from tests.factory import save
from tests.lakes import contents, files, rewritten, rows
from tests.transcripts import Call


def guiding(quarter, *remarks):
    return Call(2023, quarter, remarks=remarks).seeking_alpha()


CALLS = [
    guiding(1, "We expect 2023 adjusted EPS of $2.00 to $2.20, and 2023 capex of $40 million."),
    guiding(2, "We expect 2023 adjusted EPS of $2.10 to $2.30, and 2023 GAAP EPS of $1.50 to $1.70."),
    guiding(3, "We expect 2023 adjusted EPS of $2.15 to $2.25. We are withdrawing our 2023 capex guidance."),
]
COLUMNS = "fiscal_quarter, metric, basis, low, revision, prior_low, prior_high, prior_call_id"


def run(lake, *sources):
    return pipeline.run(load(lake=lake, calls=sources), pipeline.until("guidance"))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guidance")
    run(folder / "lake", save(folder / "in", *CALLS))
    return folder / "lake"


def test_a_figure_is_compared_with_the_latest_earlier_call_that_guided_the_same_thing(built):
    assert rows(built, "guidance", COLUMNS, "target_year = 2023") == [
        (1, "capex", None, 40e6, None, None, None, None),
        (1, "eps", "adjusted", 2.0, None, None, None, None),
        (2, "eps", "adjusted", 2.1, "raised", 2.0, 2.2, "WICK-2023Q1"),
        (2, "eps", "gaap", 1.5, None, None, None, None),
        (3, "capex", None, None, "withdrawn", 40e6, 40e6, "WICK-2023Q1"),
        (3, "eps", "adjusted", 2.15, "narrowed", 2.1, 2.3, "WICK-2023Q2"),
    ]


def test_a_late_call_refreshes_only_the_comparisons_after_it(built, tmp_path):
    run(lake := tmp_path / "lake", save(tmp_path / "first", CALLS[0], CALLS[2]))
    assert rows(lake, "guidance", "revision, prior_call_id", "low = 2.15") == [("raised", "WICK-2023Q1")]
    summary = run(lake, save(tmp_path / "late", CALLS[1]))
    assert (summary.units["stated_guidance"], summary.units["guidance"]) == (1, 2)
    assert contents(lake) == contents(built)
    before = files(lake)
    run(lake)
    assert rewritten(lake, before) == set()


def test_a_row_whose_words_are_not_at_its_offsets_is_blocked(built, tmp_path):
    lake, stage = shutil.copytree(built, tmp_path / "lake"), pipeline.STATED_GUIDANCE
    shutil.rmtree(lake / "stated_guidance")
    faulty = replace(stage, build=lambda call, inputs: [row | {"start": 1} for row in stage.build(call, inputs)])
    with pytest.raises(CheckFailed, match="text stands at its offsets"):
        pipeline.run(load(lake=lake, tolerated_failures=0), [faulty])


@pytest.mark.parametrize(
    ("now", "before", "revision"),
    [
        ((2, 4), (2, 3), "raised"),
        ((-5, -3), (-4, -2), "lowered"),
        ((0.1, 0.3), (0.2, 0.2), "widened"),
        ((5, None), (5, 6), "reaffirmed"),
        ((5, None), (None, 6), None),
    ],
)
def test_the_midpoint_decides_and_then_the_width(now, before, revision):
    assert by_numbers(now, before) == revision


def test_evaluation_counts_what_is_right_missed_and_false(built, finsig, tmp_path):
    eps = {"metric": "eps", "measure": "level", "target_year": 2023, "target_quarter": None, "low": 2.1, "high": 2.3}
    headlines = [
        {**eps, "call_id": "WICK-2023Q2", "metric": " EPS", "low": "2.10", "target_year": None},
        {**eps, "call_id": "GONE-2023Q2"},
    ]
    missed = [{**eps, "low": low, "revision": None} for low in (0.1, 0.2, 0.3)]
    whole = {"call_id": "WICK-2023Q2", "guidance": [{**eps, "revision": "raised"}, *missed]}
    save(tmp_path, ("reuters.jsonl", "\n".join(map(json.dumps, headlines))), ("whole-calls.jsonl", json.dumps(whole)))
    out = finsig("evaluate", "guidance", "--labels", tmp_path, "--lake", built)[1]
    assert [line.split() for line in out.splitlines()[2:6]] == [
        ["reuters", "0.5", "1", "2"],
        ["precision", "0.5", "1", "2"],
        ["recall", "0.25", "1", "4"],
        ["revision", "1.0", "1", "1"],
    ]
    assert "1 labelled calls are not in the lake" in out
    save(tmp_path, ("reuters.jsonl", '\n{"call_id": "A"}'))
    assert "line 2: it has no 'metric'" in finsig("evaluate", "guidance", "--labels", tmp_path, status=1)[2]
