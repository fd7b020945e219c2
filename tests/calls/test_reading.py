import io
import json
from dataclasses import astuple
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finsig.calls.reading.files import read_calls, read_parquet
from finsig.errors import Unreadable
from tests.transcripts import ANALYST, CHIEF, Call, as_csv, as_parquet

CALL = Call()
DATED = [
    *("seeking_alpha", "seeking_alpha_page", "motley_fool_page", "motley_fool_with_summary"),
    *("streetevents", "streetevents_xml", "hugging_face", "csv", "json_lines"),
]


def read_all(name, content):
    data = content if isinstance(content, bytes) else content.encode()
    return list(read_parquet(name, io.BytesIO(data)) if name.endswith(".parquet") else read_calls(name, data))


def read(name, content):
    (reading,) = read_all(name, content)
    return reading


def edited(*changes, name="call.txt"):
    text = CALL.seeking_alpha()[1].decode("cp1252")
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return read(name, text)


@pytest.mark.parametrize("layout", [*DATED, "motley_fool", "alpha_vantage"])
def test_every_layout_gives_the_same_call(layout):
    reading = read(*getattr(CALL, layout)())
    held_on = CALL.held_on if layout in DATED else None
    assert (reading.facts.ticker, reading.facts.period, reading.facts.held_on) == ("WICK", (2023, 2), held_on)
    assert list(map(astuple, reading.paragraphs)) == CALL.paragraphs


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_no_encoding_garbles_a_character(encoding):
    name, text = CALL.motley_fool()
    assert list(map(astuple, read(name, text.encode(encoding)).paragraphs)) == CALL.paragraphs


@pytest.mark.parametrize("label", [f"Q - {ANALYST}", f"{ANALYST} - Flint Capital LLC", "Ed O'Wick", "Ivo Unlisted"])
def test_a_speaker_is_known_however_the_name_is_given(label):
    asked = edited(f"\n{ANALYST}\r", f"\n{label}\r").paragraphs[-2]
    assert (asked.role, asked.text) == ("analyst", CALL.paragraphs[-2][-1])


@pytest.mark.parametrize("words", ["Thank You", "Thanks, Edmund", f"{ANALYST}?", "Good Morning", "Yes - And No."])
def test_short_speech_is_no_speaker(words):
    reading = edited("Prices are", f"{words}\nPrices are")
    assert [(one.speaker, one.text) for one in reading.paragraphs[-2:]] == [
        (CHIEF, words),
        (CHIEF, CALL.paragraphs[-1][-1]),
    ]


def test_questions_are_found_without_their_heading_and_a_call_may_have_none():
    assert list(map(astuple, edited("Question-and-Answer Session", "").paragraphs)) == CALL.paragraphs
    name, text = CALL.motley_fool()
    assert {one.part for one in read(name, text.partition("Questions &")[0]).paragraphs} == {"prepared"}


@pytest.mark.parametrize(
    ("changes", "held_on"),
    [
        (["Wickford Lamps", "Call Start: 16:30 January  1, 0000  5:30 PM ET\nWickford Lamps"], date(2023, 7, 25)),
        (["Q2 2023", "Q4 2023", "July 25", "January 25"], date(2024, 1, 25)),
        (["Q2 2023", "Q4 2024"], date(2024, 7, 25)),
        (["July 25, 2023", "July 25, 2003"], None),
        (["July 25", "July 00"], None),
    ],
)
def test_an_impossible_date_is_put_right_or_left_unknown(changes, held_on):
    assert edited(*changes).facts.held_on == held_on


def test_a_fiscal_year_may_run_ahead_of_the_calendar():
    facts = edited("Q2 2023", "Q1 2024").facts
    assert (facts.period, facts.held_on, facts.note) == ((2024, 1), date(2023, 7, 25), None)


def test_the_pages_title_outranks_a_first_line_copied_from_an_earlier_call():
    facts = edited(
        "Q2 2023", "Q2 2016", "WICK", "WICK.PK", name="Wickford (US) (WICK) CEO on Q2 2023 Results.txt"
    ).facts
    assert (facts.ticker, facts.period, facts.note) == ("WICK", (2023, 2), "the transcript's first line says 2016Q2")


@pytest.mark.parametrize(
    ("name", "ticker"),
    [("wick_2023q2.txt", "WICK"), ("BRK-B Q2 2023 earnings call.txt", "BRK.B"), ("Wickford_Q2_2023.txt", None)],
)
def test_a_name_gives_a_ticker_only_if_it_is_one(name, ticker):
    reading = read(name, CALL.motley_fool()[1])
    assert (reading.facts.ticker, reading.facts.period, bool(reading.reason)) == (ticker, (2023, 2), not ticker)


def test_a_tables_calendar_quarter_gives_way_to_the_fiscal_one_that_the_call_names():
    content = CALL.row()["content"].replace("Welcome, everyone.", "Welcome to the first quarter call.")
    assert read(*as_parquet([CALL.row(quarter="2023Q3", year=2024, content=content)])).facts.period == (2024, 1)


@pytest.mark.parametrize(
    "spelling", ["07/25/2023", "25/07/23", "25.7.2023", "Jul 25, 2023, 9:00 p.m. ET", "25-Jul-23", 20230725]
)
def test_a_table_may_spell_its_dates_as_it_likes(spelling):
    assert read(*as_csv([CALL.row(date=spelling)], "\t")).facts.held_on == date(2023, 7, 25)


def test_an_ambiguous_date_is_settled_by_the_others_or_named():
    unclear = CALL.row(date="08/07/2023")
    assert read_all(*as_csv([unclear, CALL.row(date="25/07/2023")]))[0].facts.held_on == date(2023, 7, 8)
    assert "row 1: the date 08/07/2023 may have the day or the month first" in read(*as_csv([unclear])).reason


def test_a_bad_row_spoils_no_other():
    lines = [
        json.dumps(CALL.row()),
        '{"symbol": "WI',
        json.dumps(CALL.row(content="Boil the eggs.")),
        json.dumps(CALL.row()),
    ]
    reasons = [one.reason and one.reason[:17] for one in read_all("calls.jsonl", "\n".join(lines))]
    assert reasons == [None, "row 2: it is no s", "row 3: the layout", None]


def test_speech_without_breaks_is_cut_into_paragraphs_and_loses_no_word():
    speech = " ".join(f"We opened store number {number} in the spring." for number in range(100))
    texts = [one.text for one in read(*Call(remarks=(speech,)).alpha_vantage()).paragraphs if one.part == "prepared"][
        1:
    ]
    assert (" ".join(texts), max(map(len, texts)) < 900, len(texts)) == (speech, True, 7)


def test_a_collectors_guess_at_an_alpha_vantage_date_is_not_taken():
    reply = json.loads(CALL.alpha_vantage()[1]) | {"earnings_date": "2023-05-01"}
    assert read("a.json", json.dumps(reply)).facts.held_on is None


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (("WICK_2023_Q2.txt", "Boil the eggs for five minutes."), "layout is none that finsig knows"),
        (
            ("WICK_2023_Q2.txt", "Ann Lee: We expect our\nsales to rise as the\nyear goes on.\n" * 9),
            "a paragraph a line",
        ),
        (("WICK_2023_Q2.pdf", b"%PDF-1.7 Operator"), "save a transcript as text"),
        (CALL.streetevents("Brief"), "an editor's summary"),
        (("a.xml", CALL.streetevents_xml()[1][:900]), "cut off"),
        (("a.txt", CALL.seeking_alpha()[1].partition(b"Operator")[0]), "stub"),
        (("a.txt", CALL.seeking_alpha()[1].replace(b"Q2 2023 Earnings", b"Lighting")), "no fiscal year and quarter"),
        (("a.json", '{"symbol": "WICK", "quarter": "2023Q2", "transcript": []}'), "stub"),
        (
            ("a.json", '{"Information": "Your key SECRET is over its limit"}'),
            "a refusal from Alpha Vantage, not a transcript$",
        ),
        (("a.csv", "name,price\nlamp,3"), "no header with a ticker"),
        (("a.parquet", b"PAR1"), "damaged"),
        (("a.txt", " \n"), "empty"),
        (("a.txt", "Operator: " + "Welcome. " * 300_000), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_for_sure_says_why(file, cause):
    with pytest.raises(Unreadable, match=cause):
        raise Unreadable(read(*file).reason)


@given(st.sampled_from([*DATED[:6], "motley_fool", "csv"]), st.data())
def test_a_file_with_a_piece_missing_gives_a_call_or_a_reason(layout, data):
    name, content = getattr(CALL, layout)()
    start = data.draw(st.integers(0, len(content)))
    try:
        readings = read_all(name, content[:start] + content[data.draw(st.integers(start, len(content))) :])
    except Unreadable:
        return
    assert all(bool(one.paragraphs) != bool(one.reason) for one in readings)


@pytest.mark.parametrize("layout", ["motley_fool", "csv", "seeking_alpha"])
@pytest.mark.parametrize("name", ["Lynn Good", "Jim Cash", None])
def test_a_name_may_be_a_common_word_or_unknown(layout, name):
    file, content = getattr(CALL, layout)()
    content = (content if isinstance(content, bytes) else content.encode()).replace(
        ANALYST.encode(), (name or "Unidentified Analyst").encode()
    )
    assert astuple(read(file, content).paragraphs[-2])[:2] == (name, "analyst")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", " "),
        lambda text: f"Wickford's second quarter\n{text}",
        lambda text: text.replace(f"{ANALYST}:", f"{ANALYST} - Flint Capital:").replace(f"{CHIEF}:", f"{CHIEF} (CEO):"),
    ],
    ids=["one line", "title", "labels"],
)
def test_a_cell_of_named_turns_gives_its_speakers(change):
    found = read(*as_csv([CALL.row(content=change(CALL.row()["content"]))])).paragraphs
    assert {astuple(one)[:3] for one in found} == {one[:3] for one in CALL.paragraphs}


def test_a_subheading_is_no_speaker_and_a_divisions_head_no_analyst():
    assert {one.speaker for one in edited("Demand for", "Capital Allocation\nDemand for").paragraphs} == {
        "Operator",
        CHIEF,
        ANALYST,
    }
    name, text = CALL.motley_fool()
    found = read(name, text.replace("Chief Executive Officer", "President -- Capital Markets")).paragraphs
    assert list(map(astuple, found)) == CALL.paragraphs


def test_streetevents_is_known_without_its_banner():
    name, text = CALL.streetevents()
    assert list(map(astuple, read(name, text.partition("\n")[2]).paragraphs)) == CALL.paragraphs


@pytest.mark.parametrize("name", ["Wickford Q2 2023 (FINAL).txt", "WICK_2023_Q2 (FY23).txt"])
def test_a_remark_in_brackets_is_no_ticker(name):
    assert edited(name=name).facts.ticker == "WICK"


@pytest.mark.parametrize("period", ["Q2 FY23", "F2Q23", "2Q 2023", "FY23 Q2", "Second Quarter Fiscal 2023"])
def test_a_period_may_be_spelt_in_many_ways(period):
    assert edited("Q2 2023", period).facts.period == (2023, 2)


def test_a_row_of_the_wrong_length_spoils_no_other_and_a_missing_date_is_unknown():
    name, content = as_csv([CALL.row(date="N/A")])
    first, *others = read_all(name, content + b"Total: 1 call\nWICK;2023;3;;Ann Lee: Sales rose; costs fell.")
    assert (first.reason, first.facts.held_on) == (None, None)
    assert [one.reason[7:27] for one in others] == ["the row is cut short", "the row has more cel"]


def dialogue(*lines):
    reading = read("WICK_2023_Q2.txt", "\n".join(["Operator: Welcome.", f"{CHIEF}: Sales rose.", *lines]))
    return [(paragraph.speaker, paragraph.text) for paragraph in reading.paragraphs[2:]]


@pytest.mark.parametrize("title", ["Chief Financial Officer", "CFO", "Sr. V.P., Finance and Treasurer"])
def test_a_title_after_a_comma_opens_a_turn(title):
    assert dialogue(f"Ida Snuffer, {title}: Costs fell.") == [("Ida Snuffer", "Costs fell.")]


def test_words_to_somebody_after_a_comma_open_no_turn():
    assert dialogue(said := "Ida Snuffer, I have two points: costs fell.") == [(CHIEF, said)]


@pytest.mark.parametrize(
    "marker", ["Unidentified Speaker", "[Unknown speaker]", "(Unidentified)", "UNKNOWN", "Speaker 2", "???"]
)
def test_an_unknown_speaker_has_a_turn_and_no_name(marker):
    assert dialogue(f"{marker}: Costs fell.") == [(None, "Costs fell.")]
    assert edited(f"\n{ANALYST}\r", f"\n{marker}\r").paragraphs[-2].speaker is None


def test_the_calls_date_counts_before_the_bylines():
    head = ["By Staff - Jul 28, 2023 at 12:01AM", "Wickford (WICK 1.1%)", "Q2 2023 Earnings Call", "Jul 27, 2023"]
    text = "\n".join([*head, "Prepared Remarks:", f"{CHIEF} -- Chief Executive Officer", "Sales rose."])
    assert read("call.txt", text).facts.held_on == date(2023, 7, 27)


def test_a_date_in_the_future_is_dropped_with_a_note():
    facts = read(*Call(2089).json_lines()).facts
    assert (facts.held_on, "lies in the future" in facts.note) == (None, True)


def test_one_byte_of_cp1252_harms_nothing_else_in_utf_8():
    name, text = CALL.motley_fool()
    stray = text.encode().replace("Today’s".encode(), "Today’s".encode("cp1252"))
    assert stray != text.encode()
    assert list(map(astuple, read(name, stray).paragraphs)) == CALL.paragraphs


def test_a_table_with_a_list_of_paragraphs_and_the_ticker_na():
    spoken = [{"paragraph_number": 1, "speaker": who, "content": text} for who, _, _, text in CALL.paragraphs]
    row = {"symbol": "NA", "fiscal_year": 2023, "fiscal_quarter": 2, "report_date": "2023-07-25", "transcripts": spoken}
    reading = read(*as_parquet([row]))
    assert (reading.facts.ticker, reading.facts.held_on) == ("NA", CALL.held_on)
    assert list(map(astuple, reading.paragraphs)) == CALL.paragraphs


@pytest.mark.parametrize("serial", [45132, "45132", "45132.708", "45132,708"])
def test_a_spreadsheets_serial_date(serial):
    assert read(*as_csv([CALL.row(date=serial)])).facts.held_on == CALL.held_on


@pytest.mark.parametrize("saved", [as_parquet, as_csv, lambda rows: ("calls.json", json.dumps(rows))])
def test_hives_folders_give_their_columns(saved):
    name, content = saved([{"quarter": 2, "content": CALL.row()["content"]}])
    facts = read(f"/calls/symbol=WCK%2FB/year=2023/{name}", content).facts
    assert (facts.ticker, facts.period) == ("WCK.B", (2023, 2))
