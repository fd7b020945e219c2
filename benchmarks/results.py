"""A benchmark's figures, as lines of a Markdown table."""

from dataclasses import dataclass

from benchmarks.meter import Cost

HEAD = "| What | Result | finsig | The other |\n| --- | --- | --- | --- |"


@dataclass(frozen=True)
class Figure:
    what: str
    result: str
    costs: tuple[Cost, ...] = ()

    def __str__(self) -> str:
        costs = [_described(cost) for cost in self.costs]
        return "| " + " | ".join([self.what, self.result, *costs, "", ""][:4]) + " |"


def compared(what: str, ours: Cost, theirs: Cost) -> Figure:
    return Figure(what, f"{theirs.cpu / ours.cpu:,.1f} times as fast", (ours, theirs))


def _described(cost: Cost) -> str:
    peaks = (f"{size:,.0f} MB" + f" ({role})" * (len(cost.peaks) > 1) for role, size in cost.peaks.items())
    return ", ".join([f"{cost.cpu:,.{0 if cost.cpu >= 100 else 3}f} s", *peaks])
