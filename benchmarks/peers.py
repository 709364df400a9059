"""Each job as people do it without hinkit. What a peer needs ready beforehand is not timed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from warnings import catch_warnings

import implicit
import ladybug
import numpy as np
import pandas as pd
from implicit.evaluation import ranking_metrics_at_k
from scipy.linalg import inv
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.embedding import run_gensim
from benchmarks.harness import timed
from benchmarks.mining import best_unseen, scipy_seconds
from benchmarks.paths import count_by_hand, counting_query
from hinkit import Hinkit
from hinkit.embed.graph import WalkGraph
from hinkit.embed.settings import EmbedSettings
from hinkit.embed.walks import Walks
from hinkit.network.measures import Explainability, candidates
from hinkit.network.metapath import MetaPath, list_metapaths
from hinkit.network.notation import parse_path
from hinkit.network.splits import evaluation_splits, split_pairs

TOP = 10
MINED_LENGTH = 5
MINED_USERS = 500
WALKS = 2
LONG_PATH = "UPBPCP"
EASE_PENALTY = 100
IALS = {"factors": 64, "confidence": 8, "penalty": 20, "iterations": 15}
NEIGHBOURS = 100
_USERS_A_BLOCK = 2_000


@dataclass(frozen=True)
class Shop:
    """A generated shop's files and its loaded workspace. Each peer returns its seconds."""

    folder: Path
    kit: Hinkit

    @cached_property
    def user(self) -> int:
        """One who has bought more than nine in ten users have."""
        return int(np.argsort(np.diff(self._bought.indptr))[self._bought.shape[0] * 9 // 10])

    @property
    def user_id(self) -> str:
        return self.kit.network.users.ids_of(np.array([self.user]))[0]

    @cached_property
    def _bought(self) -> csr_matrix:
        return for_implicit(self.kit.view.interactions)

    def pandas_load(self, with_database: bool = False) -> float:
        def seconds() -> float:
            with TemporaryDirectory() as scratch:
                return timed(partial(_load, self.folder, Path(scratch), with_database))[0]

        return min(seconds(), seconds())

    def cypher_counts(self) -> float:
        count = partial(count_by_hand, self.kit, counting_query(self.kit, LONG_PATH), self.user_id)
        return min(timed(count)[0] for _ in range(3))

    def gensim_embedding(self) -> float:
        settings = EmbedSettings(walks=WALKS)
        graph = WalkGraph.of(self.kit.view, parse_path("UPUP", self.kit.network.schema))
        return run_gensim(list(Walks(graph, settings)), settings)[0]

    def scipy_mining(self) -> float:
        return self._lists_along(list_metapaths(self.kit.network.schema, MINED_LENGTH))

    def scipy_fidelity(self) -> float:
        schema = self.kit.network.schema
        source = parse_path(LONG_PATH, schema)
        return self._lists_along([source, *candidates(source, Explainability().targets(schema))])

    def _lists_along(self, paths: list[MetaPath]) -> float:
        view = split_pairs(self.kit.view).train
        users = np.random.default_rng(0).permutation(len(view.network.users))[:MINED_USERS]
        return scipy_seconds(view, paths, users, shares=True)

    def ease_lists(self) -> float:
        def lists() -> None:
            gram = (self._bought.T @ self._bought).toarray()
            gram.flat[:: len(gram) + 1] += EASE_PENALTY
            weights = np.ascontiguousarray(inv(gram, overwrite_a=True, check_finite=False))
            weights /= -weights.diagonal().copy()
            for start in range(0, self._bought.shape[0], _USERS_A_BLOCK):
                block = self._bought[start : start + _USERS_A_BLOCK]
                best_unseen(block @ weights, block, TOP)

        return timed(lists)[0]

    def als_lists(self) -> float:
        return self._implicit_lists(_fit_als)

    def cosine_lists(self) -> float:
        return self._implicit_lists(_fit_cosine)

    def _implicit_lists(self, fit: Callable[[csr_matrix], Any]) -> float:
        everyone = np.arange(self._bought.shape[0])
        return timed(lambda: fit(self._bought).recommend(everyone, self._bought, TOP))[0]

    def als_explained(self) -> float:
        explained = partial(als_explainer(self._bought), self.user)
        return min(timed(explained)[0] for _ in range(3))

    def als_evaluation(self) -> float:
        (split,) = evaluation_splits(self.kit.view)
        train, test = map(for_implicit, (split.train.interactions, split.relevant))
        measure = partial(ranking_metrics_at_k, K=TOP, show_progress=False, num_threads=0)
        return timed(lambda: measure(_fit_als(train), train, test))[0]


def als_explainer(bought: csr_matrix) -> Callable[[int], None]:
    """Makes one user's list, with three reasons for each item."""
    model = _fit_als(bought)

    def explained(user: int) -> None:
        weights = None
        for item in model.recommend(user, bought[user], TOP)[0]:
            weights = model.explain(user, bought, item, weights, N=3)[2]

    return explained


def for_implicit(matrix: csr_array) -> csr_matrix:
    """The library takes only the older matrix class, with 32-bit indices and values."""
    narrow = (array.astype(np.int32) for array in (matrix.indices, matrix.indptr))
    return csr_matrix((matrix.data, *narrow), matrix.shape, np.float32)


def _fit_als(bought: csr_matrix) -> Any:
    with threadpool_limits(1, "blas"):
        model = implicit.als.AlternatingLeastSquares(
            IALS["factors"], IALS["penalty"], IALS["confidence"], iterations=IALS["iterations"]
        )
        model.fit(bought, show_progress=False)
    return model


def _fit_cosine(bought: csr_matrix) -> Any:
    model = implicit.nearest_neighbours.CosineRecommender(NEIGHBOURS)
    # The library warns of a matrix that it has made itself.
    with catch_warnings(action="ignore", category=implicit.utils.ParameterWarning):
        model.fit(bought, show_progress=False)
    return model


def _load(folder: Path, scratch: Path, with_database: bool) -> None:
    """From the CSV files to Parquet, and on to the same embedded database, checking nothing."""
    orders = pd.read_csv(folder / "orders.csv", engine="pyarrow")
    orders = orders.sort_values("ordered_at").drop_duplicates(["customer", "sku"], keep="last")
    products = pd.read_csv(folder / "products.csv", engine="pyarrow")
    orders.to_parquet(scratch / "orders.parquet")
    products.to_parquet(scratch / "products.parquet")
    if not with_database:
        return
    tables = {
        "NODE TABLE U (id STRING PRIMARY KEY)": orders[["customer"]].drop_duplicates(),
        "NODE TABLE P (id STRING PRIMARY KEY, name STRING)": products[["sku", "title"]],
        "NODE TABLE B (id STRING PRIMARY KEY)": products[["brand"]].drop_duplicates(),
        "NODE TABLE C (id STRING PRIMARY KEY)": products[["category"]].drop_duplicates(),
        "REL TABLE BOUGHT (FROM U TO P, at TIMESTAMP, rating INT64)": orders,
        "REL TABLE MADE_BY (FROM P TO B)": products[["sku", "brand"]],
        "REL TABLE IN_CATEGORY (FROM P TO C)": products[["sku", "category"]],
    }
    with (
        ladybug.Database(scratch / "graph", buffer_pool_size=2**30, max_db_size=2**34) as database,
        ladybug.Connection(database) as connection,
    ):
        for definition, rows in tables.items():
            connection.execute(f"CREATE {definition}")
            connection.execute(f"COPY {definition.split()[2]} FROM $rows", {"rows": rows})
