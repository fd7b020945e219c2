"""No input crashes or hangs the parser, and its offsets are always valid."""

import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finsig import compare_texts
from finsig.errors import NotAnnual, Unreadable
from finsig.filings.reading.extract import extract
from finsig.text.lexicon import word_set
from finsig.text.sentences import segment
from tests.factory import MDNA_HEADING, STEADY, Filing

PIECES = [
    *word_set("<p> </p> <td> <tr> <table> <pre> </pre> <br> <li> <!-- <PAGE> <EX-13> <TEXT> &nbsp; &#0; &#xD800; &#5;"),
    *word_set("• o - -- . , ; : $ % ( ) “ 12 (1) 1,200 2023 U.S. Inc. The and İ ² ٣ 😀 Overview SIGNATURES"),
    *["\n", "\n\n", " ", "      ", "\t", "\f", "\x00", "Table of Contents", "Item 8.", "Risk Factors", "Omitted."],
    *["<DOCUMENT>\n<TYPE>EX-13\n", "incorporated by reference", MDNA_HEADING, *STEADY],
]
REPEATED = [
    *["<div>", "<a ", "<!--x-->", "<tr><td>1<td>2", " ", "\n", ".", ". ", "1 ", "1,", "a", "-", "(", "word "],
    *["A\n\n1\n\n", "\nItem 7", f"\n\n{MDNA_HEADING}\n", "\n\nFinancial Review\n\n", "\n\nBalance Sheet\n\n"],
    *["and so\n\nLabel\n\n", "Total 1 2 3 Sales ", "consolidated\n", "<span margin-left:2 "],
]
soup = st.lists(st.sampled_from(sorted(PIECES)) | st.text(max_size=4), max_size=40).map("".join)
layouts = st.sampled_from(["submission", "sraf", "sraf_2024", "document", "text_document", "crawler"])


def check(name, data):
    with suppress(NotAnnual, Unreadable):
        for finding in extract(name, data, ["7", "1A"]).findings.values():
            assert bool(finding.text) == (finding.status == "found") == (finding.reason is None)
            text, previous_end = finding.text or "", 0
            text.encode()
            for found in segment(text):
                assert previous_end <= found.start < found.end <= len(text)
                assert text[found.start : found.end] == text[found.start : found.end].strip()
                previous_end = found.end


@given(layouts, soup)
def test_anything_inside_the_item(layout, junk):
    name, text = getattr(Filing(mdna=[STEADY[1], junk, STEADY[2]]), layout)()
    check(name, text.encode(errors="replace"))


@given(layouts, soup, st.floats(0, 1), st.integers(0, 3000))
def test_any_stretch_of_a_filing_replaced(layout, junk, where, length):
    name, text = getattr(Filing(), layout)()
    at = int(where * len(text))
    check(name, (text[:at] + junk + text[at + length :]).encode(errors="replace"))


@given(st.binary(max_size=300))
def test_any_bytes(data):
    check(Filing().sraf()[0], data)


@given(soup, soup)
def test_any_two_texts_compare(before, now):
    assert all(0 <= signal.importance <= 1 for signal in compare_texts(before, now).signals)
    assert compare_texts(now, now).signals == []


@pytest.mark.parametrize("layout", ["document", "text_document", "sraf_2024"])
@pytest.mark.parametrize("unit", REPEATED)
def test_repetition_takes_no_quadratic_time(layout, unit):
    """Linear work on 300 kB takes about a second, and quadratic work takes minutes."""
    name, text = getattr(Filing(), layout)()
    data = text.replace("Our glass", f"Our {unit * (300_000 // len(unit))} glass").encode()
    segment("Loads spaCy before the clock starts.")
    started = time.process_time()
    check(name, data)
    assert time.process_time() - started < 20
