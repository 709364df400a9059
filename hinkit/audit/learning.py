"""Fitting a mixture, so that each listed item beats the items that are not listed."""

from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from hinkit.audit.fidelity import as_scores, fidelity
from hinkit.audit.mixture import SHAPES, Mixture, shaped
from hinkit.core.arrays import Bools, Floats, Ints
from hinkit.models.user_batch import UserBatch
from hinkit.ranking.topk import NO_ITEM, top_k
from hinkit.runtime.parallel import Workers, gathered

# A user's unlisted items are sampled: those that some term favours, and others at random.
_FAVOURED, _DRAWN = 250, 100
_MAX_LISTED = 50
_PENALTY = 1e-4
_MIN_SPREAD = 0.2
_STEPS = 100
# So many users' features are still in the cache when their slopes are known.
_CACHED_USERS = 64
MAX_SOURCES = 5
_MIN_GAIN = 0.005


class _Examples(NamedTuple):
    """A row for each user: the listed items, and then the sample of the others."""

    features: Floats
    is_listed: Bools
    # The logarithm of how many unlisted items each of the sample stands for.
    stands_for: Floats
    gates: Floats


class _Fit(NamedTuple):
    sources: Ints
    weights: Floats
    shares: Floats
    # The fidelity on the examples.
    found: float

    def by_share(self) -> Ints:
        return self.sources[np.argsort(np.abs(self.shares))]


def learn(
    mixture: Mixture, sources: Ints, batch: UserBatch, lists: Ints, workers: Workers
) -> dict[int, Floats]:
    """Set `mixture.learned` from these `sources`, by number. It has each one's `shares` too.

    It returns, for each of them, the fidelity of each term on its own.
    """
    sizes = np.log(np.diff(batch.history.indptr))
    typical = np.array([sizes.mean(), max(sizes.std(), _MIN_SPREAD)])
    mixture.learned = {"sources": sources, "typical": typical}
    counts = np.array([mixture.terms.count(one) for one in mixture.sources])
    owners, tasks = sources.repeat(SHAPES * counts), with_lists(batch, lists, mixture.block_users)
    with workers.sharing(mixture) as workers:
        blocks = gathered(workers.map(partial(_measure, mixture), tasks), len(tasks), "Counting")
    fidelities, *columns = map(np.concatenate, zip(*blocks, strict=True))
    by_source = np.split(fidelities.mean(axis=0), counts.cumsum()[:-1])
    alone, examples = dict(zip(sources.tolist(), by_source, strict=True)), _Examples(*columns)
    best = _fit_of(sources, owners, examples)
    # So that it can be read, the mixture keeps few sources, and none that it does as well without.
    if len(sources) > MAX_SOURCES:
        best = _fit_of(np.sort(best.by_share()[-MAX_SOURCES:]), owners, examples)
    for source in best.by_share()[:-1]:
        fewer = _fit_of(best.sources[best.sources != source], owners, examples)
        best = fewer if fewer.found > best.found - _MIN_GAIN else best
    single = max(alone, key=lambda source: alone[source].max())
    if alone[single].max() > best.found - _MIN_GAIN:
        weights = np.zeros((2, SHAPES * len(alone[single])))
        weights[0, SHAPES * alone[single].argmax()] = 1
        best = _Fit(np.array([single]), weights, np.ones(1), alone[single].max())
    mixture.learned |= {"sources": best.sources, "weights": best.weights, "shares": best.shares}
    return alone


def _fit_of(sources: Ints, owners: Ints, examples: _Examples) -> _Fit:
    """`owners` has the source of each feature."""
    is_used = np.isin(owners, sources)
    examples = examples._replace(features=examples.features.compress(is_used, axis=2))
    weights, is_listed = _fit(examples), examples.is_listed
    shares = np.bincount(sources.searchsorted(owners[is_used]), _leads(examples, weights))
    is_there = np.hstack([is_listed, examples.stands_for > -np.inf])
    scores = np.where(is_there, _scores(examples, weights), -np.inf)
    ties = np.random.default_rng(0).random(scores.shape)
    places = np.lexsort((ties, -scores)).argsort(axis=1)[:, : is_listed.shape[1]]
    found = (places < is_listed.sum(axis=1, keepdims=True))[is_listed].sum()
    total = np.abs(shares).sum() or 1.0
    return _Fit(sources, weights, shares / total, found / max(is_listed.sum(), 1))


def with_lists(batch: UserBatch, lists: Ints, size: int) -> list[tuple[UserBatch, Ints]]:
    return list(
        zip(batch.blocks(size), np.split(lists, range(size, len(lists), size)), strict=True)
    )


def _measure(mixture: Mixture, task: tuple[UserBatch, Ints]) -> tuple[Any, ...]:
    """From one walk of each term: their fidelities, users by terms, and then the examples."""
    (block, lists), terms, found = task, [], []
    for source in mixture.sources:
        for values in mixture.scaled(source, block):
            terms.append(values.astype(np.float32))
            found.append(fidelity(as_scores(source, values), block, lists, mixture.include_seen))
    return np.column_stack(found), *_examples(mixture, terms, block, lists[:, :_MAX_LISTED])


def _examples(mixture: Mixture, terms: list[Floats], block: UserBatch, lists: Ints) -> _Examples:
    rows, is_listed = np.arange(len(block))[:, None], lists != NO_ITEM
    is_free = block.excluded(mixture.include_seen).toarray() == 0
    is_free[is_listed.nonzero()[0], lists[is_listed]] = False

    def take(scores: Floats, count: int) -> Ints:
        item_keys = block.view.network.items.keys
        items = top_k(np.where(is_free, scores, -np.inf), count, block.keys, item_keys).items
        is_free[(items != NO_ITEM).nonzero()[0], items[items != NO_ITEM]] = False
        return items

    favoured = take(reduce(np.maximum, terms), _FAVOURED)
    rest = np.log(np.maximum(is_free.sum(axis=1, keepdims=True) / _DRAWN, 1))
    drawn = take(np.random.default_rng(block.users).random(is_free.shape), _DRAWN)
    stands_for = np.hstack(
        [np.where(favoured == NO_ITEM, -np.inf, 0), np.where(drawn == NO_ITEM, -np.inf, rest)]
    )
    items = np.hstack([lists, favoured, drawn])
    features = np.stack([one for term in terms for one in shaped(term[rows, items])], axis=2)
    # Where a list holds every candidate, there is nothing to learn from it.
    has_rivals = favoured[:, 0] != NO_ITEM
    stands_for[~has_rivals] = 0
    return _Examples(features, is_listed & has_rivals[:, None], stands_for, mixture.gates(block))


def _fit(examples: _Examples) -> Floats:
    """Gates by features. The terms are much alike, so the search is in decorrelated ones."""
    features = examples.features - examples.features.mean(axis=1, keepdims=True)
    examples = examples._replace(features=features)
    flat = features.reshape(-1, features.shape[2])
    spread = (flat.T @ flat).astype(float) / len(flat) + 1e-3 * np.eye(flat.shape[1])
    sizes, directions = np.linalg.eigh(spread)
    to_weights = (directions / np.sqrt(np.abs(sizes))).T
    shape, listed = (examples.gates.shape[1], flat.shape[1]), max(examples.is_listed.sum(), 1)
    spans = (slice(at, at + _CACHED_USERS) for at in range(0, len(features), _CACHED_USERS))
    groups = [_Examples._make(column[span] for column in examples) for span in spans]

    def loss(point: Floats) -> tuple[float, Floats]:
        weights = point.reshape(shape) @ to_weights
        value, gradient = _PENALTY * (weights**2).sum() / 2, _PENALTY * weights
        for group in groups:
            own, slopes = _loss(_scores(group, weights), group)
            by_user = (slopes.astype(np.float32)[:, None] @ group.features)[:, 0]
            value, gradient = value + own / listed, gradient + group.gates.T @ by_user / listed
        return value, (gradient @ to_weights.T).ravel()

    options = {"maxiter": _STEPS, "ftol": 1e-6}
    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(shape) @ to_weights


def _scores(examples: _Examples, weights: Floats) -> Floats:
    by_user = (examples.gates @ weights).astype(np.float32)
    return (examples.features @ by_user[:, :, None])[:, :, 0].astype(float)


def _loss(scores: Floats, examples: _Examples) -> tuple[float, Floats]:
    """The summed loss, and its slope by each score.

    It is the logarithm of a softmax loss, so that an item that no term explains has little say.
    """
    is_listed = examples.is_listed
    listed, others = np.hsplit(scores, [is_listed.shape[1]])
    others = others + examples.stands_for
    peaks = others.max(axis=1, keepdims=True)
    # The floor keeps subnormal numbers, which are slow, out of the products.
    chances = np.exp((others - peaks).clip(-30))
    sums = chances.sum(axis=1, keepdims=True)
    behind = peaks + np.log(sums) - listed
    losses = np.logaddexp(0, behind)
    slopes = is_listed * expit(behind.clip(-30)) / (1 + losses)
    pulls = chances * (slopes.sum(axis=1, keepdims=True) / sums)
    return float((is_listed * np.log1p(losses)).sum()), np.hstack([-slopes, pulls])


def _leads(examples: _Examples, weights: Floats) -> Floats:
    """By feature: how far it puts the listed items ahead of the sample of the others."""
    listed, others = examples.is_listed, examples.stands_for > -np.inf
    says = [side / np.maximum(side.sum(axis=1, keepdims=True), 1) for side in (listed, others)]
    contrast = np.hstack([says[0], -says[1]]) * listed.any(axis=1, keepdims=True)
    gaps = (contrast.astype(np.float32)[:, None] @ examples.features)[:, 0]
    return (gaps * (examples.gates @ weights)).sum(axis=0)
