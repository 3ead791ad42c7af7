"""Downloads, against a loopback server that fails the way UCI does."""

import gzip
import hashlib
import io
import shutil
import ssl
import subprocess
import sys
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from project import ROOT

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.datasets.download import download, is_outdated
from uncoupled.experiments.datasets.fetch import Unavailable, fetch
from uncoupled.experiments.datasets.prepare import from_file
from uncoupled.experiments.datasets.raw import RAW_DIR, can_obtain, obtain, raw_path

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
        elif kind == "drop":
            self.close_connection = True
        elif kind.startswith("after") and self.server.hits[kind] == 1:
            self.send_response(429)
            self.send_header("Retry-After", kind.removeprefix("after"))
            self.end_headers()
        elif kind.isdigit() or (kind == "flaky" and self.server.hits[kind] == 1):
            self.send_error(int(kind) if kind.isdigit() else 502)
        else:
            bodies = {
                "html": b"<!DOCTYPE html><p>Moved",
                "zip": zipped(CONTENT),
                "wrongzip": zipped(b"1,2\n"),
                "gzip": gzip.compress(CONTENT),
            }
            body = (bodies | self.server.bodies).get(kind, CONTENT)
            self.send_response(200)
            if kind == "gzip":
                self.send_header("Content-Encoding", "gzip")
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
        running.hits, running.release, running.bodies = Counter(), threading.Event(), {}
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
    ("drop", "closed connection", 2),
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


@pytest.mark.parametrize("kind", ["flaky", "gzip"])
def test_a_passing_server_error_or_a_compressed_answer_gives_the_file(server, kind):
    obtain(toy(server, kind), PATH, **LIMITS)
    assert PATH.read_bytes() == CONTENT


@pytest.mark.parametrize(("asked", "waited"), [(7, 7), (86400, 30)])
def test_retry_after_is_honoured_within_a_bound(server, monkeypatch, asked, waited):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    assert fetch(f"{server.url}/after{asked}/toy.data", **LIMITS) == CONTENT
    assert waits == [waited]


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_SECONDS"])
def test_a_download_past_a_limit_is_given_up(server, monkeypatch, limit):
    monkeypatch.setattr(f"uncoupled.experiments.datasets.fetch.{limit}", 0)
    with pytest.raises(Unavailable, match="over the limit"):
        fetch(f"{server.url}/good/toy.data", **LIMITS)
    assert server.hits == {"good": 1}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_is_refused_unless_it_is_trusted(server, monkeypatch):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = ["-subj", "/CN=toy", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = f"{server.url.replace('http', 'https')}/good/toy.data"
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(Unavailable, match="certificate verify failed"):
        fetch(url, **LIMITS)
    monkeypatch.setenv("SSL_CERT_FILE", "cert")
    assert fetch(url, **LIMITS) == CONTENT


def test_powerplant_is_the_same_from_the_zip_and_from_the_workbook_alone(server, real_file):
    dataset = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())["datasets"]["powerplant"]
    original, path = real_file("uci/CCPP.zip"), raw_path(dataset)
    server.bodies["workbook"] = zipfile.ZipFile(original).read(dataset["layout"]["member"])
    dataset["urls"] = [f"{server.url}/{kind}/x" for kind in ("404", "wrongzip", "workbook")]
    for _ in range(2):
        obtain(dataset, path, **LIMITS)
    assert server.hits["workbook"] == 1
    assert from_file("powerplant", dataset, path).equals(from_file("powerplant", dataset, original))


def test_a_zip_whose_member_has_changed_is_set_aside(server):
    dataset = toy(server, "good") | {"file": "toy.zip", "sha256": "0" * 64}
    dataset["layout"] |= {"member": "folder/toy.data", "member_sha256": hashlib.sha256(CONTENT).hexdigest()}
    RAW_DIR.mkdir(parents=True)
    raw_path(dataset).write_bytes(zipped(b"1,2\n"))
    obtain(dataset, raw_path(dataset), **LIMITS)
    assert zipfile.ZipFile(raw_path(dataset)).read("folder/toy.data") == CONTENT
    assert len(list(RAW_DIR.glob("toy.zip.damaged-*"))) == 1


def test_the_cache_comes_first_then_the_mirror(server, monkeypatch):
    monkeypatch.setenv("UNCOUPLED_MIRROR", f"{server.url}/mirror/")
    for _ in range(2):
        obtain(toy(server, "good"), PATH, **LIMITS)
    assert server.hits == {"mirror": 1}


def test_a_wrong_file_is_set_aside_even_when_nothing_replaces_it(server):
    RAW_DIR.mkdir(parents=True)
    PATH.write_bytes(b"mine")
    assert "wrong checksum" in download("toy", toy(server, "404"), LIMITS)["failure"]
    assert [path.read_bytes() for path in RAW_DIR.iterdir()] == [b"mine"]


def test_an_own_url_is_fetched_or_refused_by_key(server):
    dataset = {"url": f"{server.url}/good/my données.csv", "target": "column 2"}
    record = download("mine", dataset, LIMITS)
    (fetched,) = RAW_DIR.iterdir()
    assert len(fetched.read_text().splitlines()) in (50, 51)
    assert not is_outdated(dataset, record, RAW_DIR / "status.json")
    fetched.write_text("another file")
    assert is_outdated(dataset, record, RAW_DIR / "status.json")
    with pytest.raises(WorkflowProblem, match=r"datasets\.mine\.url.*404"):
        download("mine", dataset | {"url": f"{server.url}/404/x.csv"}, LIMITS)


def test_offline_opens_no_connection(server, monkeypatch):
    monkeypatch.setattr("uncoupled.experiments.datasets.fetch.LOOPBACK", ())
    with pytest.raises(Unavailable, match="UNCOUPLED_OFFLINE"):
        fetch(f"{server.url}/good/toy.data", **LIMITS)
    assert not server.hits


def test_what_can_be_obtained_is_told_without_a_request_or_a_file(server, monkeypatch, tmp_path):
    dataset = toy(server, "good")
    assert can_obtain(dataset)
    monkeypatch.setattr("uncoupled.experiments.datasets.fetch.LOOPBACK", ())
    monkeypatch.setenv("UNCOUPLED_MIRROR", str(tmp_path))
    assert not can_obtain(dataset)
    assert not can_obtain({"package": {}})
    assert not can_obtain({"path": "toy.data"})
    with monkeypatch.context() as online:
        online.setenv("UNCOUPLED_OFFLINE", "0")
        assert can_obtain(dataset)
    (tmp_path / "toy.data").write_bytes(CONTENT)
    assert can_obtain(dataset)
    assert can_obtain({"path": "toy.data"})
    assert not server.hits
    assert not RAW_DIR.exists()
    obtain(dataset, PATH, **LIMITS)
    monkeypatch.delenv("UNCOUPLED_MIRROR")
    assert can_obtain(dataset)


def test_requests_is_loaded_only_for_a_download():
    script = "import sys, uncoupled.experiments.datasets.raw; sys.exit('urllib3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
