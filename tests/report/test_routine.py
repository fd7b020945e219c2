"""Briefs, digests and searches."""

import json
import subprocess
import sys
from datetime import date

import pytest
from markdown_it import MarkdownIt

import finsig as api
from finsig import pipeline
from finsig.config.settings import load
from finsig.demo import CALL_SAMPLE
from finsig.errors import FinsigError
from finsig.report.sheet import Mark, Quote
from finsig.text.days import parse_day
from tests.factory import STEADY, Filing, save, yearly
from tests.lakes import new_lake

DOUBT = "These conditions raise substantial doubt about our ability to continue as a going concern."
MARKUP = "Our new lamp is sold as *Glow* [here](http://lamps.example) <b>by</b> @everyone for $5 or $6 in `shops`."
FILLING = [
    f"We opened a store in {town} that sells {ware}."
    for town, ware in zip(
        ("Wickford", "Flameby", "Tallowton", "Emberly"),
        ("wicks by the yard", "lamp oil", "glass chimneys", "brass hooks"),
        strict=True,
    )
]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder, other = tmp_path_factory.mktemp("routine"), {"cik": 9100002, "company": "Ashgrove Stoves Inc"}
    third = {"cik": 9100003, "company": "Cut Short Corp"}
    files = [
        *(yearly(year).submission() for year in (2021, 2022)),
        Filing(2023, [*yearly(2023).mdna, MARKUP, *FILLING], filed="20240305").submission(),
        Filing(2022, **other).submission(),
        Filing(2023, [*STEADY, DOUBT], **other).submission(),
        Filing(2022, **third).crawler(),
        Filing(2023, **third).crawler(
            item_7=" ".join(["and so it starts in the middle of a sentence.", DOUBT, *STEADY[1:3]])
        ),
    ]
    pipeline.run(load(lake=folder / "lake", filings=[save(folder / "in", *files)], buckets=2))
    return folder / "lake"


@pytest.fixture
def ask(finsig, demo_lake):
    return lambda *arguments, lake=demo_lake: json.loads(finsig(*arguments, "--lake", lake, "--format", "json")[1])


def test_a_brief_has_the_latest_reports_events_and_stories_with_last_years_words(finsig, demo_lake):
    out = finsig("brief", "quillhaven", "--lake", demo_lake)[1]
    assert all(part in out for part in ["10-K for 2007-12-31", "going concern", "$940.5", "was   ", "$2.1", "sec.gov"])
    assert len(out.splitlines()) <= 30


def test_a_brief_has_the_latest_guidance_against_the_one_before(finsig, ask, tmp_path):
    calls = sorted(CALL_SAMPLE.iterdir())[:2]
    pipeline.run(load(lake=tmp_path, calls=calls))
    (row,) = (row for row in ask("brief", "MRWF", lake=tmp_path) if row["metric"] == "revenue")
    assert (row["revision"], row["low"], row["prior_call_id"]) == ("lowered", 425e6, "MRWF-2023Q2")
    assert "lowered: $425 million to $435 million (was $" in finsig("brief", "mrwf", "--lake", tmp_path)[1]


def test_every_text_is_a_quotation(ask, demo_lake):
    lake = api.open_lake(demo_lake)
    whole = "\n".join(
        text for table in ("sections", "paragraphs") for text in lake.arrow(table, "text")["text"].to_pylist()
    )
    found = [*ask("brief", "mrwf", "quillhaven"), *ask("digest", "--since", "2000-01-01"), *ask("search", "recall")]
    assert {row["type"] for row in found} == {"story", "event", "guidance", "filing", "call"}
    assert all(row["company"] and row["cik"] and row["text"].strip("… ") in whole for row in found)


def test_a_digest_has_the_gravest_news_first_and_three_stories_a_company_and_counts_suspect_reports(finsig, ask, lake):
    found = ask("digest", "--since", "2024-01-01", lake=lake)
    assert [row["cik"] for row in found] == [9100002, 9100001, 9100001, 9100001]
    assert (found[0]["text"], found[0]["events"]) == (DOUBT, ["going concern"])
    assert "wrongly cut: 1 report (Cut Short Corp" in finsig("digest", "--since", "2024-01-01", "--lake", lake)[1]


def test_a_joint_filing_is_told_once_and_what_could_not_be_compared_is_not_called_quiet(finsig, tmp_path):
    reports = [Filing(2022), Filing(2023, [*STEADY, DOUBT])]
    copies = [one.crawler() for one in reports] + [one.crawler(cik="7", company="Partner Inc") for one in reports]
    named = [(f"{number}/{name}", text) for number, (name, text) in enumerate(copies)]
    amendment = Filing(2023, form="10-K/A", filed="20240601", serial=2).submission()
    pipeline.run(load(lake=tmp_path / "lake", filings=[save(tmp_path / "in", *named, amendment)], buckets=1))
    lake = api.open_lake(tmp_path / "lake")
    told = str(lake.digest("2024-03-01", "2024-03-01"))
    assert (told.count(DOUBT), "Filed together with" in told) == (1, True)
    assert "quiet" not in str(lake.digest("2024-06-01"))
    assert "10-K/A" in str(lake.brief("Brindlewick"))


def test_a_digest_keeps_to_its_days_and_ends_with_guidance(finsig, ask, lake, demo_lake):
    assert {row["cik"] for row in ask("digest", "--since", "March 5, 2024", "--until", "20240305", lake=lake)} == {
        9100001
    }
    assert "It was quiet" in finsig("digest", "--since", "2024-03-06", "--lake", lake)[1]
    assert ask("digest", "--since", "2024-03-06", lake=lake) == []
    found = ask("digest", "--since", "2023-11-01")
    assert [row["type"] for row in found[:4]] == ["story", "story", "story", "guidance"]
    assert found[3]["revision"] == "lowered"


def test_a_filings_words_and_a_phrase_stay_text(finsig, lake, tmp_path):
    phrase = "as *Glow* [here](http://lamps.example) <b>by</b>"
    markdown = finsig("search", phrase, "--lake", lake, "--format", "markdown")[1]
    tokens = [
        child for token in MarkdownIt("gfm-like", {"linkify": False}).parse(markdown) for child in token.children or ()
    ]
    assert {token.type for token in tokens} <= {"text", "strong_open", "strong_close"}
    assert MARKUP in "".join(token.content for token in tokens)
    finsig("search", phrase, "--lake", lake, "--out", tmp_path / "found.html")
    assert "&lt;b&gt;by" in (page := (tmp_path / "found.html").read_text()) and "<b>by" not in page
    for odd in ["x' OR 1=1 --", "(", "\\", "%", ".*", "show problems"]:
        assert "Nothing was found" in finsig("search", "--lake", lake, "--", f"lamp {odd}")[1]


def test_a_search_says_when_a_company_first_used_the_phrase_whatever_the_filters(finsig, ask, demo_lake):
    (first, *_) = found = ask("search", "RECALL", "--since", "2024-01-01", "--form", "10-k")
    assert ({row["form"] for row in found}, first["date"]) == ({"10-K"}, "2024-03-12")
    assert (first["first_used"], first["first_used_in"]) == ("2023-08-03", "MRWF-2023Q2")
    assert "First used in the call on Q2 2023" in finsig("search", "recall", "--lake", demo_lake)[1]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["going-concern"], {"10-K"}),
        (["going concern", "--company", "mrwf"], set()),
        (["going concern", "--event", "going concern"], {"10-K"}),
        (["going concern", "--event", "recall"], set()),
        (["recall", "--until", "2023-12-31"], {"call"}),
        (["recall", "--form", "call"], {"call"}),
        (["pasteurizer", "--form", "call"], {"call"}),
        (["ecall"], set()),
        (["recall", "--company", "mrwf,quillhaven", "--form", "10-Q"], {"10-Q"}),
    ],
)
def test_a_search_has_filters_and_finds_whole_words(ask, arguments, expected):
    assert {row["form"] for row in ask("search", *arguments)} == expected


def test_an_analysts_question_is_no_use_by_the_company(ask):
    (row,) = ask("search", "draw on the credit line", "--form", "call")
    assert (row["role"], row["first_used"]) == ("analyst", None)


def test_python_gives_the_same(finsig, ask, demo_lake):
    lake = api.open_lake(demo_lake)
    for answer, arguments in [
        (lake.brief(9900001), ["brief", "9900001"]),
        (lake.digest(date(2023, 1, 1)), ["digest", "--since", "2023-01-01"]),
        (
            lake.search("recall", company="mrwf", form="10-K"),
            ["search", "recall", "--company", "mrwf", "--form", "10-K"],
        ),
    ]:
        assert json.loads(answer.render("json")) == ask(*arguments)
        assert (str(answer), len(answer.pandas())) == (finsig(*arguments, "--lake", demo_lake)[1], len(answer))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["brief", "nobody"], "no company"),
        (["digest", "--since", "2024-02-30"], "YYYY-MM-DD"),
        (["digest", "--since", "2024-03-02", "--until", "2024-03-01"], "after its last day"),
        (["digest", "--format", "pdf"], "choose from"),
        (["search", " "], "empty"),
        (["search", "a" * 2000], "over the limit"),
        (["search", "lamp", "--event", "party"], "no event named"),
        (["search", "lamp", "--form", "8-K"], "choose from"),
    ],
)
def test_a_mistake_gets_one_line(finsig, lake, arguments, message):
    (line,) = finsig(*arguments, "--lake", lake, status=1)[2].splitlines()
    assert message in line


@pytest.mark.parametrize("arguments", [["brief", "x"], ["digest"], ["search", "x"], ["report"]])
def test_an_empty_lake_gets_one_line(finsig, tmp_path, arguments):
    new_lake(tmp_path)
    (line,) = finsig(*arguments, "--lake", tmp_path, status=1)[2].splitlines()
    assert "no filings or calls yet" in line


@pytest.mark.parametrize(
    "text", ["2024-03-25", "2024/3/25", "20240325", "25.03.2024", "3/25/2024", "25 Mar 2024", "6d"]
)
def test_a_day_may_be_spelt_in_any_way_that_has_one_meaning(set_today, text):
    set_today(date(2024, 3, 31))
    assert parse_day("since", text) == date(2024, 3, 25)


@pytest.mark.parametrize("text", ["03/04/2024", "2024", "March 2024", "March 5", "", "soon", "9" * 30])
def test_a_day_that_is_in_doubt_is_refused(text):
    with pytest.raises(FinsigError, match="YYYY-MM-DD"):
        parse_day("since", text)


def test_a_long_quote_is_cut_around_its_mark():
    text = " ".join(["before"] * 50 + ["recall"] + ["after"] * 50)
    clipped = Quote("", text, [Mark(350, 356)]).clipped(60)
    assert [piece for piece, level in clipped.runs if level] == ["recall"]
    assert (clipped.text[0], clipped.text[-1], len(clipped.text) < 80) == ("…", "…", True)


def test_no_reading_command_starts_a_jvm_or_imports_a_model(demo_lake, tmp_path):
    script = """
import contextlib, sys
from finsig.cli import main
for arguments in (["brief", "mrwf"], ["digest", "--since", "2023-01-01"], ["search", "recall"], ["report", "--all"]):
    with contextlib.suppress(SystemExit):
        main([*arguments, "--lake", sys.argv[1]])
print(sorted({"torch", "pyspark", "spacy", "pandas", "great_expectations"} & sys.modules.keys()))
"""
    done = subprocess.run([sys.executable, "-c", script, demo_lake], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stderr, done.stdout.splitlines()[-1]) == ("", "[]")
