"""`mt-tf` beside the frequency baseline on held-out sources, and what translating costs.

Run `python -m benchmarks.translation`.
"""

from benchmarks.harness import command_cost, data_folder, scratch_workspace
from hinkit import Hinkit
from hinkit.ingest.demo_shop import demo_shop

SEEDS = (0, 1, 2)


def measure(label: str, kit: Hinkit, max_length: int, source: str) -> None:
    sources = kit.mine_pairs(max_length=max_length).pairs.groupby("split")["source"].nunique()
    print(f"{label} to length {max_length}: {sources['train']} + {sources['test']} sources")
    for name, arguments in (("first use", ()), ("again", ()), ("--no-check", ("--no-check",))):
        cost = command_cost(kit, "translate", source, *arguments)
        print(f"  hinkit translate, {name}: {cost.seconds:.2f} s, {cost.peak_mb:.0f} MB")
    for seed in SEEDS:
        results = kit._evaluate_translators(["mt-tf", "frequency"], seed).set_index("model")
        ours, baseline = results["hr@1"]
        print(
            f"  seed {seed}: HR@1 {ours:.3f} against {baseline:.3f} by frequency "
            f"({ours / baseline:.2f} times); improper mass {results['improper_mass']['mt-tf']:.3f}"
        )


def main() -> None:
    with scratch_workspace() as kit:
        kit.load(demo_shop())
        measure("Demo shop", kit, 8, "UPBPCP")
        kit.load("hetrec-movielens", folder=data_folder("hetrec2011-movielens-2k"))
        for max_length in (8, 10):
            measure("HetRec", kit, max_length, "UPDPGP")


if __name__ == "__main__":
    main()
