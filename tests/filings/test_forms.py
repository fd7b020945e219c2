"""The items of each form."""

import json
from datetime import date

import pytest

from finsig.errors import NotAnnual
from finsig.filings.forms import FORMS, chosen_items
from finsig.filings.items import ITEMS
from finsig.filings.reading import containers
from finsig.filings.reading.extract import extract
from tests.factory import STEADY, Filing, Quarterly, as_html, long_mdna

TEXT = "\n\n".join(STEADY)
SUIT = "A class action was filed against us in May, which alleges that our prospectus omitted material facts."
CONTROLS = "Our officers concluded that our disclosure controls were effective at the end of the period."
QUARTER = Quarterly(period="20230630", legal=SUIT, controls=CONTROLS)


def read(file, items=tuple(ITEMS), forms=tuple(FORMS)):
    return extract(file[0], file[1].encode(), items, forms)


def texts(report):
    return {item: finding.text for item, finding in report.findings.items() if finding.text}


@pytest.mark.parametrize("layout", ["submission", "sraf", "sraf_2024", "document", "text_document"])
def test_a_quarterly_reports_items_have_the_numbers_of_the_annual_report(layout):
    report = read(getattr(QUARTER, layout)())
    assert (report.identity.form, report.identity.period_end) == ("10-Q", date(2023, 6, 30))
    assert texts(report).keys() == {"8", "7", "9A", "3", "1A", "5"}
    assert [texts(report)[item] for item in ("7", "3", "9A")] == [TEXT, SUIT, CONTROLS]
    assert ("1" in report.findings, report.findings["4"].status) == (False, "absent")


def test_edgar_crawlers_record_of_a_quarterly_report():
    record = {"cik": "7", "filing_type": "10-Q", "part_1_item_2": "\n".join(STEADY), "part_2_item_1": SUIT}
    assert texts(read(("a.json", json.dumps(record | {"part_2_item_2": "We bought back no shares."})), ["7", "3"])) == {
        "7": TEXT,
        "3": SUIT,
    }


def test_item_2_of_part_ii_ends_an_mdna_that_nothing_else_follows():
    paragraphs = Quarterly(period="20230630", risks=None).paragraphs
    assert read(("a.htm", as_html([text for text in paragraphs if "PART II" not in text]))).findings["7"].text == TEXT


@pytest.mark.parametrize("statements", ["Item 1. Financial Statements", "Notes to Consolidated Financial Statements"])
def test_an_mdna_before_the_statements_ends_at_them(statements):
    cover, note, rest = QUARTER.paragraphs[:5], QUARTER.paragraphs[6], QUARTER.paragraphs[15:]
    assert (
        read(("a.htm", as_html([*cover, QUARTER.heading, *STEADY, statements, note, *rest]))).findings["7"].text == TEXT
    )


def test_a_document_that_names_no_form_is_known_by_the_number_of_its_mdna():
    file = "a.htm", as_html(QUARTER.paragraphs[1:])
    assert read(file).identity.form == "10-Q"
    with pytest.raises(NotAnnual, match="form 10-Q"):
        read(file, forms=["10-K"])


@pytest.mark.parametrize(
    "line",
    [
        "For Quarter Ended June 30th, 2023",
        "For the quarterly period from April 1, 2023 to June 30, 2023",
        "Quarter ended: 6/30/23",
    ],
)
def test_the_cover_gives_the_quarters_end(line):
    assert read(("a.htm", as_html(["FORM 10-Q", line, *QUARTER.paragraphs[2:]]))).identity.period_end == date(
        2023, 6, 30
    )


@pytest.mark.parametrize("file", [QUARTER.submission(), Filing(legal=SUIT, controls=CONTROLS).sraf_2024()])
def test_an_item_has_the_same_text_whichever_others_are_asked_for(file):
    together = read(file).findings
    assert {item: read(file, [item]).findings[item] for item in together} == together


def test_each_document_is_turned_into_lines_once_for_all_items(monkeypatch):
    pointer = ["The discussion in Exhibit 13 is incorporated by reference."]
    filing = Filing(mdna=pointer, risks=pointer[0], exhibits={"EX-13": as_html(["Financial Review", *long_mdna()])})
    container, converted = containers.unpack(filing.submission()[1]), []
    counting = lambda document: converted.append(document) or container.read(document)  # noqa: E731
    monkeypatch.setattr(
        "finsig.filings.reading.extract.unpack", lambda _: containers.Container(**vars(container) | {"read": counting})
    )
    assert read(filing.submission()).findings["7"].location == "EX-13"
    assert len(converted) == 2


@pytest.mark.parametrize(
    ("legal", "status"),
    [
        ("None.", "absent"),
        ("<p>As a smaller reporting company, we need not provide this.</p>", "absent"),
        ("<p>We are a smaller reporting company.</p>", "absent"),
        ("<p>Although we are a smaller reporting company, we note that rates have doubled our costs.</p>", "found"),
        ("<p>Not applicable.</p><p>Brindlewick | 2023 Form 10-K | 16</p>", "absent"),
        ("See Note 9 to the financial statements, which is incorporated herein by reference.", "elsewhere"),
        ("We are not a party to any material legal proceedings.", "found"),
        ("We received a subpoena in April. See Note 9, which is incorporated herein by reference.", "found"),
    ],
)
def test_a_brief_item_is_a_stub_only_if_it_has_no_news(legal, status):
    assert read(Filing(legal=legal).document()).findings["3"].status == status


def test_legal_proceedings_that_point_to_a_note_are_read_there():
    lease = "We rent all of our stores under leases that run for up to ten years."
    notes = ["Notes to Financial Statements", "Note 8. Debt", lease, "Note 9. Commitments and Contingencies", lease]
    notes += ["Legal Matters", SUIT, "Note 10. Taxes", lease]
    finding = read(Filing(legal="See Note 9 to the financial statements.", appendix=notes).document()).findings["3"]
    assert (finding.text, finding.method) == (f"Legal Matters\n\n{SUIT}", "pointer")


def test_items_may_be_named_by_their_places_in_a_quarterly_report():
    assert chosen_items(["i-2", "II-1", "9a", "II-3"]) == ("3", "7", "9A", "II-3")
    assert chosen_items(["all"]) == tuple(sorted(ITEMS))


@pytest.mark.parametrize(("value", "status"), [(float("nan"), "not_found"), ([1], "error")])
def test_an_item_of_a_record_that_is_no_text_costs_no_other(value, status):
    record = json.dumps({"filing_type": "10-K", "item_7": "\n".join(STEADY), "item_3": value})
    findings = extract("a.json", record.encode(), ["7", "3"]).findings
    assert (findings["7"].status, findings["3"].status) == ("found", status)
