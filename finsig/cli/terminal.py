"""What the commands print: results on stdout, progress on stderr."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from finsig.progress import Advance

if TYPE_CHECKING:
    import pyarrow as pa

    from finsig.checks.check_log import Checked
    from finsig.engine.ingest import Intake
    from finsig.engine.plan import Work
    from finsig.fetch.outcome import Fetched
    from finsig.lake.schema import Row
    from finsig.pipeline import Summary
    from finsig.status import YearStatus

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_FAILURES_SHOWN = 10
_MARKED = 0.5
_MOST_WRAPPED, _WIDEST_PADDING = 300, 120
"""Fitting cells to the terminal takes a millisecond a row."""


def _console() -> Console:
    """Markup is off, since filings hold brackets. Into a pipe or a log, lines are not wrapped."""
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 1_000_000)


def plain(value: object) -> str:
    """A value as text that cannot steer the terminal."""
    return _CONTROL.sub(" ", "" if value is None else str(value))


@contextmanager
def progress(label: str, total: int) -> Iterator[Advance]:
    columns = TextColumn("{task.description:<15}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(plain(label), total=total)
        yield lambda done: bar.advance(task, done)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    listed = list(rows)
    numeric = [any(isinstance(row[index], int | float) for row in listed) for index in range(len(header))]
    lines = [[plain(value).replace("\n", " ") for value in row] for row in (header, *listed)]
    if sys.stdout.isatty() and len(listed) <= _MOST_WRAPPED:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name, is_numeric in zip(lines[0], numeric, strict=True):
            table.add_column(Text(name), justify="right" if is_numeric else "left", overflow="fold")
        for line in lines[1:]:
            table.add_row(*map(Text, line))
        _console().print(table)
    else:
        widths = [min(_WIDEST_PADDING, max(map(len, column))) for column in zip(*lines, strict=True)]
        form = "   ".join(f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(numeric, widths, strict=True))
        head, *body = (form.format(*line).rstrip() for line in lines)
        print("\n".join([head, "─" * (sum(widths) + 3 * len(widths) - 3), *body]))


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {plain(name)}" for name, count in Counter(counts).most_common())


def _show_intake(intake: "Intake") -> None:
    skipped, failed = intake.skipped(), intake.failed()
    for item, statuses in sorted(intake.statuses().items()):
        what = f"{statuses.total():,} transcripts" if item == "call" else f"Item {item} in {statuses.total():,} files"
        print(f"{what}: {_counted(statuses)}")
    if skipped:
        print(f"Skipped {skipped.total():,}: " + ", ".join(f"{plain(why)} ({n:,})" for why, n in skipped.most_common()))
    if failed:
        print(f"Failed {len(failed):,}:")
        for entry in failed[:_FAILURES_SHOWN]:
            print(plain(f"  {entry.source_name}: {entry.reason}"))
        if len(failed) > _FAILURES_SHOWN:
            print(f"  The others are in `{intake.subject.first_table.name}`, each with its status and reason.")


def show_summary(summary: "Summary") -> None:
    for intake in summary.intakes.values():
        _show_intake(intake)
    waiting = {name: sum(len(one.to_build) for one in work) for name, work in summary.pending.items()}
    rows = [(name, summary.units[name], summary.rows[name], summary.removed[name]) for name in waiting]
    if done := [row for row in rows if any(row[1:])]:
        print()
        print_table(["table", "filings or calls built", "rows written", "removed"], done)
    elif not any(waiting.values()):
        print("The lake is up to date.")
    for name, count in waiting.items():
        if count:
            print(f"{count:,} filings or calls of {name} wait for an earlier table: `finsig run` builds them.")
    show_warnings(summary.warnings)


def show_plan(summary: "Summary") -> None:
    for intake in summary.intakes.values():
        _show_intake(intake)
    if unread := sum(len(intake.unread) for intake in summary.intakes.values()):
        changed = sum(bool(old) for intake in summary.intakes.values() for old in intake.superseded.values())
        print(f"Would read {unread:,} files ({unread - changed:,} new, {changed:,} changed), and build what follows.")
    rows = [
        (
            name,
            *(sum(len(getattr(one, kind)) for one in work) for kind in ("missing", "stale", "obsolete")),
            _causes(work),
        )
        for name, work in summary.pending.items()
        if work
    ]
    if rows:
        print_table(["table", "missing", "stale", "to remove", "stale after a change of"], rows)
    elif not unread:
        print("The lake is up to date.")


def _causes(work: Sequence["Work"]) -> str:
    causes = sum((one.causes for one in work), Counter[str]())
    return ", ".join(f"{cause} ({count:,})" for cause, count in causes.most_common())


def show_fetched(fetched: "Fetched") -> None:
    print(f"Fetched {fetched.new:,}, already in the lake {fetched.held:,}, failed {len(fetched.failures):,}.")
    for failure in fetched.failures[:_FAILURES_SHOWN]:
        print(f"  {plain(failure)}")


def show_status(tables: Mapping[str, Mapping[int, "YearStatus"]]) -> None:
    rows = [
        (name, year, one.units, one.rows, one.behind, _counted(one.extraction), _checked(one.last_check))
        for name, years in tables.items()
        for year, one in sorted(years.items())
    ]
    print_table(["table", "year", "filings or calls", "rows", "behind", "extraction", "last check (UTC)"], rows)


def _checked(check: "Checked | None") -> str:
    return f"{check.verdict} {check.at:%Y-%m-%d %H:%M}" if check else ""


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {plain(warning)}")


def show_rows(rows: "pa.Table") -> None:
    print_table(rows.column_names, zip(*(column.to_pylist() for column in rows.columns), strict=True))


def show_signals(signals: Iterable["Row"]) -> None:
    console = _console()
    for signal in signals:
        title = plain(f"{signal['company']}, {signal['period_end']}: {signal['change']}")
        console.print(Text.assemble("\n", (title, "bold"), (plain(f"  ({signal['heading']})"), "dim")))
        if signal["change"] != "new":
            console.print(Text("  was  ", "dim") + _marked(signal["prior_text"], signal["prior_words"], "red"))
        if signal["change"] != "removed":
            console.print(Text("  now  ", "dim") + _marked(signal["text"], signal["words"], "green"))


def show_claims(claims: Iterable["Row"]) -> None:
    console = _console()
    for claim in claims:
        console.print(Text.assemble("\n", (plain(f"{claim['call_id']}, {claim['speaker']}: claim"), "bold")))
        console.print(Text("  said       ", "dim") + Text(plain(claim["claim"])))
        for label, column in (("stated   ", "terms"), ("predicted", "predicted_terms")):
            console.print(Text(f"  {label}  ", "dim") + Text(plain(", ".join(claim[column]))))


def _marked(text: str, words: Sequence["Row"], colour: str) -> Text:
    """The text with its high-scoring words in colour or, where there is none, in brackets."""
    line = Text()
    for marked, run in groupby(words, lambda word: word["score"] >= _MARKED):
        phrase = plain(" ".join(text[word["start"] : word["end"]] for word in run))
        if marked and not sys.stdout.isatty():
            phrase = f"[{phrase}]"
        line.append(phrase, f"bold underline {colour}" if marked else None).append(" ")
    line.rstrip()
    return line
