"""Tests of users' or items' attributes and properties, such as `Brand == Acme` or `price < 20`."""

import operator
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hinkit.core.arrays import Bools, Floats
from hinkit.errors import InputError, choices
from hinkit.ingest.tables.layout import Layout, plain_name
from hinkit.network.descriptions import node_numbers
from hinkit.network.schema import NodeType, Step
from hinkit.network.view import View

# They import pandas, which a list with no tests can do without.
if TYPE_CHECKING:
    from hinkit.ingest.manifest.filters import Condition
    from hinkit.ingest.tables.columns import Column

# Outside double quotes.
_OR = re.compile(r'\s+or\s+(?=(?:[^"]*"[^"]*")*[^"]*$)', re.IGNORECASE)


def attribute_steps(
    view: View, kind: NodeType, name: str, others: Iterable[str] = ()
) -> list[Step]:
    """The steps from users or items to the node type of that name, or along that relation.

    `others` are more names that the caller would have known.
    """
    schema = view.schema
    steps = [step for step in schema.steps_from(kind) if step.end not in (schema.user, schema.item)]
    names = [(step.end.name, step.relation.name) for step in steps]
    wanted = plain_name(name)
    if found := [s for s, own in zip(steps, names, strict=True) if wanted in map(plain_name, own)]:
        return found
    known = dict.fromkeys([*others, *(own[0] for own in names)])
    remedy = choices(name, known) if known else "Load some, as with --attribute or --property."
    raise InputError(f"No {kind.name} has an attribute {name!r}. {remedy}")


def passing(view: View, kind: NodeType, where: str | Iterable[str] | None) -> dict[str, Bools]:
    """By each test's text, which nodes of a type pass it."""
    texts = [where] if isinstance(where, str) else where or ()
    return {text: _passing_any(view, kind, text) for text in texts}


def _passing_any(view: View, kind: NodeType, text: str) -> Bools:
    """Of several tests that are joined by "or", one is enough."""
    from hinkit.ingest.manifest.filters import Condition

    try:
        tests = [Condition.parse(part) for part in _OR.split(text)]
    except InputError:
        # The word can be part of a name.
        tests = [Condition.parse(text)]
    return np.logical_or.reduce([_passing(view, kind, test) for test in tests])


def _passing(view: View, kind: NodeType, test: "Condition") -> Bools:
    """One attribute that passes is enough, but `!=` needs all of them to."""
    properties = view.network.nodes[kind].properties
    for name, numbers in properties.items():
        if plain_name(name) == plain_name(test.column):
            if not isinstance(test.value, float):
                raise InputError(
                    f"{name} is a number, so {test.text!r} needs one, as in {name} < 9."
                )
            return test.holds(
                _column(name, pa.array(_in_view(view, name, numbers), from_pandas=True))
            )
    steps = attribute_steps(view, kind, test.column, properties)
    nodes, is_denial = view.network.nodes[steps[0].end], test.test is operator.ne
    is_meant = test.holds(_column(test.column, nodes.names)) != is_denial
    if test.test in (operator.eq, operator.ne) and not is_meant.any():
        is_meant = test.holds(_column(test.column, nodes.ids)) != is_denial
        if not is_meant.any():
            raise InputError(
                f"No {steps[0].end.name} is the one in {test.text!r}. "
                f"{choices(str(test.value), nodes.names.to_pylist(), 5)}"
            )
    return np.logical_or.reduce([_links(view, step) @ is_meant > 0 for step in steps]) != is_denial


def _in_view(view: View, name: str, numbers: Floats) -> Floats:
    """A property as the view's own rows give it."""
    from hinkit.ingest.manifest.descriptions import band_relation

    bands = [r for r in view.schema.relations if r.name == band_relation(name)]
    if view.is_full or not bands or (rows := view.events(bands[0])).number is None:
        return numbers
    return node_numbers(rows, len(numbers))


def _links(view: View, step: Step) -> csr_array:
    """A word that is too common to be an edge can still be asked for."""
    rows = view.events(step.relation)
    return view.matrix(step) if rows.idle is None else rows.matrix(view.matrix(step).shape)


def _column(name: str, cells: pa.Array) -> "Column":
    from hinkit.ingest.tables.columns import Column

    return Column(name, cells, Layout(), lambda row: "the network")
