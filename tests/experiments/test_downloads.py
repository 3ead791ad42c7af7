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
from urllib.parse import urlsplit

import pytest
from steps import USUAL

from uncoupled.experiments.common import WorkflowProblem
from uncoupled.experiments.datasets import download as downloads
from uncoupled.experiments.datasets.download import can_obtain, download, is_intact
from uncoupled.experiments.datasets.fetch import Unavailable, fetch
from uncoupled.experiments.datasets.prepare import from_files
from uncoupled.experiments.settings.model import RAW_DIR, Dataset, Limits

CONTENT = b"".join(b"%d,%d\n" % (i, i * i) for i in range(50))
PATH = RAW_DIR / "toy.data"
LIMITS = {"timeout": 1, "attempts": 2}


def zipped(content, name="folder/toy.data"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    """The first part of the URL's path says how to answer."""

    def do_GET(self):
        kind = self.path.split("/")[1]
        self.server.hits[kind] += 1
        if kind == "hang":
            self.server.release.wait(30)
        elif kind == "mixed" and self.server.hits[kind] % 2:
            self.send_error(502)
        elif kind in ("drop", "mixed"):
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
    monkeypatch.setattr("uncoupled.experiments.datasets.fetch.FIRST_PAUSE_SECONDS", 0.01)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.hits = Counter()
        running.release = threading.Event()
        running.bodies = {}
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.release.set()
        running.shutdown()


def toy(server, *kinds):
    return Dataset(
        file="toy.data",
        sha256=hashlib.sha256(CONTENT).hexdigest(),
        urls=[f"{server.url}/{kind}/toy.data" for kind in kinds],
        layout={"separator": ",", "columns": ["x", "y"]},
    )


def obtain(dataset, attempts=2):
    return downloads.obtain(*dataset.downloads, Limits(timeout=1, attempts=attempts))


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
        obtain(toy(server, kind))
    assert server.hits == {kind: tries}
    assert not list(RAW_DIR.glob("*"))


def test_every_fault_falls_through_to_the_next_address(server):
    obtain(toy(server, *(kind for kind, _, _ in FAULTS), "zip", "good"))
    assert PATH.read_bytes() == CONTENT
    assert "good" not in server.hits


@pytest.mark.parametrize("kind", ["flaky", "gzip"])
def test_a_passing_server_error_or_a_compressed_answer_gives_the_file(server, kind):
    obtain(toy(server, kind))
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
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    )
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


def test_attempts_are_counted_over_all_kinds_of_fault(server):
    with pytest.raises(Unavailable):
        obtain(toy(server, "mixed"), attempts=3)
    assert server.hits == {"mixed": 3}


def test_powerplant_is_the_same_from_a_zip_and_from_the_workbook_alone(server):
    dataset = USUAL.datasets["powerplant"]
    workbook = zipfile.ZipFile(obtain(dataset)).read(dataset.layout.member)
    server.bodies = {"workbook": workbook, "ccpp": zipped(workbook, dataset.layout.member)}
    tables = []
    for kind in server.bodies:
        (RAW_DIR / dataset.file).unlink()
        urls = [f"{server.url}/{each}/x" for each in ("404", "wrongzip", kind)]
        path = obtain(dataset.model_copy(update={"urls": urls, "carried": None}))
        tables.append(from_files("powerplant", dataset, [path]).table)
    assert tables[0].equals(tables[1]) and len(tables[0]) == 9568


def test_the_original_comes_before_the_package(server):
    dataset = USUAL.datasets["abalone"]
    server.bodies["uci"] = obtain(dataset).read_bytes()
    (RAW_DIR / dataset.file).unlink()
    obtain(dataset.model_copy(update={"urls": [f"{server.url}/uci/x"]}))
    assert server.hits == {"uci": 1}


@pytest.mark.parametrize(("kind", "tries"), [("hang", 1), ("502", 2)])
def test_a_run_waits_only_once_for_a_host_that_is_down(server, kind, tries):
    def download_in(run, name):
        urls = [f"{server.url}/{kind}/{place}" for place in ("legacy", "current")]
        dataset = USUAL.datasets[name].model_copy(update={"urls": urls})
        return download(name, dataset, Limits(timeout=0.3, attempts=2), run)

    assert all(download_in("first", name)["files"] for name in ("airfoil", "concrete", "redwine"))
    assert server.hits == {kind: tries}
    download_in("second", "abalone")
    assert server.hits == {kind: 2 * tries}


def test_the_nine_have_so_few_hosts_that_silence_costs_under_30_seconds():
    urls = [url for name in USUAL.datasets_of("table1") for url in USUAL.datasets[name].urls]
    assert len({urlsplit(url).hostname for url in urls}) * USUAL.download.timeout < 30


def test_the_timeout_covers_a_name_server_that_is_silent(server, monkeypatch):
    def silent(*arguments, **keywords):
        server.release.wait(30)
        raise OSError("the look-up was waited for")

    monkeypatch.setattr("socket.getaddrinfo", silent)
    with pytest.raises(Unavailable, match="timed out"):
        fetch(f"{server.url}/good/toy.data", timeout=0.1, attempts=1)


def test_a_zip_whose_member_has_changed_is_set_aside(server):
    dataset = toy(server, "good").model_copy(update={"file": "toy.zip", "sha256": "0" * 64})
    dataset.layout.member = "folder/toy.data"
    dataset.layout.member_sha256 = hashlib.sha256(CONTENT).hexdigest()
    RAW_DIR.mkdir(parents=True)
    (RAW_DIR / "toy.zip").write_bytes(zipped(b"1,2\n"))
    assert zipfile.ZipFile(obtain(dataset)).read("folder/toy.data") == CONTENT
    assert len(list(RAW_DIR.glob("toy.zip.damaged-*"))) == 1


def test_mirrors_are_listed_as_in_path_and_tried_in_order(server, monkeypatch, tmp_path):
    (tmp_path / "third").mkdir()
    (tmp_path / "third/toy.data").write_bytes(CONTENT)
    mirrors = [
        "nowhere",
        f"{server.url}/404",
        (tmp_path / "third").as_uri(),
        f"{server.url}/unused",
    ]
    monkeypatch.setenv("UNCOUPLED_MIRROR", ":".join(mirrors))
    assert obtain(toy(server, "good")).read_bytes() == CONTENT
    assert server.hits == {"404": 1}


def test_the_cache_comes_first_then_the_mirror(server, monkeypatch):
    monkeypatch.setenv("UNCOUPLED_MIRROR", f"{server.url}/mirror/")
    for _ in range(2):
        obtain(toy(server, "good"))
    assert server.hits == {"mirror": 1}


def test_a_wrong_file_is_set_aside_even_when_nothing_replaces_it(server):
    RAW_DIR.mkdir(parents=True)
    PATH.write_bytes(b"mine")
    with pytest.raises(WorkflowProblem, match="wrong checksum"):
        download("toy", toy(server, "404"), Limits(**LIMITS))
    assert [path.read_bytes() for path in RAW_DIR.iterdir()] == [b"mine"]


def test_an_own_url_is_fetched_or_refused_by_key(server):
    record = download("mine", Dataset(url=f"{server.url}/good/my données.csv"), Limits(**LIMITS))
    (fetched,) = RAW_DIR.iterdir()
    assert fetched.read_bytes() == CONTENT and is_intact(record)
    fetched.write_text("another file")
    assert not is_intact(record)
    with pytest.raises(WorkflowProblem, match=r"datasets\.mine\.url.*404"):
        download("mine", Dataset(url=f"{server.url}/404/x.csv"), Limits(**LIMITS))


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
    with monkeypatch.context() as online:
        online.setenv("UNCOUPLED_OFFLINE", "0")
        assert can_obtain(dataset)
    (tmp_path / "toy.data").write_bytes(CONTENT)
    assert can_obtain(dataset)
    assert not server.hits
    assert not RAW_DIR.exists()
    obtain(dataset)
    monkeypatch.delenv("UNCOUPLED_MIRROR")
    assert can_obtain(dataset)


def test_requests_is_loaded_only_for_a_download():
    script = (
        "import sys, uncoupled.experiments.datasets.download; sys.exit('urllib3' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
