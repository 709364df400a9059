"""HetRec on Neo4j: one user's counts, and mining by Cypher against mining by matrices.

python -m benchmarks.neo4j_queries
"""

from functools import partial
from statistics import median

from benchmarks.harness import command_cost, data_folder, scratch_workspace, timed
from benchmarks.neo4j_server import benchmark_server
from benchmarks.paths import report
from hinkit import Hinkit
from hinkit.paths.engine import EngineName

ROUNDS = 3


def compare_mining(kit: Hinkit) -> None:
    engines: tuple[EngineName, ...] = ("matrix", "cypher")
    calls = [partial(kit.mine_pairs, max_length=10, engine=engine) for engine in engines]
    by_matrix, by_cypher = (call().pairs[["source", "target", "split"]] for call in calls)
    print(f"{len(by_matrix):,} pairs; the same from both engines: {by_matrix.equals(by_cypher)}")
    command = partial(command_cost, kit, "mine-pairs", "--max-length", "10", "--engine")
    for way, rounds in (
        ("API", [[timed(call)[0] for call in calls] for _ in range(ROUNDS)]),
        ("command", [[command(engine).seconds for engine in engines] for _ in range(ROUNDS)]),
    ):
        matrix, cypher = map(median, zip(*rounds, strict=True))
        print(
            f"Mining ({way}): matrix {matrix:.2f} s, cypher {cypher:.2f} s, "
            f"ratio {cypher / matrix:.2f}"
        )


def main() -> None:
    with benchmark_server() as server, scratch_workspace() as kit:
        kit.load("hetrec-movielens", folder=data_folder(""), neo4j=server.uri)
        report(kit)
        compare_mining(kit)


if __name__ == "__main__":
    main()
