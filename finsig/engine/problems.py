"""Everything that was skipped, failed or was set aside, gathered from the catalogues and the tables' footers."""

from collections.abc import Iterator, Sequence

from finsig.engine import catalogue, skips
from finsig.engine.catalogue import REFUSED, SKIPPED, Entry
from finsig.engine.stage import Stage, subjects_of
from finsig.engine.subject import Subject, Unit
from finsig.lake.lake import Lake
from finsig.lake.schema import Row


def problems(lake: Lake, stages: Sequence[Stage]) -> Iterator[Row]:
    for subject in subjects_of(stages):
        yield from ({**row, "step": subject.step, "outcome": "skipped"} for row in skips.listed(lake, subject))
        entries = _without_repeats([entry for entry in catalogue.entries(lake, subject.cataloguer) if _outcome(entry)])
        for bucket in sorted({partition.bucket for partition in lake.partitions(subject.cataloguer.table)}):
            units = subject.units(lake, bucket, None)
            yield from _in_reading(subject, [entry for entry in entries if entry.partition.bucket == bucket], units)
            yield from _in_building(lake, [stage for stage in stages if stage.subject is subject], bucket, units)


def _about(unit: Unit) -> Row:
    return {**unit.columns, "address": unit.copy.address, "source_name": unit.copy.source_name, "year": unit.year}


def _without_repeats(entries: Sequence[Entry]) -> list[Entry]:
    """One entry for each document. The entry of a text that is kept already says what is wrong with its file."""
    with_kept_text = {entry.address for entry in entries if entry.kept_because}
    telling = (entry for entry in entries if entry.status != REFUSED or entry.address not in with_kept_text)
    return list({(entry.address, entry.document): entry for entry in telling}.values())


def _in_reading(subject: Subject, entries: Sequence[Entry], units: Sequence[Unit]) -> Iterator[Row]:
    by_copy = {(copy.address, copy.document): unit for unit in units for copy in unit.copies}
    by_item = {(copy.address, copy.document, unit.columns.get("item")): unit for unit in units for copy in unit.copies}
    for entry in entries:
        unit = by_item.get((entry.address, entry.document, entry.item)) or by_copy.get((entry.address, entry.document))
        yield {
            **(unit.columns if unit else {}),
            "step": subject.step,
            "outcome": _outcome(entry),
            "reason": entry.kept_because or entry.reason,
            "address": entry.address,
            "source_name": entry.source_name,
            "year": entry.partition.year,
        }
    told = {(entry.address, entry.document) for entry in entries}
    for unit in units:
        if unit.failure and (unit.copy.address, unit.copy.document) not in told:
            yield {**_about(unit), "step": subject.step, "outcome": "failed", "reason": unit.failure}


def _outcome(entry: Entry) -> str | None:
    if entry.kept_because:
        return "kept"
    return "failed" if entry.has_failed else "skipped" if entry.status == SKIPPED else None


def _in_building(lake: Lake, stages: Sequence[Stage], bucket: int, units: Sequence[Unit]) -> Iterator[Row]:
    """A unit that is set aside in one table is missing from those built from it too, and is listed only once."""
    untold = {unit.key: unit for unit in units}
    for stage in stages:
        for partition in lake.partitions(stage.table, bucket):
            for key, setback in lake.read(stage.table, partition, columns=[]).setbacks.items():
                if setback.reason and (unit := untold.pop(key, None)):
                    yield {**_about(unit), "step": stage.step, "outcome": "set_aside", "reason": setback.reason}
