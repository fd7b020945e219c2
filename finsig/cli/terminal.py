"""What the commands print: results on stdout, progress on stderr."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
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

    from finsig.lake.schema import Row

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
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
