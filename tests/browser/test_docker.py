import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import do_without

ROOT = Path(__file__).parents[2]
PASSWORD = "a $ecret: 'of' #mine"


@pytest.fixture(scope="module")
def compose():
    """Runs `docker compose config`, which needs no engine."""
    for command in (["docker", "compose"], ["docker-compose"]):
        found = shutil.which(command[0])
        if found and not subprocess.run([*command, "version"], capture_output=True).returncode:
            break
    else:
        do_without("Docker Compose is not on the PATH")
    command += ["--env-file", os.devnull, "-f", ROOT / "docker" / "compose.yaml"]
    command += ["--profile", "command", "--profile", "cluster", "config", "--format", "json"]
    clean = {name: value for name, value in os.environ.items() if not name.startswith("HINKIT_")}
    return lambda **env: subprocess.run(command, env=clean | env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(compose):
    done = compose(NEO4J_PASSWORD=PASSWORD)
    assert done.returncode == 0, done.stderr
    # The output is a compose file again, in which a dollar is doubled.
    return json.loads(done.stdout.replace("$$", "$"))["services"]


@pytest.mark.parametrize("environment", [{}, {"NEO4J_PASSWORD": ""}])
def test_there_is_no_default_password(compose, environment):
    done = compose(**environment)
    assert done.returncode != 0
    assert "Set NEO4J_PASSWORD" in done.stderr


def test_the_server_is_on_loopback_and_keeps_its_data(services):
    server, hinkit = services["neo4j"], services["hinkit"]
    ports = {(port["host_ip"], port["target"]) for port in server["ports"]}
    assert ports == {("127.0.0.1", 7474), ("127.0.0.1", 7687)}
    assert [(v["type"], v["target"]) for v in server["volumes"]] == [("volume", "/data")]
    assert server["environment"]["NEO4J_AUTH"] == f"neo4j/{PASSWORD}"
    assert hinkit["environment"]["NEO4J_PASSWORD"] == PASSWORD
    assert hinkit["depends_on"]["neo4j"]["condition"] == "service_healthy"
    assert Path(hinkit["build"]["context"], hinkit["build"]["dockerfile"]).is_file()


def test_the_cluster_is_on_loopback_and_dask_takes_its_options(services):
    from distributed.cli import dask_scheduler, dask_worker

    scheduler, worker = services["dask-scheduler"], services["dask-worker"]
    assert scheduler["profiles"] == worker["profiles"] == ["cluster"]
    assert scheduler["build"] == worker["build"] == services["hinkit"]["build"]
    assert [(port["host_ip"], port["target"]) for port in scheduler["ports"]] == [
        ("127.0.0.1", 8786)
    ]
    assert "ports" not in worker
    assert [volume["type"] for volume in worker["volumes"]] == ["volume"]
    listens = dask_scheduler.main.make_context("scheduler", scheduler["command"]).params
    joins = dask_worker.main.make_context("worker", worker["command"]).params
    assert joins["scheduler"] == f"tcp://dask-scheduler:{listens['port']}"
    assert not listens["dashboard"] and not joins["dashboard"]
    assert "[dask" in (ROOT / "docker" / "Dockerfile").read_text()


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_health_check_hands_the_password_on_unharmed(services, tmp_path):
    client = tmp_path / "cypher-shell"
    client.write_text('#!/bin/sh\nprintf "%s|" "$NEO4J_USERNAME" "$NEO4J_PASSWORD" "$@"\n')
    client.chmod(0o755)
    server = services["neo4j"]
    environment = server["environment"] | {"PATH": str(tmp_path)}
    command = ["/bin/sh", "-c", server["healthcheck"]["test"][1]]
    said = subprocess.check_output(command, env=environment, text=True)
    assert said == f"neo4j|{PASSWORD}|RETURN 1|"


@pytest.mark.parametrize("recipe", ["Dockerfile", "Dockerfile.dgl"])
def test_the_build_is_sent_all_that_it_copies(recipe):
    lines = re.findall(r"^COPY (.+) \S+$", (ROOT / "docker" / recipe).read_text(), re.M)
    copied = set(" ".join(lines).split())
    assert copied == set(re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)


def test_neo4j_starts_with_the_compose_files_settings(services, start_neo4j):
    settings = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in services["neo4j"]["environment"].items()
        if name != "NEO4J_AUTH"
    }
    # The test server has telemetry off by itself, so the file must be seen to say so too.
    assert settings["dbms.usage_report.enabled"] == settings["client.allow_telemetry"] == "false"
    server = start_neo4j(settings)
    try:
        shown = dict(map(tuple, server.run("SHOW SETTINGS YIELD name, value")))
    finally:
        server.kill()
    assert {name: shown[name] for name in settings} == settings | {
        "server.memory.heap.max_size": "2.00GiB",
        "server.memory.pagecache.size": "512.00MiB",
    }
    assert shown["dbms.security.auth_enabled"] == "true"
