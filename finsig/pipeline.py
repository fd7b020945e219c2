"""The whole pipeline. The command line, the Spark jobs and the DAGs all run these stages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from finsig.calls.stages.calls import CALLS
from finsig.calls.stages.claims import CLAIMS
from finsig.calls.stages.guidance import GUIDANCE, STATED_GUIDANCE
from finsig.calls.stages.paragraphs import PARAGRAPHS
from finsig.calls.stages.term_plans import TERM_PLANS
from finsig.calls.subject import TRANSCRIPTS
from finsig.checks import drift
from finsig.config.places import Place
from finsig.config.settings import Settings
from finsig.engine import status as statuses
from finsig.engine.forgetting import Forgetter, Forgotten
from finsig.engine.plan import Selection
from finsig.engine.run import Run, Summary
from finsig.engine.sources import address_of
from finsig.engine.stage import Stage, in_order, subjects_of
from finsig.engine.subject import Subject
from finsig.errors import FinsigError
from finsig.filings.stages.changes import CHANGES
from finsig.filings.stages.filing_changes import FILING_CHANGES
from finsig.filings.stages.highlights import HIGHLIGHTS
from finsig.filings.stages.pairs import PAIRS
from finsig.filings.stages.rankings import RANKINGS
from finsig.filings.stages.sections import SECTIONS
from finsig.filings.stages.segments import SEGMENTS
from finsig.filings.stages.signals import SIGNALS
from finsig.filings.stages.stories import STORIES
from finsig.filings.subject import FILINGS
from finsig.lake.lake import Lake
from finsig.progress import Progress, unreported

STAGES = in_order(
    [
        *(SECTIONS, SEGMENTS, PAIRS, CHANGES, RANKINGS, STORIES, HIGHLIGHTS, SIGNALS, FILING_CHANGES),
        *(CALLS, PARAGRAPHS, CLAIMS, STATED_GUIDANCE, GUIDANCE, TERM_PLANS),
    ]
)
STEPS = {stage.step: [other for other in STAGES if other.step == stage.step] for stage in STAGES}
"""The stages that each task of the DAGs builds."""
REMEMBERED = [name for subject in subjects_of(STAGES) for name in subject.settings.model_fields]


def _sources(settings: Settings) -> dict[Subject, Sequence[Place]]:
    return {FILINGS: settings.scope.filings, TRANSCRIPTS: settings.scope.calls}


def until(table: str | None, settings: Settings | None = None) -> list[Stage]:
    """The stages up to a table. The stages of another subject come along only if the settings name its sources."""
    names = [stage.table.name for stage in STAGES]
    if table is None:
        return STAGES
    if table not in names:
        raise FinsigError(f"there is no table named {table!r}: choose from {', '.join(names)}")
    last = names.index(table)
    sourced = [subject for subject, places in _sources(settings).items() if places] if settings else []
    return [
        stage
        for index, stage in enumerate(STAGES)
        if (index <= last if stage.subject is STAGES[last].subject else stage.subject in sourced)
    ]


def prepare(
    settings: Settings,
    stages: Sequence[Stage] | None = None,
    progress: Progress = unreported,
    reset: Sequence[str] = (),
    retry: bool = False,
) -> tuple[Run, Lake]:
    """The run that the settings describe, and its lake. Only a run that is given sources may make a new lake."""
    stages, scope = stages or STAGES, settings.scope
    reading = {stage.subject for stage in stages if stage.step == stage.subject.step}
    sources = {subject: places for subject, places in _sources(settings).items() if subject in reading}
    lake = Lake.at(settings.storage) if any(sources.values()) else Lake.open(settings.storage.lake)
    if unknown := [name for name in reset if name not in (*REMEMBERED, "all")]:
        raise FinsigError(f"the lake does not remember {unknown[0]!r}: reset all, or any of {', '.join(REMEMBERED)}")
    reset = REMEMBERED if "all" in reset else reset
    selection = Selection(scope.years, scope.shard, max_seconds=settings.limits.max_seconds, retry=retry)
    places = settings.deployment.master, settings.storage.s3_endpoint
    return Run(STAGES, stages, selection, settings.limits, sources, settings.given(), reset, *places, progress), lake


def run(settings: Settings, stages: Sequence[Stage] | None = None, progress: Progress = unreported) -> Summary:
    """Do whatever is missing or stale in the stages' tables, and nothing else."""
    prepared, lake = prepare(settings, stages, progress)
    return prepared.execute(lake).checked()


def status(settings: Settings) -> tuple[dict[str, dict[int, statuses.YearStatus]], list[str]]:
    """What each table holds and lacks, by year, and the lake's warnings."""
    lake = Lake.open(settings.storage.lake)
    summary = replace(prepare(settings)[0], sources={}).preview(lake)
    return statuses.by_table_and_year(lake, STAGES, summary.pending), summary.warnings + drift.last_warnings(lake)


def forget(
    settings: Settings, places: Sequence[Place], units: Sequence[Mapping[str, object]], progress: Progress = unreported
) -> tuple[Forgotten, Summary]:
    """Remove sources, and the units whose rows have the given values, with everything that was built from them.

    Gives what was forgotten, and the summary of the run that brings the tables up to date.
    """
    prepared, _ = prepare(settings, progress=progress)
    lake, forgotten = prepared.open_for_writing(Lake.open(settings.storage.lake)), Forgotten()
    for subject in subjects_of(STAGES):
        forgetter = Forgetter(lake, subject, forgotten)
        for place in places:
            forgetter.forget_source(address_of(place, lake.store.root))
        for columns in units:
            forgetter.forget_units(columns)
    begun = [stage for stage in STAGES if lake.store.exists(stage.table.name)]
    selection = replace(
        prepared.selection, years=None, shard=None, owners=forgotten.owners if forgotten.files else None
    )
    rebuilding = replace(prepared, stages=begun, selection=selection, sources={}, given={})
    # The same command may have been killed after it had changed the catalogue. The rows that are left then still go.
    if not (
        forgotten.files or any(part.obsolete for work in rebuilding.preview(lake).pending.values() for part in work)
    ):
        raise FinsigError("the lake holds nothing of that: `finsig query` shows its filings, calls and problems")
    return forgotten, rebuilding.execute(lake)
