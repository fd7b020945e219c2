"""Servers on loopback: a stand-in for outside web services, and a real S3 server."""

import socket
import subprocess
import threading
import time
import zlib
from collections import defaultdict, namedtuple
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

Request = namedtuple("Request", "path headers time")
Reply = namedtuple("Reply", "status body headers cut", defaults=(b"", None, None))
"""With `cut`, the connection drops after so many bytes of the body."""


class StandIn(ThreadingHTTPServer):
    """Serves `files` with ranges. A path's `faults` are served first, one for each request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.headers, self.faults, self.requests = {}, {}, defaultdict(list), []
        self.resumes = True
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def asked(self, part=""):
        return [request.path for request in self.requests if part in request.path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(Request(self.path, self.headers, time.monotonic()))
        faults = self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        reply = fault if isinstance(fault, Reply) else self._file(cut=fault)
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **(reply.headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[: reply.cut])

    def _file(self, cut):
        if (body := self.server.files.get(self.path)) is None:
            return Reply(404)
        headers = {"ETag": f'"{zlib.crc32(body)}"', **self.server.headers.get(self.path, {})}
        if self.server.resumes and self.headers["Range"] and self.headers["If-Range"] in (None, headers["ETag"]):
            start = int(self.headers["Range"].strip("bytes=-"))
            if start >= len(body):
                return Reply(416)
            return Reply(206, body[start:], headers | {"Content-Range": f"bytes {start}-{len(body) - 1}/*"}, cut)
        return Reply(200, body, headers, cut)

    def log_message(self, *_):
        pass


def _free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def seaweed(folder):
    """Run SeaweedFS, and give its address and a client. It has the bucket `filings`."""
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    command = ["weed", "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-volume.max=20", "-master.volumeSizeLimitMB=64", "-s3.port.iceberg=0"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    url = f"http://127.0.0.1:{ports['s3.port']}"
    client = boto3.client("s3", endpoint_url=url, config=Config(retries={"total_max_attempts": 1}))
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
        try:
            deadline = time.monotonic() + 90
            while not _has_bucket(client):
                assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()[-3000:]
                time.sleep(0.3)
            yield url, client
        finally:
            process.kill()


def _has_bucket(client):
    try:
        client.create_bucket(Bucket="filings")
    except (BotoCoreError, ClientError):
        return False
    return True
