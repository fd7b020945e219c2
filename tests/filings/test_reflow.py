import pytest

from finsig.filings.reading.loss import lost_prose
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


@pytest.mark.parametrize(
    ("document", "sentence"),
    [
        (
            "<p>The board allowed us to buy back $8 million of shares — $3 million in March, and $5</p><p>37</p>"
            "<p>Table of Contents</p><p>million in May.</p>",
            "The board allowed us to buy back $8 million of shares — $3 million in March, and $5 million in May.",
        ),
        (
            "- -   Wick royalties came to $2 million in 2023 against only $1\n      million in the year before.",
            "Wick royalties came to $2 million in 2023 against only $1 million in the year before.",
        ),
        (
            f"{wrap(STEADY)}\nThe table below lists the payments that we have promised as of December\n31, 2023:",
            "The table below lists the payments that we have promised as of December 31, 2023:",
        ),
        (
            "<p>Takings at our own stores rose $17 million, or 6.2%, and those of the wick</p>"
            "<p>counters rose more. We had more visitors in every month of the year but one,</p>"
            "<p>and each spent a little more. We leave out the stores of our former Harbour</p><p>Division.</p>",
            "but one, and each spent a little more. We leave out the stores of our former Harbour Division.",
        ),
        (
            "<p>The fees that we pay to the agents of those stores are</p><p>5 Agents also keep any tips.</p>"
            "<p>62</p><p>based on a rate for each order.</p>",
            "The fees that we pay to the agents of those stores are based on a rate for each order.",
        ),
        (
            f"{wrap(STEADY)}\nSales of wicks in the last two years were $41.2 million, $39.8 million\n"
            "and    $37.0    million,    and    most    of    the    rise    came    from\nnew dealers.",
            "and $37.0 million, and most of the rise came from new dealers.",
        ),
        (
            '<p><span>Our loan</span><span style="padding-left:4pt">matures in June of next year.</span></p>',
            "Our loan matures in June of next year.",
        ),
        ("<p>Our debt was $310<sup>3</sup> million at the end of the year.</p>", "$310 (3) million"),
        (
            f"{wrap(STEADY)}\nWe have enough cash for all of our needs, and that includes the short-\nand long-term.",
            "short- and",
        ),
    ],
)
def test_no_prose_is_dropped_broken_or_glued(document, sentence):
    lines = to_lines(document)
    assert sentence in (text := reflow(lines))
    assert lost_prose(lines, text) == []


def test_a_text_without_line_breaks_loses_its_tables_and_keeps_its_sentences():
    table = "Net sales 431 455 470 Operating income 12 47 51"
    assert prose(f"{STEADY[1]} {table} {AFTER} {table} {STEADY[2]} 27") == [STEADY[1], AFTER, f"{STEADY[2]} 27"]


def test_a_sentence_that_closes_several_pages_is_no_footer():
    sentences = [f"These changes lowered our margin, which was {margin}% for the year." for margin in (11, 12, 13)]
    assert prose("\n\n".join(f"{text}\n\n{page}" for page, text in enumerate(sentences, 20))) == sentences


def test_the_measure_of_lost_prose_counts_a_dropped_sentence_and_no_table():
    section = f"{BEFORE}\n\nSecurities sold but not yet purchased, at fair value\t410\t380\n\n{AFTER}\n\n12\n"
    assert lost_prose(section, f"{BEFORE}\n\n{AFTER}") == []
    assert lost_prose(section, BEFORE) == [AFTER]
