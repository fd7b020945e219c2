import pytest

from finsig.filings.reading.extract import extract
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
        "Item 7) Financial Review",
        "ITEM SEVEN - MANAGEMENT'S DISCUSSION AND ANALYSIS",
        '<p><span style="display:inline-block;width:60pt">Item 7</span><span>Financial Review</span></p>',
        "<p>Item 7</p><p>ITEM 7. MANAGEMENT'S DISCUSSION AND ANALYSIS OF</p><p>FINANCIAL CONDITION</p>",
        "Item 6. Plan of Operation",
        "Item 7. Management's Discussion and Analysis of the Company's Financial Condition",
        "Item 7. Management's discussion and analysis of results of operations for the years 2023 and 2022",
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
        "Item 3. Legal Proceedings contains a description of the lawsuit over our debt.",
        "Item 8 of this report lists the terms of our debt.",
    ],
)
def test_a_reference_to_another_item_is_no_end(reference):
    assert find(Filing(mdna=[reference, *STEADY]).text_document()).text.endswith(TEXT)


def test_a_reference_to_the_item_is_no_start():
    risks = f"For what a warm winter could do to our sales, see\n{MDNA_HEADING}\n" + wrap(long_mdna())
    assert find(Filing(risks=risks).text_document()).text == TEXT


@pytest.mark.parametrize("header", [f"{MDNA_HEADING} (continued)", "Item 7, 7A", "Item 8", "Item 7. MD&A - Liquidity"])
def test_a_running_header_is_neither_start_nor_end(header):
    assert find(Filing(mdna=[*STEADY[:2], "10", header, *STEADY[2:]]).document()).text == TEXT


def test_a_subdivision_is_part_of_its_item_and_item_7a_is_not():
    name, text = Filing(mdna=[*STEADY[:3], "Item 7(a) Liquidity", STEADY[4]]).document()
    finding = find((name, text.replace("Item 7A.", "ITEM 7. (A)")))
    assert finding.text.endswith(STEADY[4])


def test_an_entry_in_the_mdnas_own_index_does_not_end_it():
    entry = "<table><tr><td>Item 7A. Quantitative Disclosures About Market Risk</td><td>96</td></tr></table>"
    assert find(Filing(mdna=[entry, *STEADY]).document()).text == TEXT


def test_items_7_and_7a_combined_are_kept_whole():
    finding = find(Filing(heading="Items 7 and 7A. Management's Discussion and Analysis").document())
    assert finding.text.startswith(TEXT)
    assert finding.text.endswith("floating rate.")
    assert finding.doubt is None


def test_the_next_heading_ends_the_item_though_its_text_runs_on_in_the_same_line():
    name, text = Filing().sraf_2024()
    assert find((name, text.replace("Market Risk \r\n Our", "Market Risk We are exposed to rates. Our"))).text == TEXT


def test_without_item_7a_the_item_ends_at_item_8():
    paragraphs = [text for text in Filing().paragraphs if "Item 7A" not in text and "floating" not in text]
    assert find(("a.htm", as_html(paragraphs))).text == TEXT


@pytest.mark.parametrize("layout", ["submission", "sraf"])
@pytest.mark.parametrize("safe_harbour", [0, 25])
def test_a_pointer_to_exhibit_13_is_followed(layout, safe_harbour):
    pointer = [POINTER, *["Statements about the future are no more than our present view of it."] * safe_harbour]
    finding = find(getattr(Filing(mdna=pointer, exhibits={"EX-13": wrap(ANNUAL_REPORT)}), layout)())
    assert (finding.text, finding.method, finding.location) == (LONG_TEXT, "pointer", "EX-13")


@pytest.mark.parametrize(
    "pointer",
    [
        "See the financial section of this report.",
        "The information required by this Item is incorporated herein from the 2023 Annual Report.",
        "Our discussion follows the signatures.",
    ],
)
def test_a_pointer_to_an_appendix_is_followed(pointer):
    finding = find(Filing(mdna=[pointer], appendix=ANNUAL_REPORT).document())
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


@pytest.mark.parametrize(
    "text",
    [
        "This should be read together with the statements included in this report. We have had no sales so far.",
        "Our net loss was $45,000. There is doubt about our future, as set forth in Note 2.",
        "The Trust is exempt from income tax. Its royalties were $4.1 million in the year.",
        "The statements appear on pages F-1 to F-9. We had revenue of $1.2 million in the year.",
    ],
)
def test_a_short_mdna_is_no_pointer(text):
    assert find(Filing(mdna=[text]).sraf()).text == text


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


def in_exhibit(*paragraphs, pointer=POINTER, **others):
    return find(Filing(mdna=[pointer], exhibits={"EX-13": as_html(paragraphs), **others}).submission())


@pytest.mark.parametrize(
    "title", ["2023 Financial Review", "Management's Review", "Wick Corporation Management's Discussion and Analysis"]
)
def test_an_exhibits_title_may_be_worded_otherwise_and_have_a_page_number_under_it(title):
    assert in_exhibit(title, "17", *long_mdna()).text == LONG_TEXT


def test_a_caption_that_the_pointer_quotes_serves_as_the_title():
    pointer = 'The information under "The Year in Review" in the Annual Report is incorporated by reference.'
    assert in_exhibit("The Year in Review", *long_mdna(), pointer=pointer).text == LONG_TEXT


@pytest.mark.parametrize(
    "end",
    [
        "Consolidated Financial Statements",
        "Combined Notes to Consolidated Financial Statements (Dollars in thousands)",
        "Auditors' Report",
        "Report of Tally & Tick LLP",
        "Selected Financial Data",
    ],
)
def test_what_follows_an_mdna_in_an_exhibit_ends_it(end):
    assert in_exhibit("Financial Review", *long_mdna(), end, *STEADY).text == LONG_TEXT


def test_a_table_of_selected_data_inside_the_mdna_does_not_end_it():
    first, *rest = long_mdna()
    assert in_exhibit("Financial Review", first, "Selected Financial Data", *rest).text.endswith(rest[-1])


def test_another_companys_mdna_in_exhibit_99_never_wins():
    tenant = as_html(["Financial Review", *long_mdna(90)])
    assert in_exhibit("Financial Review", *long_mdna(), **{"EX-99.1": tenant}).text == LONG_TEXT


@pytest.mark.parametrize(("name", "doubted"), [("Brindlewick Lantern Company", False), ("The parent", True)])
def test_of_several_registrants_mdnas_the_one_with_the_filers_name_wins_or_else_it_is_in_doubt(name, doubted):
    other = as_html(["Wickford Power Inc.", "Financial Review", *long_mdna(60)])
    finding = in_exhibit(name, "Financial Review", *long_mdna(), **{"EX-13.2": other})
    assert (finding.location, finding.doubt is not None) == ("EX-13.2" if doubted else "EX-13", doubted)


def test_titles_may_open_their_paragraphs():
    first, *rest = long_mdna()
    body = ["FORM 10-K", f"MANAGEMENT'S DISCUSSION AND ANALYSIS (MD&A). {first}", *rest, f"RISK FACTORS. {first}"]
    assert find(("a.htm", as_html(body))).text == LONG_TEXT


def test_where_the_next_heading_is_missing_the_auditors_report_ends_the_item():
    after = ["Report of Independent Auditors", *long_mdna(), "Item 9. Changes in Accountants", "None."]
    assert find(("a.htm", as_html(["FORM 10-K", MDNA_HEADING, *STEADY, *after]))).text == TEXT


def test_the_json_of_a_small_business_has_its_mdna_in_item_6():
    assert find(Filing(form="10-KSB").crawler(item_6="\n".join(STEADY), item_7="The notes follow.")).text == TEXT
