from datetime import date

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from finsig import compare_texts, pipeline
from finsig.config.settings import load
from finsig.demo import SAMPLE
from finsig.filings.highlight.builtin import PARAMETERS
from finsig.filings.rank.loading import BUILT_IN_WEIGHTS
from finsig.filings.rank.training.boosting import as_arrays
from tests.factory import STEADY, long_mdna
from tests.lakes import rows

FALL = [
    "Net sales decreased 22% to $3.1 billion in 2023, as demand for lanterns collapsed.",
    "In 2023, net sales decreased $874 million, or 22%, to $3.1 billion, due to lower demand for lanterns.",
]
DEAL = "In May 2023, we completed the acquisition of Tallow Candles for $1.4 billion in cash."
MINOR = "Includes interest payments of $11 million."


def compare(*news):
    years = ([*STEADY, *long_mdna(40)], [*STEADY[:2], *news, *STEADY[2:], *long_mdna(40)])
    return compare_texts(*map("\n\n".join, years), prior_period_end=date(2022, 12, 31), period_end=date(2023, 12, 31))


def test_news_that_is_told_twice_is_one_story_and_a_minor_line_comes_last():
    comparison = compare(MINOR, FALL[0], DEAL, FALL[1])
    told = [{comparison.segments[index] for index in story.segment_ids} for story in comparison.stories]
    assert (sorted(told[:2], key=len), told[2:]) == ([{DEAL}, set(FALL)], [{MINOR}])
    assert {(story.kind, *story.events) for story in comparison.stories[:2]} == {("results",), ("deal", "deal")}
    assert [signal.story_rank for signal in comparison.signals[:3]] == [1, 2, 3]


def test_a_crisis_scores_above_a_dull_year():
    dull = compare("Net sales increased 2% to $4.0 billion in 2023.")
    crisis = compare(
        *FALL, "These conditions raise substantial doubt about our ability to continue as a going concern."
    )
    assert crisis.stories[-1].importance > 1.5 * dull.stories[0].importance


def test_no_change_gives_no_story():
    assert compare().stories == []


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    pipeline.run(load(lake=(folder := tmp_path_factory.mktemp("stories") / "lake"), filings=[SAMPLE]))
    return folder


def test_each_story_has_the_importance_text_and_segments_of_its_signals(lake):
    of_signals = """story_id, max(importance), arg_max(coalesce(text, prior_text), importance),
        coalesce(list(segment_id ORDER BY segment_id) FILTER (segment_id IS NOT NULL), []), any_value(public_at)"""
    stories = rows(
        lake, "stories", "story_id, importance, coalesce(text, prior_text), list_sort(segment_ids), public_at"
    )
    assert rows(lake, "signals", of_signals, "true GROUP BY story_id") == stories != []


def test_the_ten_most_important_signals_of_a_filing_are_ten_stories(lake):
    firsts = rows(
        lake, "signals", "list(story_id ORDER BY importance DESC), count(DISTINCT story_id)", "true GROUP BY accession"
    )
    assert all(len(set(ids[:10])) == min(10, count) for ids, count in firsts)


def test_a_new_highlighter_does_not_rerun_the_ranker(lake, tmp_path):
    (other := tmp_path / "model.json").write_text(
        PARAMETERS.read_text().replace('"output_bias": ', '"output_bias": 9, "was": ')
    )
    prepared, opened = pipeline.prepare(load(lake=lake, model=other))
    assert [name for name, work in prepared.preview(opened).pending.items() if work] == ["highlights", "signals"]


def test_the_built_in_ranker_is_small():
    assert BUILT_IN_WEIGHTS.stat().st_size <= 5_000_000


def test_stored_trees_predict_what_scikit_learn_does():
    table = np.random.default_rng(0).normal(size=(500, 2)).astype(np.float32)
    model = HistGradientBoostingClassifier(max_iter=20).fit(table, table[:, 0] * table[:, 1] > 0.2)
    predicted = as_arrays(model, ["a", "b"]).predict({"b": table[:, 1], "a": table[:, 0]})
    assert predicted == pytest.approx(model.predict_proba(table)[:, 1], abs=1e-5)


def test_a_red_flag_does_not_vanish_into_the_story_of_another():
    breach = "As of December 31, 2023, we were not in compliance with the financial covenants of our credit line."
    doubt = "These conditions raise substantial doubt about our ability to continue as a going concern."
    assert {story.text for story in compare(breach, doubt).stories} == {breach, doubt}
