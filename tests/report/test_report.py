"""The report, in a real browser."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from finsig import pipeline
from finsig.config.settings import load
from tests.factory import STEADY, Filing, save
from tests.lakes import rows

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, finsig, demo_lake, tmp_path):
    """Write a report and open it offline. No page may ask for another file, or raise an error."""
    context, problems = browser.new_context(offline=True, viewport={"width": 1280, "height": 800}), []

    def open_page(*arguments, lake=demo_lake):
        code, out, err = finsig("report", *arguments, "--lake", lake, "--out", tmp_path / "report")
        assert code == 0, err
        page = context.new_page()
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.goto(f"file://{out.strip()}")
        return page

    yield open_page
    context.close()
    assert problems == []


def visible(page, selector):
    return page.locator(f"{selector} >> visible=true").all_inner_texts()


def test_signals_are_ranked_and_shaded_with_last_year_beside_this_year(visit, demo_lake):
    page = visit("quillhaven")
    expected = rows(demo_lake, "signals", "-importance, coalesce(text, 'Gone.')", "filing_year = 2008")
    assert sorted(visible(page, ".now")) == sorted(text for _, text in expected)
    assert visible(page, ".now")[0] == expected[0][1]
    signal = page.locator("article", has_text="940.5").first
    was, now = (signal.locator(side).bounding_box() for side in (".was", ".now"))
    assert (was["y"] == now["y"], was["x"] < now["x"]) == (True, True)
    assert "$940.5" in " ".join(signal.locator(".now :is(.m2, .m3)").all_inner_texts())
    assert signal.locator(".amount").inner_text() == "$2.1 million → $940.5 million (×448)"
    edgar = "https://www.sec.gov/Archives/edgar/data/9900001/000990000108000001/0009900001-08-000001-index.htm"
    assert page.get_by_text("on EDGAR").first.get_attribute("href") == edgar
    assert page.locator("svg rect.hatched").count() == 2


def test_the_filters_and_the_redline(visit, demo_lake):
    page = visit("9900001")
    panel, latest = page.locator("#filing-1"), "filing_year = 2008"
    panel.locator("[value=new]").uncheck()
    assert len(visible(page, "article")) == len(rows(demo_lake, "signals", where=f"{latest} AND change != 'new'"))
    panel.locator("[value=new]").check()
    panel.locator("select").select_option("Results of Operations")
    assert set(visible(page, "article .note")) == {"Results of Operations"}

    panel.locator("select").select_option("")
    panel.get_by_label("Redline").check()
    assert ("$2.1" in visible(page, "del"), "$940.5" in visible(page, "ins"), visible(page, "article")) == (
        True,
        True,
        [],
    )
    page.evaluate("document.querySelectorAll('del').forEach(one => one.remove())")
    shown = [" ".join(text.split()) for text in visible(page, ".redline span") if text.strip()]
    assert shown == [text for _, text in rows(demo_lake, "segments", "segment_id, text", latest)]


def test_calls_go_with_their_filer_and_predicted_terms_are_told_from_stated_ones(visit):
    page = visit("mrwf")
    page.get_by_role("button", name="Earnings calls").click()
    assert page.locator("tr", has_text="free cash flow").inner_text().count("● 1") == 3
    assert {text[0] for text in visible(page, "td .predicted")} == {"○"}
    page.locator("[name=term]").select_option("free cash flow")
    assert sum("We expect free cash flow" in text for text in visible(page, "article")) == 3 < len(visible(page, "tr"))


def test_the_index_leads_to_the_biggest_changer(visit):
    page = visit("--all", "--years", "2008")
    page.get_by_label("Find").fill("mrwf")
    assert [text.split()[0] for text in visible(page, "li")] == ["Marrowfield"]
    page.locator("td a").click()
    assert page.locator("h1").inner_text() == "QUILLHAVEN PUMP WORKS INC"


@pytest.mark.parametrize(
    ("media", "scheme", "is_dark"), [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)]
)
def test_it_is_legible_in_light_in_dark_and_in_print(visit, media, scheme, is_dark):
    page = visit("quillhaven")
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
    hostile = '"><img src=x onerror=alert(1)><script>alert(1)</script>'
    now = Filing(
        2023, [*STEADY, f"Our new lamp is named {hostile} by the people who sell it."], company=f"Lamp {hostile} Co"
    )
    pipeline.run(load(lake=tmp_path / "lake", filings=[save(tmp_path / "in", Filing(2022).crawler(), now.crawler())]))
    for arguments, where in [(["lamp"], ".now"), ([], "td")]:
        page = visit(*arguments, lake=tmp_path / "lake")
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert any(hostile in text for text in visible(page, where))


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
    assert visible(page, ".tabs button") == ["2006-12-31"]


def test_an_unknown_company_and_someone_elses_file_are_refused(finsig, demo_lake, tmp_path):
    assert "no company with the name" in finsig("report", "nobody", "--lake", demo_lake, status=1)[2]
    assert (
        "not overwritten"
        in finsig("report", "--lake", demo_lake, "--out", save(tmp_path, ("index.html", "mine")), status=1)[2]
    )
    assert (tmp_path / "index.html").read_text() == "mine"
