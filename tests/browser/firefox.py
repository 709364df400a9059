"""Headless Firefox, driven by its own protocol. Playwright drives only a build of its own well."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from tests.browser.chromium import PATIENCE_MS
from tests.support.neo4j_server import free_ports
from tests.support.programs import find_program

ONLY_LOOPBACK = {"network.dns.disabled": True, "network.proxy.type": 0}
NOT_READY = {"element not interactable", "element click intercepted", "stale element reference"}


def find_firefox():
    return find_program("firefox", "firefox-esr")


class NotReadyError(Exception):
    """The page is still moving or replacing the element."""


class Marionette:
    """Each message is its length, a colon and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession", timeouts={"implicit": PATIENCE_MS})

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error and error["error"] in NOT_READY:
            raise NotReadyError(error["message"])
        assert not error, error
        return result

    def find(self, selector):
        """Waits for an element, by CSS or by XPath."""
        using = "xpath" if selector.startswith("//") else "css selector"
        (element,) = self.send("FindElement", using=using, value=selector)["value"].values()
        return element

    def click(self, selector):
        self._act("ElementClick", selector)

    def type(self, selector, text):
        self._act("ElementSendKeys", selector, text=text)

    def _act(self, command, selector, **parameters):
        _patiently(lambda: self.send(command, id=self.find(selector), **parameters), NotReadyError)

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))


@contextmanager
def loopback_firefox(executable, profile):
    (port,) = free_ports(1)
    profile.mkdir()
    settings = ONLY_LOOPBACK | {"marionette.port": port}
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as firefox:
        try:
            with _connect(port) as connection, connection.makefile("rwb") as stream:
                yield Marionette(stream)
        finally:
            firefox.kill()


def _connect(port):
    address, timeout = ("127.0.0.1", port), 2 * PATIENCE_MS / 1000
    return _patiently(lambda: socket.create_connection(address, timeout), ConnectionRefusedError)


def _patiently(action, passing_error):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while time.monotonic() < deadline:
        with suppress(passing_error):
            return action()
        time.sleep(0.1)
    return action()
