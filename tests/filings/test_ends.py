"""Where an item ends that no item's heading follows."""

import pytest

from tests.factory import Filing, as_html, long_mdna, wrap
from tests.filings.test_locate import LONG_TEXT, POINTER, find, in_exhibit

AUDIT = "We have audited the balance sheets of the company for each of the last two years."
MARKET = [
    "Our common stock is listed on the exchange under the symbol WICK. There were about 900 holders of record of our "
    "common stock in March. The table shows the high and low closing prices and the dividends for each quarter.",
    "The annual meeting of shareholders will be held at our offices in May. Holders of record may write to the "
    "transfer agent and registrar for the proxy statement, which names the directors and the executive officers.",
] * 2
MANAGEMENT = [
    "Management is responsible for the integrity of the statements in this report, and maintains a system of internal "
    "control that is designed to give reasonable assurance. The audit committee of the board of directors, whose "
    "members are all independent, meets with the auditors to review the effectiveness of those controls."
] * 3
RISKS = [text.replace("increased because", "could adversely suffer if") for text in long_mdna()]
NOTE = "The statements include the accounts of the company and of all the subsidiaries that it controls."


def statement(title):
    return [title, "<table><tr><td>Net sales</td><td>410</td><td>380</td></tr></table>", "See accompanying notes."]


@pytest.mark.parametrize(
    "rest",
    [
        ["Quarterly Results (Unaudited)", "The fourth quarter of each year has one more week than the others do."],
        ["For Our Owners", *MARKET],
        ["A Word on These Figures", *MANAGEMENT],
        ["To the Board of Brindlewick", AUDIT, *long_mdna(3)],
        [*statement("Consolidated Statements of Condition"), NOTE],
        ["Note 1. Summary of Significant Accounting Policies", NOTE],
    ],
)
def test_what_follows_the_mdna_is_known_by_its_title_or_by_its_words(rest):
    assert in_exhibit("Financial Review", *long_mdna(), *rest).text == LONG_TEXT


@pytest.mark.parametrize(
    "inside",
    [
        ["Quarterly Results", "The fourth quarter of each year has one more week than the others do."],
        statement("Consolidated Statement of Income"),
        ["Statement of Financial Position", "Our stocks of glass rose, as the accompanying notes explain."],
        ["Index to Financial Statements"],
    ],
)
def test_the_mdna_goes_on_after_a_table_or_a_statement_inside_it(inside):
    first, last = long_mdna()[:20], long_mdna()[20:]
    assert in_exhibit("Financial Review", *first, *inside, *last, AUDIT).text.endswith(last[-1])


def paged(pages, first, header=()):
    return [text for number, page in enumerate(pages, first) for text in (*header, *page, str(number))]


PAGES = [long_mdna()[at : at + 6] for at in range(0, 30, 6)]
UNKNOWN = ["Our Valley", *["The valley has had glass works since the first settlers came up the river by boat."] * 9]


def test_the_pages_that_the_pointer_cites_end_it():
    report = ["Financial Review", *paged([*PAGES, UNKNOWN], 20)]
    assert in_exhibit(*report, pointer=POINTER.replace("31", "24")).text == LONG_TEXT
    assert in_exhibit(*report, pointer=POINTER.replace("20 to 31", "50 to 54")).text.endswith(UNKNOWN[-1])


def test_the_last_page_with_its_running_header_ends_it():
    report = [*paged(PAGES, 60, ["Financial Review"]), *paged([UNKNOWN], 65)]
    assert in_exhibit(*report).text == LONG_TEXT


def row(*cells):
    return f"<table><tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr></table>"


def test_without_item_headings_an_entry_in_the_contents_is_no_start():
    contents = [row("Management's Discussion and Analysis (MD&amp;A)", 6), "We make lanterns in a valley by the river."]
    body = ["FORM 10-K", *contents, "Management's Discussion and Analysis", *long_mdna(), "Signatures"]
    assert find(("a.htm", as_html(body))).text == LONG_TEXT


def test_an_mdna_with_two_ranges_of_pages_resumes_after_the_risk_factors():
    index = row("7.", "Management's Discussion and Analysis", "6-19, 30-45")
    first, rest = long_mdna()[:20], long_mdna()[20:]
    body = [
        "FORM 10-K",
        index,
        "MANAGEMENT'S DISCUSSION AND ANALYSIS",
        *first,
        "RISK FACTORS",
        *RISKS,
        "OUR CREDIT",
        *rest,
    ]
    document = "a.htm", as_html([*body, AUDIT])
    assert find(document).text.split("\n\n") == [*first, "OUR CREDIT", *rest]
    assert find(document, "1A").text.split("\n\n") == RISKS


def test_risk_factors_inside_item_1_are_found_and_end_where_their_words_do():
    name, text = Filing(risks=wrap([*RISKS, "Employees", NOTE])).text_document()
    text = text.replace("Item 1A. Risk Factors", "Risk Factors Related to Lanterns")
    assert find((name, text), "1A").text.split("\n\n") == RISKS
