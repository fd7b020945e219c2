"""What the commands print about runs, fetches and the state of a lake."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from finsig.checks.check_log import Checked
from finsig.cli.terminal import print_table
from finsig.engine.plan import Work
from finsig.engine.run import Summary
from finsig.engine.status import YearStatus
from finsig.engine.survey import Intake
from finsig.fetch.outcome import Fetched
from finsig.lake.remembered import SettingChange
from finsig.text.printing import printable

_SHOWN = 10


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {printable(name)}" for name, count in Counter(counts).most_common())


def _show_some(title: str, named: Sequence[tuple[str, str | None]], others: str = "`problems` has the others") -> None:
    if named:
        print(title.format(f"{len(named):,}"))
        print(*(printable(f"  {name}: {reason}") for name, reason in named[:_SHOWN]), sep="\n")
    if len(named) > _SHOWN:
        print(f"  ({others})")


def _show_intake(intake: Intake) -> None:
    for place in (place for place, listing in intake.listings.items() if listing.covers):
        print(f"Only the parts of {printable(place)} that have changed were looked at.")
    for item, statuses in sorted(intake.statuses().items()):
        what = f"{statuses.total():,} transcripts" if item == "call" else f"Item {item} in {statuses.total():,} files"
        print(f"{what}: {_counted(statuses)}")
    if skipped := intake.skipped():
        print(
            f"Skipped {skipped.total():,}: "
            + ", ".join(f"{printable(why)} ({n:,})" for why, n in skipped.most_common())
        )
    _show_some("Failed {}:", [(entry.source_name, entry.reason) for entry in intake.failed()])
    _show_some("Kept the last good text of {} files, which only `finsig forget` removes:", intake.kept(), "and others")


def _setting(value: object) -> str:
    return "the default" if value is None else printable(",".join(value) if isinstance(value, tuple) else value)


def show_settings(changes: Iterable[SettingChange], verb: str = "changes") -> None:
    for change in changes:
        print(f"The lake's setting {change.name} {verb} from {_setting(change.old)} to {_setting(change.new)}.")


def _show_start(summary: Summary, verb: str) -> None:
    show_settings(summary.changed_settings, verb)
    for intake in summary.intakes.values():
        _show_intake(intake)


def finish(summary: Summary) -> None:
    """Show what a run did, and then raise its error if it has one."""
    show_run(summary)
    summary.checked()


def show_run(summary: Summary) -> None:
    _show_start(summary, "changes")
    # A filing that is set aside in one table is missing from the later tables too. Its first reason is the telling one.
    first = {attempt.name: attempt.failure for table in reversed(summary.set_aside.values()) for attempt in table}
    _show_some("Set aside {}:", sorted(first.items()))
    rows = [(name, summary.units[name], summary.rows[name], summary.removed[name]) for name in summary.pending]
    if done := [row for row in rows if any(row[1:])]:
        print()
        print_table(["table", "filings or calls built", "rows written", "removed"], done)
    elif not (summary.error or first or any(summary.pending.values())):
        print("The lake is up to date.")
    show_warnings(summary.warnings)


def show_plan(summary: Summary) -> None:
    _show_start(summary, "would change")
    if unread := [task for intake in summary.intakes.values() for task in intake.unread]:
        changed = sum(bool(task.earlier) for task in unread)
        kinds = f"{len(unread) - changed:,} new, {changed:,} changed"
        print(f"Would read {len(unread):,} files ({kinds}), and build what follows.")
    rows = [
        (
            name,
            *(sum(len(getattr(part, kind)) for part in work) for kind in ("missing", "stale", "obsolete")),
            _causes(work),
        )
        for name, work in summary.pending.items()
        if work
    ]
    if rows:
        print_table(["table", "missing", "stale", "to remove", "stale after a change of"], rows)
    elif not unread:
        print("The lake is up to date.")
    show_warnings(summary.warnings)


def _causes(work: Sequence[Work]) -> str:
    causes = sum((part.causes for part in work), Counter[str]())
    return ", ".join(f"{cause} ({count:,})" for cause, count in causes.most_common())


def show_fetched(fetched: Fetched) -> None:
    print(f"Fetched {fetched.new:,}, already in the lake {fetched.held:,}, failed {len(fetched.failures):,}.")
    for failure in (*fetched.failures[:_SHOWN], *fetched.notes):
        print(f"  {printable(failure)}")


def show_status(tables: Mapping[str, Mapping[int, YearStatus]], remembered: Mapping[str, object]) -> None:
    rows = [
        (name, year, status.units, status.rows, status.behind, _counted(status.statuses), _checked(status.last_check))
        for name, years in tables.items()
        for year, status in sorted(years.items())
    ]
    print_table(["table", "year", "filings or calls", "rows", "behind", "extraction", "last check (UTC)"], rows)
    for name, value in remembered.items():
        print(f"The lake remembers {name} = {_setting(value)}")


def _checked(check: Checked | None) -> str:
    return f"{check.verdict} {check.at:%Y-%m-%d %H:%M}" if check else ""


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {printable(warning)}")
