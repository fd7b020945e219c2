"""A lake and its sources on a real S3 server."""

import shutil
import zipfile
from contextlib import nullcontext
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError

from finsig import pipeline
from finsig.config.settings import load
from finsig.demo import CALL_SAMPLE, SAMPLE
from finsig.engine.sources import list_files, with_members
from finsig.errors import Outage, Replaced
from finsig.lake import s3
from tests.corpus import labelled_lines, write_lines
from tests.factory import save
from tests.lakes import contents, new_lake
from tests.transcripts import as_parquet, scripted_calls


def test_sources_and_a_lake_on_s3_give_the_rows_that_they_give_on_disk(finsig, bucket, tmp_path):
    # Over a page of keys come before the filings in the listing.
    folder = save(tmp_path / "in", *((f"0/{number}.png", "") for number in range(1005)), (".hidden/a.txt", ""))
    shutil.copytree(SAMPLE / "2006", folder / "2006")
    with zipfile.ZipFile(folder / "more.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(SAMPLE.glob("*/*/*"))[1:]:
            archive.write(path, path.name)
    sources = ["--filings", bucket.upload("in", folder), "--calls", bucket.upload("in-calls", CALL_SAMPLE)]
    lake = ["--lake", bucket / "in/lake"]
    code, out, _ = finsig("run", *sources, *lake)
    assert (code, "Skipped 1,007: .png suffix (1,005), form 10-Q (2)" in out) == (0, True)
    pipeline.run(load(lake=tmp_path / "disk", filings=[SAMPLE], calls=[CALL_SAMPLE]))
    assert contents(bucket.download("in/lake", tmp_path / "copy")) == contents(tmp_path / "disk")

    before = bucket.etags("in/lake")
    assert "up to date" in finsig("run", *sources, *lake)[1]
    assert bucket.etags("in/lake") == before
    sql = "SELECT filing_year, text FROM signals JOIN filing_changes USING (cik, filing_year) ORDER BY ALL"
    assert finsig("query", sql, *lake) == finsig("query", sql, "--lake", tmp_path / "disk")
    assert "passed" in finsig("status", *lake)[1]
    assert finsig("checks", *lake)[1].endswith("/in/lake/_checks/data_docs/index.html\n")


def test_models_are_trained_into_a_lake_on_s3_and_used_from_it(finsig, bucket, training_lake, small_encoder, tmp_path):
    lake = ["--lake", bucket.upload("lake", training_lake)]
    finsig(
        "run",
        "--calls",
        bucket.upload("in", save(tmp_path / "in", as_parquet([one.row() for one in scripted_calls()]))),
        *lake,
    )
    assert finsig("train", "planner", "--name", "p1", "--out", tmp_path / "out", *lake)[0] == 0
    assert (
        finsig(
            "train",
            "highlighter",
            "--name",
            "h1",
            "--encoder",
            small_encoder,
            "--warm-up-steps",
            0,
            "--steps",
            1,
            *lake,
        )[0]
        == 0
    )
    finsig("promote", "planner", "p1", *lake)
    finsig("promote", "highlighter", "h1", "--force", *lake)
    finsig("run", *lake)
    used = finsig("query", "SELECT model FROM signals UNION SELECT model FROM term_plans", *lake)[1]
    assert sorted(name.partition("@")[0] for name in used.split()[2:]) == ["h1", "p1"]
    assert finsig("models", *lake)[1].count("current") == 3
    pairs = write_lines(tmp_path / "pairs.jsonl", labelled_lines(count=1))
    assert finsig("highlight", pairs, "--model", bucket / "lake/_models/highlighter/h1") == finsig(
        "highlight", pairs, *lake
    )


def test_a_file_is_read_in_one_version_or_not_at_all(bucket):
    store, content = new_lake(bucket / "lake").store, bytes(range(256)) * 4000
    assert [store.replace("a", data, expected=None) for data in (content, b"second")] == [True, False]
    assert store.read("a") == content
    with store.open("a") as (file, version):
        assert [store.replace("a", data, version) for data in (content[::-1], b"late")] == [True, False]
        with pytest.raises(Replaced):
            file.read()
    store.write("empty", b"")
    assert (store.read("empty"), store.read("none")) == (b"", None)


@pytest.mark.parametrize(
    ("status", "code", "exit_status"),
    [(503, "SlowDown", 75), (400, "RequestTimeout", 75), (403, "InvalidObjectState", 1)],
)
def test_only_a_fault_that_may_pass_asks_for_another_try(
    finsig, bucket, demo_lake, tmp_path, monkeypatch, status, code, exit_status
):
    lake, zips = bucket.upload("lake", demo_lake), bucket.upload("in", save(tmp_path / "in", ("cold.zip", "")))
    client = s3.client(place := load(filings=[zips]).scope.filings[0])
    get_object = client.get_object

    def failing(**request):
        if request["Key"].endswith((".parquet", ".zip")):
            raise ClientError({"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}, "GetObject")
        return get_object(**request)

    monkeypatch.setattr(client, "get_object", failing)
    given, _, err = finsig("query", "FROM signals", "--lake", lake, status=exit_status)
    assert (given, err.startswith("finsig: s3://"), ".py" in err) == (exit_status, True, False)
    with pytest.raises(Outage) if exit_status == 75 else nullcontext():
        assert [source.name for source in with_members(list_files(place), place.endpoint)] == ["cold.zip"]


def test_an_upload_that_was_abandoned_is_called_off(bucket, monkeypatch):
    lake = new_lake(bucket / "lake")
    upload = {"Bucket": "filings", "Key": f"{lake.store.root.prefix}_raw/a.zip"}
    bucket.client.create_multipart_upload(**upload)

    def uploads():
        lake.store.tidy()
        return len(bucket.client.list_multipart_uploads(Bucket="filings", Prefix=upload["Key"]).get("Uploads", []))

    assert uploads() == 1
    monkeypatch.setattr("finsig.lake.bucket._LONGEST_UPLOAD", -timedelta(days=1))
    assert uploads() == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["status", "--lake", "s3://filings/none"], "no lake at s3://filings/none"),
        (["run", "--calls", "s3://filings/none"], "no file or folder at"),
    ],
)
def test_a_wrong_address_gets_one_line(finsig, bucket, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    code, _, err = finsig(*arguments, status=1)
    assert (code, len(err.splitlines()), cause in err) == (1, 1, True)


def test_a_folder_is_listed_with_its_slash_as_policies_require(bucket, tmp_path):
    place = load(filings=[bucket.upload("sraf", save(tmp_path / "in", ("a.txt", "a")))]).scope.filings[0]
    prefixes, events = [], s3.client(place).meta.events
    events.register(
        "provide-client-params.s3.ListObjectsV2", note := lambda params, **_: prefixes.append(params["Prefix"])
    )
    assert [source.name for source in list_files(place)] == ["a.txt"]
    events.unregister("provide-client-params.s3.ListObjectsV2", note)
    assert prefixes and all("sraf/" in prefix for prefix in prefixes)
