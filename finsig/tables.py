"""Everything that can be queried: the tables of filings and of calls, and the view of problems."""

import pyarrow as pa

from finsig.calls import tables as of_calls
from finsig.engine.vocabulary import OUTCOMES
from finsig.filings import tables as of_filings
from finsig.lake.columns import ADDRESS, INT, SOURCE_NAME, TEXT
from finsig.lake.lake import Lake
from finsig.lake.query import Database
from finsig.lake.schema import Column, Table

TABLES = {table.name: table for table in (*of_filings.TABLES, *of_calls.TABLES)}

PROBLEMS = Table(
    "problems",
    "file, filing or call that was skipped, failed or was set aside",
    (),
    (
        Column("step", TEXT, "The step that met the problem, such as `extract`.", required=True),
        Column("outcome", TEXT, "What became of it.", required=True, values=tuple(OUTCOMES)),
        SOURCE_NAME,
        of_filings.CIK,
        of_filings.ACCESSION.optional("Null for a call, or a file that gave no filing."),
        of_filings.ITEM.optional("Null for a call, or a file that gave no filing."),
        of_calls.CALL_ID.optional("Null for a filing, or a file that gave no call."),
        Column("year", INT, "The filing year, or a call's fiscal year. It is 0 or null where it is unknown."),
        Column("reason", TEXT, "What was wrong.", required=True),
        ADDRESS,
    ),
    year="year",
)


def _problems(lake: Lake) -> pa.Table:
    from finsig.engine.problems import problems
    from finsig.pipeline import STAGES  # It imports SciPy, for which other queries have no time.

    return PROBLEMS.from_rows(problems(lake, STAGES))


def database(lake: Lake) -> Database:
    return Database(lake, list(TABLES.values()), {PROBLEMS.name: _problems})
