"""Servers on loopback: a stand-in for web services, a real S3 server, and a relay that breaks connections to S3."""

import os
import signal
import socket
import socketserver
import subprocess
import threading
import time
import zlib
from collections import defaultdict, namedtuple
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
import psutil
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

Request = namedtuple("Request", "path headers time")
Reply = namedtuple("Reply", "status body headers cut", defaults=(b"", None, None))
"""A reply for the stand-in to send. If `cut` is set, the connection drops after that many bytes of the body."""


NO_SUCH_FILE = b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>'
"""What EDGAR's archive answers, with status 403, for a file that it does not have."""


class StandIn(ThreadingHTTPServer):
    """Serves the content in `files` by path, and supports range requests.

    If `faults` lists faults for a path, each request takes the next fault until none is left. A fault is a `Reply`, or
    the number of bytes after which to cut the file off.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.headers, self.faults, self.requests = {}, {}, defaultdict(list), []
        self.resumes, self.posted = True, []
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

    def do_POST(self):
        self.server.posted.append(self.rfile.read(int(self.headers["Content-Length"])))
        faults = self.server.faults[self.path]
        self.send_response(faults.pop(0).status if faults else 204)
        self.end_headers()

    def _file(self, cut):
        if (body := self.server.files.get(self.path)) is None:
            return Reply(403, NO_SUCH_FILE) if self.path.startswith("/Archives/") else Reply(404)
        headers = {"ETag": f'"{zlib.crc32(body)}"', **self.server.headers.get(self.path, {})}
        if self.server.resumes and self.headers["Range"] and self.headers["If-Range"] in (None, headers["ETag"]):
            start = int(self.headers["Range"].strip("bytes=-"))
            if start >= len(body):
                return Reply(416)
            return Reply(206, body[start:], headers | {"Content-Range": f"bytes {start}-{len(body) - 1}/*"}, cut)
        return Reply(200, body, headers, cut)

    def log_message(self, *_):
        pass


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def seaweed(folder):
    """Run SeaweedFS with a bucket named `filings`, and yield the server's address and a client."""
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = ["weed", "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-volume.max=60", "-master.volumeSizeLimitMB=64", "-s3.port.iceberg=0"]
    command += ["-master.electionTimeout=500ms"]  # A lone master need not wait ten seconds to elect itself.
    command += [f"-{name}={port}" for name, port in ports.items()]
    url = f"http://127.0.0.1:{ports['s3.port']}"
    client = boto3.client("s3", endpoint_url=url, config=Config(retries={"total_max_attempts": 3}))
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
        if not client.list_buckets().get("Buckets"):
            client.create_bucket(Bucket="filings")
        client.put_object(Bucket="filings", Key="ready", Body=bytes(10_000))
    except (BotoCoreError, ClientError):
        return False
    return True


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to a server.

    The relay lets `puts_left` writes to `table` through, and cuts the next write off half-way. If `stays_gone` is set,
    it then drops every connection until `mend` is called.
    """

    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Relayed)
        self.target, self.url = ("127.0.0.1", int(url.rpartition(":")[2])), f"http://127.0.0.1:{self.server_address[1]}"
        self.mend()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def mend(self):
        self.puts_left, self.table, self.gone, self.stays_gone = None, b"", False, True

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relayed(socketserver.BaseRequestHandler):
    def handle(self):
        relay, cutting = self.server, False
        with socket.create_connection(relay.target) as upstream, suppress(OSError):
            for connection in (self.request, upstream):  # Or each request would wait 40 ms for a full packet.
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            threading.Thread(target=self._pass_back, args=[upstream], daemon=True).start()
            while (data := self.request.recv(65536)) and not relay.gone:
                if relay.puts_left is not None and data.startswith(b"PUT ") and relay.table in data.partition(b"\r")[0]:
                    relay.puts_left, cutting = relay.puts_left - 1, relay.puts_left == 0
                if cutting and b"PAR1" in data:
                    upstream.sendall(data[: (data.index(b"PAR1") + len(data)) // 2])
                    relay.gone = relay.stays_gone
                    break
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)

    def _pass_back(self, upstream):
        with suppress(OSError):
            while data := upstream.recv(65536):
                self.request.sendall(data)


@contextmanager
def running(command, log, **more):
    """Start a process. When the block ends, kill the process and every process that it has started."""
    with log.open("ab") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=file, start_new_session=True, **more)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True) if process.poll() is None else ():
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(condition, seconds=300, log=None, pause=0.2):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, log.read_text()[-4000:] if log else "it never happened"
        time.sleep(pause)
    return result
