from itertools import product

from hinkit.network.metapath import list_metapaths
from hinkit.network.notation import parse_path
from hinkit.translation.tokens import Vocabulary
from tests.support.networks import SHOP, TANGLED, schema_of


def test_on_a_plain_schema_the_tokens_are_the_node_types():
    schema = schema_of(*SHOP)
    vocabulary = Vocabulary(schema)
    tokens = vocabulary.encode(parse_path("UPBPCP", schema))
    assert vocabulary.size == 4
    assert "".join(schema.node_types[token].code for token in tokens) == "UPBPCP"


def test_parallel_relations_and_directions_stay_apart():
    schema = schema_of(*TANGLED)
    vocabulary = Vocabulary(schema)
    for path in list_metapaths(schema, 4):
        assert vocabulary.decode(vocabulary.encode(path)) == path


def test_every_other_sequence_is_improper():
    schema = schema_of(*TANGLED)
    vocabulary = Vocabulary(schema)
    proper = {vocabulary.encode(path) for path in list_metapaths(schema, 3, min_length=1)}
    sequences = [s for size in range(5) for s in product(range(vocabulary.size), repeat=size)]
    assert {tokens for tokens in sequences if vocabulary.decode(tokens)} == proper
