"""Recommendations as the explorer shows them: each with its bar, and each reason with its walks."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from hinkit.api.snapshot import Snapshot
from hinkit.drawing.shares import Share, reach, shares_picture
from hinkit.explain.pictures import shares_of
from hinkit.explain.records import Reason, Recommendation
from hinkit.network.notation import parse_path
from hinkit.network.pictures import instances_picture
from hinkit.web.rendering import Figure

_WALKS_DRAWN = 3


class Row(NamedTuple):
    """`reason` is None for the remainder, and `share` for a model that only attends."""

    story: str
    reason: Reason | None
    share: Share | None
    figure: Figure | None


class Card(NamedTuple):
    record: Recommendation
    bar: Markup | None
    rows: list[Row]


def cards_of(kit: Snapshot, records: list[Recommendation]) -> list[Card]:
    bars = list(map(shares_of, records))
    scale = reach(bars)
    return [
        Card(record, Markup(shares_picture(bar, scale)) if bar else None, _rows(kit, record, bar))
        for record, bar in zip(records, bars, strict=True)
    ]


def walks_figure(
    kit: Snapshot, path: str, instances: Sequence[Any], upright: bool = False
) -> Figure:
    drawn = instances[:_WALKS_DRAWN]
    draw = partial(instances_picture, kit.network, parse_path(path, kit.network.schema), drawn)
    return Figure.of(partial(draw, upright=upright), kit.drawing_query(path, drawn))


def _rows(kit: Snapshot, record: Recommendation, bar: list[Share]) -> list[Row]:
    shares = iter(bar)
    rows = [
        Row(
            record.story(one),
            one,
            None if one.share is None else next(shares),
            walks_figure(kit, one.path, one.instances) if one.path and one.instances else None,
        )
        for one in record.reasons
    ]
    return rows + [Row("Everything else.", None, remainder, None) for remainder in shares]
