import pandas as pd
import pytest

from hinkit import Hinkit, InputError
from hinkit.store.neo4j import load as neo4j_load
from hinkit.store.neo4j.writer import Writer

LINKS = "MATCH (a)-[r:INTERACTED_WITH]->(b) RETURN a.id + ' ' + b.id, [elementId(r), r.time]"


def holds_the_network(kit):
    """Read whole, whatever the append has noted."""
    (kit.workspace.network_folder(kit.workspace.record()) / "neo4j-verified").unlink(True)
    return Hinkit(kit.workspace.folder).info().in_sync


def test_only_the_difference_is_read_and_written(neo4j, load, days, tmp_path, monkeypatch):
    kit = load(tmp_path, neo4j=neo4j.uri, properties=["amount"], name="brand")
    kit.push(["0"], top=2, reasons=0, model="popular")
    before, rows, send = dict(neo4j.run(LINKS)), [], Writer.send
    returned = days[0].head(1).assign(amount=-99, at=days[1]["at"].max())
    with monkeypatch.context() as patch:
        patch.setattr(neo4j_load, "compare", lambda *given: pytest.fail("read the whole graph"))
        patch.setattr(Writer, "send", lambda own, batches, advance: send(own, batches, rows.append))
        kit.append(pd.concat([days[1], returned]))
    after = dict(neo4j.run(LINKS))
    touched = {f"{row.user} {row.item}" for row in pd.concat([days[1], returned]).itertuples()}
    assert {pair for pair in {*before, *after} if before.get(pair) != after.get(pair)} == touched
    assert len(touched) < sum(rows) < len(before) / 2
    assert holds_the_network(kit)
    assert neo4j.run("MATCH ()-[r:HINKIT_RECOMMENDS]->() RETURN count(r)") == [[2]]


@pytest.mark.parametrize("step", ["commit", "finish"])
def test_the_next_append_mends_one_that_was_stopped(step, neo4j, load, days, tmp_path, monkeypatch):
    kit, real = load(tmp_path, neo4j=neo4j.uri), getattr(Writer, step)

    def stop_after(writer, given):
        real(writer, given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Writer, step, stop_after)
        kit.append(days[1])
    assert len(kit.project.local_view.network.interactions) == 900
    assert "repeat that" in kit.info().store_problem
    assert kit.append(days[1] if step == "commit" else days[0]).added == 40 * (step == "commit")
    assert holds_the_network(kit)


def test_another_workspaces_graph_is_left_alone(neo4j, load, days, tmp_path):
    kit = load(tmp_path / "first", neo4j=neo4j.uri)
    other = load(tmp_path / "second", (2,), neo4j=neo4j.uri, replace=True)
    with pytest.raises(InputError, match="nothing was appended"):
        kit.append(days[1])
    assert holds_the_network(other)
