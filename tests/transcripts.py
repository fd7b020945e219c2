"""One invented call, in each layout."""

import csv
import html
import io
import json
import random
import textwrap
from dataclasses import dataclass
from datetime import date, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

from finsig.neural.judging import is_held_out

CHIEF, ANALYST = "Zoë Tallow", "Edmund O'Wick"
TITLES = {CHIEF: "Chief Executive Officer", ANALYST: "Analyst", "Operator": "Operator"}
ROLES = {CHIEF: "management", ANALYST: "analyst", "Operator": "operator"}
REMARKS = (
    "Good morning. Today’s remarks hold forward-looking statements, and results could differ materially.",
    "Demand for lanterns was strong. We expect revenue to grow 5% next year. Our brand has never been better known.",
    "Our glass now comes from a café-sized works in Málaga & costs < €2 a pane, which is a good deal less than before.",
)
RULE, THIN_RULE = "=" * 80, "-" * 80


@dataclass(frozen=True)
class Call:
    year: int = 2023
    quarter: int = 2
    ticker: str = "WICK"
    remarks: tuple = REMARKS
    day: date = None

    @property
    def held_on(self):
        return self.day or date(self.year, 3 * self.quarter, 28) + timedelta(days=27)

    @property
    def prepared(self):
        return [("Operator", ["Welcome, everyone. We will take questions later."]), (CHIEF, list(self.remarks))]

    @property
    def questions(self):
        return [
            ("Operator", [f"Our first question comes from {ANALYST}."]),
            (ANALYST, ["I expect margins to fall 2% next year. Am I wrong?"]),
            (CHIEF, ["Prices are holding up. We expect gross margin to improve."]),
        ]

    @property
    def paragraphs(self):
        parts = {"prepared": self.prepared, "qa": self.questions}
        return [(who, ROLES[who], part, text) for part, turns in parts.items() for who, said in turns for text in said]

    def _lines(self, label, heading):
        prepared, questions = (
            [line for who, said in turns for line in (label(who), *said)] for turns in (self.prepared, self.questions)
        )
        return [*prepared, heading, *questions]

    def _seeking_alpha_lines(self):
        title = f"Q{self.quarter} {self.year} Earnings Conference Call {self.held_on:%B %e, %Y}  5:00 PM ET"
        return [
            f"Wickford Lamps, Inc. (NYSE:{self.ticker}) {title}",
            *("Company Participants", f"{CHIEF} - CEO", "Conference Call Participants", f"{ANALYST} – Flint Capital"),
            *self._lines(str, "Question-and-Answer Session"),
        ]

    def seeking_alpha(self):
        poll = ["1", "    V. Bearish", "2", "    Bearish", "3 Authors in the Last 90 Days"]
        text = "\r\n".join(self._seeking_alpha_lines() + poll)
        return f"{self.ticker.lower()} call {self.year}-{self.quarter}.txt", text.encode("cp1252")

    def seeking_alpha_page(self):
        body = "".join(f"<p>{html.escape(line)}</p>" for line in self._seeking_alpha_lines())
        return (
            "page.html",
            f'<html><nav>Home</nav><div id="a-body">{body}</div><div><p>Read this next.</p></div></html>',
        )

    def _fool_lines(self):
        def label(who):
            return {CHIEF: f"{who} -- {TITLES[who]}", ANALYST: f"{who} -- Flint Capital -- Analyst"}.get(who, who)

        lines = self._lines(label, "Questions & Answers:")
        advert = ["10 stocks we like better than Wickford", "See the 10 stocks", "*Stock Advisor returns as of May 8"]
        return [*lines[:4], *advert, *lines[4:], "Duration: 9 minutes", "Call participants:", label(CHIEF)]

    def motley_fool(self):
        return f"{self.ticker}_{self.year}_Q{self.quarter}.txt", "\n\n".join(self._fool_lines())

    def motley_fool_page(self):
        head = (
            f"Wickford (NYSE:{self.ticker})<br/>Q{self.quarter} {self.year} Earnings Call<br/>{self.held_on:%b %d, %Y}"
        )
        body = "".join(f"<p>{html.escape(line)}</p>" for line in ["Prepared Remarks:", *self._fool_lines()])
        return (
            "fool.html",
            f'<h1>Transcript</h1><span class="article-content"><p>{head}</p>{body}</span><p>Buy now.</p>',
        )

    def _dialogue(self):
        return "\n".join(f"{who}: " + "\n".join(said) for who, said in self.prepared + self.questions)

    def motley_fool_with_summary(self):
        head = [f"Ticker: {self.ticker}", f"Quarter: Q{self.quarter} {self.year}", "Scraped: 2031-05-30"]
        head += [
            f"{self.held_on:%A, %B %d, %Y} at 5 p.m. ET",
            "Call participants",
            f"Chief Executive Officer — {CHIEF}",
        ]
        head += ["Revenue-- We expect that nobody said this on May 1, 2001.", "Full Conference Call Transcript"]
        return "new.txt", "\n".join([*head, self._dialogue(), "This article is a transcript of this conference call."])

    def _streetevents_body(self, width):
        lines = [RULE, "Corporate Participants", RULE, f" * {CHIEF}", "   Wickford Lamps - CEO", RULE]
        lines += ["Conference Call Participiants", RULE, f" * {ANALYST}", "   Flint Capital - MD"]
        for heading, turns in (("Presentation", self.prepared), ("Questions and Answers", self.questions)):
            lines += [RULE, heading, RULE]
            for number, (who, said) in enumerate(turns):
                label = who if who == "Operator" else f"{who},  Some Firm - Title"
                lines += [THIN_RULE, f"{label}    [{number}]", THIN_RULE]
                lines += [textwrap.fill(text, width, initial_indent=" ", break_on_hyphens=False) for text in said]
        return "\n".join(lines)

    def streetevents(self, kind="Transcript"):
        head = f"Thomson Reuters StreetEvents Event {kind}\nE D I T E D\nQ{self.quarter} {self.year} Wick Earnings Call"
        day, tail = f"{self.held_on:%B %d, %Y} / 9:00PM GMT".upper(), f"{THIN_RULE}\nDefinitions\n{THIN_RULE}\nWe will."
        return f"{self.held_on:%Y-%b-%d}-{self.ticker}.txt", "\n".join([head, day, self._streetevents_body(50), tail])

    def streetevents_xml(self):
        return "1_T.xml", (
            f'<?xml version="1.0" encoding="UTF-8" ?><Event Id="1"><EventStory storyType="transcript"><Body><![CDATA['
            f"{self._streetevents_body(999)}]]></Body></EventStory><eventTitle>Q{self.quarter} {self.year} Wickford"
            f"</eventTitle><companyTicker>{self.ticker}</companyTicker>"
            f"<startDate>{self.held_on:%d-%b-%y} 10:00pm GMT</startDate></Event>"
        )

    def alpha_vantage(self):
        turns = [
            {"speaker": who, "title": TITLES[who], "content": "\n".join(said)}
            for who, said in self.prepared + self.questions
        ]
        return "av.json", json.dumps(
            {"symbol": self.ticker, "quarter": f"{self.year}Q{self.quarter}", "transcript": turns}
        )

    def row(self, **changes):
        facts = {"symbol": self.ticker, "year": self.year, "quarter": self.quarter, "date": f"{self.held_on} 17:00:00"}
        return facts | {"content": self._dialogue()} | changes

    def hugging_face(self):
        turns = [{"speaker": who, "text": "\n".join(said)} for who, said in self.prepared + self.questions]
        return as_parquet([self.row(content="All on one line.", structured_content=turns)])

    def csv(self):
        return as_csv([self.row()])

    def json_lines(self):
        return "calls.jsonl", json.dumps(self.row()) + "\n\n"


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), buffer := io.BytesIO())
    return "calls.parquet", buffer.getvalue()


def as_csv(rows, separator=";"):
    table = io.StringIO("Earnings calls\r\n\r\n")
    table.seek(0, io.SEEK_END)
    header = [name.title() for name in rows[0]]
    csv.writer(table, delimiter=separator).writerows([header, *(row.values() for row in rows), [""] * len(header)])
    return "calls.csv", table.getvalue().encode("utf-8-sig")


SUBJECTS = {"lanterns": "revenue", "harbours": "debt", "forges": "inventory", "banners": "marketing", "wells": "demand"}
TICKERS = [f"W{chr(65 + number % 26)}{chr(65 + number // 26)}" for number in range(24)]
assert 3 <= sum(map(is_held_out, TICKERS)) <= 8


def scripted_calls():
    """Two quarters of many companies. Each premise's subject decides its claim's term, which it never holds."""
    for ticker in TICKERS:
        for quarter in (1, 2):
            subjects = random.Random(f"{ticker}{quarter}").sample(sorted(SUBJECTS), len(SUBJECTS))
            remarks = [f"Our {one} did well. We expect {SUBJECTS[one]} to grow 5%." for one in subjects]
            yield Call(2023, quarter, ticker, tuple(remarks))
