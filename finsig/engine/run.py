"""A run: read the new files, and build whatever is missing or stale."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from finsig.checks import check_log, drift
from finsig.config.places import Place
from finsig.config.running import Limits
from finsig.engine import failures, runners
from finsig.engine.batch import Builder, Outcome, batches, size_of
from finsig.engine.failures import Attempt
from finsig.engine.ingest import Ingest
from finsig.engine.plan import Plan, Selection, plan
from finsig.engine.reading import FileReader
from finsig.engine.runners import InProcess, Runner, choose_runner
from finsig.engine.settled import Watch
from finsig.engine.stage import Stage, subjects_of
from finsig.engine.subject import Subject
from finsig.engine.survey import Intake, Surveyor
from finsig.errors import CheckFailed, FinsigError, Outage, WorkPending
from finsig.lake import evolution
from finsig.lake.lake import Lake
from finsig.lake.query import Database
from finsig.lake.remembered import Choices, SettingChange
from finsig.lake.schema import Table
from finsig.progress import Progress, unreported

_ROUNDS = 10
"""Another run may change the lake under this one, so a run plans again until nothing is left, at most this often."""


@dataclass
class Summary:
    changed_settings: list[SettingChange] = field(default_factory=list)
    intakes: dict[str, Intake] = field(default_factory=dict)
    """The files, by subject."""
    units: Counter[str] = field(default_factory=Counter)
    rows: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)
    set_aside: dict[str, list[Attempt]] = field(default_factory=lambda: defaultdict(list))
    years: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    """For each table, the years that were built."""
    pending: Plan = field(default_factory=dict)
    """What is left to do: after a dry run, or because an earlier table is behind."""
    warnings: list[str] = field(default_factory=list)
    error: FinsigError | None = None
    """Why the run did not do all that it was asked to. A command shows the summary first, and then raises it."""

    def checked(self) -> "Summary":
        if self.error:
            raise self.error
        return self

    @property
    def progress(self) -> int:
        return self.units.total() + self.removed.total() + sum(map(len, self.set_aside.values()))


@dataclass(frozen=True)
class Run:
    pipeline: Sequence[Stage]
    """Every stage, in order."""
    stages: Sequence[Stage]
    """The stages that this run builds."""
    selection: Selection
    limits: Limits
    sources: Mapping[Subject, Sequence[Place]] = field(default_factory=dict)
    """The subjects whose files are read, with the places that were given for them."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """The settings that were given."""
    reset: Sequence[str] = ()
    """The settings that go back to their defaults."""
    master: str | None = None
    s3_endpoint: str | None = None
    progress: Progress = unreported
    is_probe: bool = False
    """The run stops as soon as it would have to read a file or build a row."""

    def preview(self, lake: Lake) -> Summary:
        """Say what a run would do, and write nothing."""
        choices = self._choices(lake)
        summary = self._survey(lake, choices)
        summary.pending, _ = self._plan(lake, choices, self.selection)
        summary.warnings = _explain(self._held(choices))
        return summary

    def execute(self, lake: Lake) -> Summary:
        choices = self._choices(lake)
        summary = self._survey(lake, choices)
        lake = self.open_for_writing(lake)
        for chosen in choices.values():
            lake = chosen.remember(lake)
        lake.store.tidy()
        for intake in summary.intakes.values():
            self._ingest(intake, lake, summary)
        self._build(lake, summary)
        if summary.progress:
            check_log.prune(lake)
        measures = [measure for subject in subjects_of(self.pipeline) for measure in subject.measures]
        if any(summary.units[measure.table.name] for measure in measures):
            database = Database(lake, [measure.table for measure in measures])
            summary.warnings += drift.watch(database, measures, summary.years)
        return summary

    def open_for_writing(self, lake: Lake) -> Lake:
        return evolution.evolve(lake.for_writing(), self._versions)

    @property
    def _versions(self) -> dict[Table, int]:
        """The tables that the run writes or reads, with the versions of the code that builds them."""
        versions = {earlier.table: earlier.version for stage in self.stages for earlier in stage.lineage}
        return versions | {subject.cataloguer.table: subject.cataloguer.version for subject in subjects_of(self.stages)}

    def _choices(self, lake: Lake) -> dict[Subject, Choices]:
        # A model for a GPU may lie only on the machine that has the GPU, so other steps leave its setting alone.
        elsewhere = {name for stage in self.pipeline if stage.in_worker for name in stage.settings}
        elsewhere -= {name for stage in self.stages for name in stage.settings}
        given = {name: value for name, value in self.given.items() if name not in elsewhere}
        return {subject: subject.choices(lake, given, self.reset) for subject in subjects_of(self.stages)}

    def _survey(self, lake: Lake, choices: Mapping[Subject, Choices]) -> Summary:
        """Every given setting and source is looked at here, so a wrong one fails before anything is written."""
        evolution.refuse_if_foreign(lake, [stage.table for stage in self.pipeline])
        summary = Summary([change for chosen in choices.values() for change in chosen.changes()])
        surveyor = Surveyor(lake, self.selection.years, self.limits, self.s3_endpoint, self.selection.retry)
        for subject, places in self.sources.items():
            request = subject.request(subject.resources(choices[subject]))
            summary.intakes[subject.name] = surveyor.survey(subject, places, request)
        return summary

    def _ingest(self, intake: Intake, lake: Lake, summary: Summary) -> None:
        subject, unread = intake.subject, intake.unread
        ingest = Ingest(intake, FileReader(subject.cataloguer, lake, self.limits, self.s3_endpoint))
        ingest.tidy()
        if unread:
            self._refuse_if_probing()
            runner = choose_runner(self.master, len(unread), sum(task.source.size for task in unread))
            with self.progress("files", len(unread)) as advance:
                attempts = ingest.read(runner, advance)
            if failures.are_too_many(attempts, self.limits):
                first = next(stage.table for stage in self.pipeline if stage.subject is subject)
                summary.error = failures.report_failure_rate(lake, first, attempts, self.limits)
                return
        if self.selection.years is None:
            intake.issue_receipts()

    def _refuse_if_probing(self) -> None:
        if self.is_probe:
            raise WorkPending("there is work to do")

    def _plan(self, lake: Lake, choices: Mapping[Subject, Choices], selection: Selection) -> tuple[Plan, list[Watch]]:
        unknown = frozenset(name for chosen in choices.values() for names in chosen.unrecorded for name in names)
        return plan(lake, self.pipeline, self.stages, choices, replace(selection, unknown=unknown))

    def _held(self, choices: Mapping[Subject, Choices]) -> dict[str, list[str]]:
        """The tables that rest on settings which a migrated lake does not know, each with those settings."""
        unknown = [names for chosen in choices.values() for names in chosen.unrecorded]
        return {
            stage.table.name: names
            for stage in self.stages
            for names in unknown
            if any(earlier.settings.intersection(names) for earlier in stage.lineage)
        }

    def _build(self, lake: Lake, summary: Summary) -> None:
        """Plan and build until nothing is left, or until a round gets no further."""
        stopped: set[Subject] = set()
        selection, before = self.selection, None
        for rounds in range(_ROUNDS + 1):
            # Each round takes the settings that the lake has now, so a long run follows a change and does not undo it.
            lake = Lake.open(lake.store.root)
            choices = {subject: subject.choices(lake, {}) for subject in subjects_of(self.stages)}
            summary.pending, watches = self._plan(lake, choices, selection)
            is_stalled = before == (summary.progress, summary.pending)
            if is_stalled or rounds == _ROUNDS or not any(summary.pending.values()):
                break
            before = summary.progress, summary.pending
            for subject in (subject for subject in choices if subject not in stopped):
                try:
                    self._build_subject(subject, choices[subject], summary)
                except CheckFailed as failure:  # Too many failures among the filings say nothing about the calls.
                    summary.error = failure
                    stopped.add(subject)
            selection = replace(selection, retry=False)
        held = self._held(choices)
        summary.warnings += _explain(held)
        summary.error = summary.error or _unfinished(summary.pending, held)
        for watch in [] if summary.error else watches:
            watch.settle(has_built=bool(summary.progress or any(one.unread for one in summary.intakes.values())))

    def _build_subject(self, subject: Subject, chosen: Choices, summary: Summary) -> None:
        held, resources = self._held({subject: chosen}), subject.resources(chosen)
        for stage in (stage for stage in self.stages if stage.subject is subject):
            self._remove_obsolete(stage, chosen.lake, summary)
            if stage.table.name not in held:
                self._build_stage(Builder(stage, chosen.lake, resources, self.limits), summary)

    def _remove_obsolete(self, stage: Stage, lake: Lake, summary: Summary) -> None:
        for work in summary.pending[stage.table.name]:
            if work.obsolete:
                lake.drop(stage.table, work.partition, set(work.obsolete), stage.version)
                summary.removed[stage.table.name] += len(work.obsolete)

    def _build_stage(self, builder: Builder, summary: Summary) -> None:
        table = builder.stage.table
        if not (total := size_of(work := summary.pending[table.name])):
            return
        self._refuse_if_probing()
        summary.years[table.name].update(part.partition.year for part in work)
        runner = self._runner(builder, total)
        with self.progress(table.name, total) as advance:
            outcomes = runner.build(builder, list(batches(work, runner.slots)), advance)
        _record(outcomes, table.name, summary)
        attempts = [attempt for outcome in outcomes for attempt in outcome.attempts]
        if failures.are_too_many(attempts, self.limits):
            raise failures.report_failure_rate(builder.lake, table, attempts, self.limits)
        if withheld := [outcome.withheld for outcome in outcomes if outcome.withheld]:
            _record(runner.build(replace(builder, is_wary=False), withheld, lambda _: None), table.name, summary)

    def _runner(self, builder: Builder, count: int) -> Runner:
        """A model of the user's runs in this process if that has a GPU. All else may spread over the cores."""
        if builder.stage.in_worker and builder.stage.runs_own_model(builder.resources):
            from finsig.neural import device

            device.claim_gpu(self.selection.shard[0] - 1 if self.selection.shard else 0)
            if device.has_gpu():
                return InProcess()
        return (
            InProcess() if builder.stage.in_worker and count <= runners.SMALL_JOB else choose_runner(self.master, count)
        )


def _record(outcomes: Sequence[Outcome], table: str, summary: Summary) -> None:
    for outcome in outcomes:
        summary.units[table] += outcome.units
        summary.rows[table] += outcome.rows
        summary.set_aside[table] += outcome.set_aside
    cautioned = [attempt for outcome in outcomes for attempt in outcome.cautioned]
    for caution, count in Counter(attempt.failure for attempt in cautioned).items():
        example = next(attempt.name for attempt in cautioned if attempt.failure == caution)
        summary.warnings.append(f"{count:,} of the {table} built break the rule “{caution}”, such as {example}")


def _explain(held: Mapping[str, Sequence[str]]) -> list[str]:
    by_settings = defaultdict(list)
    for table, names in held.items():
        by_settings[tuple(names)].append(table)
    return [
        f"{', '.join(tables)} rest on a value of {' or '.join(names)} that an earlier finsig did not record, so "
        "they are left as they are. Give that value once, or go back to the default with "
        f"`finsig run --reset {names[0]}`"
        + ". Those that you leave out of that run take their defaults"
        * (len(names) > 1)
        for names, tables in by_settings.items()
    ]


def _unfinished(pending: Plan, held: Mapping[str, Sequence[str]]) -> FinsigError | None:
    """A task of a DAG that ends well announces its table, so work that is left must be an error."""
    counts = {name: sum(len(set(part.to_build) - part.others) for part in work) for name, work in pending.items()}
    if blocked := {name: names for name, names in held.items() if counts[name]}:
        return FinsigError(_explain(blocked)[0])
    if waiting := [f"{count:,} of {name}" for name, count in counts.items() if count]:
        return Outage(f"filings or calls wait for an earlier table ({', '.join(waiting)}): `finsig run` builds them")
    return None
