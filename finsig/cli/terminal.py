"""What the commands print: results on stdout, progress on stderr."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from finsig.progress import Advance
from finsig.text.printing import printable

if TYPE_CHECKING:
    import pyarrow as pa

    from finsig.report.sheet import Sheet

_STYLES = {"title": "bold", "grave": "bold red", "note": "dim", "mark": "underline", "": ""}
_WIDEST_PROSE = 140
_MOST_WRAPPED, _WIDEST_PADDING = 300, 120
"""Fitting cells to the terminal takes a millisecond a row."""
_MEASURED = 10_000
"""The first rows decide the columns' widths, so that the others need not be held."""


def _console() -> Console:
    """Markup is off, since filings hold brackets. Into a pipe or a log, lines are not wrapped."""
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 1_000_000)


@contextmanager
def progress(label: str, total: int) -> Iterator[Advance]:
    columns = TextColumn("{task.description:<15}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(printable(label), total=total)
        yield lambda done: bar.advance(task, done)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rest = iter(rows)
    listed = list(islice(rest, _MEASURED))
    numeric = [any(isinstance(row[index], int | float) for row in listed) for index in range(len(header))]
    lines = [[printable(value) for value in row] for row in (header, *listed)]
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
        sys.stdout.writelines(f"{form.format(*map(printable, row)).rstrip()}\n" for row in rest)


def show_rows(rows: "pa.RecordBatchReader") -> None:
    batches = (zip(*(column.to_pylist() for column in batch.columns), strict=True) for batch in rows)
    print_table(rows.schema.names, chain.from_iterable(batches))


def show_sheets(sheets: Sequence["Sheet"], kind: str = "text") -> None:
    """JSON has no place for the notes, so they go to stderr."""
    from finsig.report import formats

    if kind != "text" or not sys.stdout.isatty():
        sys.stdout.write(formats.render(sheets, kind))
        for note in (note for sheet in sheets for note in sheet.all_notes if kind == "json"):
            print(printable(note), file=sys.stderr)
        return
    console = _console()
    for index, sheet in enumerate(sheets):
        console.line(bool(index))
        for margin, pieces in formats.lines(sheet):
            text = Text.assemble(*((printable(piece), _STYLES[role]) for piece, role in pieces))
            for number, line in enumerate(text.wrap(console, min(console.width, _WIDEST_PROSE) - len(margin))):
                console.print(Text.assemble((" " * len(margin) if number else margin, "dim"), line), soft_wrap=True)
