import pytest

from finsig.text.sentences import segment


def sentences(text):
    return [text[found.start : found.end] for found in segment(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["We adopted SFAS No. 142 in the year.", "Wick Corp. and Flame, Inc. were our agents."],
        ["Sales in the U.S. rose by $1.5 million, or approx. 4%.", "iLamp sales were flat."],
        ["Most of our stores are in the U.S.", "The others are in Canada."],
        ["See Item 1A. Risk Factors for more on this.", "We hedge nothing."],
        ["We call it the “storm lantern.”", "“Storm” is a trademark of ours."],
        ["Margins fell in 2023.", "(They had risen in 2022.)", "2024 will be no better."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_each_sentence_has_the_heading_above_it_or_at_its_start():
    text = (
        "We make lanterns.\n\nNet Sales\n\nSales rose.\n\nCost of sales. Glass was dearer.\n\n"
        "Income Taxes: Our rate was the same as it had been in the year before."
    )
    assert [(found.heading, text[found.start : found.end][:11]) for found in segment(text)] == [
        (None, "We make lan"),
        ("Net Sales", "Sales rose."),
        ("Cost of sales", "Glass was d"),
        ("Income Taxes", "Our rate wa"),
    ]


def test_a_bullet_is_a_segment_without_its_marker_unless_too_short_to_stand_alone():
    text = "Our costs include:\n\n• glass;\n\n• brass; and\n\n• the wages of those who work in our plant."
    assert sentences(text) == [
        "Our costs include:\n\n• glass;\n\n• brass; and",
        "the wages of those who work in our plant.",
    ]


def test_a_table_flattened_into_a_paragraph_is_no_sentence():
    assert sentences("Sales rose in the year. Lanterns 410 380 8 Wicks 22 25 (12) Total 432 405 7.") == [
        "Sales rose in the year."
    ]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("We sell only in the U.S. Sales fell by a tenth this year.", 2),
        ("We sold the unit to Wick Ltd. Proceeds were $4 million in cash.", 2),
        ("We cannot sell under Regulation D. Investors may lose money as a result.", 2),
        ("We settled with Wick & Co. (on behalf of its owners) in the spring.", 1),
        ("Our sales rose when orders from the U.S. Navy were doubled.", 1),
        ("We believe that Wick Inc. Preferred shares are worth their cost.", 1),
    ],
)
def test_an_abbreviation_ends_a_sentence_only_between_two_clauses(text, count):
    assert len(segment(text)) == count
