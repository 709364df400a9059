"""Making the network that one load of the kept rows and the new ones would give."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from hinkit.errors import InputError
from hinkit.ingest.appending import shortcut
from hinkit.ingest.appending.keeping import Kept
from hinkit.ingest.appending.overlap import Comparer, sample, size_of
from hinkit.ingest.appending.plan import Columns, Plan, one_below_another, packed, unpacked
from hinkit.ingest.appending.reading import read_new_rows, readers_of
from hinkit.ingest.building.network import build_network
from hinkit.ingest.building.warnings import node_warnings
from hinkit.ingest.manifest.descriptions import band_relation, with_descriptions
from hinkit.ingest.report import Report, examples
from hinkit.ingest.tables.layout import Layout
from hinkit.network.network import Network
from hinkit.workspace.row_files import KeptRows, Part

# Each append leaves a file of rows. At so many, they are made one.
MAX_PARTS = 64


@dataclass(frozen=True)
class Appending:
    network: Network
    rows: KeptRows
    added: int
    already_there: int
    # Those of the `added` that are kept, but give the network nothing.
    unused: int
    # Of the new rows alone.
    report: Report


def append_rows(
    network: Network,
    kept: KeptRows,
    source: Any,
    name: str | None,
    layout: Mapping[str, Any],
    rebuild: bool = False,
) -> Appending:
    """`name` says which table the rows belong to. `layout` overrides how its file was read."""
    return _Appender(network, kept, name).append(source, layout, rebuild)


class _Appender:
    def __init__(self, network: Network, kept: KeptRows, name: str | None) -> None:
        self._network, self._kept, self._plan = network, kept, Plan.of(kept)
        self._manifest = with_descriptions(self._plan.manifest)
        self._readers = readers_of(name, self._plan, self._manifest, network)
        self._sections = {reader.name: reader.section for reader in self._readers}
        self._number = self._readers[0].table
        self._report = Report()

    def append(self, source: Any, layout: Mapping[str, Any], rebuild: bool) -> Appending:
        plan, target, parts = self._plan, self._manifest.target, self._kept.tables[self._number]
        given = read_new_rows(source, layout, plan, self._manifest, self._readers, self._report)
        comparer = Comparer(plan.tables[self._number], list(self._sections.values()))
        rows = comparer.new_rows(parts, given)
        known = size_of(given) - len(rows)
        if not len(rows):
            return Appending(self._network, self._kept, 0, known, 0, self._report)
        if known and self._readers[0].source is target and not (target.time or target.basket):
            self._report.warnings.append(
                f"Rows that equal earlier ones, and are left out: {known:,}. Without a time or a "
                "basket, a repeat looks like an overlap. Load with --time or --basket."
            )
        new = {name: column.take(rows) for name, column in given.items()}
        network, tables = None, list(self._kept.tables)
        tables[self._number] = [*parts, packed(new)]
        is_simple = len(parts) < MAX_PARTS and shortcut.is_row_by_row(
            self._manifest, self._sections
        )
        if is_simple and not rebuild and comparer.reads_alone(parts, new):
            network = self._joined(new)
        if network is None:
            network, whole = self._rebuilt(new)
            if len(parts) >= MAX_PARTS:
                tables[self._number] = [packed(whole)]
        if self._readers[0].source is not target:
            self._report.warnings += _mixed_properties(self._network, network)
        kept, unused = plan.with_rows(tables), min(self._unused(network), len(rows))
        return Appending(network, kept, len(rows), known, unused, self._report)

    def _unused(self, network: Network) -> int:
        """A sale counts by its own relation, and a catalogue's row if any section takes it."""
        skipped = Counter({part: sum(n.values()) for part, n in self._report.skipped.items()})
        if (first := self._readers[0]).section is not self._manifest.target:
            return min(skipped[name] for name in self._sections)
        kinds = {r.name for r in network.schema.relations} - self._manifest.relations.keys()
        return sum(skipped[name] for name in (first.name, *kinds))

    def _joined(self, new: Columns) -> Network | None:
        tables = [one_below_another(_unpacked(parts, sampled=True)) for parts in self._kept.tables]
        tables[self._number] = new
        sources = Kept(self._plan, tables, found := Report())
        try:
            small = build_network(self._manifest, sources, found)
        except InputError:
            # A few rows may be refused where all are not, as when none of them passes a filter.
            return None
        network = shortcut.joined(self._network, small, self._manifest, self._sections, sources)
        if network:
            skipped = {part: found.skipped[part] for part in found.skipped.keys() & self._sections}
            self._tell(skipped, [], small)
        return network

    def _rebuilt(self, new: Columns) -> tuple[Network, Columns]:
        """From all rows. Also the whole of the table that has grown."""
        parts = list(map(_unpacked, self._kept.tables))
        parts[self._number].append(new)
        sources = Kept(self._plan, list(map(one_below_another, parts)), found := Report())
        network = build_network(self._manifest, sources, found)
        skipped = {
            part: Counter(reasons) - Counter(self._plan.skipped.get(part))
            for part, reasons in found.skipped.items()
        }
        self._tell(skipped, found.warnings, network)
        whole = sources.table(self._readers[0].source, self._plan.tables[self._number].columns)
        return network, {name: whole[name] for name in new}

    def _tell(
        self, skipped: Mapping[str, Mapping[str, int]], warnings: list[str], network: Network
    ) -> None:
        """Report what has not been reported before."""
        plan = self._plan
        for part, reasons in skipped.items():
            plan.skipped[part] = dict(Counter(plan.skipped.get(part)) + Counter(reasons))
            for reason, rows in reasons.items():
                self._report.skip(part, reason, rows)
        if not plan.is_recipe:
            warnings = [*warnings, *node_warnings(network, self._manifest)]
        fresh = {_gist(warning): warning for warning in warnings}
        for gist in map(_gist, plan.warnings):
            fresh.pop(gist, None)
        plan.warnings += fresh.values()
        self._report.warnings += fresh.values()


def _mixed_properties(before: Network, after: Network) -> Iterator[str]:
    """Neither rows nor files have an order, so nothing says which undated number is the newer."""
    for kind, old in before.nodes.items():
        for name, numbers in old.properties.items():
            bands = next(r for r in after.schema.relations if r.name == band_relation(name))
            new = after.nodes[kind]
            places = new.find(old.ids.to_pylist())
            differs = (places >= 0) & (abs(new.properties[name][places] - numbers) > 0)
            if differs.any() and not after.events_of(bands).has_times:
                yield (
                    f"{kind.name} nodes with another {name!r} than before: {differs.sum():,}, such "
                    f"as {examples(old.ids.filter(differs))}. Their rows have no time, so each "
                    "gets the median of old and new. To replace the old, run `hinkit load`."
                )


def _gist(warning: str) -> str:
    """Its counts and examples change with every append."""
    return re.sub(r"(, )?'[^']*'|[\d,]+", "", warning)


def _unpacked(parts: list[Part], sampled: bool = False) -> list[Columns]:
    tables = (part.rows.take(sample(part)) if sampled else part.rows for part in parts)
    return [unpacked(rows, Layout()) for rows in tables]
