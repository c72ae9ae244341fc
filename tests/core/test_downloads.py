import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tempner.core.downloads import fetch
from tempner.core.errors import TempnerError
from tests.corpus.files import write

CONTENT = b"vectors" * 100
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(404 if self.path == "/absent" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/cut": CONTENT[:9], "/other": CONTENT[::-1]}.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TEMPNER_MIRROR", os.pathsep.join(str(tmp_path / name) for name in "ab"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_a_file_is_downloaded_once(server):
    for _ in range(2):
        assert fetch("v.txt", f"{server.url}/v", SHA256).read_bytes() == CONTENT
    assert server.requests == ["/v"]


def test_the_mirror_comes_first_and_is_checked(server, tmp_path):
    copy = write(tmp_path / "b/v.txt", CONTENT)
    assert fetch("v.txt", f"{server.url}/v", SHA256) == copy
    write(copy, CONTENT[:9])
    with pytest.raises(TempnerError, match=r"b/v\.txt: is damaged"):
        fetch("v.txt", f"{server.url}/v", SHA256)
    assert server.requests == []


@pytest.mark.parametrize(("path", "sha256"), [("absent", None), ("cut", None), ("other", SHA256)])
def test_a_failed_download_leaves_nothing_and_says_what_to_do(server, tmp_path, path, sha256):
    with pytest.raises(TempnerError, match=rf"Get http.*/{path} .* as v\.txt .*TEMPNER_MIRROR"):
        fetch("v.txt", f"{server.url}/{path}", sha256)
    assert list((tmp_path / "cache").iterdir()) == []
