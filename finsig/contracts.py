"""The tables' contracts, the data dictionary and the list of settings. `make contracts` writes them."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from finsig.calls import vocabulary as of_calls
from finsig.config.settings import Settings
from finsig.filings import vocabulary as of_filings
from finsig.lake.schema import Column, Table
from finsig.tables import TABLES

_INTRODUCTION = """\
# Tables

<!-- Generated from finsig/lake/tables/ by `make contracts`. -->

Each table is a folder of parquet files, `LAKE/TABLE/filing_year=2024/part-07.parquet`. Readers that know
Hive partitioning add `filing_year` as a column; it is 0 where the year is unknown. The tables of calls have
`fiscal_year` in its place. Offsets count
characters and are end-exclusive. An unknown value is null. `schemas/` has the same as JSON.
"""


_SETTINGS = """\
# Settings

<!-- Generated from finsig/settings.py by `make contracts`. -->

A setting comes from a flag, else from a variable (`FINSIG_LAKE` for `lake`), else from one TOML file: the one
given by `--config` or `FINSIG_CONFIG`, or `finsig.toml` in the working folder. In a variable, write several
paths as a JSON list.

```toml
lake = "/data/finsig"
filings = ["/data/sraf"]
items = "7,1A"
```

| Setting | Default | Meaning |
| --- | --- | --- |"""


def generated() -> dict[str, str]:
    """The content of each generated file, by its path in the checkout."""
    files = {f"schemas/{name}.json": json.dumps(_contract(table), indent=2) + "\n" for name, table in TABLES.items()}
    return files | {
        "docs/tables.md": "\n".join([_INTRODUCTION, *_dictionary()]),
        "docs/settings.md": "\n".join([_SETTINGS, *_settings(), ""]),
    }


def _settings() -> Iterator[str]:
    for name, field in Settings.model_fields.items():
        default = ",".join(field.default) if isinstance(field.default, tuple) else field.default
        yield f"| `{name}` | {'' if default in (None, '') else f'`{default}`'} | {field.description} |"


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
    for table in TABLES.values():
        yield f"## {table.name}\n\nOne row per {table.grain}. Key: {_code(table.key)}.\n"
        yield "| Column | Type | Null | Meaning |\n| --- | --- | --- | --- |"
        yield from map(_line, table.columns)
        yield ""
    yield "## Values\n"
    for name, meanings in (of_filings.MEANINGS | of_calls.MEANINGS).items():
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
