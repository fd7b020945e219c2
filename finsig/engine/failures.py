"""A few failures are the fault of their inputs, and are set aside. Many point to a fault of ours, and stop the run."""

from collections.abc import Sequence
from typing import NamedTuple

from finsig.checks import check_log
from finsig.config.running import Limits
from finsig.errors import CheckFailed, FinsigError, Outage, is_out_of_memory
from finsig.lake.lake import Lake, Partition
from finsig.lake.schema import Table

_WAYS_ON = "If those are truly bad, raise max_failure_rate for one run to set them aside, or use `finsig forget`."


class Attempt(NamedTuple):
    """The try at one file, filing or call."""

    partition: Partition
    name: str
    failure: str | None


def is_of_the_machine(error: BaseException) -> bool:
    """A wrong setting, an outage or a full disk would hit any input, so it is never blamed on one."""
    return isinstance(error, FinsigError) or (isinstance(error, OSError) and error.errno is not None)


def describe(error: BaseException) -> str:
    """One line that any table can hold."""
    text = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    return text.encode(errors="backslashreplace").decode()


def is_above_rate(attempts: Sequence[Attempt], limits: Limits) -> bool:
    return _count_failures(attempts) > limits.max_failure_rate * len(attempts)


def are_too_many(attempts: Sequence[Attempt], limits: Limits) -> bool:
    return is_above_rate(attempts, limits) and _count_failures(attempts) > limits.tolerated_failures


def _count_failures(attempts: Sequence[Attempt]) -> int:
    return sum(attempt.failure is not None for attempt in attempts)


def report_failure_rate(lake: Lake, table: Table, attempts: Sequence[Attempt], limits: Limits) -> FinsigError:
    """Keep the failed check in the lake, and give the error that ends the run."""
    from finsig.checks.suites import check_failure_rate  # Great Expectations takes seconds to import.

    outcomes = [
        {"partition": partition.path(table), "key": f"{name} ({failure})", "failed": failure is not None}
        for partition, name, failure in attempts
    ]
    validation = check_failure_rate(table, outcomes, limits.max_failure_rate)
    years = [attempt.partition.year for attempt in attempts]
    check_log.keep(lake, table.name, years, "failed", validation.problems, [validation.result])
    if any(is_out_of_memory(Exception(attempt.failure)) for attempt in attempts):
        return Outage(f"memory ran out: {validation.problems[0]}")
    return CheckFailed("\n".join([*validation.problems, _WAYS_ON]))
