import pytest

from finsig import compare_texts
from finsig.text.amounts import amounts


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It cost $940.5 million, or €1,200.", [(940_500_000, "USD"), (1200, "EUR")]),
        ("A rise of 50 basis points, or 3.5%, to 12 cents.", [(0.5, "percent"), (3.5, "percent"), (0.12, "USD")]),
        ("We expect $2 to $3 billion, and a loss of $(4.5) million.", [(2e9, "USD"), (3e9, "USD"), (-4.5e6, "USD")]),
        (
            "Between 10 and 12 percent of 431 million, or $1.2B.",
            [(10, "percent"), (12, "percent"), (431e6, None), (1.2e9, "USD")],
        ),
        ("It is $20-30 million, or 5–7%.", [(2e7, "USD"), (3e7, "USD"), (5, "percent"), (7, "percent")]),
        (
            "Sales--$5 million - $6 million under ASU 2023-07--fell by -2%.",
            [(5e6, "USD"), (6e6, "USD"), (-2, "percent")],
        ),
        ("It was ($6.1 million) on HK$500 million ($64 million).", [(-6.1e6, "USD"), (5e8, "HKD"), (64e6, "USD")]),
        (
            "From $900 to $1.2 million, or $0.50 to 60 cents.",
            [(900, "USD"), (1.2e6, "USD"), (0.5, "USD"), (0.6, "USD")],
        ),
        ("On December 31, 2023, Note 7 listed twelve stores and 2,019 staff.", [(12, None), (2019, None)]),
    ],
)
def test_amounts_have_their_units_resolved(text, found):
    assert [(one.value, one.unit) for one in amounts(text)] == found


@pytest.mark.parametrize(
    ("before", "now", "values"),
    [
        ("Our debt was $800 million in 2022.", "Our debt was $1.2 billion in 2023.", (8e8, 1.2e9, 1.5, "USD")),
        (
            "Fees were $9 million, against $3 million.",
            "Fees were $18 million, against $9 million.",
            (9e6, 18e6, 2, "USD"),
        ),
        (
            "We have debt of $500 million and cash of $50 million.",
            "We have debt of $50 million and cash of $55 million.",
            (5e8, 5e7, 0.1, "USD"),
        ),
        ("The rate of returns was 0% of sales.", "The rate of returns was 4% of sales.", (0, 4, None, "percent")),
        ("Sales increased 7% in 2022.", "Sales decreased 55% in 2023.", (7, -55, None, "percent")),
        ("Sales decreased 5% in 2022.", "Sales decreased 50% in 2023.", (-5, -50, 10, "percent")),
        ("We had a 7% increase in sales.", "We had a 55% decrease in sales.", (7, -55, None, "percent")),
        (
            "We had a gain of $5 million on the sale.",
            "We had a loss of $9 million on the sale.",
            (5e6, -9e6, None, "USD"),
        ),
        ("We had a loss of $5 million on the sale.", "We had a loss of $10 million on the sale.", (5e6, 1e7, 2, "USD")),
        (
            "Our operating loss was $(900) million.",
            "Our operating loss was $225 million.",
            (-9e8, -2.25e8, 0.25, "USD"),
        ),
        ("Sales of lamps increased $5 million.", "Sales of lamps increased to $90 million.", (None,) * 4),
        (
            "Under the plan we bought back 12 million shares of our stock.",
            "Under the plan we bought back $500 million of our stock.",
            (None,) * 4,
        ),
        ("Our debt was $5.2 at the year's end.", "Our debt was $5.3 million at the year's end.", (None,) * 4),
    ],
)
def test_a_changed_amount_has_its_old_and_new_value(before, now, values):
    (signal,) = compare_texts(before, now).signals
    assert (signal.old_value, signal.new_value, signal.value_ratio, signal.unit) == values


def test_the_older_figure_is_not_taken_for_this_years_even_if_it_was_revised():
    formula = "Our royalties were ${} million and ${} million in {} and {}."
    (signal,) = compare_texts(formula.format(373, 187, 2017, 2016), formula.format(456, 351, 2018, 2017)).signals
    assert (signal.old_value, signal.new_value) == (373e6, 456e6)


def test_sums_whose_scale_the_report_states_only_once_get_no_values():
    steady = " ".join(f"The works in district {number} cost ${number}.5 to build." for number in range(10, 40))
    (signal,) = compare_texts(f"{steady} Our debt was $28.9.", f"{steady} Our debt was $46.4.").signals
    assert (signal.change, signal.new_value) == ("figures", None)
