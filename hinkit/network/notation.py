"""Meta-paths as text: the short form `UPCP`, and the long form `U-BOUGHT-P-IN-C-~IN-P`."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from hinkit.errors import InputError
from hinkit.network.metapath import MAX_LENGTH, MetaPath
from hinkit.network.schema import NodeType, Schema, Step

_CHOICES_SHOWN = 6


def long_form(path: MetaPath) -> str:
    return path.start.code + "".join(map(_long_step, path.steps))


def format_path(path: MetaPath, schema: Schema) -> str:
    """The short form where it can mean only this path, else the long form."""
    short = "".join(node_type.code for node_type in path.node_types)
    # Where codes run into each other, another reading may even be too long to finish.
    with suppress(InputError):
        if len(list(islice(_Reader(short, schema, fold=False).readings(), 2))) == 1:
            return short
    return long_form(path)


def parse_path(text: str, schema: Schema) -> MetaPath:
    """Read either form. Letter case is ignored where the text as typed means nothing."""
    text = str(text).strip()
    # The pure long form comes first, since a relation may be named like a code.
    for fold, long_only in ((False, True), (False, False), (True, False)):
        reader = _Reader(text, schema, fold, long_only)
        readings = list(islice(reader.readings(), _CHOICES_SHOWN + 1))
        if len(readings) == 1:
            return readings[0]
        if readings:
            listed = ", ".join(map(long_form, readings[:_CHOICES_SHOWN]))
            more = " and more" if len(readings) > _CHOICES_SHOWN else ""
            raise InputError(
                f"The meta-path {text!r} can be read in several ways. "
                f"Say which is meant: {listed}{more}."
            )
    raise InputError(reader.complaint())


def parse_user_item_path(text: str, schema: Schema) -> MetaPath:
    """Read a meta-path that recommends: one from the user type to the item type."""
    path = parse_path(text, schema)
    if (path.start, path.end) != (schema.user, schema.item):
        raise InputError(
            f"The meta-path {text!r} runs from {path.start.name} to {path.end.name}. Start it at "
            f"{_label(schema.user)} and end it at {_label(schema.item)}."
        )
    return path


def _label(node_type: NodeType) -> str:
    return f"{node_type.code} ({node_type.name})"


def _long_step(step: Step) -> str:
    return f"-{'~' * step.backward}{step.relation.name}-{step.end.code}"


@lru_cache(maxsize=16)
def _spellings(schema: Schema, long_only: bool) -> dict[str, list[tuple[str, Step]]]:
    """For each code, every way to write a step from it."""
    table: dict[str, list[tuple[str, Step]]] = {kind.code: [] for kind in schema.node_types}
    for step in schema.steps:
        texts = [_long_step(step), step.end.code, f"-{step.end.code}"]
        if step.backward and step.start != step.end:
            texts.append(f"-{step.relation.name}-{step.end.code}")
        if step.relation.symmetric:
            texts.append(f"-~{step.relation.name}-{step.end.code}")
        table[step.start.code] += [(text, step) for text in texts[: 1 if long_only else None]]
    return table


class _Reader:
    """Matches text against the schema's own names, which may hold dashes or prefix each other."""

    def __init__(self, text: str, schema: Schema, fold: bool, long_only: bool = False) -> None:
        self.text = text
        self.schema = schema
        self.fold = fold
        self.spellings = _spellings(schema, long_only)
        self.dead_ends: set[tuple[int, str]] = set()
        # How far any reading got: the place in the text, the steps taken and the type reached.
        self.furthest: tuple[int, int, NodeType] | None = None

    def readings(self) -> Iterator[MetaPath]:
        for start in self.schema.node_types:
            if self._matches(start.code, 0):
                yield from self._extend((), start, len(start.code))

    def _matches(self, spelling: str, place: int) -> bool:
        found = self.text[place : place + len(spelling)]
        return found == spelling or (self.fold and found.lower() == spelling.lower())

    def _extend(self, steps: tuple[Step, ...], at: NodeType, place: int) -> Iterator[MetaPath]:
        if len(steps) > MAX_LENGTH:
            raise InputError(
                f"The meta-path {self.text[:40]!r}… has more than {MAX_LENGTH} steps, which is "
                "the limit. Use a shorter one."
            )
        if self.furthest is None or place > self.furthest[0]:
            self.furthest = (place, len(steps), at)
        if place == len(self.text) and steps:
            yield MetaPath(steps)
        elif (place, at.code) not in self.dead_ends:
            dead = True
            for spelling, step in self.spellings[at.code]:
                if self._matches(spelling, place):
                    for path in self._extend((*steps, step), step.end, place + len(spelling)):
                        dead = False
                        yield path
            if dead:
                self.dead_ends.add((place, at.code))

    def complaint(self) -> str:
        if self.furthest is None:
            codes = ", ".join(map(_label, self.schema.node_types))
            return f"The meta-path {self.text!r} starts with no known code. The codes are {codes}."
        place, taken, at = self.furthest
        rest = self.text[place:]
        possible = ", ".join(
            f"{at.code}{step.end.code} ({at.code}{_long_step(step)})"
            for step in self.schema.steps_from(at)
        )
        remedy = f"The steps possible from {at.code} are: {possible or 'none'}."
        if not rest:
            return f"The meta-path {self.text!r} has no step. {remedy}"
        named = [kind for kind in self.schema.node_types if self._matches(kind.code, place)]
        goal = _label(max(named, key=lambda kind: len(kind.code))) if named else repr(rest)
        return (
            f"Step {taken + 1} of the meta-path {self.text!r} is impossible: no relation leads "
            f"from {_label(at)} to {goal}. {remedy}"
        )
