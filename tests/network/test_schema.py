from dataclasses import replace

import pytest

from hinkit import InputError
from hinkit.network.measures import Explainability, candidates, credibility, diversity, readability
from hinkit.network.notation import format_path, parse_path
from hinkit.network.schema import Neighbours, NodeType, Relation
from tests.support.networks import (
    BOUGHT,
    BRAND,
    FRIEND,
    IN_CATEGORY,
    MADE_BY,
    PRODUCT,
    SHOP,
    USER,
    schema_of,
)

LOOK = NodeType("Look", "V")
VISUAL = schema_of(*SHOP, Relation("PREFERS", USER, LOOK), Relation("HAS_LOOK", PRODUCT, LOOK))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("UPCP", (0.3333, 0.7925)),
        ("UPUP", (0.4082, 0.5)),
        ("UVP", (0.4082, 0.6309)),
        ("UPBPCP", (0.2236, 0.8982)),
    ],
)
def test_measures_equal_the_published_ones(text, expected):
    path = parse_path(text, VISUAL)
    assert (readability(path), diversity(path)) == pytest.approx(expected, abs=5e-5)


def test_weights_act_through_credibility():
    schema = schema_of(BOUGHT, replace(MADE_BY, weight=0), replace(IN_CATEGORY, weight=0.8))
    assert credibility(parse_path("UPCP", schema)) == pytest.approx(0.64)
    targets = Explainability().targets(schema)
    assert [format_path(path, schema) for path in targets] == ["UPUP", "UPCP"]


def test_candidates_bring_in_no_new_type():
    found = candidates(parse_path("UPBPBP", VISUAL), Explainability().targets(VISUAL))
    assert {format_path(path, VISUAL) for path in found} == {"UPUP", "UPBP"}


@pytest.mark.parametrize(
    ("relations", "message"),
    [
        ((BOUGHT, Relation("X", PRODUCT, NodeType("Place", "P"))), "code 'P' is used twice"),
        ((BOUGHT, Relation("X", PRODUCT, NodeType("Place", "1-"))), "cannot be written"),
        ((BOUGHT, Relation("brand", PRODUCT, BRAND)), "name 'Brand' is used twice"),
        ((BOUGHT, replace(MADE_BY, weight=-1)), "weight -1"),
        ((BOUGHT, replace(MADE_BY, symmetric=True)), "Remove 'symmetric'"),
        ((BOUGHT, replace(MADE_BY, derivation=Neighbours(3))), "both its ends"),
        ((FRIEND,), "to itself"),
    ],
)
def test_bad_schemas_are_refused(relations, message):
    with pytest.raises(InputError, match=message):
        schema_of(*relations)
