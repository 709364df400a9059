"""The terms and the fit, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from hinkit.audit import learning
from hinkit.audit.terms import Terms
from hinkit.models.fitting import fit_model
from hinkit.models.user_batch import UserBatch
from hinkit.network.metapath import list_metapaths
from hinkit.network.notation import format_path
from hinkit.network.view import View
from tests.support.networks import TANGLED, random_network
from tests.support.tastes import purchases, taste_network


def walked(view, path, user, how):
    """One user's values, by listing the walks."""
    links = [view.matrix(step).toarray() for step in path.steps]
    walks = [[user]]
    for table in links[:-1]:
        walks = [[*walk, node] for walk in walks for node in np.flatnonzero(table[walk[-1]])]
    edges = view.edges(view.schema.target)
    own = edges[edges.source == user]

    def start(item):
        if how.start == "latest":
            return 0.5 ** ((own.time > own.time[own.target == item]).sum() / 4)
        return own.count[own.target == item].item() if how.start == "count" else 1

    if len(path) == 1:
        values = np.array([link and start(item) for item, link in enumerate(links[0][user])])
        return values * np.maximum(links[0].sum(axis=0), 1) ** -how.end
    arriving = np.zeros(len(links[-1]))
    for walk in walks:
        weight = start(walk[1])
        for place, node in enumerate(walk[1:], 1):
            power = how.items if path.node_types[place] == view.schema.item else 1
            power = how.last if place == len(path) - 1 else power
            degrees = links[place - 1][:, node].sum() * max(links[place][node].sum(), 1)
            weight *= degrees ** (-power / 2)
        arriving[walk[-1]] += weight
    if how.nearest:
        arriving[user] = 0
        level = min(sorted(arriving[arriving > 0])[-how.nearest :], default=1)
        arriving = np.minimum(arriving / level, 1) ** how.power
    return arriving @ links[-1] * np.maximum(links[-1].sum(axis=0), 1) ** -how.end


@pytest.mark.parametrize(
    ("network", "length"),
    [
        (random_network(2, TANGLED, size=7), 3),
        (random_network(3, TANGLED[:2], size=5), 5),
        (taste_network([*purchases(), ("u0", "p0", 3.0), ("u0", "p0", 9.0)]), 3),
    ],
)
def test_every_term_is_its_walks(network, length):
    view = View(network)
    terms, batch = Terms(view), UserBatch(view, np.array([3, 0]))
    for path in list_metapaths(view.schema, length, 1):
        found = [values.T for values in terms.values(path, batch)]
        for how, values in zip(terms.weighings(path), found, strict=True):
            expected = [walked(view, path, user, how) for user in batch.users]
            np.testing.assert_allclose(values, expected, atol=1e-12)
        if len(path) > 1:
            model = fit_model("pathcount", view, {"path": format_path(path, view.schema)})
            damped = found[0] * np.maximum(view.degrees(path.steps[0])[[3, 0], None], 1) ** -0.5
            np.testing.assert_allclose(damped, model.scores(batch).clip(0), rtol=1e-6)


def test_the_slopes_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    stands_for = np.where(rng.random((3, 6)) < 0.2, -np.inf, rng.random((3, 6)))
    examples = learning._Examples(None, rng.random((3, 4)) < 0.8, stands_for, None)
    scores = rng.normal(size=(3, 10))
    slopes = approx_fprime(scores.ravel(), lambda s: learning._loss(s.reshape(3, 10), examples)[0])
    np.testing.assert_allclose(learning._loss(scores, examples)[1].ravel(), slopes, atol=1e-6)
