"""The meta-path parser on random schemas, whose codes and names run into each other."""

from contextlib import suppress
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from hinkit import InputError
from hinkit.network.metapath import MAX_LENGTH, MetaPath
from hinkit.network.notation import format_path, long_form, parse_path
from hinkit.network.schema import NodeType, Relation, Schema

CODES = st.sampled_from(["U", "P", "u", "C", "Ca", "CA", "A", "a", "UP", "P2", "É", "İ", "ß"])
NAMES = st.sampled_from(["R", "S", "HAS", "HAS-A", "A", "P", "is in", "x~", "`$x`", "É"])


@st.composite
def schemas(draw):
    codes = draw(st.lists(CODES, min_size=2, max_size=5, unique=True))
    kinds = [NodeType(f"Type{number}", code) for number, code in enumerate(codes)]
    first, *names = draw(st.lists(NAMES, min_size=1, max_size=5, unique=True))
    relations = [Relation(first, *kinds[:2])]
    for name in names:
        start, end = draw(st.sampled_from(kinds)), draw(st.sampled_from(kinds))
        relations.append(Relation(name, start, end, symmetric=start == end and draw(st.booleans())))
    return Schema(tuple(kinds), tuple(relations), relations[0])


@st.composite
def paths(draw):
    schema = draw(schemas())
    steps = [draw(st.sampled_from(schema.steps))]
    for _ in range(draw(st.integers(0, 6) | st.just(MAX_LENGTH - 1))):
        steps.append(draw(st.sampled_from(schema.steps_from(steps[-1].end))))
    return schema, MetaPath(tuple(steps))


@settings(max_examples=300)
@given(paths())
def test_what_is_printed_reads_back_as_the_same_path(drawn):
    schema, path = drawn
    assert parse_path(format_path(path, schema), schema) == path
    assert parse_path(long_form(path), schema) == path


@settings(max_examples=300)
@given(paths(), st.integers(0, 30), st.integers(0, 2), st.text("UPCAa-~ –\n\0İ", max_size=2))
def test_a_slip_gives_a_connected_path_or_a_message(drawn, place, lost, typed):
    schema, path = drawn
    text = format_path(path, schema)
    with suppress(InputError):
        steps = parse_path(text[:place] + typed + text[place + lost :], schema).steps
        assert 0 < len(steps) <= MAX_LENGTH
        assert all(a.end == b.start for a, b in pairwise(steps))
