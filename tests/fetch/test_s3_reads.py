"""An object on a real S3 server reads like a local file, in few requests."""

import io
import random
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from finsig.config.places import S3Path
from finsig.lake import s3


@pytest.fixture
def upload(bucket, monkeypatch):
    """Upload an object. Gives its place, and a list that collects the range of every request for it."""
    place, requested = S3Path.parse(bucket / "object", bucket.endpoint), []
    get_object = s3.client(place).get_object

    def recording(**request):
        requested.append(request.get("Range"))
        return get_object(**request)

    def put(content):
        bucket.client.put_object(Bucket=place.bucket, Key=place.key, Body=content)
        return place, requested

    monkeypatch.setattr(s3.client(place), "get_object", recording)
    return put


@pytest.mark.parametrize("size", [0, 1, s3._TAIL, s3._TAIL + 1, 1_000_000])
def test_seeks_and_reads_give_what_they_give_on_a_local_file(upload, size):
    rng = random.Random(size)
    local = io.BytesIO(rng.randbytes(size))
    with s3.open_object(upload(local.getvalue())[0])[0] as remote:
        for _ in range(40):
            position, count = rng.randrange(size + 10), rng.choice([-1, 0, 7, 300_000, 2_000_000])
            assert remote.seek(position) == local.seek(position)
            assert (remote.read(count), remote.readline()) == (local.read(count), local.readline())
            assert remote.tell() == local.tell()


@pytest.mark.parametrize(("size", "requests"), [(1000, 1), (1_000_000, 2)])
def test_reading_a_whole_file_takes_one_request_more_only_if_it_is_large(upload, size, requests):
    place, requested = upload(bytes(size))
    with s3.open_object(place)[0] as file:
        assert (len(file.read()), len(requested)) == (size, requests)


def test_a_parquet_footer_takes_one_request(upload):
    pq.write_table(pa.table({"noise": [random.Random(0).randbytes(1_000_000)]}), content := io.BytesIO())
    place, requested = upload(content.getvalue())
    with s3.open_object(place)[0] as file:
        assert (pq.read_metadata(file).num_rows, len(requested)) == (1, 1)


def test_a_file_too_short_to_be_a_zip_is_a_bad_zip(upload):
    with s3.open_object(upload(b"PK")[0])[0] as file, pytest.raises(zipfile.BadZipFile):
        zipfile.ZipFile(file)
