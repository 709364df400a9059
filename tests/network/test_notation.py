from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hinkit import InputError
from hinkit.network.metapath import MAX_LENGTH, list_metapaths
from hinkit.network.notation import format_path, long_form, parse_path, parse_user_item_path
from hinkit.network.schema import NodeType, Relation, Step
from tests.support.networks import (
    BOUGHT,
    FRIEND,
    PRODUCT,
    REPLACES,
    SHOP,
    TANGLED,
    VIEWED,
    schema_of,
)

CATEGORY = Relation("IN", PRODUCT, NodeType("Category", "Ca"))
CITY = Relation("NEAR-BY `$x`", PRODUCT, NodeType("City", "Ci"))
# A code that can also be read as two others.
PAIR = Relation("PAIRED", PRODUCT, NodeType("Pair", "UP"))
SCHEMAS = [schema_of(*SHOP), schema_of(*TANGLED), schema_of(BOUGHT, VIEWED, CATEGORY, CITY, PAIR)]


@pytest.mark.parametrize("schema", SCHEMAS)
def test_every_path_reads_back_from_both_forms(schema):
    for path in list_metapaths(schema, 4):
        assert parse_path(format_path(path, schema), schema) == path
        assert parse_path(long_form(path), schema) == path


def test_codes_of_several_letters():
    schema = schema_of(BOUGHT, CATEGORY, CITY)
    path = parse_path("UPCaPCiP", schema)
    assert [step.relation for step in path.steps] == [BOUGHT, CATEGORY, CATEGORY, CITY, CITY]


@pytest.mark.parametrize("text", ["upbp", " UPBP ", "U-P-B-P", "U-BOUGHT-P-made_by-B-MADE_BY-P"])
def test_other_spellings(text):
    schema = schema_of(*SHOP)
    assert format_path(parse_path(text, schema), schema) == "UPBP"


def test_impossible_step_is_named_with_the_possible_ones():
    with pytest.raises(InputError, match=r"Step 1 .* from U \(User\) to B \(Brand\).* UP \("):
        parse_path("UBP", schema_of(*SHOP))


def test_two_relations_between_the_same_types_stay_apart():
    schema = schema_of(*SHOP, VIEWED)
    with pytest.raises(InputError, match=r"which is meant: U-BOUGHT-P-.*, U-VIEWED-P-"):
        parse_path("UPCP", schema)
    path = parse_path("U-VIEWED-P-BOUGHT-U-BOUGHT-P", schema)
    assert path.steps == (Step(VIEWED), Step(BOUGHT, backward=True), Step(BOUGHT))
    assert format_path(path, schema) == "U-VIEWED-P-~BOUGHT-U-BOUGHT-P"


def test_same_type_relations():
    schema = schema_of(BOUGHT, FRIEND, REPLACES)
    assert parse_path("UUP", schema).steps == (Step(FRIEND), Step(BOUGHT))
    assert parse_path("UP-~REPLACES-P", schema).steps[1] == Step(REPLACES, backward=True)
    assert parse_path("UP-REPLACES-P", schema).steps[1] == Step(REPLACES)
    with pytest.raises(InputError, match="which is meant"):
        parse_path("UPP", schema)


def test_a_recommending_path_must_end_at_the_item_type():
    with pytest.raises(InputError, match=r"end it at P \(Product\)"):
        parse_user_item_path("UPB", schema_of(*SHOP))


def test_limits():
    schema = schema_of(*TANGLED)
    with pytest.raises(InputError, match=f"more than {MAX_LENGTH} steps"):
        parse_path("UP" * 10_000, schema)
    with pytest.raises(InputError, match="no relation leads"):
        parse_path("UP" * 15 + "X", schema)
    with pytest.raises(InputError, match="Use a maximum length of 8 or less"):
        list_metapaths(schema, 30)


@given(st.lists(st.sampled_from([*"UPBCup-~ \n", "BOUGHT", "REPLACES"]), max_size=9).map("".join))
def test_any_text_is_read_or_refused(text):
    schema = schema_of(*TANGLED)
    with suppress(InputError):
        path = parse_path(text, schema)
        assert all(a.end == b.start for a, b in zip(path.steps, path.steps[1:], strict=False))
