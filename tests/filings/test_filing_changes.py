import json
from datetime import UTC, date, datetime

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.errors import FinsigError
from finsig.filings.compare.measures import similarities
from finsig.filings.compare.tone import Tone
from finsig.filings.reading.identity import Identity
from finsig.filings.stages.filing_changes import public_at
from tests.factory import Filing, save
from tests.lakes import files, rewritten, rows

DICTIONARY = "Word;Negative;Positive\nLOSS;2009;0\nWEAK;2009;0\nSTRONG;0;2009\nGLASS;-2020;0\n"


def test_the_four_similarities_are_as_the_data_dictionary_states():
    found = similarities(["a", "a", "b", "x", "d"], ["a", "b", "c", "d"])
    assert found == pytest.approx(
        {"sim_cosine": 4 / (7 * 4) ** 0.5, "sim_jaccard": 3 / 5, "sim_edit": 3 / 5, "sim_simple": 6 / 9}
    )


@pytest.mark.parametrize(
    ("filed", "accepted", "public"),
    [
        ("2024-03-01", "2024-03-01T21:05", "2024-03-01T21:05"),
        ("2024-03-04", "2024-03-01T23:05", "2024-03-05T04:59:59"),
        ("2024-07-01", None, "2024-07-02T03:59:59"),
        (None, None, None),
    ],
)
def test_a_row_is_never_dated_before_its_filing_was_public(filed, accepted, public):
    accepted, public = (one and datetime.fromisoformat(one).replace(tzinfo=UTC) for one in (accepted, public))
    assert public_at(Identity(filed=filed and date.fromisoformat(filed), accepted_at=accepted)) == public


def test_shares_tone_and_ticker_and_nulls_where_there_is_no_prior(tmp_path):
    steady = "We make lanterns for the hardware stores of the north."
    before = [steady, "Demand for our lamps was strong in 2022.", "Wicks are bought from one mill."]
    now = [steady, "Demand for our lamps was weak in 2023.", "A loss arose on our glass contracts."]
    tickers = {str(at): {"cik_str": Filing().cik, "ticker": name} for at, name in enumerate(["LMP-A", "LMP-B"])}
    folder = save(tmp_path, ("lm.csv", DICTIONARY), ("tickers.json", json.dumps(tickers)))
    lake, filings = tmp_path / "lake", save(tmp_path / "in", Filing(2022, before).sraf(), Filing(2023, now).sraf())
    columns = "ticker, n_words, length_change, new_word_share, "
    columns += "reworded_word_share, removed_word_share, added_tone, removed_tone"
    pipeline.run(load(lake=lake, filings=[filings]))
    assert rows(lake, "filing_changes", "DISTINCT ticker, added_tone") == [(None, None)]

    written = files(lake)
    pipeline.run(load(lake=lake, tone_lexicon=folder / "lm.csv", tickers=folder / "tickers.json"))
    paired, first = rows(lake, "filing_changes", columns)
    assert paired == pytest.approx(("LMP.A", 24, 1 / 23, 7 / 24, 7 / 24, 6 / 23, -2 / 8, 1 / 7))
    assert first == ("LMP.A", *[None] * 7)
    assert rows(lake, "filing_changes", "sim_cosine, n_new, reason", "pairing = 'no_prior'") == [
        (None, None, "the lake has no earlier report that was public by then")
    ]
    assert rewritten(lake, written) == {"filing_changes/2023", "filing_changes/2024"}


def test_a_dictionary_that_is_none_is_named(tmp_path):
    with pytest.raises(FinsigError, match="line 2: negative is 'yes'"):
        Tone.read(save(tmp_path, ("lm.csv", "word,positive,negative\nloss,0,yes")) / "lm.csv")
