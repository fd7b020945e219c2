import os
import zipfile

import pytest

from finsig.engine.opening import Reader
from finsig.engine.sources import list_files, with_members
from finsig.engine.subject import Request
from finsig.errors import Unreadable
from finsig.filings.subject import skip_reason
from tests.factory import Filing, save

ANNUAL_MDNA = Request(("7",), ("10-K",))


def test_a_zip_is_read_without_unpacking(tmp_path):
    name, text = Filing().sraf()
    with zipfile.ZipFile(tmp_path / "10-X_C_2024.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
        archive.writestr("__MACOSX/._junk.txt", "")
    (source,) = with_members(list_files(tmp_path), None)
    with Reader(1) as reader:
        assert (source.name, reader.read(source)) == (name.rpartition("/")[2], text.encode())
    assert len(list(tmp_path.iterdir())) == 1


def test_hidden_files_the_lake_and_loops_of_links_are_left_out(tmp_path):
    save(tmp_path, ("a.txt", ""), (".git/b.txt", ""), ("lake/c.txt", ""))
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [source.name for source in list_files(tmp_path, lake=tmp_path / "lake")] == ["a.txt"]


def test_a_folder_that_may_not_be_read_is_counted_and_stops_nothing(tmp_path, monkeypatch):
    def scandir(folder, real=os.scandir):
        if str(folder).endswith("lost+found"):  # No mode keeps root out.
            raise PermissionError
        return real(folder)

    save(tmp_path, ("a.txt", ""), ("lost+found/b.txt", ""), ("z.txt", ""))
    monkeypatch.setattr(os, "scandir", scandir)
    assert [skip_reason(one, ANNUAL_MDNA, None) for one in list_files(tmp_path)] == [
        None,
        "a folder that may not be read",
        None,
    ]


def test_a_change_that_keeps_size_and_time_still_changes_the_stamp(tmp_path):
    file = save(tmp_path, ("a.txt", "one")) / "a.txt"
    (before,), stat = list_files(file), file.stat()
    while file.stat().st_ctime_ns == stat.st_ctime_ns:
        file.write_text("two")
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert next(list_files(file)).stamp != before.stamp


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        (Filing(form="10-Q").sraf()[0], "form 10-Q"),
        (Filing(2019).sraf()[0], "another year"),
        ("report.pdf", ".pdf suffix"),
        (Filing().sraf()[0], None),
        ("undated.HTM", None),
    ],
)
def test_a_name_may_spare_a_read(tmp_path, name, reason):
    (source,) = list_files(save(tmp_path, (name, "")))
    assert skip_reason(source, ANNUAL_MDNA, range(2023, 2025)) == reason


def test_a_zip_bomb_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", b" " * 3_000_000)
    with Reader(2) as reader, pytest.raises(Unreadable, match="over the limit of 2"):
        reader.read(next(with_members(list_files(tmp_path), None)))
