"""Find files in a folder, on S3, on a web server or on Google Drive, and read them from any offset."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from email.message import Message
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qs, parse_qsl, unquote, urlsplit

import httpx

from finsig.config.places import S3Path
from finsig.config.services import Sraf
from finsig.errors import FinsigError, Outage, is_passing, is_passing_status
from finsig.fetch.outcome import Interrupted, Unavailable
from finsig.text.hashing import fingerprint

_CHUNK, _S3_CHUNK = 1 << 20, 1 << 25
_DRIVE_HOSTS = ("drive.google.com", "drive.usercontent.google.com", "docs.google.com")
_DRIVE_PATH = re.compile(r"/(file/(?:u/\d+/)?d|folders)/([\w-]+)")
_SIGNATURE = re.compile(r"^x-(?:amz|goog)-|sig|token|expir", re.I)
_LINK = re.compile(r"""<a\s[^>]*href=["']([^"']+)["'][^>]*>(.*?)</a>""", re.S)


@dataclass(frozen=True)
class Stream:
    """An open download."""

    name: str
    offset: int
    """The position in the file at which the chunks start. It is 0 if the file changed or the server cannot resume."""
    size: int | None
    version: str
    chunks: Iterator[bytes]


@dataclass(frozen=True)
class Remote:
    """A file that can be downloaded."""

    address: str
    """Identifies the file, and contains no secret. A file with the same address and version is never fetched twice."""
    name: str | None
    """The file's name, or None if the name is not known until the download starts."""
    version: str | None
    open: Callable[[int, str], AbstractContextManager[Stream]]
    """Opens the file, given an offset and the version that the bytes before that offset came from.

    The stream starts at the offset if the file still has that version, and at the beginning otherwise.
    """


def list_zips(source: str, settings: Sraf, s3_endpoint: str | None) -> list[Remote]:
    url = urlsplit(source)
    if url.scheme == "s3":
        zips = list(_on_s3(S3Path.parse(source, s3_endpoint)))
    elif url.hostname in _DRIVE_HOSTS:
        zips = list(_on_drive(source, settings, set()))
    elif url.scheme in ("http", "https"):
        zips = [on_web(source, unquote(PurePosixPath(url.path).name) if url.path.endswith(".zip") else None)]
    elif "://" in source:
        raise FinsigError(f"cannot fetch from {url.scheme}://: give a folder, s3://, https:// or a Google Drive link")
    else:
        zips = list(_on_disk(Path(source).expanduser()))
    if not zips:
        raise FinsigError(f"there is no zip at {_without_secrets(source)}")
    return zips


def _without_secrets(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", url)


def _on_disk(source: Path) -> Iterator[Remote]:
    @contextmanager
    def open_at(path: Path, version: str, offset: int, earlier_version: str) -> Iterator[Stream]:
        with path.open("rb") as file:
            offset = file.seek(offset if earlier_version == version else 0)
            yield Stream(path.name, offset, path.stat().st_size, version, iter(partial(file.read, _CHUNK), b""))

    for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
        if path.suffix.lower() == ".zip" and path.is_file():
            version = f"{path.stat().st_size}:{path.stat().st_mtime_ns}"
            yield Remote(str(path.resolve()), path.name, version, partial(open_at, path, version))


def _on_s3(place: S3Path) -> Iterator[Remote]:
    from finsig.lake import s3

    @contextmanager
    def open_at(file: S3Path, listed: s3.Listed, offset: int, earlier_version: str) -> Iterator[Stream]:
        try:
            with s3.open_object(file, listed.etag)[0] as opened:
                offset = opened.seek(offset if earlier_version == listed.etag and offset < listed.size else 0)
                chunks = iter(partial(opened.read, _S3_CHUNK), b"")
                yield Stream(PurePosixPath(file.key).name, offset, listed.size, listed.etag, chunks)
        except FinsigError as error:
            raise (Interrupted if isinstance(error, Outage) else Unavailable)(str(error)) from error

    for listed in s3.objects(place):
        if listed.key.lower().endswith(".zip"):
            file = replace(place, key=listed.key)
            yield Remote(str(file), PurePosixPath(file.key).name, listed.etag, partial(open_at, file, listed))


def _on_drive(link: str, settings: Sraf, seen: set[str], name: str | None = None) -> Iterator[Remote]:
    url = urlsplit(link)
    query, path = parse_qs(url.query), _DRIVE_PATH.search(url.path)
    identifier = path[2] if path else query.get("id", [""])[0]
    if not re.fullmatch(r"[\w-]+", identifier):
        raise FinsigError(f"{_without_secrets(link)} is not the link to a file or folder on Google Drive")
    if identifier in seen:
        return
    seen.add(identifier)
    parameters = {"id": identifier} | {key: query[key][0] for key in ["resourcekey"] if key in query}
    if "folder" not in (path[1] if path else url.path):
        # `confirm` skips the page on which Drive warns that it cannot scan a large file for viruses.
        parameters |= {"export": "download", "confirm": "t"}
        download = httpx.URL(f"{settings.drive_download_url}/download", params=parameters)
        yield Remote(f"Google Drive's file {identifier}", name, None, partial(_open_on_web, str(download)))
        return
    try:
        page = httpx.get(f"{settings.drive_url}/embeddedfolderview", params=parameters, timeout=60).raise_for_status()
    except httpx.HTTPError as error:
        if is_passing(error):
            raise Outage(f"Google Drive did not list the folder {identifier} ({type(error).__name__})") from error
        raise FinsigError(f"cannot list Google Drive's folder {identifier}: is it shared with anyone?") from error
    for href, label in _LINK.findall(page.text):
        title, target = html.unescape(re.sub(r"<[^>]*>", "", label)).strip(), html.unescape(href)
        if urlsplit(target).hostname in _DRIVE_HOSTS and (title.lower().endswith(".zip") or "/folders/" in target):
            yield from _on_drive(target, settings, seen, title)


def on_web(url: str, name: str | None, headers: Mapping[str, str] | None = None) -> Remote:
    """Describe the file at a URL.

    The URL's query may be what identifies the file, but any of the query may be secret, so the address holds only a
    hash of the query. The hash leaves out the parameters of a signature, which change from day to day.
    """
    query = [(key, value) for key, value in parse_qsl(urlsplit(url).query) if not _SIGNATURE.search(key)]
    address = _without_secrets(url) + (f" #{fingerprint(query)}" if query else "")
    return Remote(address, name, None, partial(_open_on_web, url, more_headers=headers))


@contextmanager
def _open_on_web(
    url: str, offset: int, earlier_version: str, more_headers: Mapping[str, str] | None = None
) -> Iterator[Stream]:
    headers = {"Accept-Encoding": "identity", **(more_headers or {})}
    if offset:
        headers |= {"Range": f"bytes={offset}-"} | ({"If-Range": earlier_version} if earlier_version else {})
    try:
        with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=60) as reply:
            if reply.status_code == 416:  # The partial download is at least as long as the file, so start again.
                with _open_on_web(url, 0, "", more_headers) as stream:
                    yield stream
            else:
                yield _stream(reply, offset)
    except httpx.RequestError as error:
        raise Interrupted(str(error) or type(error).__name__) from error


def _stream(reply: httpx.Response, offset: int) -> Stream:
    if reply.status_code not in (200, 206):
        raise (Interrupted if is_passing_status(reply.status_code) else Unavailable)(f"HTTP {reply.status_code}")
    if reply.headers.get("Content-Type", "").startswith("text/html"):
        raise Unavailable(
            "the reply is a web page, not the file: the file may not be shared, or its quota may be spent"
        )
    if reply.status_code == 200:
        offset = 0
    elif not reply.headers.get("Content-Range", "").startswith(f"bytes {offset}-"):
        raise Unavailable("the server sent another part of the file than was asked for")
    disposition = Message()
    disposition["Content-Disposition"] = reply.headers.get("Content-Disposition", "")
    length, tag = reply.headers.get("Content-Length"), reply.headers.get("ETag", "W/")
    return Stream(
        name=disposition.get_filename() or unquote(PurePosixPath(reply.url.path).name),
        offset=offset,
        size=offset + int(length) if length else None,
        version=reply.headers.get("Last-Modified", "") if tag.startswith("W/") else tag,
        chunks=reply.iter_raw(),
    )
