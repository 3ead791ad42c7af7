"""Downloads, against a loopback server that fails the way UCI does."""

import hashlib
import io
import json
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.datasets.download import acquire
from uncoupled.experiments.datasets.fetch import Unavailable, fetch
from uncoupled.experiments.datasets.raw import RAW_DIR, obtain
from uncoupled.experiments.datasets.recheck import forget_outdated

CONTENT = b"".join(b"%d,%d\n" % (i, i * i) for i in range(50))
PATH = RAW_DIR / "toy.data"
LIMITS = {"timeout": 1, "attempts": 2}


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("folder/toy.data", content)
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind = self.path.split("/")[1]
        self.server.hits[kind] += 1
        if kind == "hang":
            self.server.release.wait(30)
        elif kind.isdigit() or (kind == "flaky" and self.server.hits[kind] == 1):
            self.send_error(int(kind) if kind.isdigit() else 502)
        else:
            bodies = {
                "html": b"<!DOCTYPE html><p>Moved",
                "zip": zipped(CONTENT),
                "wrongzip": zipped(b"1,2\n"),
            }
            body = bodies.get(kind, CONTENT)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:40] if kind == "cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UNCOUPLED_OFFLINE", "1")
    monkeypatch.delenv("UNCOUPLED_MIRROR", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.hits, running.release = Counter(), threading.Event()
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.release.set()
        running.shutdown()


def toy(server, *kinds):
    return {
        "file": "toy.data",
        "sha256": hashlib.sha256(CONTENT).hexdigest(),
        "urls": [f"{server.url}/{kind}/toy.data" for kind in kinds],
        "layout": {"separator": ",", "columns": ["x", "y"]},
        "target": "y",
    }


FAULTS = [
    ("404", "404", 1),
    ("502", "502", 2),
    ("hang", "timed out", 1),
    ("cut", "IncompleteRead", 2),
    ("html", "web page", 1),
    ("wrongzip", "SHA-256", 1),
]


@pytest.mark.parametrize(("kind", "reason", "tries"), FAULTS)
def test_a_fault_is_named_leaves_no_file_and_is_retried_a_bounded_number_of_times(
    server, kind, reason, tries
):
    with pytest.raises(Unavailable, match=reason):
        obtain(toy(server, kind), PATH, **LIMITS)
    assert server.hits == {kind: tries}
    assert not list(RAW_DIR.glob("*"))


def test_every_fault_falls_through_to_the_next_address(server):
    obtain(toy(server, *(kind for kind, _, _ in FAULTS), "zip", "good"), PATH, **LIMITS)
    assert PATH.read_bytes() == CONTENT
    assert "good" not in server.hits


def test_a_passing_server_error_is_outlasted(server):
    obtain(toy(server, "flaky"), PATH, **LIMITS)
    assert PATH.read_bytes() == CONTENT


def test_the_cache_comes_first_then_the_mirror(server, monkeypatch):
    monkeypatch.setenv("UNCOUPLED_MIRROR", f"{server.url}/mirror/")
    for _ in range(2):
        obtain(toy(server, "good"), PATH, **LIMITS)
    assert server.hits == {"mirror": 1}


def test_a_wrong_file_is_set_aside_even_when_nothing_replaces_it(server):
    RAW_DIR.mkdir(parents=True)
    PATH.write_bytes(b"mine")
    status = acquire("toy", toy(server, "404"), LIMITS)
    assert "wrong checksum" in status["missing"]
    assert [path.read_bytes() for path in RAW_DIR.iterdir()] == [b"mine"]


def test_an_own_url_is_fetched_or_refused_by_key(server):
    dataset = {"url": f"{server.url}/good/my données.csv", "target": "column 2"}
    assert acquire("mine", dataset, LIMITS)["rows"] == 50
    with pytest.raises(WorkflowProblem, match=r"datasets\.mine\.url.*404"):
        acquire("mine", dataset | {"url": f"{server.url}/404/x.csv"}, LIMITS)


def test_offline_opens_no_connection(server, monkeypatch):
    monkeypatch.setattr("urllib.request.urlopen", lambda *_, **__: pytest.fail("the network was used"))
    with pytest.raises(Unavailable, match="UNCOUPLED_OFFLINE"):
        fetch("https://data.invalid/toy.data", **LIMITS)


def test_a_status_is_forgotten_only_when_it_no_longer_holds(server, tmp_path):
    status = tmp_path / "toy.json"

    def survives(dataset):
        forget_outdated({status: dataset}, timeout=1)
        return status.exists()

    status.write_text(json.dumps(acquire("toy", toy(server, "404"), LIMITS)))
    assert survives(toy(server, "404"))
    assert not survives(toy(server, "good"))
    status.write_text(json.dumps(acquire("toy", toy(server, "good"), LIMITS)))
    assert survives(toy(server, "good"))
    PATH.write_bytes(CONTENT[:-1])
    assert not survives(toy(server, "good"))
