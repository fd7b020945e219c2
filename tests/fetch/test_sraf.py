import io
import zipfile

import pytest

from finsig.config.settings import load
from finsig.fetch.outcome import ATTEMPTS
from finsig.fetch.remotes import list_zips
from tests.factory import Filing, save, yearly
from tests.lakes import rows
from tests.servers import Reply

PATH = "/10-X_C_2024.zip"


def zipped(*filings):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for filing in filings:
            archive.writestr(*filing.sraf())
    return buffer.getvalue()


ZIP, EARLIER = zipped(yearly(2023), Filing(form="10-Q", serial=2)), zipped(yearly(2022))


def ranges(server):
    return [request.headers["Range"] for request in server.requests]


def test_zips_from_a_folder_are_read_by_the_next_run(finsig, server, raw, tmp_path):
    names = {"10-X_C_2024.zip": ZIP, "10-X_C_2021-2023.zip": EARLIER, "10-X_C_2016-2020.zip": zipped(yearly(2017))}
    folder = save(tmp_path / "zips", *names.items())
    assert "Fetched 2," in finsig("fetch", "sraf", folder, "--years", "2024")[1]
    assert "Fetched 0, already in the lake 2" in finsig("fetch", "sraf", folder, "--years", "2024")[1]
    assert "Skipped 1: form 10-Q" in finsig("run")[1]
    assert rows(tmp_path / "lake", "signals", "filing_year") == [(2024,)]
    assert list(raw().values()) == [EARLIER, ZIP]


def test_a_zip_is_asked_for_once_and_kept_once(finsig, server, raw, tmp_path):
    server.files |= {f"{PATH}?signature={secret}": ZIP for secret in "ab"}
    for source in (
        f"{server.url}{PATH}?signature=a",
        f"{server.url}{PATH}?signature=b",
        save(tmp_path / "in", (PATH[1:], ZIP)),
    ):
        assert finsig("fetch", "sraf", source)[0] == 0
    assert (len(server.asked()), list(raw().values())) == (1, [ZIP])


def test_addresses_that_differ_in_their_query_are_different_files(finsig, server, raw):
    server.files |= {"/get.zip?year=2023": EARLIER, "/get.zip?year=2024": ZIP}
    finsig("fetch", "sraf", *(server.url + path for path in server.files))
    assert set(raw().values()) == {ZIP, EARLIER}


def test_another_zip_of_the_same_name_overwrites_nothing(finsig, server, raw, tmp_path):
    finsig("fetch", "sraf", save(tmp_path / "a", ("data.zip", ZIP)), save(tmp_path / "b", ("data.zip", EARLIER)))
    assert set(raw().values()) == {ZIP, EARLIER}


def test_a_download_resumes_within_a_fetch_and_in_the_next(finsig, server, raw):
    server.files[PATH], server.faults[PATH] = ZIP, [100] * ATTEMPTS
    assert (finsig("fetch", "sraf", server.url + PATH, status=75)[0], raw()) == (75, {})
    assert (finsig("fetch", "sraf", server.url + PATH)[0], list(raw().values())) == (0, [ZIP])
    assert ranges(server) == [None, *(f"bytes={100 * count}-" for count in range(1, ATTEMPTS + 1))]


@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_starts_again_if_the_file_changed_or_the_server_cannot_resume(finsig, server, raw, resumes):
    server.files[PATH], server.faults[PATH] = EARLIER if resumes else ZIP, [100] * ATTEMPTS
    finsig("fetch", "sraf", server.url + PATH, status=75)
    server.files[PATH], server.resumes = ZIP, resumes
    assert (finsig("fetch", "sraf", server.url + PATH)[0], list(raw().values())) == (0, [ZIP])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(200, ZIP.replace(b"lanterns", b"lanterms", 1)), "fails its checksum"),
        (Reply(200, ZIP[:-50]), "not a sound zip"),
        (Reply(200, b"<html>Quota exceeded</html>", {"Content-Type": "text/html"}), "a web page"),
        (Reply(403), "HTTP 403"),
    ],
)
def test_what_is_not_a_sound_zip_is_not_kept(finsig, server, raw, reply, cause):
    path = f"{PATH}?signature=secret"
    server.files[path], server.faults[path] = ZIP, [reply]
    code, out, err = finsig("fetch", "sraf", server.url + path, status=75)
    assert (code, cause in out, "secret" in out + err, raw()) == (75, True, False, {})
    assert (finsig("fetch", "sraf", server.url + path)[0], list(raw().values())) == (0, [ZIP])


@pytest.mark.parametrize("link", ["file/d/f24/view?usp=sharing", "open?id=f24", "drive/folders/top?usp=drive_link"])
def test_google_drive_links(finsig, server, raw, link):
    entry = '<a href="https://drive.google.com/{}" target="_blank"><div class="flip-entry-title">{}</div></a>'
    download = "/download?id=f24&export=download&confirm=t"
    server.files |= {
        "/embeddedfolderview?id=top": (entry * 2)
        .format("drive/folders/sub", "C", "file/d/x/view", "notes.pdf")
        .encode(),
        "/embeddedfolderview?id=sub": entry.format("file/d/f24/view?usp=drive_web", "10-X_C_2024.zip").encode(),
        download: ZIP,
    }
    server.headers[download] = {"Content-Disposition": 'attachment; filename="../../10-X_C_2024.zip"'}
    assert finsig("fetch", "sraf", f"https://drive.google.com/{link}")[0] == 0
    assert [(name[:12], content) for name, content in raw().items()] == [("10-X_C_2024.", ZIP)]


@pytest.mark.parametrize(
    ("source", "cause"), [("missing", "no zip at"), ("ftp://127.0.0.1/a.zip", "cannot fetch from")]
)
def test_a_wrong_source_gets_one_line(finsig, server, source, cause):
    code, _, err = finsig("fetch", "sraf", source, status=1)
    assert (code, cause in err, len(err.splitlines())) == (1, True, 1)


def test_zips_on_s3(finsig, server, bucket, raw, tmp_path):
    files = {f"sraf{PATH}": ZIP, "sraf/notes.txt": b"", "sraf-old/a.zip": EARLIER}
    source = bucket.upload("in", save(tmp_path / "in", *files.items())) + "/sraf"
    assert "Fetched 1," in finsig("fetch", "sraf", source)[1]
    assert "already in the lake 1" in finsig("fetch", "sraf", source + PATH)[1]
    assert (
        "s3://no-such-bucket: An error occurred (NoSuchBucket)"
        in finsig("fetch", "sraf", "s3://no-such-bucket", status=1)[2]
    )
    (remote,) = list_zips(source, load().sraf, bucket.endpoint)
    with remote.open(100, remote.version) as stream:
        assert b"".join(stream.chunks) == ZIP[100:]
    assert list(raw().values()) == [ZIP]
    assert "Fetched 1," in finsig("fetch", "sraf", source, "--lake", bucket / "lake")[1]
    assert [path.read_bytes() for path in bucket.download("lake", tmp_path / "copy").glob("_raw/sraf/*")] == [ZIP]


@pytest.mark.parametrize(("reply", "status"), [(503, 75), (404, 1)])
def test_only_an_outage_of_drives_listing_may_pass(finsig, server, reply, status):
    server.faults["/embeddedfolderview?id=top"] = [Reply(reply)]
    assert "folder top" in finsig("fetch", "sraf", "https://drive.google.com/drive/folders/top", status=status)[2]
