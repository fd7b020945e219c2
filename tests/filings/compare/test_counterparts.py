from finsig import compare_texts
from finsig.text.sentences import segment
from tests.factory import STEADY


def pairs(before, now):
    found = compare_texts(*("\n\n".join([*STEADY, *year]) for year in (before, now))).signals
    return {(one.change, one.text, None if one.change == "new" else one.prior_text) for one in found}


def test_a_formula_is_paired_by_its_heading():
    formula = "Revenue increased {}% in {} because of higher prices."
    before = ["Lamps Segment", formula.format(4, 2022), "Wicks Segment", formula.format(9, 2022)]
    now = ["Wicks Segment", formula.format(2, 2023), "Lamps Segment", formula.format(7, 2023)]
    assert pairs(before, now) == {("figures", now[1], before[3]), ("figures", now[3], before[1])}


def test_a_formula_is_paired_by_the_number_that_it_quotes():
    formula = "Segment sales were ${} million, compared to ${} million a year before."
    before = [formula.format(312.4, 290.1), formula.format(77.5, 71.2)]
    now = [formula.format(81.9, 77.5), formula.format(330.6, 312.4)]
    assert pairs(before, now) == {("figures", now[0], before[1]), ("figures", now[1], before[0])}


def test_this_years_account_follows_last_years_and_not_the_one_before():
    before = [
        "Freight costs fell 3% in 2022 as rates eased.",
        "Freight costs rose 8% in 2021 because of higher volumes.",
    ]
    now = ["Freight costs rose 6% in 2023 because of higher volumes."]
    assert pairs(before, now) == {("reworded", now[0], before[0]), ("removed", None, before[1])}


def test_a_new_event_in_an_old_formula_is_new():
    before = "In March 2022, we paid a fine of $5 million to settle a claim about our prices."
    now = "In October 2023, we paid a fine of $90 million to settle a claim about our emissions."
    assert pairs([before], [now]) == {("new", now, None), ("removed", None, before)}


def test_a_sentence_that_was_turned_round_or_split_is_not_removed():
    before = "Higher prices for glass and brass squeezed margins at our northern works, and we closed the kiln there."
    turned = ["We closed the kiln at our northern works, where margins were squeezed by higher brass and glass prices."]
    split = ["Glass and brass prices were higher, which squeezed margins.", "We closed the kiln at our northern works."]
    for now in (turned, split):
        assert "removed" not in {change for change, *_ in pairs([before], now)}


def headings(*paragraphs):
    return [one.heading for one in segment("\n\n".join(paragraphs))]


def test_a_tables_header_and_a_bullets_tail_are_no_headings():
    assert headings("Sales", "Year Ended December 31, % Change", "Sales rose in the north.") == ["Sales"]
    assert headings("Sales", "• We sold more lamps to stores in", "North America", "Costs fell.") == ["Sales"] * 2


def test_a_heading_in_two_letter_cases_is_one():
    assert (
        headings("NET SALES", "Sales rose in the north.", "Net Sales", "Sales fell in the south.") == ["Net Sales"] * 2
    )
