"""A fingerprint is a hash of everything that the rows of one filing or call are built from."""

from collections.abc import Collection, Mapping, Sequence

from finsig.engine.stage import Input, Rows, Stage
from finsig.engine.subject import Unit
from finsig.text.hashing import fingerprint

_VERSION = "finsig's version of the step"


class Fingerprints:
    """Computes each fingerprint once, so an instance serves one look at the catalogue."""

    def __init__(self, resources: object, versions: Mapping[str, int] | None = None) -> None:
        """With `versions`, the fingerprints are those that earlier versions of the stages would give."""
        self._resources, self._versions = resources, versions or {}
        self._known: dict[tuple[str, str], str | None] = {}

    def of(self, stage: Stage, unit: Unit) -> str | None:
        """The hash, followed by four digits for the version and for each input, which trace a change to its cause.

        None if the unit has no place in the stage's table.
        """
        key = stage.table.name, unit.key
        if key not in self._known:
            self._known[key] = self._compute(stage, unit) if stage.covers(unit) else None
        return self._known[key]

    def changes_since(self, earlier: str, stage: Stage, unit: Unit) -> list[str]:
        """What has changed since an earlier fingerprint: the stage's version, or else some of its inputs."""
        was, now = (mark.split(".")[1:] for mark in (earlier, self.of(stage, unit) or ""))
        return [_VERSION] if was[:1] != now[:1] or len(was) != len(now) else self.changed_inputs(earlier, stage, unit)

    def agrees_in(self, earlier: str, stage: Stage, unit: Unit, names: Collection[str]) -> bool:
        """Whether an earlier fingerprint had the present version of the stage, and the present value of the inputs."""
        return {_VERSION, *names}.isdisjoint(self.changes_since(earlier, stage, unit))

    def changed_inputs(self, earlier: str, stage: Stage, unit: Unit) -> list[str]:
        """The names of the inputs in which an earlier fingerprint differs from the present one."""
        was, now = (mark.split(".")[2:] for mark in (earlier, self.of(stage, unit) or ""))
        return [name for name, old, new in zip(stage.inputs, was, now, strict=False) if old != new]

    def _compute(self, stage: Stage, unit: Unit) -> str:
        version = self._versions.get(stage.table.name, stage.version)
        values = [version, *(self._value(source, unit) for source in stage.inputs.values())]
        hashes = list(map(fingerprint, values))
        return ".".join([fingerprint(stage.table.name, unit.key, hashes), *(digits[:4] for digits in hashes)])

    def _value(self, source: Input | tuple[Input, ...], unit: Unit) -> object:
        if isinstance(source, tuple):
            return [self._value(part, unit) for part in source]
        if not isinstance(source, Rows):
            return source.get(unit, self._resources)
        chosen = source.of(unit) if source.of else unit
        if isinstance(chosen, Sequence):
            return [self._of_rows(source, prior) for prior in chosen]
        return chosen and self._of_rows(source, chosen)

    def _of_rows(self, source: Rows, unit: Unit) -> object:
        return source.only(unit) if source.only else self.of(source.stage, unit)
