import gzip
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from umbrage.corpus import load_set
from umbrage.errors import UmbrageError

ROWS = {"test": [("you fool", 1), ("good day", 0)]}
PUBLISHED = b"text\tlabel\nyou fool\t1\ngood day\t0\n"


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A stand-in for the public source, which answers every request with `content`."""
    state = SimpleNamespace(content=PUBLISHED, status=200, requests=[], cache=tmp_path / "cache")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            self.send_response(state.status)
            self.end_headers()
            self.wfile.write(state.content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("UMBRAGE_DATA_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("UMBRAGE_CACHE", str(state.cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        server.shutdown()


def test_an_open_set_is_downloaded_once(declare, source, tmp_path):
    declare("free", ROWS)
    assert load_set("free") == load_set("free") == load_set("free", tmp_path)
    assert source.requests == ["/owner/repo/c0ffee/free%20test"]


def test_a_file_is_taken_from_its_zip(declare, source):
    declare("zipped", ROWS, member="inner/rows.tsv")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("inner/rows.tsv", PUBLISHED)
    source.content = archive.getvalue()
    assert [each.toxic for each in load_set("zipped")] == [True, False]


@pytest.mark.parametrize("terms", ["unstated", "non-commercial", "research-only"])
def test_other_terms_are_shown_and_must_be_accepted(declare, source, caplog, terms):
    declare("bound", ROWS, terms=terms)
    with pytest.raises(UmbrageError, match=f"(?s){terms}.*its licence.*--accept-terms"):
        load_set("bound")
    assert source.requests == []
    assert len(load_set("bound", accept_terms=True)) == 2
    assert "its licence" in caplog.text


@pytest.mark.parametrize(("status", "message"), [(200, "checksum"), (404, "Could not download")])
def test_a_failed_download_leaves_nothing(declare, source, status, message):
    declare("free", ROWS)
    source.status, source.content = status, PUBLISHED[:-5]
    with pytest.raises(UmbrageError, match=message):
        load_set("free")
    assert not source.cache.exists()


def test_a_named_folder_is_checked_and_never_replaced_by_a_download(declare, source, tmp_path):
    declare("free", ROWS)
    file = tmp_path / "free" / "test.tsv.gz"
    for content, message in [
        (gzip.compress(b"edited"), "checksum"),
        (file.read_bytes()[:-9], "cannot be read"),
    ]:
        file.write_bytes(content)
        with pytest.raises(UmbrageError, match=message):
            load_set("free", tmp_path)
    file.unlink()
    with pytest.raises(UmbrageError, match="is missing"):
        load_set("free", tmp_path)
    assert source.requests == []
