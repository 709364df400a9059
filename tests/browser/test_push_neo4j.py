from urllib.request import Request, urlopen

import pytest
from neo4j import Transaction

from hinkit.api import Hinkit
from hinkit.api.mining import current_pairs
from hinkit.browser import pushing
from hinkit.errors import InputError
from hinkit.store.neo4j.connection import Neo4jConnection
from tests.support import own_graph
from tests.support.networks import random_network

PICKS = "MATCH (u)-[r:HINKIT_RECOMMENDS]->(p) WHERE r.hinkit "
COUNT = PICKS + "RETURN count(*)"


def test_the_graph_gets_what_the_commands_say(shop, neo4j, run):
    pushed = run("push", 1, 2, "--top", 4, "--json").json
    pairs = current_pairs(shop.project).content
    assert (pushed["translations"], pushed["recommendations"]) == (len(pairs), 8)
    found = neo4j.run("MATCH (a)-[r:HINKIT_TRANSLATES_TO]->(b) RETURN a.name, b.name, r.fidelity")
    assert sorted(found) == sorted(pairs[["source", "target", "fidelity"]].to_numpy().tolist())
    found = neo4j.run(PICKS + "RETURN u.id, r.rank, p.id, r.reasons, r.score ORDER BY u.id, r.rank")
    assert found == [
        [r.user, r.rank, r.item, [reason.sentence for reason in r.reasons], pytest.approx(r.score)]
        for r in shop.recommend([1, 2], top=4)
    ]
    assert shop.info().in_sync


def test_a_load_keeps_results_only_with_their_network(neo4j, tmp_path):
    kit = Hinkit(tmp_path)
    kit.load(random_network(0), neo4j=neo4j.uri)
    pushed = kit.push(path="UPUP").recommendations
    kit.load(random_network(0), neo4j=neo4j.uri)
    assert neo4j.run(COUNT) == [[pushed]] != [[0]]
    kit.load(random_network(1), neo4j=neo4j.uri)
    assert neo4j.run(COUNT) == [[0]]
    assert not neo4j.run("MATCH (n:HinkitMetaPath|HinkitPush) RETURN n")


def test_only_pushed_things_are_replaced(own, neo4j):
    neo4j.run(
        "MATCH (c:Customer {number: 1})-[:ORDERED]->(p) WITH c, p LIMIT 1 "
        "CREATE (c)-[:HINKIT_RECOMMENDS {mine: true}]->(p), (:HinkitMetaPath {name: 'UPBP'})"
    )
    before = own_graph.everything(neo4j)
    assert own.push(top=2, path="UPBP").recommendations == 48
    assert own.push([3], top=1, reasons=0, path="UPBP").recommendations == 1
    assert lists(neo4j) == {number: [1, 2] for number in lists(neo4j)} | {3: [1]}
    assert neo4j.run(COUNT) == [[47]]
    after = own_graph.everything(neo4j)
    assert all(part in after for part in before)
    assert own.info().in_sync
    own.push(clear=True)
    assert own_graph.everything(neo4j) == before


def test_a_list_never_goes_to_a_node_that_has_become_someone_else(own, neo4j, monkeypatch):
    write = Neo4jConnection.write

    def writing_after_a_change(*arguments):
        # To hinkit this looks as it would if Neo4j reused a deleted customer's element id.
        neo4j.run("MATCH (c:Customer {number: 3}) SET c.number = 999")
        return write(*arguments)

    monkeypatch.setattr(Neo4jConnection, "write", writing_after_a_change)
    assert own.push([3, 4], top=1, path="UPBP").recommendations == 1
    assert neo4j.run(PICKS + "RETURN u.number") == [[4]]


def test_a_push_that_cannot_run_changes_nothing(own, neo4j):
    own.push([1], path="UPBP")
    neo4j.run("MATCH (m:HinkitMetaPath {name: 'UPBP'}) CREATE (:Memo)-[:ABOUT]->(m)")
    before = own_graph.everything(neo4j)
    for users, message in (([99], "No User"), ([1], "did not write")):
        with pytest.raises(InputError, match=message):
            own.push(users, path="UPBP")
    assert own_graph.everything(neo4j) == before


def lists(neo4j):
    return dict(neo4j.run(PICKS + "WITH u, r ORDER BY r.rank RETURN u.number, collect(r.rank)"))


def test_the_guide_follows_the_model_of_its_users_list(own):
    own.push(path="UPBP")
    own.push([3], model="popular")
    for user, model in (3, "popular"), (4, "pathcount along UPBP"):
        with own.browse(user, open=False) as served:
            asked = Request(served.guide_url, headers={"Origin": served.browser_url.split("/b")[0]})
            with urlopen(asked) as page:
                assert f"with the model {model}.</p>" in page.read().decode()


def test_a_push_that_is_cut_off_leaves_the_old_one(own, neo4j, monkeypatch):
    own.push(top=2, path="UPBP")
    before, seen, send = own_graph.everything(neo4j), [], Transaction.run
    monkeypatch.setattr(pushing, "BLOCK_USERS", 5)
    # Only the server's own limit lets all the links into one transaction.
    monkeypatch.setattr(pushing, "TRANSACTION_LINKS", (20, 500))

    def sending(transaction, text, *others):
        result = send(transaction, text, *others)
        if "CREATE (long)" in text:
            result.consume()
            seen.append(own_graph.everything(neo4j))
            raise KeyboardInterrupt
        return result

    monkeypatch.setattr(Transaction, "run", sending)
    with pytest.raises(KeyboardInterrupt):
        own.push(top=1, path="UPUP")
    assert seen == [before] == [own_graph.everything(neo4j)]


def test_a_large_push_changes_whole_lists_and_is_known_to_be_incomplete(
    own, neo4j, monkeypatch, caplog
):
    def warns():
        caplog.clear()
        own.browse(model="pathcount", open=False).close()
        return "incomplete" in caplog.text

    own.push(top=2, path="UPUP")
    monkeypatch.setattr(pushing, "BLOCK_USERS", 5)
    monkeypatch.setattr(pushing, "TRANSACTION_LINKS", (20, 20))
    write = Neo4jConnection.write

    def writing_once(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Neo4jConnection, "write", writing_once)
        own.push(top=1, path="UPUP")
    assert sorted(lists(neo4j).values()) == [[1]] * 10 + [[1, 2]] * 14
    assert warns()
    pushed = own.push(top=1, path="UPUP")
    assert list(lists(neo4j).values()) == [[1]] * 24
    assert neo4j.run("MATCH ()-[r:HINKIT_TRANSLATES_TO]->() RETURN count(r)") == [
        [pushed.translations]
    ]
    assert not warns()


@pytest.mark.parametrize("network", ["shop", "own"])
def test_only_someone_elses_write_is_news(network, neo4j, request, run, monkeypatch):
    request.getfixturevalue(network)
    for push in (4, "--path", "UPBP"), ("--clear",):
        assert "written to" not in run("push", *push).err
        assert run("cypher", "RETURN 1").err == ""
    write = Neo4jConnection.write

    def writing_beside_someone(*arguments):
        neo4j.run("MATCH (n:User|Customer) SET n.name = 'Edited', n.`full name` = 'Edited'")
        return write(*arguments)

    monkeypatch.setattr(Neo4jConnection, "write", writing_beside_someone)
    assert run("push", "--clear").status == 0
    assert "does not match" in run("cypher", "RETURN 1").err
