"""The `finsig` command. Commands import what they need when called, so that `--help` is instant."""

import atexit
import errno
import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from finsig import __version__
from finsig.cli import fetching, guidance, modelling, planning, ranking, reading, routine, running
from finsig.errors import FinsigError, Outage, is_out_of_memory

_PASSING = {errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.ENOMEM}
_SHOW_CURSOR = b"\x1b[?25h"
"""A progress bar hides the terminal's cursor."""

app = typer.Typer(
    help="What is new in a company's disclosures.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(routine.follow, routine.brief, routine.digest, routine.search),
    *(running.demo, running.run, running.step, running.forget, running.airflow),
    *(reading.highlight, planning.plan, reading.status, reading.checks, reading.query, reading.report),
    *(modelling.models, modelling.calibrate),
):
    app.command()(command)
modelling.train.command("ranker")(ranking.train_ranker)
modelling.evaluate.command("ranker")(ranking.evaluate_ranker)
modelling.evaluate.command("guidance")(guidance.evaluate_guidance)
modelling.promote.command("ranker")(ranking.promote_ranker)
app.add_typer(fetching.app, name="fetch")
app.add_typer(modelling.train, name="train")
app.add_typer(modelling.evaluate, name="evaluate")
app.add_typer(modelling.promote, name="promote")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"finsig {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _interrupt(*_: object) -> None:
    """Every write is whole or absent, so nothing needs unwinding, and Spark's would print pages of traces."""
    os.write(
        sys.stderr.fileno(), _SHOW_CURSOR * sys.stderr.isatty() + b"\nfinsig: interrupted. What was finished is kept\n"
    )
    os._exit(128 + signal.SIGINT)


def console_script() -> None:
    signal.signal(signal.SIGINT, _interrupt)
    main()


def main(arguments: Sequence[str] | None = None) -> None:
    # Imports and rows make many objects and few cycles, so looking for garbage less often saves a quick command much.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(arguments, prog_name="finsig")
    except (FinsigError, OSError) as error:
        print(f"finsig: {error}", file=sys.stderr)
        sys.exit(getattr(error, "exit_status", Outage.exit_status if getattr(error, "errno", 0) in _PASSING else 1))
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        print("finsig: memory ran out. What was finished is kept", file=sys.stderr)
        sys.exit(Outage.exit_status)
