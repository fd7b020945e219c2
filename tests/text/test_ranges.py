import pytest

from finsig.text.periods import mentions
from finsig.text.ranges import figures


def longest(text):
    figure = max(figures(text), key=lambda one: one.end - one.start)
    return text[figure.start : figure.end], figure.first, figure.last, figure.unit


@pytest.mark.parametrize(
    ("words", "first", "last", "unit"),
    [
        ("$880 million to $900 million", 880e6, 900e6, "USD"),
        ("$900 million and $1.1 billion", 900e6, 1.1e9, "USD"),
        ("$2 to $3 million", 2e6, 3e6, "USD"),
        ("€2-3 billion", 2e9, 3e9, "EUR"),
        ("21 to 22%", 21, 22, "percent"),
        ("$1.57 per share to $1.63", 1.57, 1.63, "USD"),
        ("45 to 50 cents", 0.45, 0.5, "USD"),
        ("$950 million, plus or minus $50 million", 900e6, 1e9, "USD"),
        ("$4.8 billion +/- 2%", 4.704e9, 4.896e9, "USD"),
        ("62.8%, plus or minus 50 basis", 62.3, 63.3, "percent"),
        ("flat to up 2%", 0, 2, "percent"),
        ("$0.05 to breakeven", 0.05, 0, "USD"),
    ],
)
def test_a_figure_has_its_words_and_its_ends_in_whole_units(words, first, last, unit):
    assert longest(f"for 2024 (as said), it is {words} or so") == (words, first, last, unit)


def test_amounts_of_different_units_are_no_range():
    assert [one.form for one in figures("up 18% to $4.1 billion")] == ["point", "point"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("the third quarter of fiscal 2021", [("quarter", 2021, 3)]),
        ("q1 fy22", [("quarter", 2022, 1)]),
        ("the 2020 fourth quarter", [("quarter", 2020, 4)]),
        ("full-year fiscal '23", [("year", 2023, None)]),
        ("the third and fourth quarters", [("quarter", None, 3), ("quarter", None, 4)]),
        ("the fourth quarter and the full year", [("quarter", None, 4), ("this_year", None, None)]),
        ("the second half of 2021", [("part", 2021, None)]),
        ("the second quarter of last year", [("last", None, None)]),
        ("$2019 million, up 20% year-over-year", []),
    ],
)
def test_spoken_periods(words, expected):
    assert [(one.kind, one.year, one.quarter) for one in mentions(words)] == expected
