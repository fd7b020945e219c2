"""A step whose output changes must get a new version, or existing lakes would keep its old rows for ever.

`versions.json` records what each step gives for a fixed sample. After raising a version, renew that record with

    python -m tests.test_versions
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from finsig import pipeline
from finsig.config.settings import load
from finsig.demo import CALL_SAMPLE, SAMPLE
from finsig.lake.lake import Lake
from finsig.text.hashing import fingerprint
from tests.factory import Filing, as_html, long_mdna, save, yearly
from tests.transcripts import Call

RECORD = Path(__file__).with_name("versions.json")
OF_THE_FILE = {"address", "fingerprint", "reader_version", "modified"}


def split(value, floats):
    """The value without its floating-point numbers, whose last digits depend on the CPU."""
    if isinstance(value, float):
        return floats.append(value)
    if isinstance(value, dict):
        return {name: split(part, floats) for name, part in value.items()}
    return [split(part, floats) for part in value] if isinstance(value, list) else value


def describe(lake, table, versions):
    hashes, sums = [], {}
    for row in (row for place in lake.partitions(table) for row in lake.read(table, place).rows.to_pylist()):
        floats = {name: [] for name in row if name not in OF_THE_FILE}
        hashes.append(fingerprint({name: split(row[name], floats[name]) for name in floats}))
        for name, values in floats.items():
            sums[name] = sums.get(name, 0) + sum(abs(value) ** 0.5 for value in values)
    return {"versions": versions, "rows": fingerprint(sorted(hashes)), "floats": {n: s for n, s in sums.items() if s}}


def outputs(folder):
    in_exhibit = Filing(2018, ["The discussion in Exhibit 13 is incorporated by reference."], cik=9100003)
    in_exhibit.exhibits["EX-13"] = as_html(["Management's Discussion and Analysis", *long_mdna()])
    layouts = [yearly(2020).sraf_2024(), yearly(2021).submission(), yearly(2022).document(), yearly(2023).crawler()]
    calls = [Call(2022, 4).streetevents(), Call(2023, 1).alpha_vantage(), Call(2023, 2).motley_fool()]
    filings = save(folder / "filings", *layouts, in_exhibit.submission(), ("empty.txt", ""))
    sources = {"filings": [SAMPLE, filings], "calls": [CALL_SAMPLE, save(folder / "calls", *calls)]}
    pipeline.run(load(lake=folder / "lake", items="7,1A", **sources))
    lake, found = Lake.open(folder / "lake"), {}
    for stage in pipeline.STAGES:
        reader = stage.subject.cataloguer
        found[reader.table.name] = found.get(reader.table.name) or describe(
            lake, reader.table, {"reader": reader.version}
        )
        versions = {"reader": reader.version} | {earlier.table.name: earlier.version for earlier in stage.lineage}
        found[stage.table.name] = describe(lake, stage.table, versions)
    return found


def changed_without_a_version(now, recorded):
    return [
        name
        for name, was in recorded.items()
        if name in now
        and now[name]["versions"] == was["versions"]
        and (now[name]["rows"], now[name]["floats"]) != (was["rows"], pytest.approx(was["floats"], rel=1e-3))
    ]


def test_no_step_gives_other_rows_under_the_same_version(tmp_path):
    now, recorded = outputs(tmp_path), json.loads(RECORD.read_text())
    assert changed_without_a_version(now, recorded) == [], "raise the version of the first of these"
    assert {name: table["versions"] for name, table in now.items()} == {
        name: table["versions"] for name, table in recorded.items()
    }, "run `python -m tests.test_versions`"


def test_a_change_of_one_rule_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr("finsig.filings.compare.change.match", lambda *_: ({}, set()))
    assert changed_without_a_version(outputs(tmp_path), json.loads(RECORD.read_text()))[0] == "changes"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        present = outputs(Path(scratch))
    if unversioned := changed_without_a_version(present, json.loads(RECORD.read_text())):
        raise SystemExit(f"the rows of {unversioned[0]} have changed: raise its version first")
    RECORD.write_text(json.dumps(present, indent=2) + "\n")
