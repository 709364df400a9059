"""metapath2vec on a GPU against PyG's `MetaPath2Vec`. It needs a GPU and `torch_geometric`.

Both sides are timed warm, from the network in memory to the vectors in host memory, walks included,
with walks of 80 nodes, a window of 5 and dimension 128. The ratio is to PyG's first row.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch_geometric.nn import MetaPath2Vec

from benchmarks.embedding_quality import Task
from benchmarks.harness import timed
from hinkit.arrays import Floats, Ints
from hinkit.cli.output import print_table, print_text
from hinkit.devices import torch_device
from hinkit.embed.graph import walk_cycle
from hinkit.embed.metapath2vec import learn
from hinkit.embed.settings import EmbedSettings
from hinkit.network.schema import Step

SEEDS = range(3)
NEIGHBOURS = 50


class Tuning(NamedTuple):
    """PyG's settings, from a search on Yelp's UBU with a validation split."""

    batch: int
    rate: float
    workers: int = 8


Trainer = Callable[[Task, EmbedSettings], tuple[Ints, Floats]]
CASES = [
    ("hin-yelp", "UBU", Tuning(32, 0.1)),
    ("hin-yelp", "UBCaBU", Tuning(64, 0.1)),
    # Neither GPU trainer was tuned on this one.
    ("hin-amazon", "UPU", Tuning(32, 0.1)),
]


def run_hinkit(task: Task, settings: EmbedSettings) -> tuple[Ints, Floats]:
    return learn(task.graph(), settings)


def run_pyg(tuning: Tuning, task: Task, settings: EmbedSettings) -> tuple[Ints, Floats]:
    """Dense gradients and fused Adam with a falling rate, the best on validation."""

    def edge_type(step: Step) -> tuple[str, str, str]:
        return step.start.code, "~" * step.backward + step.relation.name, step.end.code

    torch.manual_seed(settings.seed)
    view, cycle = task.split.train, walk_cycle(task.path).steps
    node_types = dict.fromkeys(task.path.node_types)
    model = MetaPath2Vec(
        {edge_type(s): torch.as_tensor(np.stack(view.matrix(s).nonzero())).long() for s in cycle},
        embedding_dim=settings.dim,
        metapath=list(map(edge_type, cycle)),
        walk_length=settings.walk_length - 1,
        context_size=settings.window + 1,
        walks_per_node=settings.walks,
        num_nodes_dict={kind.code: view.size(kind) for kind in node_types},
    ).to(settings.device)
    batches = model.loader(
        batch_size=tuning.batch, shuffle=True, num_workers=tuning.workers, pin_memory=True
    )
    optimiser = torch.optim.Adam(model.parameters(), tuning.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        optimiser.zero_grad()
        model.loss(*(walks.to(settings.device, non_blocking=True) for walks in batch)).backward()
        optimiser.step()
        schedule.step()
    vectors = torch.cat([model(kind.code) for kind in node_types]).detach().cpu().numpy()
    return np.arange(len(vectors)), vectors


def measure(trainer: Trainer, task: Task, walks: int) -> list[float]:
    """The median time, and the mean Recall@50 by nearest users and by user-item cosine."""
    trainer(task, EmbedSettings(walks=walks, device="cuda"))
    settings = [EmbedSettings(walks=walks, device="cuda", seed=seed) for seed in SEEDS]
    runs = [timed(partial(trainer, task, each)) for each in settings]
    recalls = [_recalls(task, result) for _, result in runs]
    return [np.median([seconds for seconds, _ in runs]), *np.mean(recalls, axis=0)]


def _recalls(task: Task, result: tuple[Ints, Floats]) -> list[float]:
    by_users = task.recall_by_neighbours(*result, neighbours=NEIGHBOURS)
    return [by_users, task.recall_by_cosine(*result)]


def main() -> None:
    print_text(torch.cuda.get_device_name(torch_device("cuda")), bold=True)
    for recipe, path, tuning in CASES:
        task = Task.of(recipe, path)
        trainers: dict[str, Trainer] = {"PyG": partial(run_pyg, tuning), "hinkit": run_hinkit}
        rows: list[tuple[Any, ...]] = [
            (name, walks, *measure(trainer, task, walks))
            for name, trainer in trainers.items()
            for walks in (30, 10)
        ]
        seconds, result = timed(partial(run_hinkit, task, EmbedSettings()))
        rows.append(("hinkit, CPU", EmbedSettings().walks, seconds, *_recalls(task, result)))
        print_text(f"\n{recipe} {path}", bold=True)
        print_table(
            ["trainer", "walks a user", "seconds", "by nearest users", "by cosine", "ratio"],
            [(*row, rows[0][2] / row[2]) for row in rows],
        )


if __name__ == "__main__":
    main()
