"""The throwaway server that the Neo4j benchmarks run against."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from tests.support.neo4j_server import Neo4jServer


@contextmanager
def benchmark_server() -> Iterator[Neo4jServer]:
    """Unlike the tests' server, it has the JVM's usual compiler and room for the whole graph."""
    settings = {"server.memory.pagecache.size": "512m"}
    with (
        TemporaryDirectory() as home,
        Neo4jServer(home, settings, java_options=("-Xms2g", "-Xmx2g")) as server,
    ):
        os.environ.update(server.environment)
        for name in ("NEO4J_URI", "NEO4J_DATABASE"):
            os.environ.pop(name, None)
        yield server
