import shutil
import ssl
import subprocess
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from explorer.core.errors import Cancelled, UserError
from explorer.data import download
from explorer.data.download import Remote, fetch

CONTENT = bytes(range(256)) * 4096


def test_a_download_reports_progress_and_happens_once(publish, tmp_path):
    remotes, shares = [publish("a.bin", CONTENT), publish("b.bin", CONTENT)], []
    fetch(remotes, tmp_path / "got", lambda share, _: shares.append(share))
    assert (tmp_path / "got" / "b.bin").read_bytes() == CONTENT
    assert shares == sorted(shares) and shares[0] < 0.5 and shares[-1] == 1
    fetch(remotes, tmp_path / "got", lambda *_: pytest.fail("fetched again"))


def cancel(share, text):
    raise Cancelled


@pytest.mark.parametrize(
    ("change", "progress", "error", "message"),
    [
        (lambda remote: remote._replace(sha256="0" * 64), print, UserError, "wrong checksum"),
        (lambda remote: remote._replace(url=f"{remote.url}.gone"), print, UserError, "from 127.0.0.1: File not found"),
        (lambda remote: remote, cancel, Cancelled, None),
    ],
)
def test_a_failed_or_cancelled_download_leaves_nothing(publish, tmp_path, change, progress, error, message):
    with pytest.raises(error, match=message):
        fetch([change(publish("a.bin", CONTENT))], tmp_path / "got", progress)
    assert not list((tmp_path / "got").iterdir())


class Flaky(BaseHTTPRequestHandler):
    """It does to each request what the server's `script` says next: sends so many bytes, stalls, or fails."""

    def do_GET(self):
        server = self.server
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(asked)
        turn, start = server.script.pop(0) if server.script else len(CONTENT), asked if server.resumes else 0
        if turn == "busy" or start >= len(CONTENT):
            return self.send_error(503 if turn == "busy" else 416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        if turn == "stall":
            return self.rfile.read(1)  # until the client hangs up
        return self.wfile.write(CONTENT[start : start + turn])


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "_FIRST_WAIT_SECONDS", 0)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Flaky)
    server.script, server.starts, server.resumes = [], [], True
    server.remote = Remote(f"http://127.0.0.1:{server.server_port}/a.bin", len(CONTENT), sha256(CONTENT).hexdigest())
    Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.shutdown()
    server.server_close()


def fetched(remote, folder):
    fetch([remote], folder, lambda *_: None)
    return [path.read_bytes() for path in folder.iterdir()]


def test_a_download_goes_on_from_where_it_broke_or_stalled(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "_TIMEOUT_SECONDS", 1)
    server.script = [1000, "stall", "busy", 2000]
    assert fetched(server.remote, tmp_path) == [CONTENT]
    assert server.starts == [0, 1000, 1000, 1000, 3000]


def test_it_keeps_trying_for_as_long_as_it_gets_further(server, tmp_path):
    server.script = [1000] * 20
    assert fetched(server.remote, tmp_path) == [CONTENT]


def test_a_server_that_cannot_resume_sends_it_all_again(server, tmp_path):
    server.script, server.resumes = [5000, 1000], False
    assert fetched(server.remote, tmp_path) == [CONTENT]


@pytest.mark.parametrize(("has_checksum", "start"), [(True, 1000), (False, 0)])
def test_after_giving_up_the_next_download_resumes_if_a_checksum_can_vouch(server, tmp_path, has_checksum, start):
    remote = server.remote if has_checksum else server.remote._replace(sha256="")
    server.script = [1000, *["busy"] * 5]
    with pytest.raises(UserError, match="Service Unavailable"):
        fetched(remote, tmp_path)
    assert fetched(remote, tmp_path) == [CONTENT]
    assert server.starts[-1] == start


def test_a_file_that_had_all_arrived_is_only_checked(server, tmp_path):
    (tmp_path / "a.bin.partial").write_bytes(CONTENT)
    assert fetched(server.remote, tmp_path) == [CONTENT]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="It sets OpenSSL's trust store.")
def test_a_certificate_counts_only_if_the_system_trusts_it(server, tmp_path, monkeypatch):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", "key", "-out", "certificate"], cwd=tmp_path, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    plain, server.get_request = server.get_request, lambda: (context.wrap_socket(plain()[0], True), ("127.0.0.1", 0))
    remote = server.remote._replace(url=server.remote.url.replace("http", "https"))
    with pytest.raises(UserError, match="certificate verify failed"):
        fetched(remote, tmp_path / "got")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate"))
    assert fetched(remote, tmp_path / "got") == [CONTENT]
