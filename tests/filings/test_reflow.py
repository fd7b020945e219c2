import pytest

from finsig.filings.reading.reflow import reflow
from finsig.text.markup import to_lines
from tests.factory import STEADY, long_mdna, wrap

BEFORE = "Our sales for the last two years were as follows:"
AFTER = "Sales rose because the winter was long and cold in all of our markets."


def prose(document):
    return reflow(to_lines(document)).split("\n\n")


@pytest.mark.parametrize("width", [45, 60, 72, 100])
def test_hard_wrapped_lines_are_rejoined(width):
    assert prose(wrap(STEADY, width)) == STEADY


def test_a_wrapped_line_of_figures_stays_in_its_sentence():
    text = "Net sales of our lanterns in the last three years amounted to\n$1,200, $1,350 and $1,410,\nrespectively."
    assert prose(wrap([*STEADY, text]))[-1] == " ".join(text.split())


def test_tags_inside_a_word_or_sentence_leave_no_trace():
    markup = "<p>Sa<b>les</b> were $<ix:nonFraction name='x'>4.2</ix:nonFraction>\n<font>million&nbsp;in all.</p>"
    assert prose(markup) == ["Sales were $4.2 million in all."]


@pytest.mark.parametrize(
    "furniture", ["12", "- 12 -", "<PAGE>   12", "12\n\nTable of Contents", "F-3", "Wick Co | 2023 Form 10-K | 12"]
)
@pytest.mark.parametrize("rest", ["the long winter.", "Wickford, our largest store."])
def test_furniture_in_mid_sentence_is_dropped(furniture, rest):
    first = "Sales rose in all of our markets, and most of all because of"
    assert prose(f"{first}\n\n{furniture}\n\n{rest}") == [f"{first} {rest}"]


@pytest.mark.parametrize("footer", ["{page}\n\nBrindlewick Lantern Co\n\n(Dollars in thousands)", "Brindlewick {page}"])
def test_a_running_header_is_known_by_its_repeats(footer):
    pages = [f"{text}\n\n{footer.format(page=page)}" for page, text in enumerate(long_mdna(5), start=11)]
    assert prose("\n\n".join([*pages, AFTER])) == [*long_mdna(5), AFTER]


def test_a_heading_that_repeats_away_from_page_breaks_stays():
    paragraphs = [part for text in long_mdna(4) for part in ("Net Sales", text)]
    assert prose(wrap(paragraphs)) == paragraphs


@pytest.mark.parametrize(
    "table",
    [
        "              2023     2022\n             -----    -----\nLanterns     $ 410    $ 380\nWicks      22     25",
        "2023 Change 2022 Lanterns 410 8 380 Wicks and other spare parts 22 (12) 25 Total net sales 432 7 405",
        "Year Ended December 31,\n\n2023\n\n2022\n\nLanterns\n\n410\n\n380\n\nSpare parts\n\n(22)\n\n1,025",
    ],
)
def test_a_table_in_text_is_dropped(table):
    assert prose(f"{BEFORE}\n\n{table}\n\nOutlook\n\n{AFTER}") == [BEFORE, "Outlook", AFTER]


def test_a_table_in_html_is_dropped_but_bullets_laid_out_as_one_are_kept():
    figures = "<tr><td></td><td>2023</td><td>2022</td></tr><tr><td><p>Lanterns</p></td><td>$</td><td>410</td></tr>"
    bullet = f"<tr><td>&nbsp;</td><td>&#8226;</td><td><div>{AFTER}</div></td></tr>"
    assert prose(f"<p>{BEFORE}</p><table>{figures}</table><table>{bullet}</table>") == [BEFORE, f"• {AFTER}"]


def test_preformatted_text_in_html_is_read_as_plain_text():
    assert prose(f"<html><body><pre>{wrap(STEADY)}</pre></body></html>") == STEADY


def test_scripts_styles_and_comments_are_not_text():
    hidden = (
        "<style>p { color: red }</style><script>if (a < b) alert('This is not a sentence.')</script><!-- <p>No. -->"
    )
    assert prose(f"<html>{hidden}<p>{AFTER}</p></html>") == [AFTER]
