from datetime import UTC, date, datetime

import pytest

from finsig import read_filing
from finsig.errors import NotAnnual, Unreadable
from finsig.filings.reading.extract import extract
from finsig.filings.reading.identity import Identity
from tests.factory import STEADY, Filing, as_html, save, wrap

LAYOUTS = ["submission", "sraf", "sraf_2024", "document", "text_document", "crawler"]


def read(file, items=("7",), encoding="utf-8"):
    name, content = file
    return extract(f"/data/{name}", content.encode(encoding), items)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_text_and_identity(layout):
    filing = Filing()
    report = read(getattr(filing, layout)())
    who = report.identity
    assert report.findings["7"].text == "\n\n".join(STEADY)
    assert (who.cik, who.accession, who.company, who.form) == (filing.cik, filing.accession, filing.company, "10-K")
    assert (who.filed, who.period_end, report.filing_year) == (date(2024, 3, 1), date(2023, 12, 31), 2024)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(encoding, line_end):
    sentence = "The company’s “Café” lantern — our oldest — sold for £12 in the period."
    name, text = Filing(mdna=[sentence]).text_document()
    assert read((name, text.replace("\n", line_end)), encoding=encoding).findings["7"].text == sentence


def test_read_filing_reads_risk_factors_from_disk(tmp_path):
    filing = Filing()
    name, _ = file = filing.submission()
    report = read_filing(save(tmp_path, file) / name, items=["7", "1A"])
    assert report.findings["1A"].text == filing.risks


@pytest.mark.parametrize(("filed", "hour"), [("20240301", 21), ("20240701", 20)])
def test_acceptance_time_is_new_york_time(filed, hour):
    accepted = read(Filing(filed=filed).submission()).identity.accepted_at
    assert accepted == datetime(2024, int(filed[4:6]), 1, hour, 30, tzinfo=UTC)


def test_the_filer_that_the_file_is_named_for_wins_over_the_first():
    name, text = Filing().submission(other_filers=[(9100777, "Brindlewick Holdings")])
    assert read((name, text)).identity.company == "Brindlewick Lantern Co"
    assert read(("download.txt", text)).identity.cik == 9100777


def test_a_period_that_is_the_filing_date_gives_way_to_the_cover():
    assert read(Filing(period="20240301").submission()).identity.period_end == date(2023, 12, 31)


def test_inline_xbrl_identifies_a_bare_document_and_its_hidden_facts_are_not_text():
    def fact(name, value):
        return f'<ix:nonNumeric contextRef="c" name="dei:{name}">{value}</ix:nonNumeric>'

    cover = [
        f'<div style="display:none"><ix:header>{fact("EntityCentralIndexKey", "0009100001")}</ix:header></div>',
        f"<p>FORM {fact('DocumentType', '10-K')}</p>",
        f"<p>{fact('DocumentPeriodEndDate', fact('CurrentFiscalYearEndDate', 'June&#160;30') + ', 2023')}</p>",
        f"<p>{fact('EntityRegistrantName', 'Wick &amp; Flame, Inc.')}</p>",
    ]
    signed = ["The registrant has duly caused this report to be signed.", "Date: August 9, 2023"]
    document = as_html(cover + Filing(appendix=signed).paragraphs[4:])
    report = read(("wick-20230630.htm", document))
    accession = report.identity.accession
    assert report.identity == Identity(9100001, accession, "Wick & Flame, Inc.", "10-K", period_end=date(2023, 6, 30))
    assert report.filing_year == 2023
    assert accession == read(("copy.htm", document.replace("\n", "\r\n"))).identity.accession
    assert accession != read(("copy.htm", document.replace(", 2023", ", 2022"))).identity.accession


def test_the_folders_of_sec_edgar_downloader_identify_a_document():
    filing = Filing()
    report = read((f"sec-edgar-filings/0009100001/10-K/{filing.accession}/primary-document.html", filing.document()[1]))
    assert (report.identity.cik, report.identity.accession, report.filing_year) == (9100001, filing.accession, 2024)


def test_a_name_dated_by_the_period_gives_no_filing_date():
    assert read(("9100001/20231231_annual.htm", Filing().document()[1])).identity.filed is None


@pytest.mark.parametrize(
    ("spelling", "form"),
    [("10-K405", "10-K405"), ("10KSB", "10-KSB"), ("10-ksb", "10-KSB"), ("10-KT", "10-KT"), ("10KSB/A", "10-KSB/A")],
)
def test_annual_forms_in_any_spelling(spelling, form):
    assert read(Filing(form=spelling).sraf()).identity.form == form


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_quarterly_report_is_skipped(layout):
    with pytest.raises(NotAnnual, match="form 10-Q"):
        read(getattr(Filing(form="10-Q"), layout)())


@pytest.mark.parametrize(
    "file", [("notes.txt", "Buy milk and eggs on the way home."), ("tickers.json", '{"0": 1}'), ("list.json", "[1]")]
)
def test_an_unrelated_file_is_skipped(file):
    with pytest.raises(NotAnnual, match="not a filing"):
        read(file)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [("a.txt", b"", "empty"), ("a.txt", bytes(range(256)) * 40, "binary"), ("a.json", b'{"cik": "1", "ite', "cut off")],
)
def test_a_damaged_file_says_how(name, content, reason):
    with pytest.raises(Unreadable, match=reason):
        extract(name, content)


@pytest.mark.parametrize("layout", LAYOUTS[:-1])
@pytest.mark.parametrize("last_words", ["Our glass comes", "since the company"])
def test_a_file_cut_off_in_or_before_the_item_gives_no_text(layout, last_words):
    name, text = getattr(Filing(), layout)()
    finding = read((name, text[: text.index(last_words)])).findings["7"]
    assert finding.text is None
    assert finding.status == "error" or (layout, last_words) == ("text_document", "since the company")


def test_an_error_page_under_a_filings_name_is_an_error():
    finding = read((Filing().sraf()[0], as_html(["Request Rate Threshold Exceeded"]))).findings["7"]
    assert (finding.status, finding.text) == ("error", None)


def test_wrappers_and_attachments_of_old_submissions_are_skipped():
    attachment = "begin 644 logo.jpg\n" + "M_]C_X``02D9)1@`!`0$`8`!@``#_\n" * 500 + "end"
    name, text = Filing(1994, exhibits={"GRAPHIC": attachment, "EX-13": attachment}).submission(render=wrap)
    text = "-----BEGIN PRIVACY-ENHANCED MESSAGE-----\nProc-Type: 2001,MIC-CLEAR\n\n" + text.replace("SEC-", "IMS-")
    report = read((name, text))
    assert (report.layout, report.findings["7"].text) == ("submission", "\n\n".join(STEADY))


def test_notes_appended_to_a_supplied_item_are_not_part_of_it():
    rule = "-" * 80
    item = "\n".join([*STEADY, "", rule, "CROSS-REFERENCES", rule, "[See Note 2]:", "Another company leases cranes."])
    assert read(Filing().crawler(item_7=item)).findings["7"].text == "\n\n".join(STEADY)


def test_a_supplied_item_that_starts_at_a_running_header_is_in_doubt():
    finding = read(Filing(heading="Item 7. Management's Discussion and Analysis (Continued)").crawler()).findings["7"]
    assert "running header" in finding.doubt
    assert read(Filing().crawler()).findings["7"].doubt is None


@pytest.mark.parametrize("spelling", ["2024-03-21", "20240321", "03/21/2024", "21.03.2024", "March 21, 2024"])
def test_dates_in_json_may_be_spelt_in_any_clear_way(spelling):
    assert read(Filing().crawler(filing_date=spelling)).identity.filed == date(2024, 3, 21)


@pytest.mark.parametrize(("spelling", "cause"), [("03/01/2024", "day first or month first"), ("soon", "not a date")])
def test_an_unclear_date_in_json_is_refused(spelling, cause):
    with pytest.raises(Unreadable, match=cause):
        read(Filing().crawler(filing_date=spelling))


@pytest.mark.parametrize("form", ["10-K / A", "10-K (Amendment No. 1)", "10-K/A Amendment No. 2"])
def test_the_cover_tells_an_amendment(form):
    assert read(Filing(form=form).document()).identity.form == "10-K/A"


@pytest.mark.parametrize("folder", ["01", "2024", "20240301"])
def test_a_folder_named_for_a_date_is_no_cik(folder):
    assert read((f"{folder}/annual.htm", Filing().document()[1])).identity.cik is None


def test_a_header_that_still_has_last_years_period_gives_way_to_the_cover():
    assert read(Filing(period="20221231").submission()).identity.period_end == date(2023, 12, 31)


@pytest.mark.parametrize(
    ("path", "cik"),
    [
        ("202312/a.htm", None),
        ("122023/a.htm", None),
        ("202403/20240301_a.htm", None),
        ("200406/20240301_a.htm", 200406),
    ],
)
def test_a_folder_named_for_a_month_is_a_cik_only_if_the_file_is_of_another_time(path, cik):
    assert read((path, Filing().document()[1])).identity.cik == cik


def test_a_header_whose_period_is_the_day_of_signing_gives_way_to_the_cover():
    assert read(Filing(period="20240227").submission()).identity.period_end == date(2023, 12, 31)


@pytest.mark.parametrize(
    "cover",
    [
        ["Wick Works, Inc.", "(Debtor-in-Possession)", "(Exact name of registrant as specified in its charter)"],
        ["Wick Works, Inc.", "A Delaware Corporation", "(Exact name of the registrant)"],
        ["Wick Works, Inc. (Exact name of registrant as specified in its charter)"],
        ["Wick Works, Inc.", "A Delaware Corporation"],
    ],
)
def test_the_cover_gives_the_companys_name(cover):
    paragraphs = Filing().paragraphs
    assert read(("a.htm", as_html([*paragraphs[:2], *cover, *paragraphs[4:]]))).identity.company == "Wick Works, Inc."


def test_an_amendment_that_has_only_part_iii_omits_the_mdna():
    part_iii = ["FORM 10-K/A", "Item 11. Executive Compensation", "We paid our officers more than last year."]
    assert read(("a.htm", as_html([*part_iii, "SIGNATURES"]))).findings["7"].status == "absent"


@pytest.mark.parametrize(
    ("supplied", "doubt"),
    [
        (["Item 7. Management's Discussion and Analysis—Liquidity.” Our leases are long.", *STEADY], "a reference"),
        (["and rose again in the autumn of the year.", *STEADY], "middle of a sentence"),
        (["A warm winter could adversely affect our sales."] * 20, "like the risk factors"),
        ([*STEADY, "Name: us-gaap_Assets Namespace Prefix: us-gaap_ It is the sum of all of the assets."], "XBRL"),
    ],
)
def test_another_tools_wrong_cut_is_in_doubt(supplied, doubt):
    finding = read(Filing().crawler(item_7="\n".join(supplied))).findings["7"]
    assert doubt in finding.doubt
    assert "sum of all" not in finding.text
