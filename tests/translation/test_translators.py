"""What every translator must do, and what training the grammar model must achieve."""

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from hinkit.devices import isolated
from hinkit.errors import InputError
from hinkit.network.measures import Explainability, candidates, credibility, diversity, readability
from hinkit.network.metapath import list_metapaths
from hinkit.network.notation import parse_path
from hinkit.translation.base import Proposal, Translator
from hinkit.translation.grammar_model import self_critical_loss
from hinkit.translation.scoring import score
from hinkit.translation.semirings import SUM
from hinkit.translation.table import TRANSLATORS
from hinkit.translation.trained import translator_class
from hinkit.translation.training import minimise
from hinkit.translation.trees import Sources, Trees
from tests.support.networks import BOUGHT, IN_CATEGORY, SHOP, VIEWED, schema_of

SCHEMA = schema_of(*SHOP)
TARGETS = Explainability().targets(SCHEMA)
SOURCES = list_metapaths(SCHEMA, 7, min_length=4)
# Each source goes to the short path that ends as it does.
EXAMPLES = {source: [source[:1] + source[-2:]] for source in SOURCES}


def path(text):
    return parse_path(text, SCHEMA)


def untrained(name, schema=SCHEMA, **settings):
    kind = translator_class(name)
    known = {
        key: value for key, value in settings.items() if key in kind.Settings.__struct_fields__
    }
    return kind(schema, Explainability().targets(schema), kind.Settings.build(known))


def fitted(name, examples=EXAMPLES, **settings):
    translator = untrained(name, **settings)
    translator.learned = translator.fit(examples)
    return translator


@pytest.mark.parametrize("name", TRANSLATORS)
def test_proposes_each_candidate_once_even_for_the_longest_source(name):
    sources = [path("UPCPCP"), path("UP" + "BPCPUP" * 5), path("UPUPUP")]
    proposed = fitted(name, epochs=1).propose(sources, "exact")
    for source, proposals in zip(sources, proposed, strict=True):
        chances = [proposal.probability for proposal in proposals]
        assert len(proposals) == len(candidates(source, TARGETS))
        assert {proposal.path for proposal in proposals} == set(candidates(source, TARGETS))
        assert chances == sorted(chances, reverse=True)
        assert 0 < sum(chances) <= 1 + 1e-9


@pytest.mark.parametrize("name", TRANSLATORS)
def test_the_same_seed_gives_the_same_translator_and_leaves_torch_as_it_was(name):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, second = (fitted(name, epochs=1, seed=3) for _ in range(2))
    assert first.generate(SOURCES) == second.generate(SOURCES)
    assert np.array_equal(first.probabilities(SOURCES), second.probabilities(SOURCES))
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_a_sources_probabilities_do_not_depend_on_its_batch():
    translator = fitted("mt-tf", epochs=2)
    alone = translator.probabilities(SOURCES[:1])
    assert translator.probabilities(SOURCES)[:1] == pytest.approx(alone, rel=1e-4)


def test_learns_a_rule_that_frequency_cannot():
    held_out = dict(list(EXAMPLES.items())[::4])
    training = {source: right for source, right in EXAMPLES.items() if source not in held_out}
    translator = fitted("mt-tf", training)
    for decode in ("exact", "sample"):
        assert score(translator, held_out, decode)["hr@1"] == 1
    assert score(translator, held_out, "exact")["improper_mass"] < 0.05
    assert score(fitted("frequency", training), held_out, "exact")["hr@1"] < 0.7


def test_tells_two_relations_between_the_same_types_apart():
    schema = schema_of(BOUGHT, VIEWED, IN_CATEGORY)
    sources = [p for p in list_metapaths(schema, 5, 5) if p.steps[-1].relation == IN_CATEGORY]
    examples = {source: [source[:1] + source[-2:]] for source in sources}
    translator = fitted("mt-tf", examples, schema=schema, epochs=60)
    assert score(translator, examples, "exact")["hr@1"] == 1


def test_raising_lambda_raises_the_explainability_of_the_output():
    source = path("UPUPCP")
    worth = np.array([readability(p) + credibility(p) + diversity(p) for p in TARGETS])

    def expected_worth(weight):
        examples = {source: [path("UPUP"), path("UPCP")]}
        translator = fitted("mt-tf", examples, epochs=50, explainability_weight=weight)
        [chances] = translator.probabilities([source])
        return chances @ worth / chances.sum()

    assert expected_worth(20) > expected_worth(0) + 0.03


def test_the_parsers_gradient_estimates_that_of_the_expected_objective():
    sizes = {"parser_nonterminals": 2, "parser_preterminals": 2, "nonterminals": 2}
    translator, source, draws = untrained("mt-tf", **sizes), path("UPC"), 3000
    tokens = translator.vocabulary.encode(source)
    objective = translator.objective({source: [path("UPCP")]})

    def gradient(total):
        return parameters_to_vector(torch.autograd.grad(total, list(network.parser.parameters())))

    with isolated(0):
        network = translator.new_network().eval()
        many, firsts = Sources([tokens] * draws, 4), torch.zeros(draws, dtype=torch.int64)
        estimate = gradient(-self_critical_loss(network, many, objective, firsts).mean())
        # Three tokens have two trees: a root cut after the first token, or after the second.
        two = Sources([tokens] * 2, 4)
        depths = [[[0, 1], [0, 0], [1, 2], [3, 3]], [[0, 1], [1, 0], [2, 1], [3, 2]]]
        trees = Trees.of([torch.tensor(depth) for depth in depths], two)
        rewards = objective(network.grammar(two, network.leaves(two), trees), firsts[:2]).detach()
        rules = network.parser.rules(SUM)
        joint = rules.at_roots(trees.forest, rules.chart(trees.forest, two.tokens)).sum(-1)
        exact = gradient(joint @ rewards / joint.sum())
    assert (estimate - exact).norm() < 0.1 * exact.norm()


def test_a_step_of_minimise_is_a_step_of_adam():
    with isolated(0):
        ours, theirs, inputs = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2), torch.randn(6, 5, 3)
    theirs.load_state_dict(ours.state_dict())
    minimise(ours, lambda batch: ours(batch).square().sum(), list(inputs), 0.1, 0.01)
    adam = torch.optim.Adam(theirs.parameters(), betas=(0.75, 0.999), weight_decay=0.01)
    for batch, rate in zip(inputs, [0.1, 0.1, 0.1, 0.1, 0.2 / 3, 0.1 / 3], strict=True):
        adam.zero_grad()
        theirs(batch).square().sum().backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 3)
        adam.param_groups[0]["lr"] = rate
        adam.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_diverging_run_is_refused():
    with pytest.raises(InputError, match="lower learning_rate"):
        fitted("mt-tf", learning_rate=1e12)


class Scripted(Translator):
    def fit(self, examples):
        return {}

    def probabilities(self, sources):
        return np.array([[0.5 if target == path("UPBP") else 0.1 for target in TARGETS]] * 2)

    def generate(self, sources):
        return [[Proposal(None, 0.75), Proposal(path("UPCP"), 0.25)], [Proposal(path("UPBP"), 1.0)]]


def test_scores_by_hand():
    examples = {path("UPBPCP"): [path("UPCP"), path("UPUP")], path("UPBPBP"): [path("UPBP")]}
    translator = Scripted(SCHEMA, TARGETS, None)
    sampled, exact = (score(translator, examples, decode) for decode in ("sample", "exact"))
    assert sampled == {
        **{"hr@1": 0.5, "hr@3": 1, "hr@5": 1, "recall@1": 0.5, "recall@3": 0.75, "recall@5": 0.75},
        **{"improper": 0.25, "improper_mass": 0.375},
    }
    assert (exact["hr@1"], exact["recall@3"], exact["improper"]) == (0.5, 1, 0)
