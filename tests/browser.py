"""Drive a headless Chromium through its debugging port on loopback."""

import itertools
import json
import os
import shutil
import subprocess
import time
import urllib.request
from contextlib import closing, contextmanager

import websocket

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--remote-debugging-port=0",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
TIMEOUT_SECONDS = 120


class Page:
    """A tab, which is driven by Chrome's DevTools protocol."""

    def __init__(self, socket):
        self.socket = socket
        self.ids = itertools.count(1)
        self.events = []

    def send(self, method, **params):
        """Send a command and return its result. The events that arrive meanwhile are kept."""
        command_id = next(self.ids)
        self.socket.send(json.dumps({"id": command_id, "method": method, "params": params}))
        while True:
            message = json.loads(self.socket.recv())
            if message.get("id") == command_id:
                return message["result"]
            self.events.append(message)

    def open(self, file, width, height=900):
        """Load a file in a window of this size."""
        self.send("Network.enable")
        window = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **window)
        self.send("Page.navigate", url=file.as_uri())
        is_loaded = "location.protocol == 'file:' && document.readyState == 'complete'"
        wait_for(lambda: self.evaluate(is_loaded))

    def evaluate(self, script):
        """The value of a JavaScript expression."""
        reply = self.send("Runtime.evaluate", expression=script, returnByValue=True)
        return reply["result"].get("value")

    def requests(self):
        """Every address that the page has asked for."""
        return [
            event["params"]["request"]["url"]
            for event in self.events
            if event.get("method") == "Network.requestWillBeSent"
        ]


def wait_for(condition):
    """Call the function until it returns a true value, and return that."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "Chromium did not get ready"
        time.sleep(0.1)
    return value


def debugging_port(profile):
    """The port that Chromium chose, or None until it has written that down."""
    file = profile / "DevToolsActivePort"
    words = file.read_text().split() if file.exists() else []
    return words[0] if words else None


def address_of_tab(port):
    """The WebSocket address of the first tab, or None until there is one."""
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/json") as response:
        tabs = [target for target in json.load(response) if target["type"] == "page"]
    return tabs[0]["webSocketDebuggerUrl"] if tabs else None


@contextmanager
def browser(profile):
    """Start Chromium with this folder for its profile, and yield its `Page`."""
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [CHROMIUM, *FLAGS, *as_root, f"--user-data-dir={profile}", "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = wait_for(lambda: debugging_port(profile))
            address = wait_for(lambda: address_of_tab(port))
            socket = websocket.create_connection(address, TIMEOUT_SECONDS, suppress_origin=True)
            with closing(socket):
                yield Page(socket)
        finally:
            process.terminate()
