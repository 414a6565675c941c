import hashlib
import http.server
import threading

import pytest

from mdlzip.lab.corpora import manifests
from tests.corpora.support import FILES, tar_of


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path not in self.server.pages:
            return self.send_error(404)
        content = self.server.pages[self.path]
        self.send_response(200)
        if self.server.states_length:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: self.server.breaks_at])
        self.server.after_sending()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves the corpus `toy`, whose manifest is the only one, and has two addresses."""
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.pages, server.requests = {"/toy.tar.gz": tar_of(FILES)}, []
    server.breaks_at, server.states_length, server.after_sending = None, True, lambda: None
    entries = ", ".join(
        f'{{ name = "{name}", size = {len(content)}, sha256 = "{hashlib.sha256(content).hexdigest()}" }}'
        for name, content in FILES.items()
    )
    (tmp_path / "manifests").mkdir()
    (tmp_path / "manifests/toy.toml").write_text(
        f'credit = "this test"\npage = "{server.url}"\nfiles = [{entries}]\n'
        f'addresses = ["{server.url}/toy.tar.gz", "{server.url}/toy.zip"]\n'
    )
    monkeypatch.setattr(manifests, "MANIFESTS", tmp_path / "manifests")
    monkeypatch.setenv("MDLZIP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
