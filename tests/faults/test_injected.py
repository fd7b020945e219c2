"""Seeded faults in runs over all the tables. After the rerun, the rows equal those of a run that nothing disturbed.

Each seed gives one lake and ten faults. Every faulty run starts from what the run before it left.
"""

import errno
import random
import shutil
import tarfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.engine import receipts, settled
from finsig.errors import FinsigError
from finsig.lake.disk import DiskStore
from tests.factory import save, yearly
from tests.lakes import contents
from tests.transcripts import Call

FAULTS_A_SEED = 10
KINDS = ("kill", "kill after the write", "failed write", "delayed write", "racing run", "damaged source")
SOURCES = [
    *(
        (f"filings/{name}", text)
        for name, text in (yearly(year, cik=cik).sraf() for cik in (9100200, 7) for year in (2023, 2024))
    ),
    *((f"calls/{name}", text) for name, text in (Call(2024, quarter).seeking_alpha() for quarter in (1, 2))),
]


class Killed(BaseException):
    pass


def run(folder):
    pipeline.run(load(lake=folder / "lake", filings=[folder / "filings"], calls=[folder / "calls"], buckets=1))


@pytest.fixture(scope="module")
def starts(tmp_path_factory):
    """For an empty lake and for one of the released format: the folder to start from, and the rows to end with."""
    empty, released = tmp_path_factory.mktemp("empty"), tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).parents[1] / "released/4860520.tar.xz") as archive:
        archive.extractall(released, [one for one in archive if one.name.split("/")[0] == "lake"], filter="data")
    found = []
    for start in (empty, released):
        clean = save(shutil.copytree(start, tmp_path_factory.mktemp("clean"), dirs_exist_ok=True), *SOURCES)
        run(clean)
        found.append((start, contents(clean / "lake")))
    assert all(all(rows.values()) for _, rows in found)
    return found


class Saboteur:
    """It stands between a run and its store, and strikes at one write of each run."""

    def __init__(self, folder, rng):
        self.folder, self.rng, self.write = folder, rng, DiskStore.replace
        self.kind, self.writes_left, self.delayed, self.struck = None, 0, [], Counter()

    def replace(self, store, key, data, expected):
        if self.delayed and self.rng.random() < 0.3:
            self.write(*self.delayed.pop(0))
        self.writes_left -= 1
        if self.writes_left or not self.kind:
            return self.write(store, key, data, expected)
        kind, self.kind = self.kind, None
        self.struck[kind] += 1
        if kind == "racing run":  # The rival does a few writes, and is killed too.
            self.attempt("kill", self.rng.randint(2, 6), is_counted=False)
            return self.write(store, key, data, expected)
        if kind == "kill after the write":
            self.write(store, key, data, expected)
        if kind == "delayed write":  # The writer hears of a timeout, and the write lands during a later run.
            self.delayed.append((store, key, bytes(data), expected))
        raise Killed if kind.startswith("kill") else OSError(errno.EIO, "injected")

    def attempt(self, kind, at, is_counted=True):
        self.kind, self.writes_left, before = kind, at, self.struck.copy()
        with suppress(Killed, OSError, FinsigError):
            run(self.folder)
        self.kind, self.struck = None, self.struck if is_counted else before

    def strike(self):
        kind = self.rng.choice(KINDS)
        if kind != "damaged source":
            self.attempt(kind, self.rng.randint(1, 7))
            return
        name, content = self.rng.choice(SOURCES)
        save(self.folder, (name, content[: self.rng.randrange(len(content))] if self.rng.random() < 0.7 else bytes(99)))
        self.attempt("kill", self.rng.randint(4, 12), is_counted=False)
        save(self.folder, (name, content))
        self.struck[kind] += 1


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.slow] * (seed > 1)) for seed in range(100)])
def test_the_rows_equal_a_clean_runs_after_any_faults(starts, seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    start, expected = starts[seed % 5 == 0]
    late = rng.choice(SOURCES)
    save(shutil.copytree(start, tmp_path, dirs_exist_ok=True), *(source for source in SOURCES if source is not late))
    saboteur = Saboteur(tmp_path, rng)
    monkeypatch.setattr(DiskStore, "replace", lambda *write, **named: saboteur.replace(*write, **named))
    monkeypatch.setattr(receipts, "FEWEST_FILES", rng.choice([1, 200]))
    monkeypatch.setattr(settled, "WORTH_NOTING", rng.choice([0, 2000]))
    if rng.random() < 0.4:  # The faults then hit a lake that is complete, when one more file comes.
        run(tmp_path)
    elif rng.random() < 0.7:  # Or they begin at one of the later tables.
        saboteur.attempt("kill", rng.randint(10, 45), is_counted=False)
    for _ in range(10 * FAULTS_A_SEED):
        if saboteur.struck.total() == FAULTS_A_SEED:
            break
        if saboteur.struck.total() >= 2 and not (tmp_path / late[0]).exists():
            save(tmp_path, late)
        before = saboteur.struck.total()
        saboteur.strike()
        if saboteur.struck.total() == before:  # The lake was complete, so it is given something to do.
            assert not (tmp_path / late[0]).exists() or contents(tmp_path / "lake") == expected
            rng.choice(sorted(tmp_path.glob("lake/[a-z]*/*/*.parquet"))).unlink()
    save(tmp_path, late)
    run(tmp_path)
    for write in saboteur.delayed:
        saboteur.write(*write)
    assert (saboteur.struck.total(), contents(tmp_path / "lake")) == (FAULTS_A_SEED, expected)
