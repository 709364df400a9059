"""Which relations are made of the target's own pairs, and so are hidden with a held-out one."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hinkit.arrays import Ints
from hinkit.ingest.columns import Column
from hinkit.ingest.layout import ColumnName, is_position, plain_name
from hinkit.ingest.manifest import Follows, RelationSpec
from hinkit.network.parts import Pairs

# A catalogue stays one although a few of its items changed their brand or category.
_STRAY_SHARE = 0.05


def implied_follows(
    spec: RelationSpec, target: RelationSpec, find: Callable[[ColumnName], Column | None]
) -> Follows | None:
    """Rows that have the target's user and item columns follow it without being told to."""
    user, item = target.start.column, target.end.column
    assert user is not None and item is not None
    if {spec.start.type, spec.end.type} == {target.start.type, target.end.type}:
        return None
    is_same_file = spec.file is target.file or (
        isinstance(spec.file, str) and isinstance(target.file, str) and spec.file == target.file
    )
    for own, name in ((target.start, user), (target.end, item)):
        # Other files may give a position, or a name such as `source`, to something else.
        means_another = (is_position(name) and not is_same_file) or any(
            plain_name(str(end.column)) == plain_name(str(name)) and end.type != own.type
            for end in (spec.start, spec.end)
        )
        if means_another or own.split or (column := find(name)) is None or column.holds_lists:
            return None
    # A row's time or value is its pair's, even where the row's ends are a fixed fact.
    return Follows(user, item, if_varying=spec.time is None and spec.value is None)


def fixed_facts(owner: pd.Series, fact: pd.Series, row_of_pair: Ints) -> Ints | None:
    """The place of each distinct pair, if nearly every owner has the same facts in all its rows.

    A count of the rows would give away how many of them are held out.
    """
    owners = owner.cat.codes.to_numpy()
    pair, _ = pd.factorize(Pairs(owners, fact.cat.codes.to_numpy()).keys)
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(pair), prepend=-1))
    is_new_row = (np.diff(row_of_pair, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
    rows_of_owner = np.bincount(owners[is_new_row])
    varying = np.unique(owners[firsts][np.bincount(pair) < rows_of_owner[owners[firsts]]])
    return firsts if len(varying) <= _STRAY_SHARE * np.count_nonzero(rows_of_owner > 1) else None
