"""Fixtures for tests that need Neo4j."""

from contextlib import ExitStack

import pytest

from tests.support.neo4j_server import Neo4jServer, UnavailableError
from tests.support.programs import do_without


@pytest.fixture(scope="session")
def start_neo4j(tmp_path_factory):
    """Starts a server of the test's own: `start_neo4j(settings, browser=True)`."""
    with ExitStack() as running:

        def start(settings=None, **options):
            server = Neo4jServer(tmp_path_factory.mktemp("neo4j"), settings, **options)
            try:
                return running.enter_context(server)
            except UnavailableError as reason:
                do_without(str(reason))

        yield start


@pytest.fixture(scope="session")
def neo4j_server(start_neo4j):
    """The server that tests share, Browser included."""
    return start_neo4j(browser=True)


@pytest.fixture
def neo4j(neo4j_server, monkeypatch):
    """The shared server, emptied, with its credentials in the environment."""
    neo4j_server.clear()
    for name, value in neo4j_server.environment.items():
        monkeypatch.setenv(name, value)
    return neo4j_server
