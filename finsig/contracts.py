"""Generate the files that follow from the declarations in the code. `make contracts` writes them."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from finsig.calls import vocabulary as of_calls
from finsig.config.settings import GROUPS
from finsig.engine.vocabulary import OUTCOMES
from finsig.filings import vocabulary as of_filings
from finsig.lake.schema import Column, Table
from finsig.pipeline import STEPS
from finsig.tables import PROBLEMS, TABLES

_INTRODUCTION = """\
# Tables

<!-- Generated from finsig/filings/tables.py, finsig/calls/tables.py and finsig/tables.py by `make contracts`. -->

Each table is a folder of parquet files, such as `LAKE/signals/filing_year=2024/part-07.parquet`. A reader that knows
Hive partitioning adds `filing_year` as a column, which is 0 where the year is unknown. The tables of calls have
`fiscal_year` in its place. Offsets count characters and are end-exclusive. An unknown value is null. The folder
`schemas/` describes the same tables in JSON.
"""
_SETTINGS = """\
# Settings

<!-- Generated from finsig/config/ by `make contracts`. -->

A setting comes from a flag, else from a variable (`FINSIG_LAKE` for `lake`), else from one TOML file. That file is
the one given by `--config` or `FINSIG_CONFIG`, or else `finsig.toml` in the working folder. To give several paths in a
variable, write them as a JSON list.

```toml
lake = "/data/finsig"
filings = ["/data/sraf"]
items = "7,1A"
```
"""
_JOB = '''\
"""spark-submit jobs/{step}.py [--lake PATH] [--years 2011-2018]"""

import sys

from finsig.cli import main

if __name__ == "__main__":
    main(["step", "{step}", *sys.argv[1:]])
'''


def generated() -> dict[str, str]:
    """The content of each generated file, by its path in the checkout."""
    return {
        **{f"schemas/{name}.json": json.dumps(_contract(table), indent=2) + "\n" for name, table in TABLES.items()},
        **{f"jobs/{step}.py": _JOB.format(step=step) for step, stages in STEPS.items() if not stages[0].in_worker},
        "finsig/orchestration/steps.json": json.dumps(list(_steps()), indent=2) + "\n",
        "docs/tables.md": "\n".join([_INTRODUCTION, *_dictionary()]),
        "docs/settings.md": "\n".join([_SETTINGS, *_settings()]),
    }


def _steps() -> Iterator[dict[str, object]]:
    """Airflow parses the DAGs every few seconds, so they read the graph from this list and import no stage."""
    for step, stages in STEPS.items():
        read = [source.stage for stage in stages for source in stage.reads if source.stage.step != step]
        implied = {other.step for stage in read for other in stage.lineage if other.step != stage.step}
        yield {
            "name": step,
            "subject": stages[0].subject.name,
            "tables": [stage.table.name for stage in stages],
            "after": sorted({stage.step for stage in read} - implied),
            "in_worker": stages[0].in_worker,
        }


def _settings() -> Iterator[str]:
    for name, group in GROUPS.items():
        yield f"## {name.upper() if name in ('edgar', 'sraf') else name.title()}\n\n{group.__doc__}\n"
        yield "| Setting | Default | Meaning |\n| --- | --- | --- |"
        for field, declared in group.model_fields.items():
            default = ",".join(declared.default) if isinstance(declared.default, tuple) else declared.default
            shown = "" if default in (None, "") else f"`{default}`"
            yield f"| `{group.key(field)}` | {shown} | {declared.description} |"
        yield ""


def _contract(table: Table) -> dict[str, object]:
    return {
        "table": table.name,
        "one_row_per": table.grain,
        "partitioned_by": [table.year],
        "key": table.key,
        "columns": [
            {"name": column.name, "type": _type(column.type), "nullable": not column.required}
            | {
                name: limit
                for name in ("values", "minimum", "maximum")
                if (limit := getattr(column, name)) not in (None, ())
            }
            | {"meaning": column.meaning}
            for column in table.columns
        ],
    }


def _type(kind: pa.DataType) -> str:
    if pa.types.is_list(kind):
        return f"list<{_type(kind.value_type)}>"
    return {"date32[day]": "date"}.get(str(kind), str(kind))


def _dictionary() -> Iterator[str]:
    for table in (*TABLES.values(), PROBLEMS):
        note = (
            f"Key: {_code(table.key)}."
            if table.key
            else "It has no files: `finsig query` and the Python API compute it."
        )
        yield f"## {table.name}\n\nOne row per {table.grain}. {note}\n"
        yield "| Column | Type | Null | Meaning |\n| --- | --- | --- | --- |"
        yield from map(_line, table.columns)
        yield ""
    yield "## Values\n"
    for name, meanings in (of_filings.MEANINGS | of_calls.MEANINGS | {"outcome": OUTCOMES}).items():
        yield f"| `{name}` | Meaning |\n| --- | --- |"
        yield from (f"| `{value}` | {meaning} |" for value, meaning in meanings.items())
        yield ""


def _line(column: Column) -> str:
    values = f" One of {_code(column.values)}." if column.values and column.name != "item" else ""
    null = "" if column.required else "yes"
    return f"| `{column.name}` | `{_type(column.type)}` | {null} | {column.meaning}{values} |"


def _code(names: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    for path, content in generated().items():
        Path(path).write_text(content, encoding="utf-8")
