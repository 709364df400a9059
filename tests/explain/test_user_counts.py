import numpy as np
import pytest

from hinkit.explain.stacked import StackedSteps
from hinkit.explain.user_counts import UserCounter
from hinkit.network.schema import Relation, Step
from hinkit.network.view import View
from tests.support.networks import BOUGHT, network_of


def test_the_count_is_of_the_other_users_of_both_items_whether_hubs_or_rare():
    chances = [1, 0.9, 0.5, 0.1, 0.02, 0.005]
    cells = np.argwhere(np.random.default_rng(0).random((500, len(chances))) < chances)
    view = View(network_of({BOUGHT: list(map(tuple, cells.astype(str)))}))
    step, bought = Step(BOUGHT), view.interactions.toarray()
    counter = UserCounter(StackedSteps(view), (step, step.flip(), step), 1, 3)
    walks = np.array([[0, own, 1, other] for own, other in np.ndindex(6, 6)])
    own, other = bought[1:, walks[:, 1]], bought[1:, walks[:, 3]]
    assert (counter.counts(walks, np.full(36, -1)) == (own * other).sum(axis=0)).all()
    seconds = (walks[:, 1] - 1) % 6
    either = np.maximum(own, bought[1:, seconds])
    assert (counter.counts(walks, seconds) == (either * other).sum(axis=0)).all()


@pytest.mark.parametrize("hops", [1, 2, 3])
def test_friends_count_if_they_lead_on_without_the_user(hops):
    rng, knows = np.random.default_rng(hops), Relation("KNOWS", BOUGHT.source, BOUGHT.source)
    pairs = [np.argwhere(rng.random((30, n)) < 0.07).astype(str) for n in (30, 10)]
    view = View(network_of({BOUGHT: [*map(tuple, pairs[1])], knows: [*map(tuple, pairs[0])]}))
    steps = (Step(knows),) * hops + (Step(BOUGHT),)
    counter = UserCounter(StackedSteps(view), steps, 0, hops + 1)
    friends, bought = view.matrix(steps[0]).toarray(), view.interactions.toarray()
    items = np.arange(bought.shape[1])
    for user in range(len(friends)):
        is_other = (np.arange(len(friends)) != user)[:, None]
        leads = bought * is_other
        for _ in range(hops - 1):
            leads = (friends @ leads > 0) * is_other
        walks = np.column_stack([np.full((len(items), hops + 1), user), items])
        assert (counter.counts(walks, np.full(len(items), -1)) == friends[user] @ leads).all()
