"""The paper's three data sets, each with its relations, meta-paths, split and candidates."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from hinkit.core.arrays import Bools, Ints
from hinkit.errors import InputError
from hinkit.evaluation.given_pairs import GivenPairs, given_pairs
from hinkit.evaluation.trial import Trial
from hinkit.ingest.load import load_network
from hinkit.models.user_batch import UserBatch
from hinkit.network.assemble import assemble
from hinkit.network.columns import Pairs
from hinkit.network.network import Conventions, Network
from hinkit.network.schema import Neighbours, Relation, Schema
from hinkit.network.splits import Split
from hinkit.network.view import View

TEST_PERCENT = 20
TRAINING_PERCENT = 100 - TEST_PERCENT


@dataclass(frozen=True)
class DataSet:
    title: str
    recipe: str
    # Those of the recipe's relations that the paper uses, besides the target.
    relations: tuple[str, ...]
    paths: tuple[str, ...]
    # The length of the paper's lists of similar users and similar items.
    neighbours: int | None = None
    negatives: int | None = None
    test_file: str | None = None


SETS = {
    "movielens": DataSet(
        "MovieLens",
        "hin-movielens",
        ("HAS_GENRE",),
        ("UMUM", "UMGM", "UUUM", "UMMM"),
        neighbours=50,
        test_file="ml-100k.test.rating",
    ),
    "lastfm": DataSet(
        "LastFM",
        "hin-lastfm-paper",
        ("HAS_TAG",),
        ("UATA", "UAUA", "UUUA", "UUA"),
        neighbours=10,
        negatives=50,
    ),
    "yelp": DataSet(
        "Yelp",
        "hin-yelp",
        ("FRIEND_OF", "IN_CATEGORY", "IN_CITY"),
        ("UBUB", "UBCaB", "UUB", "UBCiB"),
        negatives=50,
    ),
}


def load_trial(data: DataSet, folder: Path, seed: int, max_users: int | None = None) -> Trial:
    """With `max_users`, the network is cut down to a sample of users and the items they have."""
    whole = load_network(data.recipe, folder, {}, {})[0]
    pairs, rng = whole.edges[whole.schema.target], np.random.default_rng(seed)
    if data.test_file:
        given = GivenPairs(_test_pairs(folder, data.test_file))
        held_out: Pairs = given_pairs(whole, given)[0]
    else:
        held_out = pairs[rng.permutation(len(pairs))[: len(pairs) * TEST_PERCENT // 100]]
    users = rng.permutation(len(whole.users))[:max_users]
    network = _as_in_paper(whole, data, users)
    held_out = held_out[np.isin(held_out.source, users)]
    renumbered = Pairs(
        network.users.find(whole.users.ids_of(held_out.source)),
        network.items.find(whole.items.ids_of(held_out.target)),
    )
    train = View(network).hide(renumbered, "random")
    return Trial(Split("random", train, train.holdout.pairs), negatives=data.negatives, seed=seed)


def thinned(trial: Trial, percent: int) -> Trial:
    """The same test after training on `percent` of all pairs. A smaller set lies in a larger."""
    if percent == TRAINING_PERCENT:
        return trial
    view = trial.split.train
    pairs = view.edges(view.schema.target)
    order = np.random.default_rng([trial.seed, 1]).permutation(len(pairs))
    train = view.hide(pairs[order[len(pairs) * percent // TRAINING_PERCENT :]])
    # Asking for more negatives than there are items ranks every candidate.
    negatives = trial.negatives or len(view.network.items)
    return _Thinned(replace(trial.split, train=train), trial.depths, negatives, trial.seed, view)


@dataclass(frozen=True, eq=False)
class _Thinned(Trial):
    """Pairs that were only withheld from training do not compete as wrong answers."""

    before: View | None = None

    def candidates(self, batch: UserBatch) -> Bools:
        assert self.before
        return super().candidates(UserBatch(self.before, batch.users))


def _test_pairs(folder: Path, name: str) -> pd.DataFrame:
    """Each line of the file is a user, and then all of that user's test items."""
    found = [file for depth in ("", "*/", "*/*/") for file in sorted(folder.glob(depth + name))]
    if not found:
        raise InputError(
            f"{str(folder)!r} has no {name}, the authors' split. Copy it there from data/ of the "
            "GitHub repository librahu/MCRec, or choose other sets with --sets."
        )
    lines = (line.split() for line in found[0].read_text("utf-8", "replace").splitlines())
    pairs = [(ids[0], item) for ids in lines for item in ids[1:]]
    return pd.DataFrame(pairs, columns=["user", "item"])


def _as_in_paper(whole: Network, data: DataSet, users: Ints) -> Network:
    """Only the paper's relations, without times or ratings, so that all models see the same."""
    schema = whole.schema
    pairs = whole.edges[schema.target]
    kept = {schema.user: users, schema.item: pairs.target[np.isin(pairs.source, users)]}
    rows = {}
    for relation in (schema.target, *map(schema.relation, data.relations)):
        edges = whole.edges[relation]
        ends = {"source": relation.source, "target": relation.target}
        for end, kind in ends.items():
            if kind in kept:
                edges = edges[np.isin(getattr(edges, end), kept[kind])]
        rows[relation] = pd.DataFrame(
            {end: whole.nodes[kind].ids_of(getattr(edges, end)) for end, kind in ends.items()}
        )
    similar = [
        Relation(f"LIKE_{kind.name.upper()}", kind, kind, symmetric=True, derivation=Neighbours(k))
        for kind in (schema.user, schema.item)
        if (k := data.neighbours)
    ]
    kinds = tuple(dict.fromkeys(kind for r in rows for kind in (r.source, r.target)))
    paper = Schema(kinds, (*rows, *similar), schema.target)
    return assemble(paper, rows, conventions=Conventions(rank_unknown_items=True))
