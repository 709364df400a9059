import pytest

from hinkit import Hinkit
from tests.support.networks import random_network

COUNT = "MATCH (a)-[r]->(b) RETURN count(r) AS edges"


@pytest.fixture
def kit(tmp_path):
    kit = Hinkit(tmp_path)
    kit.load(random_network(0))
    return kit


def database_file(kit):
    (path,) = kit.workspace.folder.glob("*/*/graph-*")
    return path


def holds_its_network(kit):
    return kit.cypher(COUNT)["edges"][0] == sum(map(len, kit.network.edges.values()))


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def make_older(path):
    path.rename(path.with_name(f"graph-0.1.0-{path.name.rpartition('-')[2]}"))


@pytest.mark.parametrize(
    "harm",
    [lambda path: path.unlink(), lambda path: path.write_bytes(b""), flip_a_byte, make_older],
)
def test_a_missing_damaged_or_older_file_is_rebuilt(kit, run, harm):
    harm(database_file(kit))
    outcome = run("cypher", COUNT, "--workspace", kit.workspace.folder)
    assert "Rebuilding" in outcome.err
    assert holds_its_network(kit)
    assert "0.1.0" not in database_file(kit).name


def test_queries_leave_the_file_alone_and_can_share_it(kit):
    before = database_file(kit).stat()
    assert holds_its_network(kit)
    assert holds_its_network(Hinkit(kit.workspace.folder))
    after = database_file(kit).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_reader_follows_each_load(kit):
    for seed, size in ((0, 6), (0, 6), (1, 9)):
        Hinkit(kit.workspace.folder).load(random_network(seed, size=size))
        assert holds_its_network(kit)
    assert len(kit.network.users) == 9
