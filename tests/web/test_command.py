import json
import signal
import socket
import subprocess
import sys
import time

import httpx

from tests.support.networks import store_network
from tests.web.shop import shop_network


def test_the_command_serves_follows_a_load_and_ends_on_ctrl_c(shop):
    folder = shop.workspace.folder
    command = [sys.executable, "-m", "hinkit", "serve", "-w", folder, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            url = json.loads(b"".join(server.stdout.readline() for _ in range(3)))["url"]
            assert url.startswith("http://127.0.0.1:")
            store_network(shop_network(seed=1), folder)
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                for _ in range(600):
                    assert len(client.get("/api/recommend?user=u1&top=2").json()) == 2
                    served = client.get("/api/health").json()["network"]
                    if served == shop.network.fingerprint:
                        break
                    time.sleep(0.1)
            assert served == shop.network.fingerprint
            server.send_signal(signal.SIGINT)
            assert b"Traceback" not in server.communicate(timeout=60)[1]
            assert server.returncode == 0
        finally:
            server.kill()


def test_another_address_needs_a_token(run, monkeypatch):
    monkeypatch.delenv("HINKIT_TOKEN", raising=False)
    monkeypatch.delattr(socket, "create_server")
    refused = run("serve", "--host", "0.0.0.0")
    assert refused.status == 2 and "needs a token" in refused.err


def test_a_busy_port_a_wrong_port_and_an_unknown_model_are_bad_input(run):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        outcomes = {
            "cannot be used": run("serve", "--port", busy.getsockname()[1]),
            "out of range": run("serve", "--port", 70_000),
            "Did you mean 'blend'": run("serve", "--port", 0, "--model", "blnd"),
        }
    for words, outcome in outcomes.items():
        assert outcome.status == 2 and words in outcome.err
