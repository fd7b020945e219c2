import pytest

from finsig.filings.extract import extract
from tests.factory import MDNA_HEADING, STEADY, Filing, as_html, long_mdna, wrap

TEXT = "\n\n".join(STEADY)
LONG_TEXT = "\n\n".join(long_mdna())
POINTER = "The information on pages 20 to 31 of our Annual Report to Shareholders is incorporated herein by reference."
ANNUAL_REPORT = [
    "Contents",
    "Management's Discussion and Analysis ........ 20",
    "To Our Shareholders",
    "It was a year in which we sold more lanterns than in any that came before it.",
    "Management's Discussion and Analysis",
    *long_mdna(),
    "Report of Independent Accountants",
    "We have audited the balance sheets of the company for each of the last two years.",
]


def find(file, item="7"):
    name, content = file
    return extract(name, content.encode(), [item]).findings[item]


@pytest.mark.parametrize(
    "heading",
    [
        "ITEM 7 -- MANAGEMENT'S DISCUSSION AND ANALYSIS",
        "Item 7 . Management s Discussion and Analysis of Results of Operations and Financial Condition",
        "Item No. 7: Managements' Discussion & Analysis",
        "PART II, ITEM 7—MANAGEMENT’S DISCUSSION AND ANALYSIS OF FINANCIAL CONDITION",
        "Item 6. Management's Discussion and Analysis or Plan of Operation",
        "Item 7. Management's Narrative Analysis of the Results of Operations",
        "Item 7. Financial Review",
        "Item 7. General Partner's Discussion and Analysis of Financial Condition",
        "Item 7. Managment's Discusion and Analysis",
        "<table><tr><td>Item&nbsp;7.</td><td>Management&#8217;s Discussion and Analysis</td></tr></table>",
        "<p>ITEM 7.</p><p>MANAGEMENT'S DISCUSSION AND</p><p>ANALYSIS OF FINANCIAL CONDITION</p>",
        "<p><b>I</b><small>TEM</small> 7. <b>M</b><small>ANAGEMENT'S</small> DIS<a name=x></a>CUSSION</p>",
        "<p>Item 7. Brindlewick Lantern Co and Subsidiaries</p><p>Management's Discussion and Analysis</p>",
        f"<p>Part II</p><p>Item 7</p><p>{MDNA_HEADING}</p>",
    ],
)
def test_the_heading_is_found_however_it_is_written(heading):
    finding = find(Filing(heading=heading).document())
    assert (finding.text, finding.method, finding.location) == (TEXT, "item_heading", "main")


def test_small_capitals_that_sraf_broke_apart_are_mended():
    heading = "I TEM 7. M ANAGEMENT S D ISCUSSION AND A NALYSIS OF F INANCIAL C ONDITION"
    assert find(Filing(heading=heading).sraf_2024()).text == TEXT


def test_sraf_paragraphs_that_only_spaces_separate_are_told_apart():
    filing = Filing()
    body = "       ".join(filing.paragraphs[7:]).replace("hardware stores", "hardware\nstores")
    assert find(filing.sraf(body, was_html=True)).text == TEXT


@pytest.mark.parametrize(
    "reference",
    [
        "Our debt is described in\nItem 8. Financial Statements and Supplementary Data and in the notes.",
        'The terms of our debt are set out under the caption that reads\nItem 8. Financial Statements" below.',
        "Item 8 of this report lists the terms of our debt.",
    ],
)
def test_a_reference_to_another_item_is_no_end(reference):
    assert find(Filing(mdna=[reference, *STEADY]).text_document()).text.endswith(TEXT)


def test_a_reference_to_the_item_is_no_start():
    risks = f"For what a warm winter could do to our sales, see\n{MDNA_HEADING}\n" + wrap(long_mdna())
    assert find(Filing(risks=risks).text_document()).text == TEXT


@pytest.mark.parametrize("header", [f"{MDNA_HEADING} (continued)", "Item 7, 7A", "Item 8"])
def test_a_running_header_is_neither_start_nor_end(header):
    assert find(Filing(mdna=[*STEADY[:2], "10", header, *STEADY[2:]]).document()).text == TEXT


def test_items_7_and_7a_combined_are_kept_whole():
    finding = find(Filing(heading="Items 7 and 7A. Management's Discussion and Analysis").document())
    assert finding.text.startswith(TEXT)
    assert finding.text.endswith("floating rate.")
    assert finding.doubt is None


def test_without_item_7a_the_item_ends_at_item_8():
    paragraphs = [text for text in Filing().paragraphs if "Item 7A" not in text and "floating" not in text]
    assert find(("a.htm", as_html(paragraphs))).text == TEXT


@pytest.mark.parametrize("layout", ["submission", "sraf"])
@pytest.mark.parametrize("safe_harbour", [0, 25])
def test_a_pointer_to_exhibit_13_is_followed(layout, safe_harbour):
    pointer = [POINTER, *["Statements about the future are no more than our present view of it."] * safe_harbour]
    finding = find(getattr(Filing(mdna=pointer, exhibits={"EX-13": wrap(ANNUAL_REPORT)}), layout)())
    assert (finding.text, finding.method, finding.location) == (LONG_TEXT, "pointer", "EX-13")


def test_a_pointer_to_an_appendix_is_followed():
    finding = find(Filing(mdna=["See the financial section of this report."], appendix=ANNUAL_REPORT).document())
    assert (finding.text, finding.method, finding.location) == (LONG_TEXT, "pointer", "main")


def test_a_statement_that_the_mdna_discusses_does_not_end_it():
    report = [*ANNUAL_REPORT[:20], "Consolidated Balance Sheet", *ANNUAL_REPORT[20:]]
    assert find(Filing(mdna=[POINTER], appendix=report).document()).text.endswith(long_mdna()[-1])


def test_a_pointer_to_a_document_that_is_not_there_gives_no_text():
    finding = find(Filing(mdna=[POINTER]).submission())
    assert (finding.status, finding.text) == ("elsewhere", None)
    assert "pages 20 to 31" in finding.reason


@pytest.mark.parametrize("words", ["Omitted.", "Not applicable", "N/A", "Omitted pursuant to General Instruction J."])
def test_an_omitted_item_is_absent(words):
    finding = find(Filing(mdna=[words]).sraf())
    assert (finding.status, finding.text) == ("absent", None)


def test_a_trust_that_does_not_even_list_the_item_has_omitted_it():
    assert find(Filing(heading="", mdna=[], sic=6189).sraf()).status == "absent"


def test_a_short_mdna_that_mentions_the_statements_is_no_pointer():
    text = "Read this together with the statements included in this report. We have had no sales since we began."
    assert find(Filing(mdna=[text.replace("Read this together", "This should be read together")]).sraf()).text


def test_without_item_headings_the_title_finds_it_and_the_next_items_title_ends_it():
    index = ["Cross-reference index", "Item 7. Management's Discussion and Analysis", "20"]
    body = ["FORM 10-K", *ANNUAL_REPORT[:-2], "Risk Factors", *["A warm winter could hurt us."] * 3, "Signatures"]
    finding = find(("a.htm", as_html(body + index)))
    assert (finding.text, finding.method) == (LONG_TEXT, "title")


def test_with_neither_heading_nor_title_nothing_is_guessed():
    finding = find(Filing(heading="", mdna=long_mdna()).document())
    assert (finding.status, finding.text) == ("not_found", None)


def test_risk_factors_inside_an_older_mdna_are_not_item_1a():
    risks = ["Risk Factors", *[text.replace("increased", "could suffer") for text in long_mdna()]]
    paragraphs = [text for text in Filing(1999, long_mdna() + risks).paragraphs if "Item 1A" not in text]
    assert find(("a.htm", as_html(paragraphs)), "1A").status == "not_found"


def test_text_that_holds_another_items_heading_is_in_doubt():
    item = "\n".join([*STEADY, "Item 9A. Controls and Procedures", "Our controls were effective at the year's end."])
    assert "Item 9A" in find(Filing().crawler(item_7=item)).doubt
