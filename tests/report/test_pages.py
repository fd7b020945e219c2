"""The report, in a real browser."""

import json
import shutil
from datetime import date

import pytest
from playwright.sync_api import expect

from finsig import pipeline
from finsig.config.settings import load
from finsig.report.plots import annual_changes
from tests.factory import STEADY, Filing, save
from tests.lakes import rows

LATEST, EARLIER = "#report=0009900001-08-000001&item=7", "#report=0009900001-07-000001&item=7"
OF_LATEST = "filing_year = 2008"


def visible(page, selector):
    return page.locator(f"{selector} >> visible=true").all_inner_texts()


def shows(page, selector, text):
    expect(page.locator(f"{selector} >> visible=true").first).to_contain_text(text)


def test_a_page_opens_on_the_brief_which_leads_to_the_story_and_its_paragraph(visit):
    page = visit("quillhaven")
    assert visible(page, "[aria-current]") == ["Brief"]
    edgar = "https://www.sec.gov/Archives/edgar/data/9900001/000990000108000001/0009900001-08-000001-index.htm"
    assert page.get_by_text("on EDGAR").first.get_attribute("href") == edgar
    page.locator("main article", has_text="we were in compliance").locator("a").first.click()
    shows(page, ".open .sides", "not in compliance")
    assert len(visible(page, ".open .redline span")) > len(visible(page, ".open .chosen")) > 0
    page.get_by_text("Show it in the whole text").click()
    shows(page, ".content > .redline .chosen", "")
    expect(page.locator(".chosen", has_text="in compliance")).to_be_in_viewport()


def test_stories_are_ranked_and_shaded_with_last_year_beside_this_year(visit, demo_lake):
    page = visit("quillhaven", at=LATEST)
    expected = rows(demo_lake, "stories", "rank, coalesce(text, prior_text)", OF_LATEST)
    shown = visible(page, ".story .sides > :last-child")
    assert all(text.endswith(told) for text, (_, told) in zip(shown, expected, strict=True))
    story = page.locator(".story", has_text="940.5").first
    was, now = (story.locator(side).bounding_box() for side in (".was", ".now"))
    assert (was["y"] == now["y"], was["x"] < now["x"]) == (True, True)
    assert "$940.5" in " ".join(story.locator(".now :is(.m2, .m3)").all_inner_texts())
    assert story.locator(".amount").inner_text() == "$2.1 million → $940.5 million (×448)"


def test_a_new_sentence_has_only_its_few_telling_words_shaded(visit):
    sentence = visit("quillhaven", at=LATEST).locator(".story .new", has_text="substantial doubt").first
    marked = " ".join(sentence.locator("mark").all_inner_texts())
    assert "going concern" in marked
    assert len(marked.split()) <= len(sentence.inner_text().split()) / 3


def test_the_address_decides_the_view_through_a_reload_back_and_forward(visit):
    page = visit("quillhaven", at=EARLIER)
    shows(page, "h2", "MD&A for 2006-12-31")
    page.get_by_label("Redline").check()
    shows(page, ".content > .redline", "")
    page.get_by_label("Report").select_option(index=0)
    shows(page, "h2", "MD&A for 2007-12-31")
    page.go_back()
    page.reload()
    shows(page, "h2", "MD&A for 2006-12-31")
    assert (page.get_by_label("Report").input_value(), page.get_by_label("Redline").is_checked()) == (
        "0009900001-07-000001/7",
        True,
    )
    page.go_back()
    expect(page.get_by_label("Stories")).to_be_checked()
    assert visible(page, ".story")
    page.go_forward()
    expect(page.get_by_label("Redline")).to_be_checked()


def test_the_redline_has_the_whole_text_and_its_filters_leave_only_what_they_count(visit, demo_lake):
    page = visit("9900001", at=f"{LATEST}&view=redline")
    assert ("$2.1" in visible(page, "del"), "$940.5" in visible(page, "ins")) == (True, True)
    page.evaluate("document.querySelectorAll('del').forEach(one => one.remove())")
    shown = [" ".join(text.split()) for text in visible(page, ".redline span") if text.strip()]
    assert shown == [text for _, text in rows(demo_lake, "segments", "segment_id, text", OF_LATEST)]

    page.locator("[value=new]").check()
    for heading, where in [("", "true"), ("Results of Operations", "heading = 'Results of Operations'")]:
        page.get_by_label("Heading").select_option(heading)
        new = rows(demo_lake, "signals", "segment_id, text", f"{OF_LATEST} AND change = 'new' AND {where}")
        expect(page.locator(".redline span")).to_have_text([text for _, text in new])
        assert page.locator("[value=new] + output").inner_text() == str(len(new))


def test_the_calls_open_on_guidance_and_claims_are_filtered_by_what_was_stated(visit):
    page = visit("mrwf")
    page.get_by_role("link", name="Calls").click()
    shows(page, "figcaption", "Revenue, for a year")
    assert "Q4 2023" in visible(page, "tbody th")[0]
    page.locator("svg rect.lowered").first.click()
    shows(page, "details[open]", "between $425 million and $435 million")
    shows(page, "tr:has(details[open])", "$425 million to $435 million lowered")
    page.get_by_role("link", name="Forward-looking claims").click()
    page.get_by_label("Claims that state").select_option("free cash flow")
    expect(page.locator("article >> visible=true")).to_have_count(3)
    assert all("expect free cash flow" in text for text in visible(page, "article"))
    assert {text[0] for text in visible(page, "td .predicted")} == {"○"}


def test_the_timeline_has_reports_calls_and_events_with_the_latest_first(visit):
    page = visit("mrwf", at="#view=timeline")
    days = visible(page, "time")
    assert (days == sorted(days, reverse=True), len(days), page.locator("svg rect.hatched").count()) == (True, 8, 2)
    assert {"recall", "revenue lowered"} <= set(visible(page, ".tag"))
    page.locator(".tag", has_text="recall").first.click()
    shows(page, ".open", "recall")


def test_the_plot_names_years_of_53_weeks_rightly_and_keeps_gaps():
    ends = [date(2023, 12, 30), date(2022, 1, 1), date(2021, 1, 2), date(2019, 12, 28)]
    years = annual_changes([{"item": "7", "form": "10-K", "pairing": "paired", "period_end": end} for end in ends])
    assert {year: row and row["period_end"].year for year, row in years.items()} == {
        2019: 2019,
        2020: 2021,
        2021: 2022,
        2022: None,
        2023: 2023,
    }


def test_the_index_opens_on_the_digest_and_leads_to_a_years_biggest_changer(visit):
    page = visit("--all")
    assert (visible(page, "[aria-current]"), "recall" in " ".join(visible(page, "main"))) == (["Digest"], True)
    page.get_by_label("Search").fill("mrwf")
    assert [text.split()[0].title() for text in visible(page, "li")] == ["Marrowfield"]
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("")
    page.get_by_role("link", name="By year").click()
    page.get_by_label("Filed in").select_option("2007")
    shows(page, "article", "filed 2007")
    page.locator("article a >> visible=true").click()
    shows(page, "h2", "MD&A for 2006-12-31")
    assert visible(page, ".open")


@pytest.mark.parametrize("order", [[[], ["quillhaven"]], [["quillhaven"], []]])
def test_pages_link_to_each_other_in_whichever_order_they_are_written(finsig, demo_lake, tmp_path, order):
    for arguments in order:
        finsig("report", *arguments, "--lake", demo_lake, "--out", tmp_path)
    index = (tmp_path / "index.html").read_text()
    assert ('href="cik-9900001.html"' in index, 'href="cik-9900002' in index) == (True, False)
    assert 'href="index.html"' in (tmp_path / "cik-9900001.html").read_text()


def test_nothing_is_wider_than_a_phone(visit):
    views = [f"view={name}" for name in ("brief", "guidance", "claims", "timeline")]
    views += [f"report=0009900002-24-000001&item=7&{more}" for more in ("story=s5", "view=redline")]
    for arguments, addresses in [(["mrwf"], views), ([], ["view=digest", "view=years", "view=coverage", "q=a"])]:
        page = visit(*arguments)
        page.set_viewport_size({"width": 390, "height": 800})
        for address in addresses:
            page.goto(f"{page.url.partition('#')[0]}#{address}")
            page.reload()
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, address


def test_a_former_name_is_found_and_a_sentence_that_leans_on_another_comes_with_it(visit, tmp_path):
    leaning = "Sales of wicks fell sharply. This decrease was due to the loss of our largest customer, Tallow Stores."
    before = Filing(2022, [*STEADY, "Sales of wicks fell sharply."], company="Old Glow Inc")
    pipeline.run(
        load(
            lake=tmp_path / "lake",
            filings=[save(tmp_path / "in", before.crawler(), Filing(2023, [*STEADY, leaning]).crawler())],
        )
    )
    assert visible(visit(lake=tmp_path / "lake", at="#q=old+glow"), "li a") == ["Brindlewick Lantern Co"]
    page = visit("glow", lake=tmp_path / "lake")
    assert " ".join(visible(page, "blockquote")) == leaning
    page.get_by_role("link", name="Reports").click()
    shows(page, ".story blockquote", leaning)


@pytest.mark.parametrize(
    ("media", "scheme", "is_dark"), [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)]
)
def test_it_is_legible_in_light_in_dark_and_in_print(visit, media, scheme, is_dark):
    page = visit("quillhaven", at=LATEST)
    page.emulate_media(media=media, color_scheme=scheme)
    ink, paper = (
        sum(json.loads(page.evaluate(f"getComputedStyle(document.body).{name}").replace("rgb(", "[").replace(")", "]")))
        / 3
        for name in ("color", "backgroundColor")
    )
    assert (abs(ink - paper) > 180, paper < ink, bool(visible(page, "form"))) == (True, is_dark, media == "screen")
    assert page.evaluate("getComputedStyle(document.querySelector('.m3')).textDecorationLine") == "underline"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_filing_text_stays_text(visit, tmp_path):
    hostile = '"><img src=x onerror=alert(1)></script><a data-page="index.html"> 😀'
    now = Filing(
        2023, [*STEADY, f"Our new lamp is named {hostile} by the people who sell it."], company=f"Lamp {hostile} Co"
    )
    pipeline.run(load(lake=tmp_path / "lake", filings=[save(tmp_path / "in", Filing(2022).crawler(), now.crawler())]))
    report = f"#report={now.accession}&item=7"
    for arguments, at in [(["lamp"], ""), (["lamp"], report), (["lamp"], f"{report}&view=redline"), ([], "")]:
        page = visit(*arguments, lake=tmp_path / "lake", at=at)
        assert (page.locator("img").count(), page.locator("script:not([type])").count()) == (0, 1)
        assert any(f"named {hostile} by" in text for text in visible(page, ":is(blockquote, ins)"))


@pytest.mark.parametrize("name", ["Marrowfield Orchards Corporation", "orchards", "CIK 0009900002", "juic"])
def test_a_company_is_found_by_name_ticker_or_cik(finsig, demo_lake, tmp_path, monkeypatch, name):
    tickers = save(tmp_path, ("tickers.json", '{"0": {"cik_str": 9900002, "ticker": "JUIC"}}'))
    monkeypatch.setenv("FINSIG_TICKERS", str(tickers / "tickers.json"))
    assert finsig("report", name, "--lake", demo_lake, "--out", tmp_path)[1] == f"{tmp_path}/cik-9900002.html\n"


def test_an_absent_companys_ticker_is_not_the_start_of_a_name(finsig, demo_lake, tmp_path, monkeypatch):
    tickers = save(tmp_path, ("tickers.json", '{"0": {"cik_str": 999, "ticker": " Q "}}'))
    monkeypatch.setenv("FINSIG_TICKERS", str(tickers / "tickers.json"))
    assert "no company with" in finsig("report", "Q", "--lake", demo_lake, "--out", tmp_path, status=1)[2]


@pytest.mark.parametrize("table", ["segments", "changes", "signals"])
def test_a_filing_that_is_being_rebuilt_is_left_out_and_the_page_says_so(visit, demo_lake, tmp_path, table):
    lake = shutil.copytree(demo_lake, tmp_path / "lake")
    shutil.rmtree(lake / table / "filing_year=2008")
    page = visit("quillhaven", lake=lake)
    assert "2007-12-31 is left out" in visible(page, ".warning")[0]
    assert page.locator("[name=section] option").all_text_contents() == ["2006-12-31 10-K, MD&A"]


def test_an_unknown_company_and_someone_elses_file_are_refused(finsig, demo_lake, tmp_path):
    assert "no company with the name" in finsig("report", "nobody", "--lake", demo_lake, status=1)[2]
    assert (
        "not overwritten"
        in finsig("report", "--lake", demo_lake, "--out", save(tmp_path, ("index.html", "mine")), status=1)[2]
    )
    assert (tmp_path / "index.html").read_text() == "mine"
