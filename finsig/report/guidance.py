"""Guidance, as a reader is told of it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from finsig.calls.vocabulary import Metric
from finsig.lake.query import Database
from finsig.lake.schema import Row
from finsig.report import wording
from finsig.report.companies import Company
from finsig.report.sheet import Entry, Quote

NEWS = ("withdrawn", "lowered", "raised")
"""The revisions that a digest tells, with the gravest first."""
IS_MAIN = "(scope IS NULL AND (metric != 'other' OR (metric IS NULL AND revision = 'withdrawn')))"
"""The condition for guidance on one of the named metrics of the whole company."""
_METRICS: tuple[str | None, ...] = (*get_args(Metric), None)
_COSTS = ("operating_expenses", "capex", "tax_rate")
_NAMES = {"eps": "EPS", "ffo": "FFO", "ebitda": "EBITDA", "capex": "capital spending"}
_BASES = {"gaap": "GAAP ", "adjusted": "adjusted ", None: ""}
_GUIDANCE = f"""
SELECT * EXCLUDE (fingerprint, start, "end"), coalesce({IS_MAIN}, false) AS is_main FROM guidance WHERE {{where}}
ORDER BY fiscal_year DESC, fiscal_quarter DESC, call_id, guidance_id
"""


def by_call(database: Database, where: str) -> list[list[Row]]:
    """The rows of each call, with the latest call first and the rows in the order of their metrics."""
    calls = defaultdict(list)
    for row in database.rows(_GUIDANCE.format(where=where)):
        calls[row["call_id"]].append(row)
    return [
        sorted(rows, key=lambda row: (not row["is_main"], _METRICS.index(row["metric"]))) for rows in calls.values()
    ]


def gravity(row: Row) -> tuple[bool, int]:
    """Lower is graver. A cost that is guided lower is no bad news, so costs come after all other metrics."""
    return row["metric"] in _COSTS, NEWS.index(row["revision"]) if row["revision"] in NEWS else len(NEWS)


def is_grave(row: Row) -> bool:
    return gravity(row) < (False, NEWS.index("raised"))


def metric_name(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("_", " "))


def subject(row: Row) -> str:
    """What is guided, such as "adjusted EPS growth"."""
    named = row["metric_text"] if row["metric"] in (None, "other") else metric_name(row["metric"])
    name = named or ("guidance" if row["revision"] == "withdrawn" else "a figure")
    growth = " growth" if row["measure"] == "growth" and "growth" not in name else ""
    scope = {None: "", "unnamed": " of a part"}.get(row["scope"], f" of {row['scope']}")
    return f"{_BASES[row['basis']] if row['metric'] != 'other' else ''}{name}{growth}{scope}"


def period(row: Row) -> str:
    quarter = f"Q{row['target_quarter']} " if row["target_quarter"] else ""
    return f"{quarter}{row['target_year']}" if row["target_year"] else ""


def bounds(row: Row, side: str = "") -> str:
    """The guided range or, with the side `prior_`, the range before. It is empty if there is none."""
    values = row[f"{side}low"], row[f"{side}high"]
    low, high = ("" if value is None else wording.amount(value, row["unit"]) for value in values)
    if low and high:
        return low if low == high else f"{low} to {high}"
    return f"at least {low}" if low else f"at most {high}" if high else ""


def headline(row: Row) -> str:
    what = " for ".join(filter(None, [subject(row), period(row)]))
    now, before = bounds(row), bounds(row, "prior_")
    figures = (f": {now}" if now else "") + (f" (was {before})" if before and before != now else "")
    return " ".join(filter(None, [what, row["revision"]])) + figures


def entries(rows: Sequence[Row], longest: int) -> list[Entry]:
    """One entry for each sentence, which may guide several figures."""
    sentences = defaultdict(list)
    for row in rows:
        sentences[row["text"]].append(row)
    return [
        Entry(
            wording.capitalised("; ".join(dict.fromkeys(map(headline, figures)))),
            [Quote("said", text).clipped(longest)],
            address=wording.address(view="guidance", call=figures[0]["call_id"]),
            is_grave=any(map(is_grave, figures)),
        )
        for text, figures in sentences.items()
    ]


def as_row(company: Company, row: Row) -> Row:
    return {"type": "guidance", **company.columns} | {name: row[name] for name in row if name != "is_main"}
