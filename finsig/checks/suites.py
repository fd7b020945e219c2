"""The Great Expectations suites that stand between a step and the lake."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import great_expectations as gx
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from great_expectations import expectations as gxe
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.metadata_types import FailureSeverity

from finsig.errors import CheckFailed
from finsig.lake.schema import Table

_EXAMPLES = 3


class Validation(NamedTuple):
    problems: list[str]
    """A line for each broken rule."""
    offenders: dict[int, str]
    """For the index of each row that breaks a rule, that rule."""
    result: dict[str, Any]
    """What Great Expectations gave, for the Data Docs."""

    def require(self) -> None:
        if self.problems:
            raise CheckFailed("\n".join(self.problems))


class RowCount(NamedTuple):
    """How many rows a filing or call gave, and how many its inputs allow."""

    partition: str
    key: str
    rows: int
    least: int
    most: int


def check_rows(
    table: Table, rows: pa.Table, partitions: Sequence[str], verdicts: Mapping[str, Sequence[bool]]
) -> Validation:
    """Hold rows to their table's declaration, and to the rules of their stage, given as a verdict per row."""
    bounded = {
        column.name for column in table.columns if column.required or column.values or column.minimum is not None
    }
    # Of a text or a list, the suite asks only whether it is there, and pandas would take long to hold it.
    limited = {column.name for column in table.columns if column.values or column.minimum is not None}
    presence = {name: pc.if_else(rows[name].is_valid(), 1.0, None) for name in sorted(bounded - limited)}
    frame = pa.table({name: rows[name] for name in sorted(limited)} | presence).to_pandas()
    frame = frame.assign(partition=partitions, key=_keys(table, rows), **verdicts)
    rules = [gxe.ExpectColumnValuesToBeInSet(column=rule, value_set=[True], description=rule) for rule in verdicts]
    return _validate(frame, table.name, [*suite(table), *rules])


def check_cautions(
    table: Table, rows: pa.Table, partitions: Sequence[str], verdicts: Mapping[str, Sequence[bool]]
) -> Validation:
    """Hold rows to what should be true of them, given as a verdict per row. A failure is only a warning."""
    frame = pd.DataFrame({"partition": partitions, "key": _keys(table, rows), **verdicts})
    cautions = [
        gxe.ExpectColumnValuesToBeInSet(
            column=name, value_set=[True], description=name, severity=FailureSeverity.WARNING
        )
        for name in verdicts
    ]
    return _validate(frame, table.name, cautions)


def check_counts(table: Table, counts: Sequence[RowCount]) -> Validation:
    """Hold each unit's `rows` between the `least` and `most` that the step before allows.

    A check of rows passes where there are no rows. This check has a line for every filing or call, whatever it gave.
    """
    frame = pd.DataFrame(counts)
    frame["key"] += " (" + frame["rows"].astype(str) + " rows, not " + frame["least"].astype(str)
    frame["key"] += " to " + frame["most"].astype(str) + ")"
    return _validate(
        frame,
        table.name,
        [
            gxe.ExpectColumnPairValuesAToBeGreaterThanB(
                column_A=larger, column_B=smaller, or_equal=True, description="row count fits the step before"
            )
            for larger, smaller in [("rows", "least"), ("most", "rows")]
        ],
    )


def check_failure_rate(table: Table, outcomes: Sequence[Mapping[str, Any]], limit: float) -> Validation:
    """Refuse a set of files, filings or calls of which more than `limit` have `failed`."""
    rule = f"the failure rate is at most {limit:.0%} (the setting max_failure_rate)"
    expectation = gxe.ExpectColumnValuesToBeInSet(
        column="failed", value_set=[False], mostly=1 - limit, description=rule
    )
    return _validate(pd.DataFrame(outcomes), table.name, [expectation])


def check_drift(name: str, steps: Sequence[Mapping[str, Any]], factors: Mapping[str, float]) -> Validation:
    """Hold each `measure`'s `ratio` to the year before within its factor."""
    frame = pd.DataFrame([{**step, "partition": step["measure"], step["measure"]: step["ratio"]} for step in steps])
    expectations = [
        gxe.ExpectColumnValuesToBeBetween(
            column=measure,
            min_value=1 / factor,
            max_value=factor,
            severity=FailureSeverity.WARNING,
            description=f"from year to year, a factor of at most {factor:g}",
        )
        for measure, factor in factors.items()
        if measure in frame
    ]
    return _validate(frame, name, expectations)


def suite(table: Table) -> Iterator[gxe.Expectation]:
    """The expectations that follow from a table's declaration."""
    yield gxe.ExpectColumnValuesToBeUnique(column="key", description=f"key ({', '.join(table.key)}) is unique")
    for column in table.columns:
        name, low, high = column.name, column.minimum, column.maximum
        if column.required:
            yield gxe.ExpectColumnValuesToNotBeNull(column=name, description=f"{name} is not null")
        if column.values:
            rule = f"{name} is one of {', '.join(column.values)}"
            yield gxe.ExpectColumnValuesToBeInSet(column=name, value_set=list(column.values), description=rule)
        if low is not None:
            rule = f"{name} is at least {low:g}" + ("" if high is None else f" and at most {high:g}")
            yield gxe.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high, description=rule)


def _keys(table: Table, rows: pa.Table) -> list[str]:
    parts = (part for name in table.key for part in (f" {name}=", rows[name].cast(pa.string()).fill_null("None")))
    return pc.utf8_ltrim(pc.binary_join_element_wise(*parts, ""), " ").to_pylist()


@cache
def _batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("staging").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("all")


def _validate(frame: pd.DataFrame, name: str, expectations: Sequence[gxe.Expectation]) -> Validation:
    """The frame's columns `partition` and `key` name the offending rows in a message."""
    batch = _batch_definition().get_batch({"dataframe": frame})
    outcome = batch.validate(gx.ExpectationSuite(name, expectations=expectations), result_format="COMPLETE")
    lines, offenders = [], dict[int, str]()
    for result in (result for result in outcome.results if not result.success):
        rule = result.expectation_config.description
        if "unexpected_count" not in result.result:
            raise RuntimeError(f"the check {rule!r} of {name} could not run: {result.exception_info}")
        indices = result.result["unexpected_index_list"]
        offenders |= dict.fromkeys(indices, rule)
        examples = "; ".join(f"{row.partition}: {row.key}" for row in frame.loc[indices[:_EXAMPLES]].itertuples())
        lines.append(f"{name}: {len(indices)} of {len(frame)} rows break the rule “{rule}”, such as {examples}")
    for result in outcome.results:  # The kept result needs only the examples, not every offender.
        for complete in ("unexpected_list", "unexpected_index_list", "unexpected_index_query"):
            result.result.pop(complete, None)
    return Validation(lines, offenders, outcome.to_json_dict())
