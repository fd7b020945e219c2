"""What a stage is: how the rows of one filing or call are built, from what, and how they are checked.

A stage names its inputs once. Its fingerprints, what it may read, the units that it needs from other years, and its
place in the order of the pipeline all follow from them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING, Any, Generic

from finsig.engine.subject import R, Subject, U, Unit
from finsig.lake.schema import Row, Table

if TYPE_CHECKING:
    from finsig.engine.inputs import Inputs


@dataclass(frozen=True)
class Rows:
    """An input: the rows of an earlier stage, and with them the rows that those were built from."""

    stage: "Stage"
    of: Callable[[Any], Any] | None = None
    """Gives the prior, or the list of priors, whose rows are read. By default, the unit's own rows are read."""
    only: Callable[[Any], object] | None = None
    """Gives the one fact about the rows that matters. Other changes to the rows then make nothing stale."""

    def units(self, unit: Unit) -> list[Unit]:
        chosen = self.of(unit) if self.of else unit
        listed = chosen if isinstance(chosen, Sequence) else [chosen]
        return [other for other in listed if other is not None and self.stage.covers(other)]


@dataclass(frozen=True)
class Value:
    """An input that is no table: a fact about the unit, a setting, or the name of a model."""

    get: Callable[[Any, Any], object]
    """Takes the unit and the subject's resources."""
    settings: tuple[str, ...] = ()
    """The settings that decide the value."""


Input = Rows | Value


@dataclass(frozen=True, eq=False)
class Stage(Generic[U, R]):
    subject: Subject[U, R]
    table: Table
    step: str
    """The task of the DAG that builds the table."""
    version: int
    """Raise it when the same inputs give other rows. That makes this table stale, and those built from it."""
    inputs: Mapping[str, Input | tuple[Input, ...]]
    """Everything that a unit's rows depend on, under the name by which a dry run reports a change."""
    build: Callable[[U, "Inputs[R]"], Iterable[Row]]
    row_count: Callable[[U, "Inputs[R]"], tuple[int, int]]
    """The fewest and the most rows that the inputs allow."""
    covers: Callable[[U], bool] = lambda _: True
    """Whether a unit has a place in the table."""
    rules: Mapping[str, Callable[[Row, U, "Inputs[R]"], bool]] = field(default_factory=dict)
    """What must hold for each row, beyond the table's declaration."""
    cautions: Mapping[str, Callable[[Row], bool]] = field(default_factory=dict)
    """What should hold for each row. A row for which it does not is published, with a warning."""
    load: Callable[[R], object] = lambda _: None
    """Loads the stage's libraries and models, so that neither their time nor their faults are blamed on a unit."""
    runs_own_model: Callable[[R], bool] = lambda _: False
    """Whether it runs a model of the user's. Such a model may be far slower than a built-in one."""
    in_worker: bool = False
    """The DAGs run it on the queue of the GPU workers, and not as a Spark job."""

    def parts_of(self, name: str) -> tuple[Input, ...]:
        named = self.inputs[name]
        return named if isinstance(named, tuple) else (named,)

    def _all_inputs(self) -> Iterator[Input]:
        return (source for name in self.inputs for source in self.parts_of(name))

    @property
    def reads(self) -> list[Rows]:
        return [source for source in self._all_inputs() if isinstance(source, Rows)]

    @property
    def settings(self) -> set[str]:
        return {name for source in self._all_inputs() if isinstance(source, Value) for name in source.settings}

    @property
    def lineage(self) -> list["Stage"]:
        """The stages that this one is built from, directly or not, and then this stage."""
        earlier = [stage for source in self.reads for stage in source.stage.lineage]
        return list(dict.fromkeys([*earlier, self]))

    @property
    def reach(self) -> int:
        """How many priors back its inputs go."""
        return max((source.stage.reach + bool(source.of) for source in self.reads), default=0)


def in_order(stages: Iterable[Stage]) -> list[Stage]:
    """Each stage after those that it reads. Stages that do not depend on each other keep the order given."""
    by_name = {stage.table.name: stage for stage in stages}
    place = {name: index for index, name in enumerate(by_name)}
    sorter = TopologicalSorter({name: [rows.stage.table.name for rows in by_name[name].reads] for name in by_name})
    sorter.prepare()
    ordered, ready = [], set(sorter.get_ready())
    while ready:
        ready.remove(name := min(ready, key=lambda name: place.get(name, -1)))
        sorter.done(name)
        ready.update(sorter.get_ready())
        ordered.append(name)
    return [by_name[name] for name in ordered if name in by_name]


def subjects_of(stages: Iterable[Stage]) -> list[Subject]:
    return list(dict.fromkeys(stage.subject for stage in stages))
