"""The results of checks, kept in the lake. A file's name tells its outcome, so a listing answers most questions."""

import json
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from finsig.lake.lake import Lake

FOLDER = "_checks"
Verdict = Literal["passed", "failed", "warned"]
DRIFT = "drift"
"""The check that compares years is kept under this name, as if it were a table."""
_KEPT = 200
_TIME = "%Y%m%dT%H%M%S.%f%z"


@dataclass(frozen=True)
class Checked:
    key: str
    table: str
    at: datetime
    verdict: str
    years: tuple[int, ...]

    def read(self, lake: Lake) -> dict[str, Any]:
        """The check's `problems` as lines of text, and its `results` as Great Expectations gave them."""
        return json.loads(lake.store.read(self.key) or b'{"problems": [], "results": []}')


def verdict_on(problems: Sequence[str]) -> Verdict:
    return "failed" if problems else "passed"


def keep(
    lake: Lake, table: str, years: Iterable[int], verdict: Verdict, problems: Sequence[str], results: Sequence[Any]
) -> None:
    listed = ".".join(map(str, sorted(set(years))[-40:]))
    name = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z_{verdict}_{listed}_{uuid.uuid4().hex[:6]}.json"
    content = json.dumps({"problems": problems, "results": results}).encode()
    lake.store.replace(f"{FOLDER}/results/{table}/{name}", content, expected=None)


def history(lake: Lake) -> list[Checked]:
    """The kept checks, newest first."""
    found = []
    for key in lake.store.keys(f"{FOLDER}/results/*/*Z_*_*_*.json"):
        table, name = key.split("/")[-2:]
        at, verdict, years, _ = name.split("_")
        listed = tuple(map(int, filter(None, years.split("."))))
        found.append(Checked(key, table, datetime.strptime(at, _TIME), verdict, listed))  # noqa: DTZ007
    return sorted(found, key=lambda check: check.at, reverse=True)


def latest(checks: Sequence[Checked]) -> dict[tuple[str, int], Checked]:
    """The last check of each table and year."""
    return {(check.table, year): check for check in reversed(checks) for year in check.years}


def prune(lake: Lake) -> None:
    """Delete old results, but keep the newest for each table and verdict, and the last for each table and year."""
    checks, seen = history(lake), Counter[tuple[str, str]]()
    current = set(latest(checks).values())
    for check in checks:
        seen[check.table, check.verdict] += 1
        if seen[check.table, check.verdict] > _KEPT and check not in current:
            lake.store.delete(check.key)
