"""A company's reports as the data from which its page draws stories and redlines.

Each sentence is stored once, and the page draws only the report that is on view. So it opens at once, however long the
company's history is.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from finsig.filings.items import MDNA
from finsig.filings.vocabulary import SIGNAL_KINDS
from finsig.lake.query import Database, among
from finsig.lake.schema import Row
from finsig.report import redline, stories, wording
from finsig.report.marks import with_marks
from finsig.report.redline import Line

_SECTION = "cik, accession, item"
_STATEMENTS = (
    f"""SELECT {_SECTION}, segment_id, prior_segment_id, change, text, prior_text, words, prior_words, story_id, events,
               reasons, old_value, new_value, value_ratio, unit
        FROM signals WHERE {{whose}} AND {{years}} ORDER BY importance DESC, segment_id, prior_segment_id""",
    f"SELECT {_SECTION}, segment_id, prior_segment_id, change FROM changes WHERE {{whose}} AND {{years}}",
    f"""SELECT {_SECTION}, heading, start, "end", text FROM segments WHERE {{whose}} ORDER BY segment_id""",
    "SELECT story_id, kind FROM stories WHERE {whose} AND {years}",
    f"""SELECT * EXCLUDE (accepted_at, public_at) FROM filing_changes WHERE {{whose}}
        ORDER BY filing_year DESC, period_end DESC, accession, item != '{MDNA.number}', item""",
)

_Key = tuple[int, str, str]


@dataclass(frozen=True)
class Comparison:
    facts: Row
    signals: Sequence[Row]
    lines: Sequence[Line]
    now: Sequence[Row]
    before: Sequence[Row]
    kinds: Mapping[str, str]
    """The kind of each story, by its id."""

    @cached_property
    def is_whole(self) -> bool:
        """False if the tables disagree about this report, because a run has not finished."""
        kept = sum(line.change != "removed" for line in self.lines)
        priors = [line.prior_segment_id for line in self.lines if line.prior_segment_id is not None]
        is_sized = kept == len(self.now) == self.facts["n_segments"]
        if (
            not is_sized
            or len(self.lines) - kept != self.facts["n_removed"]
            or max(priors, default=-1) >= len(self.before)
        ):
            return False
        expected = {(*line[:2], *self._texts(line)) for line in self.lines if line.change in SIGNAL_KINDS}
        return expected == {
            (row["segment_id"], row["prior_segment_id"], row["text"], row["prior_text"]) for row in self.signals
        }

    def _texts(self, line: Line) -> tuple[str | None, ...]:
        sides = (self.now, line.segment_id), (self.before, line.prior_segment_id)
        return tuple(None if number is None else year[number]["text"] for year, number in sides)

    @property
    def texts(self) -> dict[str, object]:
        """The sentences of both reports, by the ids under which the page keeps them."""
        sides = (self.facts["accession"], self.now), (self.facts["prior_accession"], self.before)
        return {f"text/{accession}/{self.facts['item']}": _as_text(segments) for accession, segments in sides}

    @property
    def data(self) -> dict[str, object]:
        facts, grouped = self.facts, defaultdict(list)
        for index, signal in enumerate(self.signals):  # A lake of format 1 has no stories.
            grouped[signal["story_id"] or index].append(signal)
        return {
            "title": "{} for {period_end}, against {prior_period_end}".format(
                wording.item_name(facts["item"]), **facts
            ),
            "source": wording.report_source(facts),
            "suspect": facts["suspect"],
            "prior": facts["prior_accession"],
            "lines": [[*line, *self._shared_runs(line)] for line in redline.in_order(self.lines)],
            "stories": [self._story(signals) for signals in grouped.values()],
        }

    def _shared_runs(self, line: Line) -> list[int]:
        text, prior_text = self._texts(line)
        return (
            redline.shared_runs(prior_text, text)
            if text and prior_text and line.change not in ("unchanged", "new")
            else []
        )

    def _story(self, signals: Sequence[Row]) -> list[object]:
        events = list(dict.fromkeys(event for signal in signals for event in stories.fresh_events(signal)))
        return [
            self.kinds.get(signals[0]["story_id"], ""),
            events,
            stories.is_grave(events),
            list(map(_signal, signals)),
        ]


def _signal(row: Row) -> list[object]:
    sides = row["marks"], [] if row["change"] == "new" else row["prior_marks"]
    return [
        wording.sentence_name(row["segment_id"], row["prior_segment_id"]),
        " · ".join(wording.reasons(row["reasons"])),
        wording.movement(row),
        int(bool(stories.LEANS_BACK.match(row["text"] or row["prior_text"]))),
        *([number for mark in marks for number in mark] for marks in sides),
    ]


def _as_text(segments: Sequence[Row]) -> list[object]:
    """The paragraphs, each as its heading and its sentences."""
    paragraphs: list[list[str | None]] = []
    for index, segment in enumerate(segments):
        if index == 0 or segment["start"] != segments[index - 1]["end"] + 1:
            paragraphs.append([segment["heading"]])
        paragraphs[-1].append(segment["text"])
    return list(paragraphs)


@dataclass(frozen=True)
class History:
    sections: Sequence[Row] = ()
    """All the company's rows of `filing_changes`, with the latest first."""
    comparisons: Sequence[Comparison] = ()


def histories(database: Database, ciks: Sequence[int], years: range | None) -> dict[int, History]:
    """The history of each filer, all of which are in one bucket. Only the reports of the `years` are compared."""
    chosen = {"whose": among("cik", ciks), "years": among("filing_year", years) if years else "true"}
    statements = [statement.format(**chosen) for statement in _STATEMENTS]
    scored, changed, segmented, told, reports = database.queries(statements, database.lake.bucket(ciks[0]))
    signals, segments = _by_section(with_marks(scored)), _by_section(segmented.to_pylist())
    lines: dict[_Key, list[Line]] = defaultdict(list)
    for cik, accession, item, *line in _tuples(changed):
        lines[cik, accession, item].append(Line(*line))
    kinds, sections, compared = dict(_tuples(told)), defaultdict(list), defaultdict(list)
    for facts in reports.to_pylist():
        cik, key = facts["cik"], (facts["cik"], facts["accession"], facts["item"])
        sections[cik].append(facts)
        if facts["pairing"] == "paired" and (years is None or facts["filing_year"] in years):
            before = segments[cik, facts["prior_accession"], facts["item"]]
            compared[cik].append(Comparison(facts, signals[key], lines[key], segments[key], before, kinds))
    return {cik: History(sections[cik], compared[cik]) for cik in ciks}


def _tuples(rows: pa.Table) -> Iterator[tuple]:
    return zip(*(column.to_pylist() for column in rows.columns), strict=True)


def _by_section(rows: Sequence[Row]) -> dict[_Key, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["cik"], row["accession"], row["item"]].append(row)
    return grouped
